/* The separation of any two convex pieces. Most contacts are a point on a face, or two lines that cross: those have
 * exact normals and prove themselves. The rest are searched for. */
#include "physics/narrowphase/minkowski.h"

static void consider(const ConvexPair *pair, Vec3 normal, Separation *best) {
    float gap = convex_gap(pair, normal);
    if (gap > best->gap) best->normal = normal, best->gap = gap;
}

/* The faces of one piece that could part the two; `side` is 1 for A and -1 for B. */
static void consider_faces(const ConvexPair *pair, const Convex *own, float side, Vec3 apart, Separation *best) {
    if (own->kind == CONVEX_BOX) {
        Vec3 local = mat3_apply_transposed(own->axes, apart);
        consider(pair, vec3_scale(own->axes.y, copysignf(1, local.y)), best);
        consider(pair, vec3_scale(own->axes.x, copysignf(1, local.x)), best);
        consider(pair, vec3_scale(own->axes.z, copysignf(1, local.z)), best);
    } else if (own->kind == CONVEX_HULL) {
        /* The face that the other's centre is furthest out of. */
        Vec3 center = vec3_add(own->hull->center, mat3_apply_transposed(own->axes, vec3_scale(apart, side)));
        const HullFace *faces = own->hull->faces, *found = faces;
        for (const HullFace *face = faces + 1; face < faces + own->hull->face_count; face++)
            if (vec3_dot(face->normal, center) - face->offset > vec3_dot(found->normal, center) - found->offset)
                found = face;
        consider(pair, vec3_scale(mat3_apply(own->axes, found->normal), side), best);
    } else if (!convex_is_round(own)) {
        consider(pair, vec3_scale(convex_face_normal(own, vec3_scale(apart, side)), side), best);
    }
}

/* Whether the other piece's extreme lies over a face of `own` that looks along the normal. */
static bool face_holds(const Convex *own, const Convex *other, float side, Separation *separation) {
    Vec3 up = vec3_scale(separation->normal, side);
    if (!vec3_equal(convex_face_normal(own, up), up)) return false;
    Face face;
    convex_face(own, up, &face);
    Vec3 extreme = vec3_add(other->position, convex_support(other, vec3_neg(up)));
    separation->point = vec3_add_scaled(extreme, up, -other->radius - separation->gap / 2);
    return face_covers(&face, extreme);
}

/* The normal that the two sides of cylinders, or the two lines that face across `near`, would have. */
static Vec3 lines_normal(const ConvexPair *pair, Vec3 near) {
    if (pair->a.kind == CONVEX_CYLINDER && pair->b.kind == CONVEX_CYLINDER) {
        Segment a = convex_stem(&pair->a), b = convex_stem(&pair->b);
        float share_a, share_b;
        segments_nearest(a, b, &share_a, &share_b);
        Vec3 axis = share_a > 0 && share_a < 1 ? pair->a.axes.y : pair->b.axes.y;
        return vec3_unit_or(vec3_across(vec3_sub(segment_at(b, share_b), segment_at(a, share_a)), axis), near);
    }
    Vec3 across =
        vec3_cross(segment_span(convex_line(&pair->a, near)), segment_span(convex_line(&pair->b, vec3_neg(near))));
    return vec3_unit_or(vec3_dot(across, near) < 0 ? vec3_neg(across) : across, near);
}

/* Whether the extremes along the normal are lines that meet, seen along it. */
static bool lines_hold(const ConvexPair *pair, Separation *separation) {
    Vec3 normal = separation->normal;
    Segment a = convex_line(&pair->a, normal), b = convex_line(&pair->b, vec3_neg(normal));
    b = (Segment){vec3_add_scaled(b.from, normal, -separation->gap), vec3_add_scaled(b.to, normal, -separation->gap)};
    float share_a, share_b, tolerance = 0.01f * pair->slop;
    segments_nearest(a, b, &share_a, &share_b);
    Vec3 on_a = segment_at(a, share_a);
    separation->point = vec3_add_scaled(on_a, normal, separation->gap / 2);
    return vec3_length_squared(vec3_sub(segment_at(b, share_b), on_a)) <= tolerance * tolerance;
}

