#include "physics/narrowphase/convex.h"

const Hull *wedge_hull(Vec3 h, WedgeHull *room) {
    static const uint8_t corners[] = {0, 1, 3, 2, 2, 3, 5, 4, 0, 4, 5, 1, 0, 2, 4, 1, 5, 3};
    static const HullEdge edges[] = {{{0, 1}, {0, 2}}, {{1, 3}, {0, 4}}, {{3, 2}, {0, 1}},
                                     {{2, 0}, {0, 3}}, {{3, 5}, {1, 4}}, {{5, 4}, {1, 2}},
                                     {{4, 2}, {1, 3}}, {{0, 4}, {2, 3}}, {{5, 1}, {2, 4}}};
    for (int i = 0; i < 6; i++) room->points[i] = vec3(i & 1 ? h.x : -h.x, i < 4 ? -h.y : h.y, i < 2 ? -h.z : h.z);
    room->faces[0] = (HullFace){{0, -1, 0}, h.y, 0, 4};
    room->faces[1] = (HullFace){{0, 0, 1}, h.z, 4, 4};
    room->faces[2] = (HullFace){vec3_unit(vec3(0, h.z, -h.y)), 0, 8, 4};
    room->faces[3] = (HullFace){{-1, 0, 0}, h.x, 12, 3};
    room->faces[4] = (HullFace){{1, 0, 0}, h.x, 15, 3};
    room->hull = (Hull){.points = room->points,
                        .faces = room->faces,
                        .corners = corners,
                        .edges = edges,
                        .point_count = 6,
                        .face_count = 5,
                        .edge_count = 9,
                        .center = {0, -h.y / 3, h.z / 3},
                        .bounds = aabb_around(VEC3_ZERO, h)};
    return &room->hull;
}

static uint32_t farthest(const Vec3 *points, uint32_t count, Vec3 direction) {
    uint32_t best = 0;
    float most = vec3_dot(points[0], direction);
    for (uint32_t i = 1; i < count; i++) {
        float reach = vec3_dot(points[i], direction);
        best = reach > most ? i : best;
        most = max_f(reach, most);
    }
    return best;
}

static Vec3 local_radial(Vec3 direction) { return vec3_unit_or(vec3(direction.x, 0, direction.z), vec3(1, 0, 0)); }

static Vec3 rim_point(Vec3 half, Vec3 direction, float height) {
    Vec3 radial = local_radial(direction);
    return vec3(radial.x * half.x, height, radial.z * half.x);
}

Vec3 convex_radial(const Convex *convex, Vec3 direction) {
    return mat3_apply(convex->axes, local_radial(mat3_apply_transposed(convex->axes, direction)));
}

Vec3 convex_support(const Convex *convex, Vec3 direction) {
    if (convex->kind == CONVEX_TRIANGLE)
        return convex->triangle->corners[farthest(convex->triangle->corners, 3, direction)];
    Vec3 local = mat3_apply_transposed(convex->axes, direction), h = convex->half, point;
    if (convex->kind <= CONVEX_BOX) {
        point = box_corner(h, local);
    } else if (convex->kind == CONVEX_CYLINDER) {
        point = rim_point(h, local, copysignf(h.y, local.y));
    } else if (convex->kind == CONVEX_CONE) {
        point = rim_point(h, local, -h.y);
        if (h.y * local.y > vec3_dot(point, local)) point = vec3(0, h.y, 0);
    } else {
        point = convex->hull->points[farthest(convex->hull->points, convex->hull->point_count, local)];
    }
    return mat3_apply(convex->axes, point);
}

Vec3 convex_center(const Convex *convex) {
    if (convex->kind == CONVEX_HULL) return vec3_add(convex->position, mat3_apply(convex->axes, convex->hull->center));
    if (convex->kind == CONVEX_CONE) return vec3_add_scaled(convex->position, convex->axes.y, -convex->half.y / 2);
    if (convex->kind != CONVEX_TRIANGLE) return convex->position;
    const Vec3 *corners = convex->triangle->corners;
    return vec3_scale(vec3_add(corners[0], vec3_add(corners[1], corners[2])), 1.0f / 3);
}

static const HullFace *hull_face_along(const Hull *hull, Vec3 direction) {
    const HullFace *best = hull->faces;
    float most = -2;
    for (uint32_t i = 0; i < hull->face_count; i++) {
        float along = vec3_dot(hull->faces[i].normal, direction);
        if (along > most) most = along, best = &hull->faces[i];
    }
    return best;
}

