/* Where a part was at any moment, from its places in the tree stream and its samples in the motion stream. */
#include "client/replica/replica.h"

#include "base/prefetch.h"
#include "base/rotation.h"

#include <string.h>

/* A root is welded to nothing, but its past may be; this bounds the chain. */
enum { MAX_ROOTS = 4, CURVE_KEYS = 4 };

typedef struct Key {
    uint32_t tick;
    Pose pose;
    uint32_t jumps;
    bool resting;
} Key;

/* Up to three keys at or before a moment, the latest first, and the next one after it. */
typedef struct Neighbours {
    Key before[CURVE_KEYS - 1], after;
    uint32_t before_count;
    bool has_after;
} Neighbours;

Track *track_of(Replica *replica, Node *node) {
    if (!node->track) node->track = memory_new(1, sizeof(Track));
    if (node->place.kind == PLACE_BODY) replica->slots.items[node->place.slot].track = node->track;
    return node->track;
}

void track_release(Replica *replica, Node *node) {
    /* A slot may pass to its next owner before the record of the last one comes. */
    if (node->place.kind == PLACE_BODY && replica->slots.items[node->place.slot].node == node)
        replica->slots.items[node->place.slot] = (Slot){0};
}

void track_place(Replica *replica, Node *node, Place place) {
    track_release(replica, node);
    Place former = node->place;
    node->place.kind = PLACE_NONE;
    if (former.kind != PLACE_NONE) track_of(replica, node)->former = former;
    if (former.kind == PLACE_WELDED) memset(node->track->samples, 0, sizeof node->track->samples);
    if (former.kind == PLACE_WELDED) node->track->former.pose = node->offset;
    node->place = place;
    node->offset = place.pose;
    node->placed = replica_tick(replica, replica->tick);
    if (place.kind != PLACE_BODY) return;
    while (replica->slots.count <= place.slot) array_push(&replica->slots, (Slot){0});
    replica->slots.items[place.slot] = (Slot){node, node->track, node->placed};
}

static void offer(Neighbours *near, double tick, Key key) {
    if (key.tick > tick) {
        if (!near->has_after || key.tick < near->after.tick) near->after = key;
        near->has_after = true;
        return;
    }
    uint32_t place = 0;
    while (place < near->before_count && near->before[place].tick > key.tick) place++;
    if (place == COUNT_OF(near->before) || (place < near->before_count && near->before[place].tick == key.tick)) return;
    if (near->before_count < COUNT_OF(near->before)) near->before_count++;
    for (uint32_t i = near->before_count - 1; i > place; i--) near->before[i] = near->before[i - 1];
    near->before[place] = key;
}

/* Only the samples that can matter are turned back into floats. */
static void offer_samples(const Replica *replica, const Node *node, double tick, Neighbours *near) {
    const Sample *chosen[CURVE_KEYS] = {0}; /* the next after, and then those before */
    for (const Sample *sample = node->track->samples; sample < node->track->samples + MOTION_HISTORY; sample++) {
        if (sample->tick > tick) {
            if (!chosen[0] || sample->tick < chosen[0]->tick) chosen[0] = sample;
            continue;
        }
        const Sample *carried = sample->tick ? sample : NULL;
        for (int i = 1; carried && i < CURVE_KEYS; i++) {
            if (chosen[i] && chosen[i]->tick > carried->tick) continue;
            const Sample *displaced = chosen[i];
            chosen[i] = carried, carried = displaced;
        }
    }
    for (int i = 0; i < (chosen[0] ? CURVE_KEYS : 2); i++) {
        if (!chosen[i]) continue;
        const Motion *motion = &chosen[i]->motion;
        offer(near, tick,
              (Key){chosen[i]->tick, motion_to_pose(motion, replica->steps_per_unit), motion->jumps, motion->resting});
    }
}

/* The usual case: the four snapshots around the moment all had it, so their places in the ring are known. */
static bool find_steady(const Replica *replica, const Node *node, double tick, Neighbours *near) {
    uint32_t period = replica->snapshot_ticks, place = (uint32_t)tick / period;
    const Sample *samples = node->track->samples;
    place += samples[place % MOTION_HISTORY].tick <= tick;
    uint32_t next = samples[place % MOTION_HISTORY].tick;
    if (next <= tick || next > tick + period || next <= (uint64_t)node->placed + (CURVE_KEYS - 1) * period)
        return false;
    for (uint32_t age = 1; age < CURVE_KEYS; age++)
        if (samples[(place - age) % MOTION_HISTORY].tick != next - age * period) return false;
    for (uint32_t age = 0; age < CURVE_KEYS; age++) {
        const Motion *motion = &samples[(place - age) % MOTION_HISTORY].motion;
        /* The older two only bend the path. */
        Pose pose = age < 2 ? motion_to_pose(motion, replica->steps_per_unit)
                            : (Pose){motion_position(motion, replica->steps_per_unit)};
        *(age ? &near->before[age - 1] : &near->after) =
            (Key){next - age * period, pose, motion->jumps, motion->resting};
    }
    near->before_count = CURVE_KEYS - 1;
    return near->has_after = true;
}

