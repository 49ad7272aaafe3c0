/* The part of a shape that lies behind some planes. The shape is cut into tetrahedra, which stay tetrahedra when a
 * plane cuts them. */
#include "physics/shapes/immersion.h"
#include "physics/shapes/geometry_data.h"

enum { SIDES = 16, END_RINGS = 4, MAX_RINGS = 2 * END_RINGS + 2 };

/* In the shape's frame. */
typedef struct Clipping {
    const Plane *planes;
    uint32_t plane_count;
    float whole;        /* the volume of all tetrahedra, cut or not */
    float volume;       /* of what is kept, and */
    Vec3 first, second; /* the integrals of x and of x² over that, along each axis */
} Clipping;

static float volume_of(Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    return fabsf(vec3_dot(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)), vec3_sub(d, a))) / 6;
}

/* Over a tetrahedron, ∫x = V·Σx/4 and ∫x² = V·(Σx² + (Σx)²)/20. */
static void keep(Clipping *clipping, const Vec3 p[4]) {
    float volume = volume_of(p[0], p[1], p[2], p[3]);
    Vec3 sum = VEC3_ZERO, squares = VEC3_ZERO;
    for (int i = 0; i < 4; i++) sum = vec3_add(sum, p[i]), squares = vec3_add(squares, vec3_mul(p[i], p[i]));
    clipping->volume += volume;
    clipping->first = vec3_add_scaled(clipping->first, sum, volume / 4);
    clipping->second = vec3_add_scaled(clipping->second, vec3_add(squares, vec3_mul(sum, sum)), volume / 20);
}

static void clip(Clipping *clipping, uint32_t plane, const Vec3 corners[4]) {
    if (plane == clipping->plane_count) {
        keep(clipping, corners);
        return;
    }
    /* Those inside come first. */
    Vec3 p[4];
    float heights[4];
    int inside = 0, outside = 4;
    for (int i = 0; i < 4; i++) {
        float height = plane_height(clipping->planes[plane], corners[i]);
        int place = height < 0 ? inside++ : --outside;
        p[place] = corners[i], heights[place] = height;
    }
    if (inside == 4) clip(clipping, plane + 1, p);
    if (inside == 4 || inside == 0) return;
    Vec3 cuts[4];
    for (int i = 0, count = 0; i < inside; i++)
        for (int k = inside; k < 4; k++) cuts[count++] = vec3_lerp(p[i], p[k], heights[i] / (heights[i] - heights[k]));
    if (inside == 1) {
        clip(clipping, plane + 1, (Vec3[]){p[0], cuts[0], cuts[1], cuts[2]});
        return;
    }
    /* What is left is a prism, and each four of its six corners in a row are a tetrahedron. */
    const Vec3 *prism = inside == 2 ? (Vec3[]){p[0], cuts[0], cuts[1], p[1], cuts[2], cuts[3]}
                                    : (Vec3[]){p[0], p[1], p[2], cuts[0], cuts[1], cuts[2]};
    for (int i = 0; i < 3; i++) clip(clipping, plane + 1, prism + i);
}

static void add_tetrahedron(Clipping *clipping, const Vec3 p[4]) {
    float volume = volume_of(p[0], p[1], p[2], p[3]);
    clipping->whole += volume;
    if (volume > 0) clip(clipping, 0, p);
}

/* A box is two wedges, the second with `sign` -1. */
static void add_wedge(Clipping *clipping, Vec3 half, float sign) {
    float x = half.x, y = sign * half.y, z = sign * half.z;
    const Vec3 prism[] = {{-x, y, z}, {-x, -y, z}, {-x, -y, -z}, {x, y, z}, {x, -y, z}, {x, -y, -z}};
    for (int i = 0; i < 3; i++) add_tetrahedron(clipping, prism + i);
}

static void add_hull(Clipping *clipping, const Hull *hull) {
    for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++) {
        const uint8_t *corners = hull->corners + face->first_corner;
        for (uint32_t i = 2; i < face->corner_count; i++)
            add_tetrahedron(clipping, (Vec3[]){hull->center, hull->points[corners[0]], hull->points[corners[i - 1]],
                                               hull->points[corners[i]]});
    }
}

/* Of k·22.5°, to cos(90°). */
static const float cosines[] = {1, 0.92387953f, 0.70710678f, 0.38268343f, 0};

