/* A convex piece against a convex edge of a surface, and the corners at its ends. */
#include "physics/narrowphase/pieces.h"

#define RISING_SINE 5e-3f /* a searched normal may be off by this much */
#define LEVEL_SINE 0.03f
#define LEVEL_COSINE 0.99955f

/* Whether B stays further than the margin beyond `from` along a direction. */
static inline bool stays_beyond(const Convex *b, Vec3 from, Vec3 direction, const Collector *collector) {
    float gap = vec3_dot(vec3_sub(b->position, from), direction) - convex_reach(b, vec3_neg(direction));
    return gap + min_f(vec3_dot(direction, collector->sweep), 0) > collector->margin;
}

/* Whether a face or a line of B lies along a plane, so that its lowest point tells little. */
static inline bool lies_level(const Convex *b, Vec3 normal) {
    if (b->kind == CONVEX_SPHERE) return false;
    if (b->kind <= CONVEX_CYLINDER) {
        Vec3 local = vec3_abs(mat3_apply_transposed(b->axes, normal));
        return b->kind == CONVEX_BOX ? vec3_least(local) < LEVEL_SINE : local.y < LEVEL_SINE || local.y > LEVEL_COSINE;
    }
    Vec3 down = vec3_neg(normal);
    return vec3_dot(convex_face_normal(b, down), down) > LEVEL_COSINE ||
           fabsf(vec3_dot(vec3_unit(segment_span(convex_line(b, down))), down)) < LEVEL_SINE;
}

/* In the plane of one of the two faces, the way off it over the ridge. */
static inline Vec3 way_off(const Ridge *ridge, int side) {
    return side ? vec3_cross(ridge->normals[1], ridge->along) : vec3_cross(ridge->along, ridge->normals[0]);
}

/* Whether B's lowest part, seen from one of the two faces, is ever beyond the ridge. If not, that face is nearer. */
static inline bool overhangs(const Convex *b, const Ridge *ridge, int side, const Collector *collector) {
    Vec3 normal = ridge->normals[side], outward = way_off(ridge, side),
         lowest = vec3_sub(b->position, ridge->edge.from);
    if (b->kind != CONVEX_SPHERE) lowest = vec3_add(lowest, convex_support(b, vec3_neg(normal)));
    if (vec3_dot(lowest, outward) + max_f(vec3_dot(collector->sweep, outward), 0) > 0) return true;
    return lies_level(b, normal) && !stays_beyond(b, ridge->edge.from, vec3_neg(outward), collector);
}

static inline bool may_touch(const Convex *b, const Ridge *ridge, float gap, const Collector *collector) {
    if (ridge_is_sharp(ridge)) {
        /* B may reach round a sharp edge, far behind the plane. */
        if (gap > -SHALLOW * collector->slop && !overhangs(b, ridge, 0, collector)) return false;
    } else if (!overhangs(b, ridge, 0, collector) || !overhangs(b, ridge, 1, collector) ||
               stays_beyond(b, ridge->edge.from, ridge->normals[1], collector)) {
        return false;
    }
    return !stays_beyond(b, ridge->edge.from, vec3_neg(ridge->along), collector) &&
           !stays_beyond(b, ridge->edge.to, ridge->along, collector) &&
           !stays_beyond(b, ridge->edge.from, way_off(ridge, 0), collector);
}

typedef struct CornerTest {
    Vec3 corner, up;
    float sine; /* by which an edge from the corner may rise */
    bool highest;
} CornerTest;

static bool test_corner(void *context, const Triangle *triangle) {
    CornerTest *test = context;
    const Vec3 *c = triangle->corners;
    if (!vec3_equal(c[0], test->corner) && !vec3_equal(c[1], test->corner) && !vec3_equal(c[2], test->corner))
        return true;
    for (int i = 0; i < 3; i++) {
        Vec3 span = vec3_sub(c[i], test->corner);
        float rise = vec3_dot(span, test->up);
        if (rise * fabsf(rise) > test->sine * test->sine * vec3_length_squared(span)) test->highest = false;
    }
    return test->highest;
}

/* Whether the surface has this normal at the ridge, or rises higher beside it. */
static bool surface_has_normal(const Facing *facing, const Ridge *ridge, Vec3 normal) {
    /* What lies level is about to touch all along, and the normal is its own. */
    float sine = lies_level(&facing->pair.b, normal) ? LEVEL_SINE : RISING_SINE, rise = vec3_dot(normal, ridge->along);
    if (fabsf(rise) <= sine) {
        float off_own = vec3_dot(normal, way_off(ridge, 0)), off_next = vec3_dot(normal, way_off(ridge, 1));
        /* At a ridge that is nearly flat, straight down also leans off both faces by little. */
        return off_own >= -sine && off_next >= -sine &&
               vec3_dot(normal, vec3_add(ridge->normals[0], ridge->normals[1])) >
                   (vec3_is_zero(ridge->normals[1]) ? -2 : -sine);
    }
    /* A corner has more neighbours than the triangle knows of. */
    CornerTest test = {rise > 0 ? ridge->edge.to : ridge->edge.from, normal, sine, true};
    if (test_corner(&test, facing->pair.a.triangle))
        geometry_visit_triangles(facing->geometry, aabb_around(test.corner, vec3_splat(facing->pair.slop)), test_corner,
                                 &test);
    return test.highest;
}

void ridge_collide(const Facing *facing, const Ridge *ridge, float gap, Collector *collector) {
    if (!may_touch(&facing->pair.b, ridge, gap, collector)) return;
    Vec3 middle = segment_at(ridge->edge, 0.5f);
    ConvexPair pair = facing->pair;
    pair.a.kind = CONVEX_CAPSULE;
    pair.a.half = vec3(0, ridge->length / 2, 0);
    pair.a.axes = (Mat3){way_off(ridge, 0), ridge->along, vec3_neg(ridge->normals[0])};
    pair.b.position = vec3_sub(pair.b.position, middle);
    CollideCache cache = {0};
    TimeOfImpact impact;
    Manifold manifold;
    if (!convex_time_of_impact(&pair, collector->sweep, collector->margin, &cache, &impact, &gap)) return;
    if (!surface_has_normal(facing, ridge, impact.separation.normal)) return;
    if (!impact_manifold(&pair, collector->sweep, &impact, &manifold)) return;
    for (uint32_t i = 0; i < manifold.count; i++) manifold.points[i] = vec3_add(manifold.points[i], middle);
    collector_add_swept(collector, &facing->pair.a, &manifold);
}