static Neighbours neighbours_of(const Replica *replica, const Node *node, double tick) {
    Neighbours near;
    if (node->track && tick >= 0 && tick < UINT32_MAX && find_steady(replica, node, tick, &near)) return near;
    near = (Neighbours){0};
    const Place *place = &node->place, *former = node->track ? &node->track->former : NULL;
    if (place->kind != PLACE_WELDED) offer(&near, tick, (Key){node->placed, place->pose, place->jumps, true});
    if (!former) return near;
    if (former->kind == PLACE_FIXED && node->placed)
        offer(&near, tick, (Key){node->placed - 1, former->pose, former->jumps, true});
    offer_samples(replica, node, tick, &near);
    /* It had a slot, and has not moved far enough since for a sample. */
    if (former->kind == PLACE_BODY) offer(&near, tick, (Key){0, former->pose, former->jumps, true});
    return near;
}

/* Half the acceleration over three keys in order of time. */
static Vec3 curvature(const Key *a, const Key *b, const Key *c) {
    Vec3 early = vec3_scale(vec3_sub(b->pose.position, a->pose.position), 1 / (float)(b->tick - a->tick));
    Vec3 late = vec3_scale(vec3_sub(c->pose.position, b->pose.position), 1 / (float)(c->tick - b->tick));
    return vec3_scale(vec3_sub(late, early), 1 / (float)(c->tick - a->tick));
}

/* The smaller of two that agree in sign: a steady arc keeps its curve, and a blow adds none. */
static float agreed(float a, float b) { return a * b <= 0 ? 0 : fabsf(a) < fabsf(b) ? a : b; }

/* sin(t θ) / sin θ as a series in cos θ − 1, after Eberly, "A Fast and Accurate Algorithm for Computing SLERP" (2011).
 */
static float slerp_weight(float t, float cosine) {
    float weight = 1;
    for (int i = 4; i; i--)
        weight = 1 + weight * (t * t - (float)(i * i)) * (1.0f / (float)(i * (2 * i + 1))) * (cosine - 1);
    return t * weight;
}

/* Between two snapshots most things turn by under 50°, where the series is good to 1e-6. */
static Quat turn_between(Quat from, Quat to, float t) {
    float dot = quat_dot(from, to), cosine = fabsf(dot);
    if (cosine < 0.9f) return quat_slerp(from, to, t);
    float a = slerp_weight(1 - t, cosine), b = copysignf(slerp_weight(t, cosine), dot);
    return quat_unit(
        (Quat){a * from.x + b * to.x, a * from.y + b * to.y, a * from.z + b * to.z, a * from.w + b * to.w});
}

static Pose between(const Replica *replica, const Neighbours *near, double tick) {
    const Key *from = &near->before[0], *to = &near->after;
    if (from->jumps != to->jumps) return from->pose;
    double start = from->tick;
    if (from->resting && to->tick - from->tick > replica->snapshot_ticks) start = to->tick - replica->snapshot_ticks;
    if (tick <= start) return from->pose;
    float t = (float)((tick - start) / (to->tick - start));
    Pose pose = {vec3_lerp(from->pose.position, to->pose.position, t),
                 turn_between(from->pose.orientation, to->pose.orientation, t)};
    if (near->before_count < COUNT_OF(near->before) || from->resting || near->before[2].jumps != to->jumps) return pose;
    Vec3 early = curvature(&near->before[2], &near->before[1], from), late = curvature(&near->before[1], from, to);
    Vec3 bend = vec3(agreed(early.x, late.x), agreed(early.y, late.y), agreed(early.z, late.z));
    pose.position = vec3_add_scaled(pose.position, bend, (float)((tick - start) * (tick - to->tick)));
    return pose;
}

static bool pose_through(const Replica *replica, const Node *node, double tick, int roots_left, Pose *pose);

static bool pose_welded(const Replica *replica, const Place *place, double tick, int roots_left, Pose *pose) {
    if (place->kind != PLACE_WELDED || !roots_left) return false;
    if (!pose_through(replica, replica_node(replica, place->root), tick, roots_left - 1, pose)) return false;
    *pose = pose_mul(*pose, place->pose);
    return true;
}

static bool pose_through(const Replica *replica, const Node *node, double tick, int roots_left, Pose *pose) {
    if (!node || node->place.kind == PLACE_NONE) return false;
    const Place *former = tick < node->placed && node->track ? &node->track->former : NULL;
    if (former && pose_welded(replica, former, tick, roots_left, pose)) return true;
    bool was_free = former && (former->kind == PLACE_FIXED || former->kind == PLACE_BODY);
    if (node->place.kind == PLACE_WELDED && !was_free)
        return pose_welded(replica, &(Place){PLACE_WELDED, node->offset, node->place.root}, tick, roots_left, pose);
    Neighbours near = neighbours_of(replica, node, tick);
    if (near.before_count && near.has_after)
        *pose = between(replica, &near, tick);
    else
        *pose = near.before_count ? near.before[0].pose : near.after.pose;
    return true;
}

bool track_pose(const Replica *replica, const Node *node, double tick, Pose *pose) {
    return pose_through(replica, node, tick, MAX_ROOTS, pose);
}

void track_prefetch(const Replica *replica, const Node *node, double tick) {
    if (!node || !node->track || !(tick >= 0 && tick < UINT32_MAX)) return;
    uint32_t place = (uint32_t)tick / replica->snapshot_ticks + 1;
    for (uint32_t age = 0; age <= CURVE_KEYS; age += 2)
        prefetch_bytes(&node->track->samples[(place - age) % MOTION_HISTORY], sizeof(Sample));
}
