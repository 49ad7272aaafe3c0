#include "proto/play.h"

#include "proto/messages.h"
#include "proto/records.h"

#include <string.h>

/* What an input has that differs from the one before it. */
enum {
    CHANGED_MOVE = 1 << 0,
    CHANGED_LOOK = 1 << 1,
    CHANGED_BUTTONS = 1 << 2,
    CHANGED_DRIVE = 1 << 3,
    CHANGED_CAMERA = 1 << 4,
    CHANGED_ACTIONS = 1 << 5,
    CHANGED_CLAIM = 1 << 6,
    CHANGED_ALL = (1 << 7) - 1,
};

/* What follows a run of inputs. */
enum { EXTRA_PREDICTS = 1 << 0, EXTRA_LENS = 1 << 1 };

static void wire_shares(Wire *w, int16_t *shares, int count) {
    for (int i = 0; i < count; i++) {
        int64_t wide = shares[i];
        wire_i64(w, &wide);
        w->failed |= wide < -INPUT_UNIT || wide > INPUT_UNIT;
        shares[i] = (int16_t)(w->failed ? 0 : wide);
    }
}

static void wire_byte(Wire *w, uint8_t *value, uint32_t most) {
    uint32_t wide = *value;
    wire_u32(w, &wide, most);
    *value = (uint8_t)wide;
}

/* A float may be finite and still too large to compute with. */
static void wire_bounded(Wire *w, Vec3 *v, float most) {
    wire_vec3(w, v);
    w->failed |= !w->out && vec3_greatest(vec3_abs(*v)) > most;
}

static bool same_actions(const PlayerInput *a, const PlayerInput *b) {
    if (a->action_count != b->action_count) return false;
    for (uint32_t i = 0; i < a->action_count; i++)
        if (input_action(b, a->actions[i].name) != a->actions[i].value) return false;
    return true;
}

static bool same_claim(const Claim *a, const Claim *b) {
    return instance_id_equal(a->character, b->character) && a->jumps == b->jumps && a->launches == b->launches &&
           a->clock == b->clock && memcmp(a->facing, b->facing, sizeof a->facing) == 0 &&
           vec3_equal(a->position, b->position);
}

static void wire_claim(Wire *w, Claim *claim) {
    uint32_t clock = claim->clock;
    wire_id(w, &claim->character);
    wire_byte(w, &claim->jumps, UINT8_MAX);
    wire_byte(w, &claim->launches, UINT8_MAX);
    wire_u32(w, &clock, UINT16_MAX);
    claim->clock = (uint16_t)clock;
    wire_shares(w, claim->facing, 2);
    wire_bounded(w, &claim->position, PART_MAX_COORDINATE);
}

static uint32_t changes_of(const PlayerInput *a, const PlayerInput *b) {
    return (memcmp(a->mover.move, b->mover.move, sizeof a->mover.move) != 0 ? CHANGED_MOVE : 0) |
           (memcmp(a->mover.look, b->mover.look, sizeof a->mover.look) != 0 ? CHANGED_LOOK : 0) |
           (a->mover.buttons != b->mover.buttons ? CHANGED_BUTTONS : 0) |
           (a->throttle != b->throttle || a->steer != b->steer ? CHANGED_DRIVE : 0) |
           (a->has_camera != b->has_camera || !vec3_equal(a->camera, b->camera) ? CHANGED_CAMERA : 0) |
           (same_actions(a, b) ? 0 : CHANGED_ACTIONS) | (same_claim(&a->claim, &b->claim) ? 0 : CHANGED_CLAIM);
}

static void wire_actions(Wire *w, PlayerInput *input) {
    uint32_t count = input->action_count;
    wire_u32(w, &count, INPUT_MAX_ACTIONS);
    if (!w->out) input->action_count = 0;
    for (uint32_t i = 0; i < count && !w->failed; i++) {
        const char *name = input->actions[i].name;
        int16_t value = (int16_t)(w->out ? input->actions[i].value : 0);
        wire_text(w, &name, INPUT_MAX_ACTION_BYTES);
        wire_shares(w, &value, 1);
        if (!w->out && !w->failed) w->failed = !input_set_action(input, name, value);
    }
}

static void wire_seen(Wire *w, const PlayerInput *before, PlayerInput *input) {
    int64_t last = llround(before->seen_tick * PLAY_SEEN_STEPS), most = (int64_t)PROTOCOL_MAX_COUNTER;
    int64_t gain = llround(input->seen_tick * PLAY_SEEN_STEPS) - last;
    wire_i64(w, &gain);
    w->failed |= gain < -last || gain > most - last;
    if (!w->out && !w->failed) input->seen_tick = (double)(last + gain) / PLAY_SEEN_STEPS;
}

static void wire_input(Wire *w, const PlayerInput *before, PlayerInput *input) {
    if (!w->out) input_copy(input, before);
    uint32_t changes = w->out ? changes_of(before, input) : 0;
    wire_u32(w, &changes, CHANGED_ALL);
    wire_seen(w, before, input);
    if (changes & CHANGED_MOVE) wire_shares(w, input->mover.move, 2);
    if (changes & CHANGED_LOOK) wire_shares(w, input->mover.look, 3);
    if (changes & CHANGED_BUTTONS) wire_byte(w, &input->mover.buttons, UINT8_MAX);
    if (changes & CHANGED_DRIVE) wire_shares(w, &input->throttle, 1), wire_shares(w, &input->steer, 1);
    if (changes & CHANGED_CAMERA) wire_bool(w, &input->has_camera);
    if (changes & CHANGED_CAMERA && input->has_camera) wire_bounded(w, &input->camera, PART_MAX_COORDINATE);
    if (changes & CHANGED_ACTIONS) wire_actions(w, input);
    if (changes & CHANGED_CLAIM) wire_claim(w, &input->claim);
}

