/* A convex piece against the triangles of a mesh or height field. A height field is a solid that reaches down for ever,
 * so it has walls around its border. */
#include "physics/narrowphase/pieces.h"

enum { MAX_CAST_STAGES = 64 };

typedef struct TriangleWalk TriangleWalk;
/* The triangle is `walk->facing`'s A, and B is `gap` in front of its plane. */
typedef void FacingVisit(TriangleWalk *walk, float gap);

struct TriangleWalk {
    const PhysShape *surface;
    Facing facing;
    Aabb bounds; /* B's */
    float floor; /* below all that B can meet */
    Vec3 sweep;
    float reach;  /* a plane that B stays further from is passed over */
    float passed; /* the least gap among those */
    FacingVisit *visit, *visit_buried;
    void *context;
};

static inline float plane_gap(const Convex *b, const Triangle *triangle) {
    return vec3_dot(vec3_sub(b->position, triangle->corners[0]), triangle->normal) -
           convex_reach(b, vec3_neg(triangle->normal));
}

static inline void offer(TriangleWalk *walk, const Triangle *triangle) {
    float gap = plane_gap(&walk->facing.pair.b, triangle);
    walk->passed = min_f(walk->passed, gap);
    if (gap + min_f(vec3_dot(triangle->normal, walk->sweep), 0) > walk->reach) return;
    walk->facing.pair.a.triangle = triangle;
    walk->visit(walk, gap);
}

static inline bool is_in_front(const TriangleWalk *walk, const Triangle *triangle) {
    return vec3_dot(vec3_sub(walk->facing.center, triangle->corners[0]), triangle->normal) >= 0;
}

static bool visit_mesh(void *context, const Triangle *t) {
    TriangleWalk *walk = context;
    if (is_in_front(walk, t)) {
        offer(walk, t);
        return true;
    }
    Triangle back = {{t->corners[0], t->corners[2], t->corners[1]},
                     vec3_neg(t->normal),
                     {vec3_neg(t->neighbors[2]), vec3_neg(t->neighbors[1]), vec3_neg(t->neighbors[0])},
                     t->index};
    offer(walk, &back);
    return true;
}

/* The normal across the upright edge of a wall at `top`: the wall's own, unless the field has a corner there. */
static Vec3 wall_neighbor(const TriangleWalk *walk, Vec3 top, Vec3 outward, Vec3 onward) {
    float extent = vec3_dot(walk->surface->half, vec3_abs(onward));
    return vec3_dot(top, onward) > 0.99999f * extent ? onward : outward;
}

/* Returns the wall's normal. */
static Vec3 offer_wall(TriangleWalk *walk, const Triangle *triangle, int edge) {
    Vec3 from = triangle->corners[edge], to = triangle->corners[(edge + 1) % 3];
    Vec3 along = vec3_unit(vec3(to.x - from.x, 0, to.z - from.z)), out = vec3_cross(along, vec3(0, 1, 0));
    float floor = min_f(walk->floor, min_f(from.y, to.y)) - walk->facing.size;
    Vec3 low_from = vec3(from.x, floor, from.z), low_to = vec3(to.x, floor, to.z);
    Triangle upper = {
        {to, from, low_from}, out, {triangle->normal, wall_neighbor(walk, from, out, vec3_neg(along)), out}};
    Triangle lower = {{low_from, low_to, to}, out, {out, wall_neighbor(walk, to, out, along), out}};
    if (!is_in_front(walk, &upper)) return out;
    walk->facing.solid = false;
    offer(walk, &upper);
    offer(walk, &lower);
    walk->facing.solid = true;
    return out;
}

static inline void offer_ground(TriangleWalk *walk, const Triangle *triangle) {
    if (is_in_front(walk, triangle)) {
        offer(walk, triangle);
    } else if (triangle_spans(triangle, walk->facing.center)) {
        walk->facing.pair.a.triangle = triangle;
        walk->visit_buried(walk, plane_gap(&walk->facing.pair.b, triangle));
    }
}

static bool visit_field(void *context, const Triangle *triangle) {
    TriangleWalk *walk = context;
    /* Every triangle of a field faces up, so only a missing neighbour has no height. */
    if (triangle->neighbors[0].y > 0 && triangle->neighbors[1].y > 0 && triangle->neighbors[2].y > 0) {
        offer_ground(walk, triangle);
        return true;
    }
    Triangle walled = *triangle;
    for (int i = 0; i < 3; i++)
        if (vec3_is_zero(triangle->neighbors[i])) walled.neighbors[i] = offer_wall(walk, triangle, i);
    offer_ground(walk, &walled);
    return true;
}

