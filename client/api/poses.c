/* The public functions that give poses. */
#include "client/api/guard.h"

#include "base/prefetch.h"

#include <string.h>

_Static_assert(sizeof(Pose) == sizeof(TumblePose), "both are seven floats");

static bool pose_at(const TumbleClient *client, const Node *node, double time, TumblePose *pose) {
    Pose found;
    double tick = fmax(0, fmin(time * client->ticks_per_second - (double)client->replica.epoch, UINT32_MAX));
    if (!track_pose(&client->replica, node, tick, &found)) return false;
    if (node->changes && node->id.index >= REPLICA_FIRST_LOCAL) found = node->changes->pose;
    memcpy(pose, &found, sizeof found);
    return true;
}

int32_t tumble_pose_at(const TumbleClient *client, TumbleId part, double time, TumblePose *pose) {
    return pose_at(client, replica_node(&client->replica, instance_id_unpack(part)), time, pose);
}

int32_t tumble_latest_pose(const TumbleClient *client, TumbleId part, TumblePose *pose) {
    return tumble_pose_at(client, part, INFINITY, pose);
}

TumbleId tumble_character(const TumbleClient *client) {
    return replica_node(&client->replica, client->play.own.character) ? instance_id_pack(client->play.own.character)
                                                                      : 0;
}

int32_t tumble_own_character(const TumbleClient *client, TumbleCharacter *character) {
    TumbleCharacter full = {0};
    MoverState state = client->play.own.state;
    Pose pose;
    if (!tumble_pose_at(client, tumble_character(client), client->timeline.render_time, &full.pose)) return 0;
    const ClientMovement *movement = &client->play.movement;
    bool client_moved = claims_are_on(&client->play);
    if (client_moved) memcpy(&full.pose, &movement->pose, sizeof movement->pose);
    if (client_moved && movement->told) state.velocity = movement->velocity, state.carried = VEC3_ZERO;
    full.predicted = !client_moved && prediction_view(client, &pose, &state);
    if (full.predicted && client->play.colliders.world->def.flat) pose.position.z = full.pose.position[2];
    if (full.predicted) memcpy(&full.pose, &pose, sizeof pose);
    for (int i = 0; i < 3; i++) full.velocity[i] = vec3_at(mover_velocity(&state), i);
    full.grounded = state.grounded;
    full.state = character_state_names[state.state];
    sized_write(character, &full, sizeof full);
    return 1;
}

static bool is_on_own_character(const TumbleClient *client, const Node *node) {
    return node->place.kind == PLACE_WELDED && instance_id_equal(node->place.root, client->play.own.character);
}

/* Whatever the client runs ahead of the server takes the place of the interpolated pose here. */
static bool drawn_pose(const TumbleClient *client, const Node *node, TumblePose *pose) {
    if (node->changes && node->changes->posed) return memcpy(pose, &node->changes->pose, sizeof *pose);
    TumbleCharacter own = {sizeof own};
    Pose found;
    bool carried = is_on_own_character(client, node);
    if ((carried || instance_id_equal(node->id, client->play.own.character)) && tumble_own_character(client, &own)) {
        memcpy(&found, &own.pose, sizeof found);
        if (carried) found = pose_mul(found, node->offset);
    } else if (!scene_pose(client, node, &found)) {
        return false;
    }
    return memcpy(pose, &found, sizeof found);
}

int32_t tumble_pose(const TumbleClient *client, TumbleId part, TumblePose *pose) {
    const Node *node = replica_node(&client->replica, instance_id_unpack(part));
    return node && drawn_pose(client, node, pose);
}

static bool has_never_moved(const TumbleClient *client, const Node *node) {
    return node->place.kind == PLACE_FIXED && !node->track && !node->changes && !replica_is_provisional(node->id) &&
           !instance_id_equal(node->id, client->play.own.character);
}

uint32_t tumble_poses(const TumbleClient *client, int32_t which, TumbleId *parts, TumblePose *poses,
                      uint32_t capacity) {
    uint32_t count = 0;
    const Replica *replica = &client->replica;
    double tick = client->timeline.render_time * client->ticks_per_second - (double)replica->epoch;
    for (const Node *node = replica_next(replica, 0); node; node = replica_next(replica, node->id.index + 1)) {
        const Node *later = replica_at(replica, node->id.index + 2 * NODES_AHEAD);
        if (later) prefetch_bytes(later, sizeof *later);
        track_prefetch(replica, replica_at(replica, node->id.index + NODES_AHEAD), tick);
        TumblePose pose;
        if ((which == TUMBLE_POSES_MOVING && has_never_moved(client, node)) || !drawn_pose(client, node, &pose))
            continue;
        if (count < capacity) parts[count] = instance_id_pack(node->id), poses[count] = pose;
        count++;
    }
    return count;
}

int32_t tumble_is_resting(const TumbleClient *client, TumbleId part) {
    const Node *node = replica_node(&client->replica, instance_id_unpack(part));
    const Smoothing *smoothing = node && client->play.prediction ? &client->play.prediction->scene.smoothing : NULL;
    if (smoothing && (smoothing_is_predicted(smoothing, node) || smoothing_is_riding(smoothing, node) ||
                      is_on_own_character(client, node)))
        return 0;
    if (node && node->place.motor.generation) return 0;
    if (node && node->place.kind == PLACE_WELDED) node = replica_node(&client->replica, node->place.root);
    if (!node || node->place.kind == PLACE_NONE) return 0;
    if (node->place.kind != PLACE_BODY || !node->track) return 1;
    const Sample *samples = node->track->samples, *newest = samples;
    for (const Sample *sample = samples; sample < samples + MOTION_HISTORY; sample++)
        if (sample->tick > newest->tick) newest = sample;
    return !newest->tick || newest->motion.resting;
}

int32_t tumble_set_pose(TumbleClient *client, TumbleId instance, const TumblePose *given) {
    GUARD(client, tumble_set_pose(client, instance, given));
    Pose pose;
    memcpy(&pose, given, sizeof pose);
    bool own = instance && instance == tumble_character(client);
    /* A game has no pose until it is told where to begin, and is told only once it reports one. */
    if (own && quat_dot(pose.orientation, pose.orientation) == 0) pose.orientation = (Quat){0, 0, 0, 1};
    float square = quat_dot(pose.orientation, pose.orientation);
    if (!vec3_is_finite(pose.position) || vec3_greatest(vec3_abs(pose.position)) > PART_MAX_COORDINATE ||
        !(square > 1e-12f && square < 1e12f))
        return 0;
    pose.orientation = quat_unit(pose.orientation);
    return own ? claims_set_pose(client, pose) : overrides_set_pose(client, instance, pose);
}

int32_t tumble_is_predicted(const TumbleClient *client, TumbleId part) {
    const Prediction *prediction = client->play.prediction;
    const Node *node = replica_node(&client->replica, instance_id_unpack(part));
    if (!prediction || !node) return 0;
    if (instance_id_equal(node->id, client->play.own.character) || is_on_own_character(client, node))
        return prediction_view(client, &(Pose){0}, &(MoverState){0});
    return smoothing_is_predicted(&prediction->scene.smoothing, node);
}
