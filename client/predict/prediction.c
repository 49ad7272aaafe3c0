/* Runs the mover ahead of the server on the copy of the colliders, and goes back whenever the server has its say. */
#include "client/api/guard.h"

#include "world/assembly.h"
#include "world/character/crowd.h"

#include <string.h>

#define EASE_SECONDS 0.1          /* in which an error shrinks to 1/e */
#define LONGEST_EASE 10.0f        /* studs: a larger error is not eased */
#define BASE_ROUNDING 1e-3f       /* studs: what the rounding of a moving base accounts for */
#define EXTRAPOLATION_STUDS 40.0f /* around the character, within which anchored movers are carried forward */

void tumble_predict(TumbleClient *client) {
    GUARD_VOID(client, tumble_predict(client));
    if (!client->play.prediction) client->play.prediction = memory_new(1, sizeof(Prediction));
    client->play.active = true;
}

Character *prediction_own_copy(const Play *play) {
    Instance *instance = play->colliders.world ? colliders_local(&play->colliders, play->own.character) : NULL;
    return instance && instance->class == &character_class ? (Character *)instance : NULL;
}

/* NULL unless the mover decides where it is. */
static Character *moved_copy(const Play *play) {
    Character *copy = play->own.client_moved ? NULL : prediction_own_copy(play);
    return copy && !copy->ragdoll.generation ? copy : NULL;
}

static MoverState *state_after(Prediction *prediction, uint64_t number) {
    return &prediction->states[number % PREDICTION_TICKS];
}

/* What it is drawn relative to: its ground, if that moves. In the air, a loose one no longer counts. */
static const Node *frame_of(const TumbleClient *client, const MoverState *state) {
    const Colliders *colliders = &client->play.colliders;
    const Node *node = replica_node(&client->replica, colliders_original(colliders, state->ground));
    const Part *part = world_part(colliders->world, state->ground);
    bool attached = state->grounded || state->state == STATE_CLIMBING || state->state == STATE_SEATED;
    return node && part && node->place.kind != PLACE_FIXED && (attached || !part->mirrors_loose) ? node : NULL;
}

/* The game draws platforms in the past, so a character that is on one is taken back with it; or along with one that is
 * predicted. */
static Pose drawn(const TumbleClient *client, const MoverParams *params, MoverState state) {
    Pose ground;
    if (scene_pose(client, frame_of(client, &state), &ground)) {
        ground = world_flatten_pose(client->play.colliders.world, ground);
        state.position = mover_anchored_position(params, &state, ground);
        Vec3 facing = quat_rotate(ground.orientation, quat_unrotate(state.ground_pose.orientation, state.facing));
        state.facing = vec3_unit_or(level(facing), state.facing);
    }
    return (Pose){state.position, mover_orientation(&state)};
}

static Vec3 shift_of(const TumbleClient *client, const MoverParams *params, const MoverState *state) {
    return vec3_sub(drawn(client, params, *state).position, state->position);
}

/* False if it came near a mesh that the client lacks. Without a character, only the scene moves on. */
static bool step(TumbleClient *client, Character *copy) {
    Play *play = &client->play;
    Prediction *prediction = play->prediction;
    MoverState state = *state_after(prediction, prediction->last++);
    MoverInput input = play->moves[prediction->last % PREDICTION_TICKS];
    if (play->own.steered) memcpy(input.move, play->own.move, sizeof input.move);
    Push push = scene_step(client, prediction->last, copy, &state);
    if (!copy) return true;
    if (copy->jump) input.buttons |= BUTTON_JUMP;
    copy->jump = false;
    mover_step(&prediction->mover, copy->settings.instance.id, &copy->settings.params, &input, &push, &state);
    *state_after(prediction, prediction->last) = state;
    array_each(const Obstacle, obstacle, &prediction->mover.obstacles)
        if (obstacle->part && obstacle->solid && colliders_lack_mesh(obstacle->part)) return false;
    return true;
}

/* The server's state, on the client's copy of its ground. */
static MoverState localised(Play *play, const MoverParams *params) {
    MoverState state = play->own.state;
    const Instance *ground = colliders_local(&play->colliders, state.ground);
    const Instance *shoved = colliders_local(&play->colliders, state.shove.other);
    state.shove.other = shoved ? shoved->id : NO_INSTANCE;
    state.ground = NO_INSTANCE;
    if (!ground || !class_is(ground->class, &part_class)) return state;
    mover_anchor(play->colliders.world, params, (const Part *)ground, &state);
    if (play->own.base.root.generation) state.anchor = play->own.state.anchor;
    return state;
}

static void count_correction(TumbleClient *client, const MoverState *predicted, const MoverState *truth) {
    Play *play = &client->play;
    bool based = play->own.base.root.generation && instance_id_equal(predicted->ground, truth->ground);
    float size =
        based ? vec3_distance(predicted->anchor, truth->anchor) : vec3_distance(predicted->position, truth->position);
    if (size <= (based || play->colliders.simulating ? BASE_ROUNDING * world_stud(play->colliders.world) : 0)) return;
    corrections_add(&play->prediction->corrections, &play->colliders, &client->replica,
                    (Correction){play->own.tick, play->own.character, .position = truth->position, size});
}