static const HullFace *hull_face_at_extreme(const Hull *hull, Vec3 direction) {
    const HullFace *best = hull_face_along(hull, direction);
    if (vec3_dot(best->normal, direction) > 0.99999f) return best;
    uint32_t extreme = farthest(hull->points, hull->point_count, direction);
    float most = -2;
    for (const HullEdge *edge = hull->edges; edge < hull->edges + hull->edge_count; edge++) {
        if (edge->points[0] != extreme && edge->points[1] != extreme) continue;
        const HullFace *face = &hull->faces[edge->faces[edge->points[0] != extreme]];
        float along = vec3_dot(face->normal, direction);
        if (along > most) most = along, best = face;
    }
    return best;
}

static Vec3 turned_toward(Vec3 v, Vec3 direction) { return vec3_scale(v, copysignf(1, vec3_dot(v, direction))); }

Vec3 convex_face_normal(const Convex *convex, Vec3 direction) {
    switch (convex->kind) {
    case CONVEX_BOX: {
        int axis = greatest_axis(vec3_abs(mat3_apply_transposed(convex->axes, direction)));
        return turned_toward(mat3_column(&convex->axes, axis), direction);
    }
    case CONVEX_CYLINDER: return turned_toward(convex->axes.y, direction);
    case CONVEX_CONE: return vec3_neg(convex->axes.y);
    case CONVEX_HULL:
        return mat3_apply(convex->axes,
                          hull_face_along(convex->hull, mat3_apply_transposed(convex->axes, direction))->normal);
    case CONVEX_TRIANGLE: return turned_toward(convex->triangle->normal, direction);
    default: return VEC3_ZERO;
    }
}

static void box_face(const Convex *box, Vec3 direction, Face *face) {
    Vec3 local = mat3_apply_transposed(box->axes, direction);
    int axis = greatest_axis(vec3_abs(local)), next = (axis + 1) % 3, last = (axis + 2) % 3;
    float sign = copysignf(1, vec3_at(local, axis));
    Vec3 u = vec3_scale(mat3_column(&box->axes, next), vec3_at(box->half, next));
    Vec3 v = vec3_scale(mat3_column(&box->axes, last), sign * vec3_at(box->half, last));
    face->normal = vec3_scale(mat3_column(&box->axes, axis), sign);
    face->origin = vec3_add_scaled(box->position, face->normal, vec3_at(box->half, axis));
    face->count = 4;
    face->corners[0] = vec3_add(face->origin, vec3_add(u, v));
    face->corners[1] = vec3_sub(face->origin, vec3_sub(u, v));
    face->corners[2] = vec3_sub(face->origin, vec3_add(u, v));
    face->corners[3] = vec3_add(face->origin, vec3_sub(u, v));
}

static Vec3 placed(const Convex *convex, Vec3 local) {
    return vec3_add(convex->position, mat3_apply(convex->axes, local));
}

Aabb convex_bounds(const Convex *convex) {
    Mat3 spread = {vec3_abs(convex->axes.x), vec3_abs(convex->axes.y), vec3_abs(convex->axes.z)};
    if (convex->kind == CONVEX_HULL)
        return aabb_around(placed(convex, aabb_center(convex->hull->bounds)),
                           mat3_apply(spread, aabb_half(convex->hull->bounds)));
    if (convex->kind <= CONVEX_BOX)
        return aabb_around(convex->position, vec3_add(mat3_apply(spread, convex->half), vec3_splat(convex->radius)));
    Vec3 rim = vec3_add(vec3_mul(spread.x, spread.x), vec3_mul(spread.z, spread.z));
    rim = vec3_scale(vec3(sqrtf(rim.x), sqrtf(rim.y), sqrtf(rim.z)), convex->half.x);
    return aabb_around(convex->position, vec3_add_scaled(rim, spread.y, convex->half.y));
}

static void hull_face(const Convex *convex, Vec3 direction, Face *face) {
    const Hull *hull = convex->hull;
    const HullFace *found = hull_face_at_extreme(hull, mat3_apply_transposed(convex->axes, direction));
    face->normal = mat3_apply(convex->axes, found->normal);
    face->origin = vec3_add_scaled(convex->position, face->normal, found->offset);
    face->count = found->corner_count;
    for (uint32_t i = 0; i < face->count; i++)
        face->corners[i] = placed(convex, hull->points[hull->corners[found->first_corner + i]]);
}

static void triangle_face(const Triangle *triangle, Vec3 direction, Face *face) {
    bool behind = vec3_dot(triangle->normal, direction) < 0;
    face->normal = behind ? vec3_neg(triangle->normal) : triangle->normal;
    face->origin = face->corners[0] = triangle->corners[0];
    face->corners[1] = triangle->corners[1 + behind];
    face->corners[2] = triangle->corners[2 - behind];
    face->count = 3;
}

