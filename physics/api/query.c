/* Rays, casts and overlaps against a world. Of hits at the same fraction, the least `user` wins, so that an answer
 * does not depend on the shape of the trees. */
#include "base/prefetch.h"
#include "physics/dynamics/world.h"
#include "physics/narrowphase/collide.h"

#define SHORTEST_STRETCH (1.0f / 16384) /* of a growing cast; it bounds the work */

typedef struct QueryShape {
    const PhysWorld *physics;
    const PhysQuery *query;
    const PhysShape *shape; /* NULL for a ray */
    Pose pose;
} QueryShape;

typedef struct WorldCast {
    QueryShape search;
    Vec3 motion;
    Vec3 growth; /* of the shape's half-size over the whole motion */
    const Collider *nearest;
    ShapeHit hit;
} WorldCast;

typedef struct Overlap {
    QueryShape search;
    float margin;
    bool (*found)(void *context, uint64_t user);
    void *context;
    bool going;
} Overlap;

/* A body that is about to travel is seen where it is going, which its fat boxes already cover. */
static inline Pose pose_seen(const PhysWorld *physics, const Collider *collider) {
    if (collider->body == GROUND) return collider->local;
    const Body *body = &physics->bodies.items[collider->body];
    return pose_mul(body->has_goal ? body->goal : body->pose, collider->local);
}

static inline bool passes_filter(const QueryShape *search, const Collider *collider) {
    const PhysQuery *query = search->query;
    PhysFilter filter = collider->def.filter;
    if (filter.flags & (PHYS_FLUID | PHYS_GHOST)) filter.flags |= PHYS_SOLID;
    return (filter.layers & query->mask) && (filter.flags & (query->flags | query->without_flags)) == query->flags &&
           (query->group < 0 || (filter.flags & PHYS_IN_EVERY_GROUP) ||
            !(search->physics->group_ignores[query->group] >> filter.group & 1));
}

static inline bool is_accepted(const QueryShape *search, const Collider *collider) {
    return !search->query->accept || search->query->accept(search->query->context, collider->def.user);
}

static inline bool is_replaced(const QueryShape *search, const Collider *collider) {
    const PhysStandIns *stand_ins = &search->query->stand_ins;
    return stand_ins->replaces && stand_ins->replaces(stand_ins->context, collider->def.user);
}

/* As a fixed collider. */
static Collider stand_in(const PhysPlaced *placed) {
    return (Collider){{placed->shape, .filter = placed->filter, .user = placed->user}, placed->pose, GROUND};
}

/* Whether a ball of radius `reach` on its way from `from` may meet it. */
static bool may_meet(const PhysPlaced *placed, Vec3 from, Vec3 motion, float reach) {
    if (placed->shape.kind == PHYS_HEIGHT_FIELD) return true;
    Vec3 way = vec3_sub(placed->pose.position, from), half = placed->shape.half;
    float share = clamp_f(vec3_dot(way, motion) / max_f(vec3_length_squared(motion), 1e-30f), 0, 1);
    reach += half.x + half.y + half.z;
    return vec3_length_squared(vec3_add_scaled(way, motion, -share)) <= reach * reach;
}

static inline bool is_nearer(const WorldCast *cast, const Collider *collider, float fraction) {
    return !cast->nearest || fraction < cast->hit.fraction ||
           (fraction == cast->hit.fraction && collider->def.user < cast->nearest->def.user);
}

static ShapePair pair_with(const QueryShape *search, const Collider *collider, Pose pose) {
    Vec3 locked = search->physics->def.flat ? quat_unrotate(pose.orientation, vec3(0, 0, 1)) : VEC3_ZERO;
    return (ShapePair){&collider->def.shape, search->shape, pose_within(pose, search->pose),
                       search->physics->tolerances.slop, locked};
}

/* Puts a pair in the order that the narrow phase wants. True if that swapped it. */
static bool order_pair(ShapePair *pair) {
    if (pair->a->kind >= pair->b->kind) return false;
    *pair = (ShapePair){pair->b, pair->a, pose_inverse(pair->pose), pair->slop,
                        quat_unrotate(pair->pose.orientation, pair->locked_axis)};
    return true;
}

static bool is_within(ShapePair pair, float margin) {
    order_pair(&pair);
    return pair.b->kind < PHYS_MESH && collide_distance(&pair, margin) <= margin;
}

