#include "tests/players/controller.h"

#include <string.h>

static void take_event(void *context, const TumbleEvent *event) {
    Controller *controller = context;
    TumbleCharacter own = {sizeof own};
    if (event->kind != TUMBLE_EVENT_TELEPORTED && event->kind != TUMBLE_EVENT_LAUNCHED) return;
    cr_assert(tumble_own_character(controller->player->client, &own));
    if (event->kind == TUMBLE_EVENT_TELEPORTED) {
        const float *at = own.pose.position;
        controller->state = (MoverState){vec3(at[0], at[1], at[2]), .facing = {0, 0, -1}, .state = STATE_FALLING};
        controller->placed = true;
    }
    *(event->kind == TUMBLE_EVENT_TELEPORTED ? &controller->teleports : &controller->launches) += 1;
    mover_set_velocity(&controller->state, vec3(own.velocity[0], own.velocity[1], own.velocity[2]));
}

static void step(Controller *controller) {
    TumbleClient *client = controller->player->client;
    Colliders *colliders = &client->play.colliders;
    cr_assert(colliders_sync(colliders, &client->replica));
    colliders_pose(colliders, &client->replica, tumble_render_time(client) * TICKS_PER_SECOND);
    const Character *copy = (const Character *)colliders_local(colliders, client->play.own.character);
    if (!copy || !controller->placed) return;
    MoverParams params = copy->settings.params;
    if (controller->haste) params.walk_speed *= controller->haste, params.air_speed *= controller->haste;
    controller->mover.world = colliders->world;
    controller->mover.keys = &colliders->keys;
    if (controller->ghostly)
        controller->state.position = vec3_add_scaled(controller->state.position, controller->glide, TICK_SECONDS);
    else
        mover_step(&controller->mover, copy->settings.instance.id, &params, &controller->input, NULL,
                   &controller->state);
}

void controller_run(Controller *controller, uint32_t ticks) {
    TumbleClient *client = controller->player->client;
    while (ticks--) {
        game_run(controller->player->game, 1);
        step(controller);
        if (++controller->ticks < controller->frame_ticks) continue;
        controller->ticks = 0;
        TumblePose pose;
        memcpy(&pose, &(Pose){controller->state.position, mover_orientation(&controller->state)}, sizeof pose);
        tumble_set_pose(client, tumble_character(client), &pose);
    }
}

void controller_begin(Controller *controller, Contestant *player) {
    controller->player = player;
    controller->state.facing = vec3(0, 0, -1);
    player->listener = (Listener){take_event, controller};
    controller_run(controller, 90);
    cr_assert(character_of(player)->client_moved && controller->teleports == 1);
}

void controller_steer(Controller *controller, Vec3 way, uint8_t buttons) {
    input_set_move(&controller->input, way);
    controller->input.buttons = buttons;
    steer(controller->player, way.x, way.z, buttons);
}

void controller_end(Controller *controller) {
    mover_free(&controller->mover);
    game_destroy(controller->player->game);
}
