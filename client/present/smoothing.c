#include "client/present/smoothing.h"

#include "base/rotation.h"
#include "world/assembly.h"
#include "world/character/mover.h"

enum { MAX_BODIES = 512, MOST_CARRIED_TICKS = 12 };

/* In these seconds an offset shrinks to 1/e. A handover's takes longer than the time that it bridges, so that a body
 * never seems to go backwards. */
#define CORRECTION_SECONDS 0.1
#define HANDOVER_SECONDS 0.25
#define BOARDING_SECONDS 0.4f /* in all */
#define HANDOVER_LEADS 1.25
#define LEAST_FADE 0.5f
#define LONGEST_EASE 10.0f /* studs, beside what the body covers in a second: more is a jump */
#define UNSEEN 1e-4f       /* units or radians */

#define NO_OFFSET ((Offset){VEC3_ZERO, QUAT_IDENTITY})

static Pose offset_apply(Pose pose, Offset offset) {
    return (Pose){vec3_add(pose.position, offset.shift), quat_mul(pose.orientation, offset.turn)};
}

static Offset offset_between(Pose from, Pose to) {
    return (Offset){vec3_sub(to.position, from.position),
                    quat_unit(quat_mul(quat_inverse(from.orientation), to.orientation))};
}

static Quat turn_scaled(Quat turn, float share) {
    return quat_from_rotation_vector(vec3_scale(quat_to_rotation_vector(turn), share));
}

static bool offset_is_none(Offset offset) {
    return vec3_is_zero(offset.shift) && quat_equal(offset.turn, QUAT_IDENTITY);
}

static Offset faded(Offset offset, float kept) {
    if (vec3_length(offset.shift) < UNSEEN && vec3_length(quat_vector(offset.turn)) < UNSEEN) return NO_OFFSET;
    return (Offset){vec3_scale(offset.shift, kept), turn_scaled(offset.turn, kept)};
}

/* Between its last two poses; or carried on, while the newest inputs have yet to be simulated. */
static Pose simulated_pose(const SmoothedBody *body, Moment moment) {
    float t = (float)fmin(moment.number - (double)body->number, MOST_CARRIED_TICKS);
    Offset step = offset_between(body->before, body->after);
    return offset_apply(body->before, (Offset){vec3_scale(step.shift, t), turn_scaled(step.turn, t)});
}

static bool source_pose(const SmoothedBody *body, const Replica *replica, Moment moment, Pose *pose) {
    if (!body->local.generation) return track_pose(replica, replica_node(replica, body->id), moment.tick, pose);
    *pose = simulated_pose(body, moment);
    return true;
}

static bool drawn_pose(const SmoothedBody *body, const Replica *replica, Moment moment, Pose *pose) {
    if (!source_pose(body, replica, moment, pose)) return false;
    *pose = offset_apply(offset_apply(*pose, body->correction), body->handover);
    return true;
}

static SmoothedBody *among(const SmoothedBodies *bodies, InstanceId id) {
    array_each(SmoothedBody, body, bodies)
        if (instance_id_equal(body->id, id)) return body;
    return NULL;
}

static SmoothedBody *listed(const Smoothing *smoothing, InstanceId id) {
    uint32_t place = map_get(&smoothing->places, id.index);
    return place != NO_INDEX && instance_id_equal(smoothing->bodies.items[place].id, id)
               ? &smoothing->bodies.items[place]
               : NULL;
}

/* Its own, or its root's. */
static const SmoothedBody *body_of(const Smoothing *smoothing, const Node *node) {
    const SmoothedBody *own = listed(smoothing, node->id);
    const SmoothedBody *root = node->place.kind == PLACE_WELDED ? listed(smoothing, node->place.root) : NULL;
    return own && (own->local.generation || !root) ? own : root;
}

static SmoothedBody *list(Smoothing *smoothing, SmoothedBody body) {
    map_put(&smoothing->places, body.id.index, smoothing->bodies.count);
    array_push(&smoothing->bodies, body);
    return &array_last(&smoothing->bodies);
}

void smoothing_begin(Smoothing *smoothing) {
    SmoothedBodies spare = smoothing->former;
    smoothing->former = smoothing->bodies;
    smoothing->bodies = spare;
    smoothing->bodies.count = 0;
    array_each(const SmoothedBody, body, &smoothing->former) map_remove(&smoothing->places, body->id.index);
}

SmoothedBody *smoothing_add(Smoothing *smoothing, InstanceId id, const World *world, const Part *root,
                            uint64_t number) {
    Pose pose = world_part_pose(world, root);
    SmoothedBody *known = listed(smoothing, id);
    SmoothedBody body = {id, root->instance.id, pose, pose, number, 0, root->jumps, NO_OFFSET, NO_OFFSET};
    if (known) *known = body;
    return known ? known : list(smoothing, body);
}