/* The point and normal on A where two shapes overlap the most. */
static bool find_deepest(ShapePair pair, ShapeHit *hit) {
    Pose frame = pair.pose;
    bool swapped = order_pair(&pair);
    Manifold manifolds[PAIR_MANIFOLDS];
    float gap, least = INFINITY;
    uint32_t count = collide_shapes(&pair, VEC3_ZERO, pair.slop, &(CollideCache){0}, manifolds, &gap);
    for (const Manifold *m = manifolds; m < manifolds + count; m++)
        for (uint32_t i = 0; i < m->count; i++) {
            if (m->separations[i] >= least) continue;
            least = m->separations[i];
            hit->point = swapped ? pose_apply(frame, m->points[i]) : m->points[i];
            hit->normal = swapped ? quat_rotate(frame.orientation, vec3_neg(m->normal)) : m->normal;
        }
    return least < INFINITY;
}

/* Clears a stretch of the way with the shape at its largest there, or halves it until the size hardly changes. */
static bool cast_growing(const ShapePair *start, Vec3 motion, Vec3 growth, float from, float to, ShapeHit *hit) {
    PhysShape shape = {start->b->kind,
                       vec3_add(start->b->half, vec3_max(vec3_scale(growth, from), vec3_scale(growth, to)))};
    ShapePair pair = *start;
    pair.b = &shape;
    pair.pose.position = vec3_add_scaled(pair.pose.position, motion, from);
    bool overlaps = is_within(pair, 0);
    if (!overlaps && !collide_cast(&pair, motion, to - from, hit)) return false;
    if (vec3_greatest(vec3_abs(growth)) * (to - from) > pair.slop / 4 && to - from > SHORTEST_STRETCH)
        return cast_growing(start, motion, growth, from, (from + to) / 2, hit) ||
               cast_growing(start, motion, growth, (from + to) / 2, to, hit);
    hit->fraction = overlaps ? from : from + hit->fraction;
    return !overlaps || find_deepest(pair, hit);
}

/* The share of its motion after which B has left A's bounds for good. */
static float share_until_past(const ShapePair *pair, Vec3 motion, Vec3 growth) {
    Aabb bounds = aabb_grown(phys_shape_bounds(pair->a, POSE_IDENTITY), shape_outer_radius(pair->b) + pair->slop);
    float share = 1, spreading = vec3_length(growth);
    for (int axis = 0; axis < 3; axis++) {
        float step = vec3_at(motion, axis), start = vec3_at(pair->pose.position, axis);
        float room = step > 0 ? vec3_at(bounds.max, axis) - start : start - vec3_at(bounds.min, axis);
        if (fabsf(step) > spreading) share = min_f(share, room / (fabsf(step) - spreading));
    }
    return share;
}

/* The way is cut short first, since a sweep over triangles costs by its length. */
static bool cast_shape(const ShapePair *pair, Vec3 motion, Vec3 growth, ShapeHit *hit) {
    float share = pair->a->kind >= PHYS_MESH ? share_until_past(pair, motion, growth) : 1;
    if (!(share > 0)) return false;
    if (vec3_is_zero(growth)) return collide_cast(pair, motion, share, hit);
    return !is_within(*pair, -pair->slop) && cast_growing(pair, motion, growth, 0, share, hit);
}

/* Each collider is tried over the whole motion, since a shorter limit could round its fraction differently. */
static inline float cast_at(WorldCast *cast, const Collider *collider, float limit) {
    const QueryShape *search = &cast->search;
    prefetch(&collider->def.shape);
    prefetch(&collider->body);
    if (!passes_filter(search, collider) || !is_accepted(search, collider)) return limit;
    Pose pose = pose_seen(search->physics, collider);
    Vec3 motion = quat_unrotate(pose.orientation, cast->motion);
    ShapeHit hit;
    if (search->shape) {
        ShapePair pair = pair_with(search, collider, pose);
        if (!cast_shape(&pair, motion, cast->growth, &hit)) return limit;
    } else if (!shape_cast_ray(&collider->def.shape, pose_unapply(pose, search->pose.position), motion, 1, &hit)) {
        return limit;
    }
    if (!is_nearer(cast, collider, hit.fraction)) return limit;
    cast->nearest = collider;
    cast->hit = hit;
    return hit.fraction;
}

