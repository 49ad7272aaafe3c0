#include "client/client.h"

#include "base/rotation.h"
#include "world/rig/motor.h"

/* One frame's work. */
typedef struct Pass {
    TumbleClient *client;
    Posing posing;
    Map done; /* the indices of the nodes whose offsets are this frame's */
} Pass;

void motors_notice(TumbleClient *client, const TumbleEvent *event) {
    if (event->kind != TUMBLE_EVENT_ADDED && event->kind != TUMBLE_EVENT_PLACED) return;
    Motors *motors = &client->motors;
    const Node *node = replica_node(&client->replica, instance_id_unpack(event->instance));
    if (!node || !node->place.motor.generation || map_get(&motors->listed, node->id.index) != NO_INDEX) return;
    map_put(&motors->listed, node->id.index, 0);
    array_push(&motors->driven, node->id.index);
    motors->wanted = true;
}

static JointLog *log_of(Motors *motors, InstanceId motor) {
    uint32_t place = map_get(&motors->log_places, motor.index);
    if (place == NO_INDEX) {
        map_put(&motors->log_places, motor.index, place = motors->logs.count);
        array_push(&motors->logs, (JointLog){0});
    }
    JointLog *log = &motors->logs.items[place];
    if (!instance_id_equal(log->motor, motor) || log->used_frame + 1 < motors->frame) *log = (JointLog){motor};
    log->used_frame = motors->frame;
    return log;
}

static Pose joint_at(JointLog *log, const Replica *replica, Pose newest, double tick) {
    if (!log->count || !pose_equal(newest, log->joints[0])) {
        if (!log->count || log->ticks[0] < (double)replica->tick) {
            memmove(log->ticks + 1, log->ticks, sizeof log->ticks - sizeof *log->ticks);
            memmove(log->joints + 1, log->joints, sizeof log->joints - sizeof *log->joints);
            log->count += log->count < JOINT_HISTORY;
        }
        log->ticks[0] = (double)replica->tick;
        log->joints[0] = newest;
    }
    uint32_t to = 0;
    while (to + 1 < log->count && log->ticks[to + 1] > tick) to++;
    if (to + 1 == log->count || tick >= log->ticks[to]) return log->joints[to];
    /* After a rest it has moved for no longer than the time between two sendings. */
    double start = fmax(log->ticks[to + 1], log->ticks[to] - 2.0 * replica->snapshot_ticks);
    float share = (float)fmax(0, (tick - start) / (log->ticks[to] - start));
    Pose a = log->joints[to + 1], b = log->joints[to];
    return (Pose){vec3_lerp(a.position, b.position, share), quat_slerp(a.orientation, b.orientation, share)};
}

static Node *end_of(const TumbleClient *client, InstanceId local) {
    return replica_node(&client->replica, colliders_original(&client->play.colliders, local));
}

/* It keeps the offset that it has for as long as its motor, or what that joins, has yet to come. */
static void place(Pass *pass, Node *node, uint32_t depth) {
    TumbleClient *client = pass->client;
    InstanceId id = node->place.motor;
    if (!id.generation || depth > WORLD_MAX_DEPTH || map_get(&pass->done, node->id.index) != NO_INDEX) return;
    map_put(&pass->done, node->id.index, 0);
    const Instance *copy = colliders_local(&client->play.colliders, id);
    if (!copy || copy->class != &motor_class.class || !replica_node(&client->replica, id)) return;
    const Motor *motor = (const Motor *)copy;
    Node *ends[2] = {end_of(client, motor_class.first_end(pass->posing.world, &motor->weld.constraint)),
                     end_of(client, motor->weld.constraint.part1)};
    if (!ends[0] || !ends[1]) return;
    bool forward = instance_id_equal(ends[1]->place.motor, id);
    Node *far = ends[forward], *holder = far == node ? ends[!forward] : far;
    place(pass, holder, depth + 1);
    Pose relation = node->place.mount;
    if (far == node) {
        Pose joint = joint_at(log_of(&client->motors, id), &client->replica, pose_mul(motor->c0, motor->transform),
                              pass->posing.tick);
        const Value *own = overrides_value(replica_node(&client->replica, id), false, "transform");
        if (own && own->type == TYPE_POSE) joint = pose_mul(motor->c0, own->pose);
        relation = motor_relation(&pass->posing, motor, joint);
        if (!forward) relation = pose_inverse(relation);
    }
    Pose offset = instance_id_equal(holder->id, node->place.root) ? relation : pose_mul(holder->offset, relation);
    if (pass->posing.world->def.flat && !motor->limb[0]) offset.position.z = node->place.pose.position.z;
    if (value_is_finite(value_pose(offset))) node->offset = (Pose){offset.position, quat_unit(offset.orientation)};
}

/* The own character is drawn ahead of the rest, and so are its tracks: as far as its shared modules have run, which may
 * have started them, or else as far as the server is known to be. */
static void lead_own_character(TumbleClient *client, double tick) {
    Play *play = &client->play;
    Character *own = prediction_own_copy(play);
    Pose pose;
    MoverState state;
    if (!own) return;
    own->gait_predicted = prediction_view(client, &pose, &state);
    double ahead = play->colliders.scripted ? (double)play->colliders.world->tick - 1 + play->phase
                                            : tumble_server_time(client) * client->ticks_per_second;
    own->lead = own->gait_predicted ? fmax(0, ahead - tick) : 0;
    if (own->gait_predicted)
        gait_note(&own->gaits, gait_of(&own->settings.params, &state), (uint64_t)(tick + own->lead));
}

void motors_advance(TumbleClient *client) {
    Motors *motors = &client->motors;
    Colliders *colliders = &client->play.colliders;
    if (!motors->wanted || !colliders_sync(colliders, &client->replica)) return;
    Pass pass;
    pass.client = client;
    pass.done = (Map){0};
    posing_begin(&pass.posing, colliders->world, fmax(0, client->timeline.render_time * client->ticks_per_second));
    lead_own_character(client, pass.posing.tick);
    motors->frame++;
    uint32_t kept = 0;
    array_each(const uint32_t, index, &motors->driven) {
        Node *node = replica_at(&client->replica, *index);
        if (node && node->place.motor.generation) {
            place(&pass, node, 0);
            motors->driven.items[kept++] = *index;
        } else {
            map_remove(&motors->listed, *index);
        }
    }
    motors->driven.count = kept;
    map_free(&pass.done);
}

void motors_free(Motors *motors) {
    array_free(&motors->driven);
    map_free(&motors->listed);
    array_free(&motors->logs);
    map_free(&motors->log_places);
}
