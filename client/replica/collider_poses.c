/* Poses the moving colliders as they were at one moment, and extrapolates those that a prediction may meet. */
#include "client/replica/colliders.h"

#include "base/rotation.h"
#include "world/assembly.h"
#include "world/character/crowd.h"

enum { VELOCITY_TICKS = 6 }; /* that a mover's velocity is measured over */

static bool is_sound(Pose pose) {
    return vec3_is_finite(pose.position) && fabsf(quat_dot(pose.orientation, pose.orientation) - 1) < 0.01f;
}

void colliders_put(World *world, Instance *instance, Pose pose) {
    if (!is_sound(pose)) return;
    if (instance->class == &character_class) {
        character_face(world, (Character *)instance, quat_rotate(pose.orientation, vec3(0, 0, -1)));
        character_teleport(world, (Character *)instance, pose.position);
    } else if (!pose_equal(pose, world_part_pose(world, (Part *)instance))) {
        world_part_teleport(world, (Part *)instance, pose);
    }
}

static const Node *root_of(const Replica *replica, const Node *node) {
    const Node *root = node->place.kind == PLACE_WELDED ? replica_node(replica, node->place.root) : NULL;
    return root ? root : node;
}

static bool is_anchored(const Colliders *colliders, const Node *node) {
    return node->id.index < colliders->links.count && colliders->links.items[node->id.index].anchored;
}

/* It is drawn with something that is ahead of the moment that it is posed at, so nothing predicted must meet it. */
static bool is_carried(const Colliders *colliders, const Node *root) {
    for (uint32_t i = 0; i < colliders->riders.count; i++)
        if (instance_id_equal(colliders->riders.items[i].id, root->id)) return true;
    const Instance *copy = colliders_local(colliders, root->id);
    return copy && copy->class == &character_class;
}

static bool is_beyond(const Colliders *colliders, const Part *part, Vec3 position, Vec3 center, float radius) {
    return vec3_length(world_flatten(colliders->world, vec3_sub(position, center))) >
           radius + vec3_length(part->size) / 2;
}

/* A loose part is left where it is if both that and its new place are beyond `radius`. */
static void pose_around(Colliders *colliders, const Replica *replica, double tick, Vec3 center, float radius) {
    if (tick == colliders->posed_tick) return;
    uint32_t kept = 0;
    bool whole = true;
    double own_tick = fmax(0, tick - (double)replica->epoch);
    array_each(const uint32_t, index, &colliders->moving) {
        if (index + NODES_AHEAD < colliders->moving.items + colliders->moving.count)
            track_prefetch(replica, replica_at(replica, index[NODES_AHEAD]), own_tick);
        const Node *node = replica_at(replica, *index);
        Instance *instance = node && node->place.kind != PLACE_FIXED ? colliders_local(colliders, node->id) : NULL;
        if (instance && (colliders->links.items[*index].simulated ||
                         !(class_is(instance->class, &part_class) || instance->class == &character_class)))
            instance = NULL;
        colliders->links.items[*index].listed = instance;
        if (!instance) continue;
        colliders->moving.items[kept++] = *index;
        Pose pose;
        bool found = track_pose(replica, node, own_tick, &pose);
        const Part *part = instance->class == &character_class ? NULL : (const Part *)instance;
        bool left = found && part && part->mirrors_loose && is_beyond(colliders, part, pose.position, center, radius) &&
                    is_beyond(colliders, part, part->pose.position, center, radius);
        whole &= !left;
        if (found && !left) colliders_put(colliders->world, instance, pose);
        if (!part) continue;
        ((Part *)instance)->mirrors_loose = !is_anchored(colliders, root_of(replica, node));
        colliders_set_carried(colliders->world, (Part *)instance, is_carried(colliders, root_of(replica, node)));
    }
    colliders->moving.count = kept;
    colliders->posed_tick = whole ? tick : NAN;
    colliders->prepared = false;
    world_flush(colliders->world);
    crowd_refresh(colliders->world);
}