static float cast_at_collider(void *context, uint32_t index, float limit) {
    WorldCast *cast = context;
    const Collider *collider = &cast->search.physics->colliders.items[index];
    return is_replaced(&cast->search, collider) ? limit : cast_at(cast, collider, limit);
}

static bool run_cast(PhysWorld *physics, WorldCast *cast, Vec3 center, Vec3 half, PhysHit *hit) {
    boxes_refresh(physics);
    float limit = 1;
    for (int i = 0; i < TREE_COUNT; i++)
        limit = tree_cast(&physics->broadphase.trees[i], center, cast->motion, half, limit, cast_at_collider, cast);
    PhysStandIns stand_ins = cast->search.query->stand_ins;
    Collider nearest_stand_in;
    for (uint32_t i = 0; i < stand_ins.count; i++) {
        if (!may_meet(&stand_ins.items[i], center, cast->motion, vec3_length(half))) continue;
        Collider tried = stand_in(&stand_ins.items[i]);
        cast_at(cast, &tried, limit);
        if (cast->nearest == &tried) nearest_stand_in = tried, cast->nearest = &nearest_stand_in;
    }
    if (!cast->nearest) return false;
    Pose pose = pose_seen(physics, cast->nearest);
    *hit = (PhysHit){cast->nearest->def.user, pose_apply(pose, cast->hit.point),
                     quat_rotate(pose.orientation, cast->hit.normal), cast->hit.fraction};
    cast->nearest = NULL;
    return true;
}

bool phys_cast_ray(PhysWorld *physics, Vec3 origin, Vec3 motion, const PhysQuery *query, PhysHit *hit) {
    WorldCast cast = {{physics, query, NULL, {origin, QUAT_IDENTITY}}, motion};
    return run_cast(physics, &cast, origin, VEC3_ZERO, hit);
}

bool phys_cast_growing(PhysWorld *physics, const PhysShape *shape, Vec3 last_half, Pose pose, Vec3 motion,
                       const PhysQuery *query, PhysHit *hit) {
    PhysShape last = {shape->kind, last_half, shape->geometry};
    Aabb bounds = aabb_grown(aabb_union(phys_shape_bounds(shape, pose), phys_shape_bounds(&last, pose)),
                             physics->tolerances.slop);
    WorldCast cast = {{physics, query, shape, pose}, motion, vec3_sub(last_half, shape->half)};
    return run_cast(physics, &cast, aabb_center(bounds), aabb_half(bounds), hit);
}

bool phys_cast_shape(PhysWorld *physics, const PhysShape *shape, Pose pose, Vec3 motion, const PhysQuery *query,
                     PhysHit *hit) {
    return phys_cast_growing(physics, shape, shape->half, pose, motion, query, hit);
}

static bool overlap_with(Overlap *overlap, const Collider *collider) {
    const QueryShape *search = &overlap->search;
    if (!passes_filter(search, collider) || !is_accepted(search, collider)) return true;
    if (is_within(pair_with(search, collider, pose_seen(search->physics, collider)), overlap->margin))
        overlap->going = overlap->found(overlap->context, collider->def.user);
    return overlap->going;
}

static bool overlap_collider(void *context, uint32_t index) {
    Overlap *overlap = context;
    const Collider *collider = &overlap->search.physics->colliders.items[index];
    return is_replaced(&overlap->search, collider) || overlap_with(overlap, collider);
}

void phys_overlap(PhysWorld *physics, const PhysShape *shape, Pose pose, float margin, const PhysQuery *query,
                  bool (*found)(void *context, uint64_t user), void *context) {
    boxes_refresh(physics);
    Overlap overlap = {{physics, query, shape, pose}, margin, found, context, true};
    Aabb bounds = aabb_grown(phys_shape_bounds(shape, pose), max_f(margin, 0));
    for (int i = 0; i < TREE_COUNT && overlap.going; i++)
        tree_visit(&physics->broadphase.trees[i], bounds, overlap_collider, &overlap);
    for (uint32_t i = 0; i < query->stand_ins.count && overlap.going; i++) {
        if (!may_meet(&query->stand_ins.items[i], aabb_center(bounds), VEC3_ZERO, vec3_length(aabb_half(bounds))))
            continue;
        Collider tried = stand_in(&query->stand_ins.items[i]);
        overlap_with(&overlap, &tried);
    }
}
