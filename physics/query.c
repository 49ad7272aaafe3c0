/* Rays, casts and overlaps against a world. Of hits at the same fraction, the least `user` wins, so that an answer
 * does not depend on the shape of the trees. */
#include "physics/collide/collide.h"
#include "physics/dynamics/state.h"

typedef struct Search {
    const PhysWorld *physics;
    const PhysQuery *query;
    const PhysShape *shape; /* NULL for a ray */
    Pose pose;
} Search;

typedef struct Cast {
    Search search;
    Vec3 motion;
    const Collider *nearest;
    ShapeHit hit;
} Cast;

typedef struct Overlap {
    Search search;
    float margin;
    bool (*found)(void *context, uint64_t user);
    void *context;
    bool going;
} Overlap;

static inline bool passes_filter(const Search *search, const Collider *collider) {
    const PhysQuery *query = search->query;
    PhysFilter filter = collider->def.filter;
    return (filter.layers & query->mask) && (filter.flags & query->flags) == query->flags &&
           (query->group < 0 || (filter.flags & PHYS_IN_EVERY_GROUP) ||
            !(search->physics->group_ignores[query->group] >> filter.group & 1));
}

static inline bool is_accepted(const Search *search, const Collider *collider) {
    return !search->query->accept || search->query->accept(search->query->context, collider->def.user);
}

static inline bool is_nearer(const Cast *cast, const Collider *collider, float fraction) {
    return !cast->nearest || fraction < cast->hit.fraction ||
           (fraction == cast->hit.fraction && collider->def.user < cast->nearest->def.user);
}

/* Each collider is tried over the whole motion, since a shorter limit could round its fraction differently. */
static float cast_at_collider(void *context, uint32_t index, float limit) {
    Cast *cast = context;
    const Search *search = &cast->search;
    const Collider *collider = &search->physics->colliders.items[index];
    if (!passes_filter(search, collider) || !is_accepted(search, collider)) return limit;
    Pose pose = collider_pose(search->physics, collider);
    Vec3 motion = quat_unrotate(pose.orientation, cast->motion);
    ShapeHit hit;
    if (search->shape) {
        ShapePair pair = {&collider->def.shape, search->shape, pose_within(pose, search->pose),
                          search->physics->tolerances.slop};
        if (!collide_cast(&pair, motion, 1, &hit)) return limit;
    } else if (!shape_cast_ray(&collider->def.shape, pose_unapply(pose, search->pose.position), motion, 1, &hit)) {
        return limit;
    }
    if (!is_nearer(cast, collider, hit.fraction)) return limit;
    cast->nearest = collider;
    cast->hit = hit;
    return hit.fraction;
}

static bool run_cast(PhysWorld *physics, Cast *cast, Vec3 center, Vec3 half, PhysHit *hit) {
    boxes_refresh(physics);
    float limit = 1;
    for (int i = 0; i < TREE_COUNT; i++)
        limit = tree_cast(&physics->trees[i], center, cast->motion, half, limit, cast_at_collider, cast);
    if (!cast->nearest) return false;
    Pose pose = collider_pose(physics, cast->nearest);
    *hit = (PhysHit){cast->nearest->def.user, pose_apply(pose, cast->hit.point),
                     quat_rotate(pose.orientation, cast->hit.normal), cast->hit.fraction};
    return true;
}

bool phys_cast_ray(PhysWorld *physics, Vec3 origin, Vec3 motion, const PhysQuery *query, PhysHit *hit) {
    Cast cast = {{physics, query, NULL, {origin, QUAT_IDENTITY}}, motion};
    return run_cast(physics, &cast, origin, VEC3_ZERO, hit);
}

bool phys_cast_shape(PhysWorld *physics, const PhysShape *shape, Pose pose, Vec3 motion, const PhysQuery *query,
                     PhysHit *hit) {
    Aabb bounds = aabb_grown(phys_shape_bounds(shape, pose), physics->tolerances.slop);
    Cast cast = {{physics, query, shape, pose}, motion};
    return run_cast(physics, &cast, aabb_center(bounds), aabb_half(bounds), hit);
}

static bool overlap_collider(void *context, uint32_t index) {
    Overlap *overlap = context;
    const Search *search = &overlap->search;
    const Collider *collider = &search->physics->colliders.items[index];
    if (!passes_filter(search, collider) || !is_accepted(search, collider)) return true;
    const PhysShape *shape = &collider->def.shape;
    Pose pose = collider_pose(search->physics, collider);
    float slop = search->physics->tolerances.slop;
    ShapePair pair = shape->kind >= search->shape->kind
                         ? (ShapePair){shape, search->shape, pose_within(pose, search->pose), slop}
                         : (ShapePair){search->shape, shape, pose_within(search->pose, pose), slop};
    if (pair.b->kind < PHYS_MESH && collide_distance(&pair, overlap->margin) <= overlap->margin)
        overlap->going = overlap->found(overlap->context, collider->def.user);
    return overlap->going;
}

void phys_overlap(PhysWorld *physics, const PhysShape *shape, Pose pose, float margin, const PhysQuery *query,
                  bool (*found)(void *context, uint64_t user), void *context) {
    boxes_refresh(physics);
    Overlap overlap = {{physics, query, shape, pose}, margin, found, context, true};
    Aabb bounds = aabb_grown(phys_shape_bounds(shape, pose), max_f(margin, 0));
    for (int i = 0; i < TREE_COUNT && overlap.going; i++)
        tree_visit(&physics->trees[i], bounds, overlap_collider, &overlap);
}
