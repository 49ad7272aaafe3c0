/* Takes shapes apart into convex pieces. */
#include "physics/collide/convex.h"

static inline void convex_from_shape(Convex *convex, const PhysShape *shape, WedgeHull *room) {
    convex->kind = shape->kind >= PHYS_WEDGE ? CONVEX_HULL : (ConvexKind)shape->kind;
    convex->radius = convex_is_round(convex) ? shape->half.x : 0;
    convex->half = convex_is_round(convex) ? vec3(0, max_f(shape->half.y - shape->half.x, 0), 0) : shape->half;
    convex->hull = shape->kind == PHYS_WEDGE ? wedge_hull(shape->half, room) : 0;
    convex->position = VEC3_ZERO;
    convex->axes = mat3_diagonal(vec3_splat(1));
}

static inline void pair_from_shapes(ConvexPair *to, const ShapePair *pair, WedgeHull rooms[2]) {
    convex_from_shape(&to->a, pair->a, &rooms[0]);
    convex_from_shape(&to->b, pair->b, &rooms[1]);
    to->b.position = pair->pose.position;
    if (pair->b->kind != PHYS_SPHERE) to->b.axes = mat3_from_quat(pair->pose.orientation);
    to->slop = pair->slop;
    to->locked_axis = pair->locked_axis;
}

uint32_t collide_shapes(const ShapePair *pair, Vec3 sweep, float margin, CollideCache *cache,
                        Manifold manifolds[PAIR_MANIFOLDS], float *gap) {
    WedgeHull rooms[2];
    ConvexPair pieces;
    pair_from_shapes(&pieces, pair, rooms);
    *gap = 0;
    return !shape_has_pieces(pair->a) && convex_collide(&pieces, sweep, margin, cache, manifolds, gap);
}

float collide_distance(const ShapePair *pair, float limit) {
    WedgeHull rooms[2];
    ConvexPair pieces;
    pair_from_shapes(&pieces, pair, rooms);
    return shape_has_pieces(pair->a) ? INFINITY : convex_distance(&pieces, limit);
}

static bool cast_in_order(const ShapePair *pair, Vec3 sweep, float limit, ShapeHit *hit) {
    WedgeHull rooms[2];
    ConvexPair pieces;
    pair_from_shapes(&pieces, pair, rooms);
    return !shape_has_pieces(pair->a) && convex_cast(&pieces, sweep, limit, hit) == CAST_HIT;
}

bool collide_cast(const ShapePair *pair, Vec3 sweep, float limit, ShapeHit *hit) {
    if (pair->a->kind >= pair->b->kind) return cast_in_order(pair, sweep, limit, hit);
    ShapePair swapped = {pair->b, pair->a, pose_inverse(pair->pose), pair->slop};
    if (!cast_in_order(&swapped, quat_unrotate(pair->pose.orientation, vec3_neg(sweep)), limit, hit)) return false;
    hit->point = vec3_add_scaled(pose_apply(pair->pose, hit->point), sweep, hit->fraction);
    hit->normal = vec3_neg(quat_rotate(pair->pose.orientation, hit->normal));
    return true;
}

float collide_extent(const PhysShape *shape, Vec3 direction, bool *flat) {
    WedgeHull room;
    Convex convex;
    convex_from_shape(&convex, shape, &room);
    if (shape_has_pieces(shape)) convex.kind = CONVEX_BOX;
    *flat = vec3_dot(convex_face_normal(&convex, direction), direction) > 0.99999f;
    return convex_reach(&convex, direction);
}