void colliders_pose(Colliders *colliders, const Replica *replica, double tick) {
    pose_around(colliders, replica, tick, VEC3_ZERO, INFINITY);
}

/* False if it has not just moved, or has jumped. */
static bool measure(const World *world, const Replica *replica, const Node *root, double tick, MovingBase *base) {
    Pose before;
    tick -= (double)replica->epoch;
    if (tick < VELOCITY_TICKS || !track_pose(replica, root, tick, &base->pose) ||
        !track_pose(replica, root, tick - VELOCITY_TICKS, &before) || pose_equal(before, base->pose))
        return false;
    float rate = (float)TICKS_PER_SECOND / VELOCITY_TICKS;
    Vec3 way = vec3_sub(base->pose.position, before.position);
    Vec3 turn = quat_to_rotation_vector(quat_mul(base->pose.orientation, quat_inverse(before.orientation)));
    base->velocity = (PhysVelocity){vec3_scale(way, rate), vec3_scale(turn, rate)};
    return vec3_length(way) < PART_MAX_TRAVEL * world_stud(world);
}

void colliders_begin_prediction(Colliders *colliders, const Replica *replica, double newest, const OwnState *own,
                                float reach) {
    /* A character alone meets only what it can get to in the second that may be predicted. */
    bool alone = !colliders->simulating && !colliders->has_modules;
    float range = 2 * reach + vec3_length(mover_velocity(&own->state)) + vec3_length(own->base.velocity.linear);
    pose_around(colliders, replica, newest, own->state.position, alone ? range : INFINITY);
    colliders->extrapolated.count = 0;
    colliders->prepared = true;
    array_each(const uint32_t, index, &colliders->moving) {
        const Node *node = replica_at(replica, *index), *root = root_of(replica, node);
        Part *part = world_part(colliders->world, colliders->links.items[*index].local);
        if (!part || (part->mirrors_loose && !colliders->simulating && !instance_id_equal(root->id, own->base.root)))
            continue;
        Extrapolated moving = {part, node == root ? POSE_IDENTITY : node->offset, own->base, (double)own->tick};
        if (!instance_id_equal(root->id, own->base.root)) {
            moving.tick = newest;
            if (root->place.kind != PLACE_BODY ||
                is_beyond(colliders, part, part->pose.position, own->state.position, reach) ||
                !measure(colliders->world, replica, root, newest, &moving.base))
                continue;
        }
        array_push(&colliders->extrapolated, moving);
    }
}

static bool may_push(const Part *part, Vec3 from, Vec3 to, Aabb box) {
    Aabb way = {vec3_min(from, to), vec3_max(from, to)};
    return !part->mirrors_loose && part->can_collide &&
           aabb_overlaps(aabb_grown(way, vec3_length(part->size) / 2), box);
}

void colliders_extrapolate(Colliders *colliders, double tick, bool travelling, Aabb box, PasserArray *passers) {
    array_each(const Extrapolated, moving, &colliders->extrapolated) {
        float seconds = (float)(tick - moving->tick) * TICK_SECONDS;
        Pose pose = moving->base.pose;
        pose.position = vec3_add_scaled(pose.position, moving->base.velocity.linear, seconds);
        pose.orientation =
            quat_mul(quat_from_rotation_vector(vec3_scale(moving->base.velocity.angular, seconds)), pose.orientation);
        pose = pose_mul(pose, moving->offset);
        Pose before = world_flatten_pose(colliders->world, world_part_pose(colliders->world, moving->part));
        if (passers && !travelling &&
            may_push(moving->part, before.position, world_flatten(colliders->world, pose.position), box))
            array_push(passers, (Passer){moving->part->instance.id, before, true});
        if (travelling && is_sound(pose))
            world_part_move(colliders->world, moving->part, pose);
        else
            colliders_put(colliders->world, &moving->part->instance, pose);
        colliders->posed_tick = NAN;
    }
    world_flush(colliders->world);
}