/* The outline of a round shape from its bottom to its top, with the radius as X. Returns how many points it has. */
static uint32_t outline_of(const PhysShape *shape, Vec3 outline[MAX_RINGS]) {
    float radius = shape->half.x, height = shape->half.y;
    if (shape->kind == PHYS_CYLINDER || shape->kind == PHYS_CONE) {
        outline[0] = vec3(0, -height, 0), outline[1] = vec3(radius, -height, 0);
        outline[2] = vec3(shape->kind == PHYS_CONE ? 0 : radius, height, 0), outline[3] = vec3(0, height, 0);
        return 4;
    }
    for (int i = 0; i <= END_RINGS; i++) {
        Vec3 top = vec3(radius * cosines[END_RINGS - i], height - radius + radius * cosines[i], 0);
        outline[i] = vec3(top.x, -top.y, 0), outline[MAX_RINGS - 1 - i] = top;
    }
    return MAX_RINGS;
}

/* The facets are laid out from `up`, so that they never make a log roll or a ball turn. */
static void add_round(Clipping *clipping, const PhysShape *shape, Vec3 up) {
    Vec3 outline[MAX_RINGS], spokes[SIDES], axis = shape->kind == PHYS_SPHERE ? up : vec3(0, 1, 0);
    uint32_t rings = outline_of(shape, outline);
    Vec3 across = vec3_unit_or(vec3_cross(axis, up), vec3_perpendicular(axis));
    for (int i = 0; i < SIDES; i++) {
        if (i && i % 4 == 0) across = vec3_cross(axis, across);
        spokes[i] = vec3_add_scaled(vec3_scale(across, cosines[i % 4]), vec3_cross(axis, across), cosines[4 - i % 4]);
    }
    for (const Vec3 *low = outline, *high = low + 1; high < outline + rings; low++, high++) {
        for (int i = 0; i < SIDES; i++) {
            Vec3 quad[4];
            for (int k = 0; k < 4; k++) {
                const Vec3 *ring = k & 2 ? high : low;
                quad[k] = vec3_add_scaled(vec3_scale(axis, ring->y), spokes[(i + (k & 1)) % SIDES], ring->x);
            }
            add_tetrahedron(clipping, (Vec3[]){VEC3_ZERO, quad[0], quad[1], quad[2]});
            add_tetrahedron(clipping, (Vec3[]){VEC3_ZERO, quad[1], quad[2], quad[3]});
        }
    }
}

/* A cap of height h on a ball of radius r has the volume πh²(3r - h)/3, about a point 3(2r - h)²/4(3r - h) out. */
static ShapePiece cap_of(float radius, Plane plane) {
    float height = clamp_f(radius + plane.offset, 0, 2 * radius), rest = 2 * radius - height;
    float volume = PI_F * height * height * (3 * radius - height) / 3;
    return (ShapePiece){volume, vec3_scale(plane.normal, -0.75f * rest * rest / (3 * radius - height)),
                        vec3_splat(sqrtf(0.6f * height * radius / 2))};
}

ShapePiece shape_piece_behind(const PhysShape *shape, const Plane *planes, uint32_t count, Vec3 up) {
    if (shape->kind == PHYS_SPHERE && count < 2) return cap_of(shape->half.x, count ? *planes : (Plane){up, INFINITY});
    Clipping clipping = {planes, count};
    if (shape->kind == PHYS_HULLS) {
        const HullSet *set = &shape->geometry->hulls;
        for (uint32_t i = 0; i < set->count; i++) add_hull(&clipping, &set->hulls[i]);
    } else if (shape->kind == PHYS_BOX || shape->kind >= PHYS_WEDGE) {
        add_wedge(&clipping, shape->half, 1);
        if (shape->kind != PHYS_WEDGE) add_wedge(&clipping, shape->half, -1);
    } else {
        add_round(&clipping, shape, up);
    }
    if (!(clipping.volume > 1e-7f * clipping.whole)) return (ShapePiece){0};
    Vec3 center = vec3_scale(clipping.first, 1 / clipping.volume);
    Vec3 variance = vec3_sub(vec3_scale(clipping.second, 1 / clipping.volume), vec3_mul(center, center));
    /* A box that reaches h from its centre has the variance h²/3. Rounding may have left none. */
    Vec3 squares = vec3_max(vec3_scale(variance, 3), vec3_scale(vec3_mul(shape->half, shape->half), 1e-6f));
    return (ShapePiece){clipping.volume / clipping.whole * phys_shape_mass(shape).mass, center,
                        vec3(sqrtf(squares.x), sqrtf(squares.y), sqrtf(squares.z))};
}
