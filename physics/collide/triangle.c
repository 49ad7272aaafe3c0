/* A convex piece against one triangle of a surface. The triangle's face meets only the piece's tips: corners, ends and
 * rim points. Anything else must first touch a ridge, an edge that juts out; flat and hollow edges are never tested,
 * and so give no ghosts. */
#include "physics/collide/pieces.h"

#define FLAT_SINE 1e-3f   /* an edge that bends by less is flat */
#define RISING_SINE 5e-3f /* a searched normal may be off by this much */
#define LEVEL_SINE 0.03f
#define LEVEL_COSINE 0.99955f

typedef struct Border {
    Vec3 along[3], outward[3]; /* unit, in the triangle's plane */
    float lengths[3];
    float slack[3]; /* how far beyond an edge a tip still counts */
    bool juts[3];
} Border;

static inline void border_measure(Border *border, const Facing *facing) {
    const Triangle *triangle = facing->pair.a.triangle;
    float slop = facing->pair.slop;
    for (int i = 0; i < 3; i++) {
        Vec3 span = vec3_sub(triangle->corners[i == 2 ? 0 : i + 1], triangle->corners[i]),
             next = triangle->neighbors[i];
        border->lengths[i] = vec3_length(span);
        border->along[i] = vec3_scale(span, 1 / (border->lengths[i] + 1e-30f));
        border->outward[i] = vec3_cross(border->along[i], triangle->normal);
        float bend = vec3_dot(next, border->outward[i]);
        /* An open edge has no neighbour, and a sheet folded flat has one that looks the other way. */
        border->juts[i] = bend > FLAT_SINE || (bend > -FLAT_SINE && vec3_dot(next, triangle->normal) < 0.5f);
        border->slack[i] = 0.1f * slop + (border->juts[i] ? 0 : FLAT_SINE * facing->size - 8 * slop * min_f(bend, 0));
    }
}

static inline bool border_holds(const Border *border, const Triangle *triangle, Vec3 point) {
    float beyond = -INFINITY;
    for (int i = 0; i < 3; i++)
        beyond = max_f(beyond, vec3_dot(vec3_sub(point, triangle->corners[i]), border->outward[i]) - border->slack[i]);
    return beyond <= 0;
}

bool triangle_spans(const Triangle *triangle, Vec3 point) {
    for (int i = 0, j = 2; i < 3; j = i++) {
        Vec3 from = vec3_sub(triangle->corners[j], point), to = vec3_sub(triangle->corners[i], point);
        if (from.z * to.x < from.x * to.z) return false;
    }
    return true;
}

static inline float height_over(const Triangle *triangle, Vec3 point) {
    return vec3_dot(vec3_sub(point, triangle->corners[0]), triangle->normal);
}

/* A tip that is in the surface belongs to the triangle through which it went in. It may be far behind the plane and
 * in nothing: the end of a plank that leans on a table's edge. */
static bool tip_is_in(const Facing *facing, const Border *border, Vec3 tip, float height) {
    const Triangle *triangle = facing->pair.a.triangle;
    if (height > -SHALLOW * facing->pair.slop) return border_holds(border, triangle, tip);
    if (facing->solid && triangle_spans(triangle, tip)) return true;
    Vec3 entry = vec3_lerp(tip, facing->center, height / (height - height_over(triangle, facing->center)));
    return border_holds(border, triangle, entry);
}

static void collide_tips(const Facing *facing, const Border *border, const Face *tips, float gap,
                         Gathering *gathering) {
    const Triangle *triangle = facing->pair.a.triangle;
    float slop = gathering->slop, closing = -vec3_dot(triangle->normal, gathering->sweep), first = 1;
    Patch patch;
    patch_begin(&patch, triangle->normal, gathering->margin + max_f(closing, 0), slop);
    for (uint32_t i = 0; i < tips->count; i++) {
        Vec3 tip = tips->corners[i];
        float height = height_over(triangle, tip);
        if (height > patch.margin) continue;
        bool lands = height > slop && height < closing;
        float time = lands ? height / closing : 0;
        if (!tip_is_in(facing, border, vec3_add_scaled(tip, gathering->sweep, time), height)) {
            /* It may slide on to the triangle, as at the foot of a slope. */
            if (lands || closing <= 0 || height < -SHALLOW * slop) continue;
            if (!border_holds(border, triangle, vec3_add(tip, gathering->sweep))) continue;
            height = max_f(height, 0);
        }
        patch_add(&patch, tip, height);
        if (lands || height <= gathering->margin) first = min_f(first, time);
    }
    if (patch.count == 0) return;
    Manifold manifold;
    patch_reduce(&patch, &manifold);
    manifold.time = first < 1 ? first : 0;
    gathering_add(gathering, &facing->pair.a, &manifold, gap > -SHALLOW * slop);
}

void triangle_lift(const Facing *facing, Gathering *gathering) {
    const Triangle *triangle = facing->pair.a.triangle;
    Face tips;
    convex_tips(&facing->pair.b, vec3_neg(triangle->normal), gathering->slop, &tips);
    Patch patch;
    patch_begin(&patch, triangle->normal, INFINITY, gathering->slop);
    for (uint32_t i = 0; i < tips.count; i++)
        patch_add(&patch, tips.corners[i], height_over(triangle, tips.corners[i]));
    Manifold manifold;
    patch_reduce(&patch, &manifold);
    manifold.time = 0;
    gathering_add(gathering, &facing->pair.a, &manifold, false);
}

