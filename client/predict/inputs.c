/* Inputs: taken from the game at any rate, and sent at the server's. */
#include "client/client.h"

#include "world/character/character.h"

#include <string.h>

enum {
    INPUTS_PER_REPORT = 2,
    MAX_INPUT_BYTES = 900, /* of a section; one input of any kind fits */
    LEAST_SPARE = 2,       /* the server's buffer should run no lower, nor stay above the next */
    MOST_SPARE = 3,
};

#define PACE_STEP 0.03 /* how much faster or slower inputs are made, to bring that about */

void play_read_own_state(TumbleClient *client, double now, Wire *w) {
    Play *play = &client->play;
    OwnState own = {0};
    wire_own_state(w, &own);
    OwnedState owned = {0};
    OwnedRiders riders = {0};
    Wire section;
    for (uint32_t kind; wire_next_block(w, &kind, &section); w->failed |= section.failed) {
        if (kind == OWNED_SECTION_STATE) wire_owned_state(&section, &owned);
        if (kind == OWNED_SECTION_FORCES) wire_own_forces(&section, &own);
        if (kind == OWNED_SECTION_RIDERS) wire_owned_riders(&section, &riders);
    }
    if (w->failed || own.tick <= play->own.tick || own.used > play->newest) return;
    if (own.used > play->own.used && play->newest - own.used < PREDICTION_TICKS)
        play->input_delay = now - play->times[own.used % PREDICTION_TICKS];
    play->own = own;
    play->own_is_new = true;
    claims_read_own_state(client);
    if (!play->prediction) return;
    play->prediction->scene.owned.state = owned;
    play->colliders.riders = riders;
}

void play_read_owned(TumbleClient *client, Wire *w) {
    if (client->play.prediction) owned_read(&client->play.prediction->scene.owned, w);
}

/* An action is sent with the view of the frame that it began in, though later frames come before the next tick. */
static void take_view(TumbleClient *client) {
    Play *play = &client->play;
    if (play->aimed) return;
    Vec3 bound = vec3_splat(PART_MAX_COORDINATE);
    memcpy(play->pressed.mover.look, play->held.mover.look, sizeof play->held.mover.look);
    play->pressed.has_camera = client->has_focus;
    play->pressed.camera = client->has_focus ? vec3_max(vec3_min(client->focus, bound), vec3_neg(bound)) : VEC3_ZERO;
    play->pressed.seen_tick =
        fmin(fmax(0, play->drawn_time * client->ticks_per_second), (double)PROTOCOL_MAX_COUNTER / PLAY_SEEN_STEPS);
    play->pressed.claim = play->held.claim;
    play->aimed = play->pressed.action_count > 0;
}

static void make_input(Play *play, double now) {
    PlayerInput input;
    input_copy(&input, &play->held);
    memcpy(input.mover.look, play->pressed.mover.look, sizeof input.mover.look);
    input.has_camera = play->pressed.has_camera;
    input.camera = play->pressed.camera;
    input.seen_tick = play->pressed.seen_tick;
    input.claim = play->pressed.claim;
    input_add_presses(&input, &play->pressed);
    input_release(&play->pressed);
    play->aimed = false;
    play->newest++;
    input_copy(&play->recent[play->newest % PLAY_MAX_INPUTS], &input);
    play->moves[play->newest % PREDICTION_TICKS] = input.mover;
    play->times[play->newest % PREDICTION_TICKS] = now;
    if (play->prediction) input_copy(&play->prediction->scene.inputs[play->newest % SCENE_TICKS], &input);
}

static double pace(const Play *play) {
    if (!play->own.used) return 1;
    return play->own.spare < LEAST_SPARE ? 1 + PACE_STEP : play->own.spare > MOST_SPARE ? 1 - PACE_STEP : 1;
}

void play_advance(TumbleClient *client, double now) {
    Play *play = &client->play;
    double elapsed = fmax(0, now - play->now);
    play->now = now;
    if (play->active && client->role == ROLE_PLAYER && client->snapshot_count && client->state != TUMBLE_CLOSED) {
        take_view(client);
        /* Time beyond what one report holds is given up: the server has already stood in for it. */
        play->phase = play->newest ? fmin(play->phase + elapsed * TICKS_PER_SECOND * pace(play), PLAY_MAX_INPUTS) : 1;
        for (int due = (int)play->phase; due > 0; due--) make_input(play, now);
        play->phase -= floor(play->phase);
        if (play->prediction) prediction_advance(client, elapsed);
    }
    play->drawn_time = client->timeline.render_time;
}

/* An input that comes late costs a driver a tick's travel, so theirs go out in every tick. */
bool play_has_news(const Play *play) {
    bool driving = play->colliders.simulating && play->own.state.state == STATE_SEATED;
    return play->newest - play->sent >= (driving ? 1 : INPUTS_PER_REPORT);
}

void play_report(Play *play, Wire *w) {
    uint64_t lacking = play->newest - play->own.used;
    uint32_t start = w->out->count;
    play->sent = play->newest;
    InputRun run;
    run.newest = play->newest;
    run.predicts = play->prediction;
    for (run.count = lacking < PLAY_MAX_INPUTS ? (uint32_t)lacking : PLAY_MAX_INPUTS; run.count; run.count--) {
        for (uint32_t i = 0; i < run.count; i++)
            input_copy(&run.inputs[i], &play->recent[(run.newest - run.count + 1 + i) % PLAY_MAX_INPUTS]);
        uint32_t section = wire_open_block(w, SECTION_INPUT);
        wire_input_run(w, &run);
        wire_close_block(w, section);
        if (w->out->count - start <= MAX_INPUT_BYTES) return;
        w->out->count = start;
    }
}

void play_free(Play *play) {
    if (play->prediction) mover_free(&play->prediction->mover);
    if (play->prediction) scene_free(&play->prediction->scene);
    memory_free(play->prediction);
    colliders_reset(&play->colliders);
}