static void wire_lens(Wire *w, Lens *lens) {
    uint32_t field_of_view = lens->field_of_view, width = lens->width, height = lens->height;
    wire_u32(w, &field_of_view, 180 * LENS_STEPS);
    wire_u32(w, &width, UINT16_MAX);
    wire_u32(w, &height, UINT16_MAX);
    *lens = (Lens){(uint16_t)field_of_view, (uint16_t)width, (uint16_t)height};
}

void wire_input_run(Wire *w, InputRun *run) {
    static const PlayerInput neutral = {0};
    wire_u64(w, &run->newest, PROTOCOL_MAX_COUNTER);
    wire_u32(w, &run->count, PLAY_MAX_INPUTS);
    w->failed |= run->count > run->newest;
    for (uint32_t i = 0; i < run->count && !w->failed; i++)
        wire_input(w, i ? &run->inputs[i - 1] : &neutral, &run->inputs[i]);
    Lens lens = w->out && run->count ? run->inputs[run->count - 1].lens : (Lens){0};
    uint32_t extras = w->out ? (run->predicts ? EXTRA_PREDICTS : 0) | (lens.field_of_view ? EXTRA_LENS : 0) : 0;
    if (w->out ? extras : w->left) wire_u32(w, &extras, UINT32_MAX);
    run->predicts = extras & EXTRA_PREDICTS;
    if (extras & EXTRA_LENS) wire_lens(w, &lens);
    for (uint32_t i = 0; !w->out && !w->failed && i < run->count; i++) run->inputs[i].lens = lens;
}

static void wire_switches(Wire *w, bool *const *switches, uint32_t count) {
    uint32_t bits = 0;
    for (uint32_t i = 0; i < count; i++) bits |= (uint32_t)*switches[i] << i;
    wire_u32(w, &bits, UINT32_MAX);
    for (uint32_t i = 0; i < count; i++) *switches[i] = bits >> i & 1;
}

#define LARGEST_VALUE 1e10f

static void wire_base(Wire *w, OwnState *own) {
    wire_id(w, &own->base.root);
    wire_bounded(w, &own->base.pose.position, LARGEST_VALUE);
    wire_quat(w, &own->base.pose.orientation);
    w->failed |= !w->out && !(fabsf(quat_dot(own->base.pose.orientation, own->base.pose.orientation) - 1) < 0.01f);
    wire_bounded(w, &own->base.velocity.linear, LARGEST_VALUE);
    wire_bounded(w, &own->base.velocity.angular, LARGEST_VALUE);
    wire_bounded(w, &own->state.anchor, LARGEST_VALUE);
}

static void wire_own_character(Wire *w, OwnState *own) {
    MoverState *state = &own->state;
    bool moves = !vec3_is_zero(state->velocity), carried = !vec3_is_zero(state->carried);
    bool has_base = own->base.root.generation;
    bool *const switches[] = {&state->grounded, &state->jump_held, &state->new_ground, &own->steered, &moves,
                              &carried,         &has_base,         &own->client_moved, &state->rising};
    wire_switches(w, switches, COUNT_OF(switches));
    wire_u32(w, &own->jumps, UINT8_MAX);
    uint32_t disabled = state->disabled;
    wire_u32(w, &disabled, UINT16_MAX);
    state->disabled = (uint16_t)disabled;
    wire_byte(w, &state->state, STATE_COUNT - 1);
    wire_byte(w, &state->coyote_ticks, UINT8_MAX);
    wire_byte(w, &state->buffer_ticks, UINT8_MAX);
    wire_byte(w, &state->ladder_ticks, UINT8_MAX);
    wire_id(w, &state->ground);
    wire_bounded(w, &state->position, LARGEST_VALUE);
    wire_float(w, &state->facing.x);
    wire_float(w, &state->facing.z);
    wire_float(w, &state->foothold);
    w->failed |= !w->out && (vec3_greatest(vec3_abs(state->facing)) > 2 || fabsf(state->foothold) > LARGEST_VALUE);
    if (moves) wire_bounded(w, &state->velocity, LARGEST_VALUE);
    if (carried) wire_bounded(w, &state->carried, LARGEST_VALUE);
    if (own->steered) wire_shares(w, own->move, 2);
    if (has_base) wire_base(w, own);
    if (own->client_moved) wire_byte(w, &own->launches, UINT8_MAX), wire_bounded(w, &own->launch, LARGEST_VALUE);
}

void wire_own_state(Wire *w, OwnState *own) {
    wire_u64(w, &own->tick, PROTOCOL_MAX_COUNTER);
    wire_u64(w, &own->used, PROTOCOL_MAX_COUNTER);
    wire_u32(w, &own->spare, PLAY_MAX_SPARE);
    wire_id(w, &own->character);
    if (own->character.generation) wire_own_character(w, own);
    wire_u64(w, &own->user_id, UINT64_MAX);
}

static void wire_amount(Wire *w, float *amount) {
    wire_float(w, amount);
    w->failed |= !w->out && !(*amount >= 0 && *amount <= 1e15f);
}

void wire_own_forces(Wire *w, OwnState *own) {
    Shove *shove = &own->state.shove;
    wire_amount(w, &own->load);
    wire_amount(w, &own->state.landing_speed);
    wire_amount(w, &shove->speed);
    if (!(shove->speed > 0)) return;
    wire_id(w, &shove->other);
    wire_bounded(w, &shove->point, LARGEST_VALUE);
    wire_bounded(w, &shove->direction, 2);
}
