/* Colliders taken out of the world, for callers that ask many questions of the same few. */
#include "physics/dynamics/world.h"

_Static_assert((int)PHYS_MAX_GAPS == (int)PAIR_MANIFOLDS, "one gap for each manifold");

typedef struct Gather {
    const PhysWorld *physics;
    PhysFilter filter;
    PhysPlacedVisit *visit;
    void *context;
} Gather;

static PhysPlaced placed_of(const PhysWorld *physics, const Collider *collider) {
    return (PhysPlaced){collider->def.shape, collider_pose(physics, collider), collider->def.filter,
                        collider->def.user};
}

PhysPlaced phys_collider_placed(const PhysWorld *physics, ColliderId collider) {
    return placed_of(physics, &physics->colliders.items[collider.index]);
}

Pose phys_body_previous_pose(const PhysWorld *physics, BodyId body) {
    return physics->bodies.items[body.index].previous_pose;
}

bool phys_filters_meet(const PhysWorld *physics, PhysFilter a, PhysFilter b) { return filters_meet(physics, a, b); }

static bool gather_any(void *context, uint32_t index) {
    const Gather *gather = context;
    const Collider *collider = &gather->physics->colliders.items[index];
    if (!filters_meet(gather->physics, gather->filter, collider->def.filter) ||
        (collider->def.filter.flags & PHYS_PROXY))
        return true;
    PhysPlaced placed = placed_of(gather->physics, collider);
    gather->visit(gather->context, &placed);
    return true;
}

static bool gather_awake(void *context, uint32_t index) {
    const PhysWorld *physics = ((const Gather *)context)->physics;
    return !body_is_awake(physics, physics->colliders.items[index].body) || gather_any(context, index);
}

void phys_gather(PhysWorld *physics, Aabb box, PhysFilter filter, PhysPlacedVisit *visit, void *context) {
    boxes_refresh(physics);
    Gather gather = {physics, filter, visit, context};
    for (int i = 0; i < TREE_COUNT; i++) tree_visit(&physics->broadphase.trees[i], box, gather_any, &gather);
}

void phys_gather_moving(PhysWorld *physics, Aabb box, PhysFilter filter, PhysPlacedVisit *visit, void *context) {
    boxes_refresh(physics);
    if (physics->awake.count)
        tree_visit(&physics->broadphase.trees[MOVING_TREE], box, gather_awake,
                   &(Gather){physics, filter, visit, context});
}

/* In the order that the narrow phase wants; `frame` is the pose of the first. */
static ShapePair pair_of(const PhysWorld *physics, const PhysPlaced *placed, const PhysShape *shape, Pose pose,
                         Pose *frame) {
    bool swapped = placed->shape.kind < shape->kind;
    *frame = swapped ? pose : placed->pose;
    Vec3 locked = physics->def.flat ? quat_unrotate(frame->orientation, vec3(0, 0, 1)) : VEC3_ZERO;
    return (ShapePair){swapped ? shape : &placed->shape, swapped ? &placed->shape : shape,
                       pose_within(*frame, swapped ? placed->pose : pose), physics->tolerances.slop, locked};
}

float phys_placed_distance(const PhysWorld *physics, const PhysPlaced *placed, const PhysShape *shape, Pose pose,
                           float limit) {
    Pose frame;
    ShapePair pair = pair_of(physics, placed, shape, pose, &frame);
    return collide_distance(&pair, limit);
}

uint32_t phys_placed_gaps(const PhysWorld *physics, const PhysPlaced *placed, const PhysShape *shape, Pose pose,
                          float margin, PhysGap gaps[PHYS_MAX_GAPS]) {
    Pose frame;
    ShapePair pair = pair_of(physics, placed, shape, pose, &frame);
    Manifold manifolds[PAIR_MANIFOLDS];
    float apart;
    uint32_t count = collide_shapes(&pair, VEC3_ZERO, margin, &(CollideCache){0}, manifolds, &apart), kept = 0;
    for (const Manifold *m = manifolds; m < manifolds + count; m++) {
        uint32_t deepest = 0;
        for (uint32_t i = 1; i < m->count; i++)
            if (m->separations[i] < m->separations[deepest]) deepest = i;
        if (!m->count || m->separations[deepest] > margin) continue;
        Vec3 normal = quat_rotate(frame.orientation, pair.a == shape ? vec3_neg(m->normal) : m->normal);
        float distance = m->separations[deepest];
        gaps[kept++] =
            (PhysGap){vec3_add_scaled(pose_apply(frame, m->points[deepest]), normal, -distance / 2), normal, distance};
    }
    return kept;
}

bool phys_placed_cast(const PhysWorld *physics, const PhysPlaced *placed, const PhysShape *shape, Pose pose,
                      Vec3 motion, PhysHit *hit) {
    Pose frame = placed->pose;
    ShapePair pair = {&placed->shape, shape, pose_within(frame, pose), physics->tolerances.slop};
    Vec3 sweep = quat_unrotate(frame.orientation, motion);
    ShapeHit found;
    if (!(shape ? collide_cast(&pair, sweep, 1, &found)
                : shape_cast_ray(&placed->shape, pair.pose.position, sweep, 1, &found)))
        return false;
    *hit = (PhysHit){placed->user, pose_apply(frame, found.point), quat_rotate(frame.orientation, found.normal),
                     found.fraction};
    return true;
}
