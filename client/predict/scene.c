#include "client/client.h"

#include "world/character/crowd.h"
#include "world/character/forces.h"

enum { PATIENCE_TICKS = TICKS_PER_SECOND / 2 };

#define LEAST_CORRECTION 0.01f /* studs: the rounding of a state accounts for less */

static Moment moment_of(const TumbleClient *client) {
    const Play *play = &client->play;
    double tick = client->timeline.render_time * client->ticks_per_second - (double)client->replica.epoch;
    return (Moment){fmax(0, fmin(tick, UINT32_MAX)), (double)play->newest + play->phase,
                    play->colliders.world ? world_stud(play->colliders.world) : 1};
}

bool scene_is_ready(const TumbleClient *client) {
    const PredictedScene *scene = &client->play.prediction->scene;
    const OwnedState *state = &scene->owned.state;
    bool lacking = (state->run_count && state->messages > scene->owned.messages) ||
                   (scene->modules && state->tree_bytes != client->ack.tree_bytes);
    return !lacking || !scene->live || client->play.own.tick - scene->loaded_tick > PATIENCE_TICKS;
}

static void list_bodies(TumbleClient *client) {
    Play *play = &client->play;
    PredictedScene *scene = &play->prediction->scene;
    const World *world = play->colliders.world;
    array_each(const MechanismCopy, mechanism, &scene->owned.mechanisms) {
        array_each(const MemberCopy, member, &mechanism->members) {
            const Part *part = mechanism->running ? world_part(world, member->local) : NULL;
            if (part && member->told.kind == MEMBER_ROOT)
                smoothing_add(&scene->smoothing, member->told.id, world, part, play->own.used)->jumps =
                    mechanism->jumps;
        }
    }
    smoothing_take_riders(&scene->smoothing, &play->colliders.riders);
}

void scene_roll_back(TumbleClient *client) {
    Play *play = &client->play;
    PredictedScene *scene = &play->prediction->scene;
    scene->live = play->newest - play->own.used < SCENE_TICKS;
    scene->loaded_tick = play->own.tick;
    smoothing_begin(&scene->smoothing);
    modules_roll_back(client);
    if (scene->live)
        owned_load(&scene->owned, &play->colliders, &client->replica);
    else
        owned_stop(&scene->owned, &play->colliders, &client->replica);
    play->colliders.simulating = scene->owned.running_count;
    list_bodies(client);
}

void scene_recall(TumbleClient *client) {
    Play *play = &client->play;
    const PredictedScene *scene = &play->prediction->scene;
    uint64_t used = play->own.used;
    if (play->colliders.simulating && used && scene->steps[used % SCENE_TICKS].number == used)
        phys_memory_recall(play->colliders.world->physics, scene->steps[used % SCENE_TICKS].memory);
}

void scene_settle(TumbleClient *client) {
    Prediction *prediction = client->play.prediction;
    Smoothing *smoothing = &prediction->scene.smoothing;
    Moment moment = moment_of(client);
    if (!smoothing_settle(smoothing, &client->replica, moment) ||
        smoothing->correction < LEAST_CORRECTION * moment.stud)
        return;
    corrections_add(&prediction->corrections, &client->play.colliders, &client->replica,
                    (Correction){client->play.own.tick, smoothing->corrected, .position = smoothing->corrected_to,
                                 smoothing->correction});
}

void scene_stop(TumbleClient *client) {
    Play *play = &client->play;
    PredictedScene *scene = &play->prediction->scene;
    scene->live = play->colliders.simulating = false;
    play->colliders.riders.count = 0;
    smoothing_begin(&scene->smoothing);
    if (play->colliders.world) modules_roll_back(client);
    owned_stop(&scene->owned, &play->colliders, &client->replica);
    scene_settle(client);
}

void scene_reset(TumbleClient *client) {
    PredictedScene *scene = &client->play.prediction->scene;
    scene_stop(client);
    modules_publish(client);
    modules_destroy(scene->modules);
    scene->modules = NULL;
    for (uint32_t i = 0; i < SCENE_TICKS; i++) scene->steps[i].number = 0;
}