void smoothing_rename(Smoothing *smoothing, InstanceId from, InstanceId to) {
    SmoothedBody *body = listed(smoothing, from);
    if (!body) return;
    body->id = to;
    map_remove(&smoothing->places, from.index);
    map_put(&smoothing->places, to.index, (uint32_t)(body - smoothing->bodies.items));
}

static Rider *rider_of(const Smoothing *smoothing, InstanceId id) {
    array_each(Rider, rider, &smoothing->riders)
        if (instance_id_equal(rider->id, id)) return rider;
    return NULL;
}

/* One whose base is handed back stays aboard, since the base's own offset fades. One that is there when its base is
 * taken over has no offset to ease into. */
void smoothing_take_riders(Smoothing *smoothing, const OwnedRiders *told) {
    array_each(Rider, rider, &smoothing->riders) rider->aboard &= !listed(smoothing, rider->base);
    for (const OwnedRider *each = told->items; each < told->items + told->count; each++) {
        Rider *known = rider_of(smoothing, each->id);
        if (!listed(smoothing, each->base)) continue;
        if (known)
            known->base = each->base, known->aboard = true;
        else if (smoothing->riders.count < MAX_BODIES)
            array_push(&smoothing->riders, (Rider){each->id, each->base, !among(&smoothing->former, each->base), true});
    }
}

void smoothing_record(Smoothing *smoothing, const World *world, uint64_t number) {
    array_each(SmoothedBody, body, &smoothing->bodies) {
        const Part *root = world_part(world, body->local);
        if (!root) continue;
        body->before = body->after;
        body->after = world_part_pose(world, root);
        if (root->jumps != body->local_jumps) body->before = body->after;
        body->local_jumps = root->jumps;
        body->number = number;
    }
}

static bool may_ease(const SmoothedBody *moving, Vec3 shift, Moment moment) {
    float covered = vec3_distance(moving->before.position, moving->after.position) * TICKS_PER_SECOND;
    return vec3_length(shift) < LONGEST_EASE * moment.stud + covered;
}

/* Where it would have been drawn without the rollback. */
static bool former_pose(const Smoothing *smoothing, const Replica *replica, InstanceId id, Moment moment, Pose *pose) {
    const SmoothedBody *own = among(&smoothing->former, id);
    if (own) return drawn_pose(own, replica, moment, pose);
    const Node *node = replica_node(replica, id);
    if (!node || !node->track || !node->track->former.root.generation)
        return track_pose(replica, node, moment.tick, pose);
    const Place *place = &node->track->former;
    const SmoothedBody *root = place->kind == PLACE_WELDED ? among(&smoothing->former, place->root) : NULL;
    if (!root || !drawn_pose(root, replica, moment, pose)) return track_pose(replica, node, moment.tick, pose);
    *pose = pose_mul(*pose, place->pose);
    return true;
}

/* True if it was simulated before too. A teleport is no misprediction, and is not eased. */
static bool join_up(Smoothing *smoothing, SmoothedBody *body, const Replica *replica, Moment moment) {
    const SmoothedBody *old = among(&smoothing->former, body->id);
    Pose now = simulated_pose(body, moment), was;
    if (!old || !old->local.generation) {
        if (former_pose(smoothing, replica, body->id, moment, &was) &&
            may_ease(body, vec3_sub(was.position, now.position), moment))
            body->handover = offset_between(now, was);
        return false;
    }
    was = simulated_pose(old, moment);
    Vec3 shift = vec3_sub(was.position, now.position);
    bool same = instance_id_equal(old->local, body->local);
    if (same && old->jumps != body->jumps) return false;
    if (vec3_length(shift) > smoothing->correction) {
        smoothing->correction = vec3_length(shift);
        smoothing->corrected = body->id;
        smoothing->corrected_to = now.position;
    }
    if (!may_ease(body, shift, moment)) return true;
    body->correction = offset_between(now, offset_apply(was, old->correction));
    body->handover = old->handover;
    return true;
}

static void let_go(Smoothing *smoothing, const SmoothedBody *old, const Replica *replica, Moment moment) {
    SmoothedBody body = *old;
    if (old->local.generation) {
        Pose was, now;
        body.local = NO_INSTANCE;
        if (!drawn_pose(old, replica, moment, &was) || !source_pose(&body, replica, moment, &now) ||
            !may_ease(old, vec3_sub(was.position, now.position), moment))
            return;
        body.after = now;
        body.correction = NO_OFFSET;
        body.handover = offset_between(now, was);
    }
    if (!offset_is_none(body.handover) && smoothing->bodies.count < MAX_BODIES) list(smoothing, body);
}

static void review_riders(Smoothing *smoothing) {
    uint32_t kept = 0;
    array_each(const Rider, rider, &smoothing->riders)
        if (listed(smoothing, rider->base) && (rider->aboard || rider->share > 0))
            smoothing->riders.items[kept++] = *rider;
    smoothing->riders.count = kept;
}

