/* Continuous collision, for what speculative contacts miss. Those are made for the path that a body is expected to
 * take; one that was struck, deflected or spun off it may have gone through something. Its core is swept along the path
 * that it did take, and it is put back where that enters anything solid, for the next step's contacts to stop. */
#include "physics/dynamics/continuous.h"
#include "base/rotation.h"
#include "physics/dynamics/sleep.h"
#include "physics/dynamics/world.h"

#define CORE_SHARE 0.5f
#define FAR_TURN 0.1f /* radians */

enum { SWEEPS_PER_JOB = 32 };

/* How far a body has taken a point along in the last step. */
static Vec3 carried_by(const PhysWorld *physics, uint32_t index, Vec3 point) {
    const Body *body = &physics->bodies.items[index];
    const BodyMotion *motion = &physics->motions.items[index];
    if (motion->swung <= physics->tolerances.margin) return motion->moved;
    return vec3_sub(pose_apply(body->pose, pose_unapply(body->previous_pose, point)), point);
}

/* Seen from something that has turned far, a path is no straight line. */
static bool turned_far(const PhysWorld *physics, uint32_t index) {
    const Body *body = &physics->bodies.items[index];
    if (physics->motions.items[index].swung == 0) return false;
    return 2 * vec3_length(
                   quat_vector(quat_mul(body->pose.orientation, quat_inverse(body->previous_pose.orientation)))) >
           FAR_TURN;
}

/* A mover changes a body's speed so fast that it often leaves its path, so all of it but a thin skin is swept. */
static float towed_share(const PhysWorld *physics, const Collider *moving, const Collider *other, Vec3 path,
                         float limit) {
    PhysShape inner = moving->def.shape;
    if (inner.kind > PHYS_WEDGE) return limit;
    inner.half =
        vec3_max(vec3_sub(inner.half, vec3_splat(physics->tolerances.margin)), vec3_scale(inner.half, CORE_SHARE));
    Pose frame = collider_pose(physics, other), start = collider_pose(physics, moving);
    start.position = vec3_sub(start.position, path);
    ShapePair shapes = {&other->def.shape, &inner, pose_within(frame, start), physics->tolerances.slop};
    ShapeHit hit;
    return collide_cast(&shapes, quat_unrotate(frame.orientation, path), limit, &hit) && hit.fraction > 0 ? hit.fraction
                                                                                                          : limit;
}

/* The share of the step that a collider's core stays out of another, as that one sees it. `carried` is how far the
 * other would have taken it along. */
static float free_share(const PhysWorld *physics, const Collider *moving, const Collider *other, float limit,
                        Vec3 *carried) {
    const Body *body = &physics->bodies.items[moving->body];
    PhysShape core = {PHYS_SPHERE, .half = vec3_splat(CORE_SHARE * shape_inner_radius(&moving->def.shape))};
    Vec3 local =
        moving->centered && !body->laden && moving->next_in_body == NO_INDEX && moving->previous_in_body == NO_INDEX
            ? body->local_center
            : pose_apply(moving->local, phys_shape_mass(&moving->def.shape).center);
    Vec3 start = pose_apply(body->previous_pose, local);
    start = vec3_add(start, *carried = carried_by(physics, other->body, start));
    Vec3 path = vec3_sub(pose_apply(body->pose, local), start);
    if (body->towed && !body_is_loose(physics, other->body) && !turned_far(physics, moving->body))
        limit = towed_share(physics, moving, other, path, limit);
    if (vec3_length(path) <= core.half.x) return limit;
    Pose frame = collider_pose(physics, other);
    ShapePair shapes = {
        &other->def.shape, &core, {pose_unapply(frame, start), QUAT_IDENTITY}, physics->tolerances.slop};
    Vec3 sweep = quat_unrotate(frame.orientation, path);
    ShapeHit hit;
    if (collide_cast(&shapes, sweep, limit, &hit) && hit.fraction > 0) return hit.fraction;
    /* A core that was put back before starts at the surface or in it. Its centre still must not pass. */
    if (!shape_cast_ray(&other->def.shape, shapes.pose.position, sweep, limit, &hit)) return limit;
    return max_f(hit.fraction - core.half.x / vec3_length(path), 0);
}

/* The share of the step that a body stays out of everything. `carried` is how far what it then meets has moved. */
static float body_free_share(const PhysWorld *physics, const Body *body, Vec3 *carried) {
    float share = 1;
    each_collider(physics, i, body) {
        each_edge(&physics->pair_index.edges, edge, physics->colliders.items[i].first_pair) {
            const Pair *pair = &physics->pairs.items[edge / 2];
            const Collider *other = &physics->colliders.items[pair->colliders[!(edge & 1)]];
            if (!(pair->flags & PAIR_SOLID) || (body->followed && turned_far(physics, other->body))) continue;
            Vec3 along;
            float stop = free_share(physics, &physics->colliders.items[i], other, share, &along);
            if (stop < share) *carried = along;
            share = min_f(share, stop);
        }
    }
    return share;
}

static void move_to_impact(PhysWorld *physics, uint32_t index) {
    Body *body = &physics->bodies.items[index];
    Vec3 carried = VEC3_ZERO;
    float share = body_free_share(physics, body, &carried);
    if (share >= 1) return;

    BodyMotion *motion = &physics->motions.items[index];
    Vec3 back = vec3_scale(vec3_sub(carried, motion->moved), 1 - share);
    motion->moved = vec3_add(motion->moved, back);
    body->center = vec3_add(body->center, back);
    Quat turned = quat_slerp(body->previous_pose.orientation, body->pose.orientation, share);
    body->velocity.angular =
        body_spin_turned(body, body->velocity.angular, quat_mul(body->pose.orientation, body->principal),
                         quat_mul(turned, body->principal));
    body->pose.orientation = turned;
    body->pose.position = vec3_sub(body->center, quat_rotate(body->pose.orientation, body->local_center));
    physics->events.moves.items[physics->statuses.items[index].place].pose = body->pose;
    body_edit(physics, index, CHANGED_SHAPE);
}

typedef struct SweepJob {
    const PhysWorld *physics;
    const uint32_t *bodies;
    bool *entered;
} SweepJob;

static void sweep_bodies(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const SweepJob *job = context;
    const Body *bodies = job->physics->bodies.items;
    Vec3 carried;
    for (uint32_t i = begin; i < end; i++)
        job->entered[i] = body_free_share(job->physics, &bodies[job->bodies[i]], &carried) < 1;
}

/* Few have entered anything. Those are swept again in turn, since putting one back may clear the way of the next. */
void continuous_collide(PhysWorld *physics, const uint32_t *bodies, uint32_t count) {
    SweepJob job = {physics, bodies, arena_take(&physics->arena, count, sizeof(bool))};
    jobs_run(physics->def.jobs, sweep_bodies, &job, count, SWEEPS_PER_JOB);
    for (uint32_t i = 0; i < count; i++)
        if (job.entered[i]) move_to_impact(physics, bodies[i]);
}