/* The copy of the character takes on a predicted state, seat and all. */
static void embody(World *world, Character *character, const MoverState *state) {
    Seat *seat =
        state->state == STATE_SEATED && !state->grounded ? world_instance_of(world, state->ground, &seat_class) : NULL;
    if (!seat || !instance_id_equal(character->seat, state->ground)) seat_leave(world, character);
    character->state = *state;
    character->seat = seat ? state->ground : NO_INSTANCE;
    if (seat) seat->occupant = character->settings.instance.id;
    world->crowd->stale = true;
}

static void weigh_riders(const Colliders *colliders) {
    for (const OwnedRider *rider = colliders->riders.items; rider < colliders->riders.items + colliders->riders.count;
         rider++) {
        const Instance *base = colliders_local(colliders, rider->base), *copy = colliders_local(colliders, rider->id);
        bool is_simulated = copy && class_is(copy->class, &part_class) && !((const Part *)copy)->anchored;
        if (base && base->active && class_is(base->class, &part_class) && rider->mass > 0 && !is_simulated)
            crowd_add_weight(colliders->world, (const Part *)base, rider->anchor, rider->mass);
    }
}

Push scene_step(TumbleClient *client, uint64_t number, Character *character, MoverState *state) {
    Play *play = &client->play;
    PredictedScene *scene = &play->prediction->scene;
    Colliders *colliders = &play->colliders;
    World *world = colliders->world;
    uint64_t tick = play->own.tick + number - play->own.used;
    if (scene->live && (colliders->simulating || scene->modules)) {
        const PlayerInput *input = &scene->inputs[number % SCENE_TICKS];
        world->tick = tick - 1;
        if (character) embody(world, character, state);
        if (character) seat_take_input(world, character->settings.instance.id, input);
        modules_step(client, number, character, input);
        if (character && !character->settings.instance.destroyed) *state = character->state;
    }
    if (character && !character->settings.instance.active) character = NULL;
    Push push = {0};
    Vec3 half = character ? mover_capsule(&character->settings.params).half : VEC3_ZERO;
    scene->passers.count = 0;
    colliders_extrapolate(
        colliders, (double)tick, colliders->simulating,
        aabb_swept(aabb_around(state->position, half), vec3_scale(mover_velocity(state), TICK_SECONDS)),
        &scene->passers);
    if (colliders->simulating) {
        if (character) character->mirrored_load = play->own.load;
        if (character) character_before_step(world, character, &scene->passers);
        weigh_riders(colliders);
        world_step(world);
        if (character) push = character_push(world, character);
        phys_world_clear_touches(world->physics);
        PhysMemory **memory = &scene->steps[number % SCENE_TICKS].memory;
        *memory = phys_memory_save(world->physics, *memory);
        scene->steps[number % SCENE_TICKS].number = number;
    }
    smoothing_record(&scene->smoothing, world, number);
    push.passers = scene->passers.items;
    push.passer_count = scene->passers.count;
    return push;
}

void scene_begin_frame(TumbleClient *client, double elapsed) {
    Play *play = &client->play;
    PredictedScene *scene = &play->prediction->scene;
    double present = (double)(play->own.tick + play->newest - play->own.used) / client->ticks_per_second;
    smoothing_fade(&scene->smoothing, &client->replica, moment_of(client), elapsed,
                   fmin(present - client->timeline.render_time, 2));
    if (scene->live && play->newest - play->own.used >= SCENE_TICKS) scene_stop(client);
}

void scene_end_frame(TumbleClient *client) {
    Prediction *prediction = client->play.prediction;
    if (prediction->scene.live && !prediction->valid) scene_stop(client);
    modules_publish(client);
}

bool scene_pose(const TumbleClient *client, const Node *node, Pose *pose) {
    const Prediction *prediction = client->play.prediction;
    Moment moment = moment_of(client);
    return prediction ? smoothing_pose(&prediction->scene.smoothing, &client->replica, node, moment, pose)
                      : track_pose(&client->replica, node, moment.tick, pose);
}

void scene_free(PredictedScene *scene) {
    modules_destroy(scene->modules);
    for (uint32_t i = 0; i < SCENE_TICKS; i++) phys_memory_free(scene->steps[i].memory);
    owned_free(&scene->owned);
    smoothing_free(&scene->smoothing);
    array_free(&scene->script_error);
    array_free(&scene->passers);
}