void convex_face(const Convex *convex, Vec3 direction, Face *face) {
    face->radius = 0;
    switch (convex->kind) {
    case CONVEX_BOX: box_face(convex, direction, face); break;
    case CONVEX_HULL: hull_face(convex, direction, face); break;
    case CONVEX_TRIANGLE: triangle_face(convex->triangle, direction, face); break;
    default:
        face->normal = convex_face_normal(convex, direction);
        face->origin = vec3_add_scaled(convex->position, face->normal, convex->half.y);
        face->radius = convex->half.x;
        face->count = 0;
    }
}

bool face_covers(const Face *face, Vec3 point) {
    if (face->count == 0)
        return vec3_length_squared(vec3_across(vec3_sub(point, face->origin), face->normal)) <=
               face->radius * face->radius;
    Vec3 from = face->corners[face->count - 1];
    for (uint32_t i = 0; i < face->count; from = face->corners[i++])
        if (vec3_dot(vec3_cross(vec3_sub(face->corners[i], from), vec3_sub(point, from)), face->normal) < 0)
            return false;
    return true;
}

/* The square of the sine by which a line falls away along `direction`. */
static float steepness(Vec3 from, Vec3 to, Vec3 direction) {
    Vec3 span = vec3_sub(to, from);
    float fall = vec3_dot(span, direction);
    return fall * fall / (vec3_length_squared(span) + 1e-30f);
}

static Segment hull_line(const Hull *hull, Vec3 direction) {
    uint32_t extreme = farthest(hull->points, hull->point_count, direction);
    Segment line = {hull->points[extreme], hull->points[extreme]};
    float least = 2;
    for (const HullEdge *edge = hull->edges; edge < hull->edges + hull->edge_count; edge++) {
        if (edge->points[0] != extreme && edge->points[1] != extreme) continue;
        Vec3 end = hull->points[edge->points[edge->points[0] == extreme]];
        float steep = steepness(line.from, end, direction);
        if (steep < least) least = steep, line.to = end;
    }
    return line;
}

static Segment triangle_line(const Vec3 corners[3], Vec3 direction) {
    uint32_t extreme = farthest(corners, 3, direction);
    Vec3 from = corners[extreme], next = corners[(extreme + 1) % 3], last = corners[(extreme + 2) % 3];
    return (Segment){from, steepness(from, next, direction) < steepness(from, last, direction) ? next : last};
}

Segment convex_line(const Convex *convex, Vec3 direction) {
    if (convex->kind == CONVEX_TRIANGLE) return triangle_line(convex->triangle->corners, direction);
    if (convex_is_round(convex)) {
        Vec3 middle = vec3_add_scaled(convex->position, direction, convex->radius);
        Vec3 arm = vec3_scale(convex->axes.y, copysignf(convex->half.y, vec3_dot(convex->axes.y, direction)));
        return (Segment){vec3_add(middle, arm), vec3_sub(middle, arm)};
    }
    Vec3 local = mat3_apply_transposed(convex->axes, direction), h = convex->half;
    Segment line;
    if (convex->kind == CONVEX_BOX) {
        int axis = greatest_axis(vec3_neg(vec3_abs(local)));
        line.from = box_corner(h, local);
        line.to = vec3_mul(line.from, vec3(axis == 0 ? -1 : 1, axis == 1 ? -1 : 1, axis == 2 ? -1 : 1));
    } else if (convex->kind == CONVEX_CYLINDER) {
        line.from = rim_point(h, local, copysignf(h.y, local.y));
        line.to = vec3(line.from.x, -line.from.y, line.from.z);
    } else if (convex->kind == CONVEX_CONE) {
        Vec3 rim = rim_point(h, local, -h.y), tip = {0, h.y, 0};
        line = vec3_dot(tip, local) > vec3_dot(rim, local) ? (Segment){tip, rim} : (Segment){rim, tip};
    } else {
        line = hull_line(convex->hull, local);
    }
    return (Segment){placed(convex, line.from), placed(convex, line.to)};
}

void segments_nearest(Segment a, Segment b, float *share_a, float *share_b) {
    Vec3 u = segment_span(a), v = segment_span(b), offset = vec3_sub(b.from, a.from), across = vec3_cross(u, v);
    float uu = vec3_dot(u, u) + 1e-30f, vv = vec3_dot(v, v) + 1e-30f, uv = vec3_dot(u, v);
    float skew = vec3_length_squared(across);
    float s = skew > 1e-12f * uu * vv ? clamp_f(vec3_dot(vec3_cross(offset, v), across) / skew, 0, 1) : 0.5f;
    *share_b = clamp_f((s * uv - vec3_dot(offset, v)) / vv, 0, 1);
    *share_a = clamp_f((*share_b * uv + vec3_dot(offset, u)) / uu, 0, 1);
}
