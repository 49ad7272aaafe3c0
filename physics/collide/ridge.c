/* A convex piece against an edge that juts out of a surface, and the corners at its ends. */
#include "physics/collide/pieces.h"

#define RISING_SINE 5e-3f /* a searched normal may be off by this much */
#define LEVEL_SINE 0.03f
#define LEVEL_COSINE 0.99955f

/* Whether B stays further than the margin beyond `from` along a direction. */
static inline bool stays_beyond(const Convex *b, Vec3 from, Vec3 direction, const Gathering *gathering) {
    float gap = vec3_dot(vec3_sub(b->position, from), direction) - convex_reach(b, vec3_neg(direction));
    return gap + min_f(vec3_dot(direction, gathering->sweep), 0) > gathering->margin;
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
static inline bool overhangs(const Convex *b, const Ridge *ridge, int side, const Gathering *gathering) {
    Vec3 normal = ridge->normals[side], outward = way_off(ridge, side),
         lowest = vec3_sub(b->position, ridge->edge.from);
    if (b->kind != CONVEX_SPHERE) lowest = vec3_add(lowest, convex_support(b, vec3_neg(normal)));
    if (vec3_dot(lowest, outward) + max_f(vec3_dot(gathering->sweep, outward), 0) > 0) return true;
    return lies_level(b, normal) && !stays_beyond(b, ridge->edge.from, vec3_neg(outward), gathering);
}

static inline bool may_touch(const Convex *b, const Ridge *ridge, float gap, const Gathering *gathering) {
    if (ridge_is_sharp(ridge)) {
        /* B may reach round a sharp edge, far behind the plane. */
        if (gap > -SHALLOW * gathering->slop && !overhangs(b, ridge, 0, gathering)) return false;
    } else if (!overhangs(b, ridge, 0, gathering) || !overhangs(b, ridge, 1, gathering) ||
               stays_beyond(b, ridge->edge.from, ridge->normals[1], gathering)) {
        return false;
    }
    return !stays_beyond(b, ridge->edge.from, vec3_neg(ridge->along), gathering) &&
           !stays_beyond(b, ridge->edge.to, ridge->along, gathering) &&
           !stays_beyond(b, ridge->edge.from, way_off(ridge, 0), gathering);
}

typedef struct Summit {
    Vec3 corner, up;
    float sine; /* by which an edge from the corner may rise */
    bool highest;
} Summit;

static bool compare_summit(void *context, const Triangle *triangle) {
    Summit *summit = context;
    const Vec3 *c = triangle->corners;
    if (!vec3_equal(c[0], summit->corner) && !vec3_equal(c[1], summit->corner) && !vec3_equal(c[2], summit->corner))
        return true;
    for (int i = 0; i < 3; i++) {
        Vec3 span = vec3_sub(c[i], summit->corner);
        float rise = vec3_dot(span, summit->up);
        if (rise * fabsf(rise) > summit->sine * summit->sine * vec3_length_squared(span)) summit->highest = false;
    }
    return summit->highest;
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
    Summit summit = {rise > 0 ? ridge->edge.to : ridge->edge.from, normal, sine, true};
    if (compare_summit(&summit, facing->pair.a.triangle))
        geometry_visit_triangles(facing->geometry, aabb_around(summit.corner, vec3_splat(facing->pair.slop)),
                                 compare_summit, &summit);
    return summit.highest;
}

void ridge_collide(const Facing *facing, const Ridge *ridge, float gap, Gathering *gathering) {
    if (!may_touch(&facing->pair.b, ridge, gap, gathering)) return;
    Vec3 middle = segment_at(ridge->edge, 0.5f);
    ConvexPair pair = facing->pair;
    pair.a.kind = CONVEX_CAPSULE;
    pair.a.half = vec3(0, ridge->length / 2, 0);
    pair.a.axes = (Mat3){way_off(ridge, 0), ridge->along, vec3_neg(ridge->normals[0])};
    pair.b.position = vec3_sub(pair.b.position, middle);
    CollideCache cache = {0};
    Meeting meeting;
    Manifold manifold;
    if (!convex_meet(&pair, gathering->sweep, gathering->margin, &cache, &meeting, &gap)) return;
    if (!surface_has_normal(facing, ridge, meeting.separation.normal)) return;
    if (!meeting_manifold(&pair, gathering->sweep, &meeting, &manifold)) return;
    for (uint32_t i = 0; i < manifold.count; i++) manifold.points[i] = vec3_add(manifold.points[i], middle);
    gathering_add_met(gathering, &facing->pair.a, &manifold);
}