static void prepare_colliders(TumbleClient *client, uint64_t number) {
    Play *play = &client->play;
    colliders_begin_prediction(&play->colliders, &client->replica, (double)client->tick, &play->own,
                               EXTRAPOLATION_STUDS * world_stud(play->colliders.world));
    colliders_extrapolate(&play->colliders, (double)(play->own.tick + number - play->own.used), false, (Aabb){0}, NULL);
}

/* Where the newest state is drawn, but for the error. */
static Vec3 drawn_head(const TumbleClient *client) {
    const Character *copy = prediction_own_copy(&client->play);
    Prediction *prediction = client->play.prediction;
    return copy ? drawn(client, &copy->settings.params, *state_after(prediction, prediction->last)).position
                : VEC3_ZERO;
}

/* A teleport or a respawn is no misprediction, and is not eased. */
static void roll_back(TumbleClient *client) {
    Play *play = &client->play;
    Prediction *prediction = play->prediction;
    uint64_t used = play->own.used, last = prediction->last;
    bool continues = prediction->valid && instance_id_equal(prediction->character, play->own.character) &&
                     prediction->jumps == play->own.jumps && used >= prediction->first && used <= last;
    Vec3 before = continues ? drawn_head(client) : VEC3_ZERO;
    corrections_note_state(&prediction->corrections, &play->own);
    scene_roll_back(client);
    prepare_colliders(client, used);
    scene_recall(client);
    Character *copy = moved_copy(play);
    MoverState truth = copy ? localised(play, &copy->settings.params) : (MoverState){0};
    /* Until the server takes the first input, the two are not in step. */
    if (copy && continues && prediction->first) count_correction(client, state_after(prediction, used), &truth);
    *state_after(prediction, used) = truth;
    prediction->first = prediction->last = used;
    prediction->character = copy ? play->own.character : NO_INSTANCE;
    prediction->jumps = play->own.jumps;
    prediction->valid = true;
    while (prediction->valid && prediction->last < (continues ? last : play->newest))
        prediction->valid = step(client, copy);
    scene_settle(client);
    Vec3 error = vec3_add(prediction->error, vec3_sub(before, drawn_head(client)));
    bool eased = continues && vec3_length(error) < LONGEST_EASE * world_stud(play->colliders.world);
    prediction->error = eased ? error : VEC3_ZERO;
}

/* The copy of the character that the states are of. */
static Character *predicted_copy(const Play *play) {
    return instance_id_equal(play->prediction->character, play->own.character) ? moved_copy(play) : NULL;
}

static void catch_up(TumbleClient *client) {
    Play *play = &client->play;
    Prediction *prediction = play->prediction;
    bool corrected = play->own_is_new && scene_is_ready(client);
    if (!corrected && (!prediction->valid || prediction->last == play->newest)) return;
    bool ready = client->state == TUMBLE_JOINED && play->newest - play->own.used < PREDICTION_TICKS &&
                 colliders_sync(&play->colliders, &client->replica);
    play->own_is_new &= !corrected;
    prediction->valid &= ready;
    if (!ready) return;

    prediction->mover.world = play->colliders.world;
    prediction->mover.keys = &play->colliders.keys;
    if (corrected)
        roll_back(client);
    else if (!play->colliders.prepared)
        prepare_colliders(client, prediction->last);
    Character *copy = predicted_copy(play);
    if (!copy) prediction->character = NO_INSTANCE;
    while (prediction->valid && prediction->last < play->newest) {
        const MoverState *before = state_after(prediction, prediction->last);
        prediction->valid = step(client, copy);
        const MoverState *after = state_after(prediction, prediction->last);
        if (!copy || frame_of(client, before) == frame_of(client, after)) continue;
        const MoverParams *params = &copy->settings.params;
        prediction->error =
            vec3_add(prediction->error, vec3_sub(shift_of(client, params, before), shift_of(client, params, after)));
    }
}

void prediction_advance(TumbleClient *client, double elapsed) {
    Prediction *prediction = client->play.prediction;
    prediction->error = vec3_scale(prediction->error, (float)maths_exp(-elapsed / EASE_SECONDS));
    if (vec3_length_squared(prediction->error) < 1e-10f) prediction->error = VEC3_ZERO;
    scene_begin_frame(client, elapsed);
    catch_up(client);
    scene_end_frame(client);
}

bool prediction_view(const TumbleClient *client, Pose *pose, MoverState *state) {
    const Play *play = &client->play;
    Prediction *prediction = play->prediction;
    const Character *copy = prediction && prediction->valid ? predicted_copy(play) : NULL;
    if (!copy) return false;
    const MoverParams *params = &copy->settings.params;
    *state = *state_after(prediction, prediction->last);
    const MoverState *before = state_after(prediction, prediction->last - (prediction->last > prediction->first));
    *pose = drawn(client, params, *state);
    Vec3 from = frame_of(client, before) == frame_of(client, state)
                    ? drawn(client, params, *before).position
                    : vec3_add(before->position, shift_of(client, params, state));
    pose->position = vec3_add(vec3_lerp(from, pose->position, (float)play->phase), prediction->error);
    return true;
}