static void walk_begin(TriangleWalk *walk, const PhysShape *surface, const ConvexPair *pair, Vec3 sweep, float reach) {
    walk->surface = surface;
    walk->facing.geometry = surface->geometry;
    walk->facing.pair =
        (ConvexPair){{.kind = CONVEX_TRIANGLE, .axes = mat3_diagonal(vec3_splat(1))}, pair->b, pair->slop, VEC3_ZERO};
    walk->facing.center = convex_center(&pair->b);
    walk->facing.solid = surface->kind == PHYS_HEIGHT_FIELD;
    walk->bounds = convex_bounds(&pair->b);
    walk->facing.size = vec3_length(aabb_half(walk->bounds));
    walk->sweep = sweep;
    walk->reach = walk->passed = reach;
}

static void walk_within(TriangleWalk *walk, Aabb box) {
    walk->floor = box.min.y;
    geometry_visit_triangles(walk->surface->geometry, box, walk->facing.solid ? visit_field : visit_mesh, walk);
}

static void collide_facing(TriangleWalk *walk, float gap) { triangle_collide(&walk->facing, gap, walk->context); }

static void collide_buried(TriangleWalk *walk, float gap) {
    walk->passed = gap;
    triangle_lift(&walk->facing, walk->context);
}

void surface_collide(const PhysShape *surface, const ConvexPair *pair, Collector *collector) {
    TriangleWalk walk;
    walk_begin(&walk, surface, pair, collector->sweep, collector->margin);
    walk.visit = collide_facing;
    walk.visit_buried = collide_buried;
    walk.context = collector;
    walk_within(&walk, aabb_grown(aabb_swept(walk.bounds, collector->sweep), collector->margin));
    collector->gap = min_f(collector->gap, walk.passed);
}

/* Here `reach` is the least distance so far. */
static void measure_facing(TriangleWalk *walk, float gap) {
    (void)gap;
    walk->reach = min_f(walk->reach, convex_distance(&walk->facing.pair, walk->reach).gap);
}

static void measure_buried(TriangleWalk *walk, float gap) { walk->reach = min_f(walk->reach, gap); }

float surface_distance(const PhysShape *surface, const ConvexPair *pair, float limit) {
    /* All of the surface is within `whole`. The search widens, since most of it is far off. */
    float whole = 2 * (vec3_length(pair->b.position) + vec3_length(surface->half)) + pair->slop;
    limit = min_f(max_f(limit, 0) + pair->slop, whole);
    TriangleWalk walk;
    walk_begin(&walk, surface, pair, VEC3_ZERO, 0);
    walk.visit = measure_facing;
    walk.visit_buried = measure_buried;
    float reach = walk.facing.size / 4 + pair->slop;
    do {
        walk.reach = reach = min_f(4 * reach, limit);
        walk_within(&walk, aabb_grown(walk.bounds, reach));
    } while (walk.reach == reach && reach < limit);
    return walk.reach;
}

typedef struct SurfaceCast {
    Vec3 sweep;
    float limit;
    CastResult result;
    ShapeHit *hit;
} SurfaceCast;

static void cast_facing(TriangleWalk *walk, float gap) {
    SurfaceCast *cast = walk->context;
    (void)gap;
    if (cast->result == CAST_INSIDE) return;
    ConvexPair pair = walk->facing.pair;
    CastResult result = convex_cast(&pair, cast->sweep, cast->limit, cast->hit);
    if (result == CAST_MISS) return;
    cast->result = result;
    if (result == CAST_HIT) cast->limit = cast->hit->fraction;
    walk->sweep = vec3_scale(cast->sweep, cast->limit);
}

static void cast_buried(TriangleWalk *walk, float gap) {
    (void)gap;
    ((SurfaceCast *)walk->context)->result = CAST_INSIDE;
}

CastResult surface_cast(const PhysShape *surface, const ConvexPair *pair, Vec3 sweep, float limit, ShapeHit *hit) {
    SurfaceCast cast = {sweep, limit, CAST_MISS, hit};
    TriangleWalk walk;
    walk_begin(&walk, surface, pair, vec3_scale(sweep, limit), pair->slop);
    walk.visit = cast_facing;
    walk.visit_buried = cast_buried;
    walk.context = &cast;
    /* In stages, because the box around a long slanting sweep holds mostly triangles that are far from it. */
    int stages = (int)clamp_f(vec3_length(walk.sweep) / (4 * walk.facing.size + pair->slop), 1, MAX_CAST_STAGES);
    float share = limit / (float)stages;
    for (int i = 0; i < stages && cast.result != CAST_INSIDE && (float)i * share <= cast.limit; i++) {
        Vec3 moved = vec3_scale(sweep, (float)i * share);
        Aabb from = {vec3_add(walk.bounds.min, moved), vec3_add(walk.bounds.max, moved)};
        walk_within(&walk, aabb_grown(aabb_swept(from, vec3_scale(sweep, share)), pair->slop));
    }
    return cast.result;
}