/* Whether B stays further than the margin beyond `from` along a direction. */
static inline bool stays_beyond(const Convex *b, Vec3 from, Vec3 direction, const Gathering *gathering) {
    float gap = vec3_dot(vec3_sub(b->position, from), direction) - convex_reach(b, vec3_neg(direction));
    return gap + min_f(vec3_dot(direction, gathering->sweep), 0) > gathering->margin;
}

/* Whether B's lowest point, seen from a face, is ever beyond the edge at `corner`. */
static inline bool overhangs(const Convex *b, Vec3 normal, Vec3 corner, Vec3 outward, const Gathering *gathering) {
    Vec3 lowest = vec3_add(vec3_sub(b->position, corner), convex_support(b, vec3_neg(normal)));
    return vec3_dot(lowest, outward) + max_f(vec3_dot(gathering->sweep, outward), 0) > 0;
}

/* Whether a face or a line of B lies along the plane, so that its lowest point tells little. */
static bool lies_level(const Convex *b, Vec3 normal) {
    if (b->kind == CONVEX_SPHERE) return false;
    if (b->kind <= CONVEX_CYLINDER) {
        Vec3 local = vec3_abs(mat3_apply_transposed(b->axes, normal));
        return b->kind == CONVEX_BOX ? vec3_least(local) < LEVEL_SINE : local.y < LEVEL_SINE || local.y > LEVEL_COSINE;
    }
    Vec3 down = vec3_neg(normal);
    return vec3_dot(convex_face_normal(b, down), down) > LEVEL_COSINE ||
           fabsf(vec3_dot(vec3_unit(segment_span(convex_line(b, down))), down)) < LEVEL_SINE;
}

/* B is nearest to a ridge, rather than to a face beside it, only if it overhangs the ridge from both. */
static bool may_touch_ridge(const Facing *facing, const Border *border, int i, float gap, const Gathering *gathering) {
    const Triangle *triangle = facing->pair.a.triangle;
    const Convex *b = &facing->pair.b;
    Vec3 corner = triangle->corners[i], next = triangle->neighbors[i], outward = border->outward[i];
    bool sharp = vec3_dot(next, triangle->normal) < 0.5f;
    if (!overhangs(b, triangle->normal, corner, outward, gathering) && !(sharp && gap < -SHALLOW * gathering->slop)) {
        if (!lies_level(b, triangle->normal) || stays_beyond(b, corner, vec3_neg(outward), gathering)) return false;
    }
    if (!sharp) {
        if (!overhangs(b, next, corner, vec3_cross(next, border->along[i]), gathering)) return false;
        if (stays_beyond(b, corner, next, gathering)) return false;
    }
    Vec3 end = vec3_add_scaled(corner, border->along[i], border->lengths[i]);
    return !stays_beyond(b, corner, vec3_neg(border->along[i]), gathering) &&
           !stays_beyond(b, end, border->along[i], gathering) && !stays_beyond(b, corner, outward, gathering);
}

typedef struct Summit {
    Vec3 corner, up;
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
        if (rise * fabsf(rise) > RISING_SINE * RISING_SINE * vec3_length_squared(span)) summit->highest = false;
    }
    return summit->highest;
}

/* Whether the surface has this normal where the triangle reaches furthest along it, or a neighbour rises higher. */
static bool surface_has_normal(const Facing *facing, const Border *border, Vec3 normal) {
    const Triangle *triangle = facing->pair.a.triangle;
    float rises[3];
    for (int i = 0; i < 3; i++) rises[i] = vec3_dot(border->along[i], normal);
    bool at_edge = false;
    for (int i = 0; i < 3; i++) {
        if (fabsf(rises[i]) > RISING_SINE || vec3_dot(border->outward[i], normal) < -RISING_SINE) continue;
        if (vec3_dot(normal, vec3_cross(border->along[i], triangle->neighbors[i])) <= RISING_SINE) return true;
        at_edge = true;
    }
    if (vec3_dot(normal, triangle->normal) > 1 - RISING_SINE * RISING_SINE) return true;
    if (at_edge) return false;
    /* A corner has more neighbours than the triangle knows of. */
    Summit summit = {convex_support(&facing->pair.a, normal), normal, true};
    geometry_visit_triangles(facing->geometry, aabb_around(summit.corner, vec3_splat(facing->pair.slop)),
                             compare_summit, &summit);
    return summit.highest;
}

static void collide_ridges(const Facing *facing, const Border *border, Gathering *gathering) {
    const Triangle *triangle = facing->pair.a.triangle;
    ConvexPair pair = facing->pair;
    CollideCache cache = {0};
    Meeting meeting;
    float gap;
    if (!convex_meet(&pair, gathering->sweep, gathering->margin, &cache, &meeting, &gap)) return;
    Vec3 normal = meeting.separation.normal;
    if (vec3_dot(normal, triangle->normal) < -LEVEL_COSINE || (facing->solid && normal.y < -LEVEL_SINE)) return;
    if (!surface_has_normal(facing, border, normal)) return;
    Manifold manifold;
    if (meeting_manifold(&pair, gathering->sweep, &meeting, &manifold))
        gathering_add_met(gathering, &pair.a, &manifold);
}

void triangle_collide(const Facing *facing, float gap, Gathering *gathering) {
    Border border;
    border_measure(&border, facing);
    Face tips;
    convex_tips(&facing->pair.b, vec3_neg(facing->pair.a.triangle->normal), gathering->slop, &tips);
    collide_tips(facing, &border, &tips, gap, gathering);
    for (int i = 0; i < 3; i++) {
        if (!border.juts[i] || !may_touch_ridge(facing, &border, i, gap, gathering)) continue;
        collide_ridges(facing, &border, gathering);
        return;
    }
}
