/* The own character while the game moves it: its claims, and news of what the server has done to it. */
#include "client/client.h"

static bool is_placing(const ClientMovement *movement, const OwnState *own) {
    return !instance_id_equal(movement->claim.character, own->character) || movement->claim.jumps != own->jumps;
}

void claims_read_own_state(TumbleClient *client) {
    Play *play = &client->play;
    const OwnState *own = &play->own;
    bool placing = is_placing(&play->movement, own);
    if (!own->client_moved || !replica_node(&client->replica, own->character) ||
        (!placing && play->movement.claim.launches == own->launches))
        return;
    array_push(&client->replica.events, (TumbleEvent){placing ? TUMBLE_EVENT_TELEPORTED : TUMBLE_EVENT_LAUNCHED,
                                                      instance_id_pack(own->character), own->tick});
}

/* On a moving ground, the place on it as the game draws that. */
static Pose placed_pose(const TumbleClient *client) {
    const OwnState *own = &client->play.own;
    Pose pose = {own->state.position, mover_orientation(&own->state)}, base;
    double tick = client->timeline.render_time * client->ticks_per_second - (double)client->replica.epoch;
    if (track_pose(&client->replica, replica_node(&client->replica, own->base.root), fmax(0, tick), &base))
        pose.position = pose_apply(base, pose_unapply(own->base.pose, pose.position));
    return pose;
}

bool claims_take_event(TumbleClient *client, const TumbleEvent *event) {
    if (event->kind != TUMBLE_EVENT_TELEPORTED && event->kind != TUMBLE_EVENT_LAUNCHED) return true;
    ClientMovement *movement = &client->play.movement;
    const OwnState *own = &client->play.own;
    bool placing = is_placing(movement, own);
    if (!own->client_moved || event->instance != instance_id_pack(own->character) ||
        placing != (event->kind == TUMBLE_EVENT_TELEPORTED) || (!placing && movement->claim.launches == own->launches))
        return false;
    movement->velocity = placing ? mover_velocity(&own->state) : own->launch;
    movement->claim.launches = own->launches;
    movement->told = true;
    if (!placing) return true;
    movement->claim.character = own->character;
    movement->claim.jumps = (uint8_t)own->jumps;
    movement->pose = placed_pose(client);
    return true;
}

bool claims_set_pose(TumbleClient *client, Pose pose) {
    Play *play = &client->play;
    ClientMovement *movement = &play->movement;
    Vec3 facing = vec3_unit(level(quat_rotate(pose.orientation, vec3(0, 0, -1))));
    Claim *claim = &play->held.claim;
    *claim = movement->claim;
    claim->character = play->own.character;
    /* Until it has been told where to begin, a claim only says that the game is ready. */
    if (!instance_id_equal(movement->claim.character, play->own.character))
        claim->jumps = (uint8_t)(play->own.jumps - 1);
    claim->clock = (uint16_t)fmod(fabs(play->now) * TICKS_PER_SECOND * CLAIM_STEPS, UINT16_MAX + 1);
    claim->facing[0] = input_quantise(facing.x);
    claim->facing[1] = input_quantise(facing.z);
    claim->position = pose.position;
    movement->pose = pose;
    movement->told = false;
    play->active = true;
    return claims_are_on(play);
}

bool claims_are_on(const Play *play) {
    return play->own.client_moved && instance_id_equal(play->movement.claim.character, play->own.character);
}