static bool prove(const ConvexPair *pair, float limit, Separation *best) {
    if (face_holds(&pair->a, &pair->b, 1, best) || face_holds(&pair->b, &pair->a, -1, best)) return true;
    if (pair->b.kind == CONVEX_SPHERE) return false;
    Vec3 normal = lines_normal(pair, best->normal);
    float gap = convex_gap(pair, normal);
    if (gap < best->gap - 0.01f * pair->slop) return false;
    best->normal = normal;
    best->gap = gap;
    return gap > limit || lines_hold(pair, best);
}

/* A search ends near a face's normal, not on it. */
static void snap_to_face(const ConvexPair *pair, Separation *best) {
    Vec3 normals[2] = {convex_face_normal(&pair->a, best->normal),
                       vec3_neg(convex_face_normal(&pair->b, vec3_neg(best->normal)))};
    for (int i = 0; i < 2; i++) {
        if (vec3_dot(normals[i], best->normal) < 0.999f) continue;
        float gap = convex_gap(pair, normals[i]);
        if (gap < best->gap - 0.01f * pair->slop) continue;
        best->normal = normals[i];
        best->gap = gap;
        return;
    }
}

void general_separate(const ConvexPair *pair, float limit, Vec3 guess, float shallow, Separation *out) {
    *out = (Separation){{0, 1, 0}, -INFINITY, VEC3_ZERO, 0};
    Vec3 apart = vec3_sub(convex_center(&pair->b), convex_center(&pair->a));
    consider_faces(pair, &pair->a, 1, apart, out);
    if (out->gap <= limit) consider_faces(pair, &pair->b, -1, apart, out);
    if (out->gap > limit) return;
    if (vec3_is_zero(guess)) guess = vec3_unit_or(apart, vec3(1, 0, 0));
    float guessed = convex_gap(pair, guess);
    if (guessed > out->gap + 0.01f * pair->slop) out->normal = guess, out->gap = guessed;
    if (out->gap > limit) return;
    bool proved = prove(pair, limit, out), settled = proved || gjk_separate(pair, out->normal, limit, out);
    if (out->gap > limit) return;
    if (!settled || out->gap + pair->a.radius + pair->b.radius < -shallow) {
        Vec3 normal = epa_normal(pair, out->normal);
        if (!vec3_equal(normal, out->normal)) {
            gjk_separate(pair, normal, limit, out);
            proved = false;
        }
    }
    if (!proved) snap_to_face(pair, out);
}

void planar_separate(const ConvexPair *pair, Separation *out) {
    Vec3 axis = pair->locked_axis, around = vec3_perpendicular(axis);
    *out = (Separation){around, -INFINITY, VEC3_ZERO, 0};
    const float cosine = 0.98078528f, sine = 0.19509032f; /* of a 32nd of a turn */
    for (int i = 0; i < 32; i++) {
        consider(pair, around, out);
        around = vec3_unit(vec3_add_scaled(vec3_scale(around, cosine), vec3_cross(axis, around), sine));
    }
    float turn = sine;
    for (int i = 0; i < 18; i++) {
        turn /= 2;
        Vec3 from = out->normal, aside = vec3_scale(vec3_cross(axis, from), turn);
        consider(pair, vec3_unit(vec3_add(from, aside)), out);
        consider(pair, vec3_unit(vec3_sub(from, aside)), out);
    }
    /* The nearest points once B has been moved out are those that overlap the most. */
    ConvexPair moved = *pair;
    moved.b.position = vec3_add_scaled(pair->b.position, out->normal, pair->slop - out->gap);
    Separation near;
    gjk_separate(&moved, out->normal, INFINITY, &near);
    out->point = vec3_add_scaled(near.point, out->normal, (out->gap - near.gap) / 2);
}