bool smoothing_settle(Smoothing *smoothing, const Replica *replica, Moment moment) {
    bool compared = false;
    smoothing->correction = 0;
    array_each(SmoothedBody, body, &smoothing->bodies) compared |= join_up(smoothing, body, replica, moment);
    array_each(const SmoothedBody, old, &smoothing->former)
        if (map_get(&smoothing->places, old->id.index) == NO_INDEX && replica_node(replica, old->id))
            let_go(smoothing, old, replica, moment);
    smoothing->former.count = 0;
    smoothing->comparisons += compared;
    review_riders(smoothing);
    return compared;
}

/* A body that is handed back waits for its interpolated self to catch up. Its offset is the way that this covers in a
 * time that fades, so one that brakes does not overshoot. It shrinks by no more than that has moved, but for a little
 * that gets rid of what is left at rest. */
static float kept_while_waiting(SmoothedBody *body, const Replica *replica, Moment moment, float seconds, float kept) {
    Vec3 before = body->after.position;
    float gap = vec3_length(body->handover.shift);
    if (!source_pose(body, replica, moment, &body->after) || gap < UNSEEN || !(seconds > 0)) return kept;
    float moved = vec3_distance(before, body->after.position);
    if (!body->lag && moved > 0) body->lag = gap * seconds / moved;
    body->lag *= kept;
    return 1 - max_f(min_f(gap - moved / seconds * body->lag, moved) / gap, LEAST_FADE * (1 - kept));
}

void smoothing_fade(Smoothing *smoothing, const Replica *replica, Moment moment, double elapsed, double lead) {
    double rendered = (moment.tick - smoothing->faded_tick) / TICKS_PER_SECOND;
    smoothing->faded_tick = moment.tick;
    if (!smoothing->bodies.count) return;
    array_each(Rider, rider, &smoothing->riders)
        rider->share = clamp_f(rider->share + (float)(rider->aboard ? elapsed : -elapsed) / BOARDING_SECONDS, 0, 1);
    double seconds = fmax(HANDOVER_SECONDS, HANDOVER_LEADS * lead);
    float quickly = (float)maths_exp(-elapsed / CORRECTION_SECONDS), slowly = (float)maths_exp(-elapsed / seconds);
    float as_rendered = (float)maths_exp(-fmax(0, rendered) / seconds);
    array_each(SmoothedBody, body, &smoothing->bodies) {
        body->correction = faded(body->correction, quickly);
        body->handover = faded(
            body->handover,
            body->local.generation ? slowly : kept_while_waiting(body, replica, moment, (float)rendered, as_rendered));
    }
}

static bool part_pose(const Smoothing *smoothing, const Replica *replica, const Node *node, Moment moment, Pose *pose) {
    const SmoothedBody *body = node && smoothing->bodies.count ? body_of(smoothing, node) : NULL;
    if (!body || !drawn_pose(body, replica, moment, pose)) return track_pose(replica, node, moment.tick, pose);
    if (!instance_id_equal(body->id, node->id)) *pose = pose_mul(*pose, node->offset);
    return true;
}

/* Its own, or its root's. */
static const Rider *riding_of(const Smoothing *smoothing, const Node *node) {
    if (!smoothing->riders.count || smoothing_is_predicted(smoothing, node)) return NULL;
    return rider_of(smoothing, node->place.kind == PLACE_WELDED ? node->place.root : node->id);
}

bool smoothing_is_riding(const Smoothing *smoothing, const Node *node) { return riding_of(smoothing, node); }

bool smoothing_pose(const Smoothing *smoothing, const Replica *replica, const Node *node, Moment moment, Pose *pose) {
    if (!node || !part_pose(smoothing, replica, node, moment, pose)) return false;
    const Rider *rider = riding_of(smoothing, node);
    const Node *root = rider ? replica_node(replica, rider->id) : NULL,
               *base = rider ? replica_node(replica, rider->base) : NULL;
    Pose own, past, drawn;
    if (!root || !track_pose(replica, root, moment.tick, &own) || !track_pose(replica, base, moment.tick, &past) ||
        !part_pose(smoothing, replica, base, moment, &drawn))
        return true;
    Pose carried = pose_mul(drawn, pose_within(past, own)), from = *pose;
    if (replica_property(replica, root, "walkSpeed")) {
        /* A character stays upright. */
        Vec3 ahead = vec3(0, 0, -1), facing = vec3_unit_or(level(quat_rotate(carried.orientation, ahead)), ahead);
        carried.orientation = mover_orientation(&(MoverState){.facing = facing});
    }
    if (root != node) carried = pose_mul(carried, node->offset);
    *pose = (Pose){vec3_lerp(from.position, carried.position, rider->share),
                   quat_slerp(from.orientation, carried.orientation, rider->share)};
    return true;
}

bool smoothing_is_predicted(const Smoothing *smoothing, const Node *node) {
    const SmoothedBody *body = body_of(smoothing, node);
    return body && body->local.generation;
}

void smoothing_free(Smoothing *smoothing) {
    array_free(&smoothing->bodies);
    array_free(&smoothing->former);
    map_free(&smoothing->places);
    array_free(&smoothing->riders);
}
