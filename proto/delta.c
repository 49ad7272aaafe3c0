#include "proto/delta.h"

#include <string.h>

enum {
    RELATIVE_MODES = POSITION_PREDICTORS * TURN_PREDICTORS * 2,
    ABSOLUTE_MODE = RELATIVE_MODES,  /* + fresh */
    PLACED_MODE = ABSOLUTE_MODE + 2, /* + 4 × fresh + 2 × the turn is unchanged + detailed */
    MODES = PLACED_MODE + 8,
    FIRST_PREDICTOR_TABLE = 1 + DELTA_RESIDUALS, /* after those of the mode and of absolute residuals */
    FIRST_SCALE_TABLE = FIRST_PREDICTOR_TABLE + POSITION_PREDICTORS * TURN_PREDICTORS,
};

/* The level axes go first, since each says most about the other. */
static const int axis_order[3] = {0, 2, 1};

static uint32_t magnitude(int32_t value) { return value < 0 ? 0 - (uint32_t)value : (uint32_t)value; }

/* Its logarithm is about how many bits three residuals take. */
static float cost_of(const int32_t *residuals) {
    return (1 + (float)magnitude(residuals[0])) * (1 + (float)magnitude(residuals[1])) *
           (1 + (float)magnitude(residuals[2]));
}

static void position_residuals(const Motion *motion, const int32_t predicted[3], int32_t *residuals) {
    for (int i = 0; i < 3; i++)
        residuals[i] = (int32_t)((uint32_t)motion->position[axis_order[i]] - (uint32_t)predicted[axis_order[i]]);
}

static void turn_residuals(const Motion *motion, const int16_t predicted[4], int32_t *residuals) {
    int sign = predicted[motion->implied] < 0 ? -1 : 1;
    for (int i = 0; i < 3; i++) {
        int component = i + (i >= motion->implied);
        residuals[i] = motion->turn[component] - sign * predicted[component];
    }
}

static Delta details_of(const Motion *motion, DeltaKind kind) {
    return (Delta){kind, .detailed = true, .implied = motion->implied, .jumps = motion->jumps,
                   .resting = motion->resting};
}

Delta delta_absolute(const Motion *motion) {
    Delta delta = details_of(motion, DELTA_ABSOLUTE);
    position_residuals(motion, (const int32_t[3]){0}, delta.residuals);
    turn_residuals(motion, (const int16_t[4]){0}, delta.residuals + 3);
    return delta;
}

static void choose_position(Delta *delta, const Motion *motion, const Baselines *baselines) {
    int32_t position[3], residuals[3];
    motion_predict_position(baselines, POSITION_HELD, position);
    position_residuals(motion, position, delta->residuals);
    float least = cost_of(delta->residuals);
    for (PositionPredictor predictor = POSITION_LINEAR; baselines->older_age && predictor < POSITION_PREDICTORS;
         predictor++) {
        motion_refine_position(baselines, predictor, position);
        position_residuals(motion, position, residuals);
        float cost = cost_of(residuals);
        delta->position_predictor = bits_choose(cost < least, predictor, delta->position_predictor);
        for (int i = 0; i < 3; i++)
            delta->residuals[i] =
                (int32_t)bits_choose(cost < least, (uint32_t)residuals[i], (uint32_t)delta->residuals[i]);
        least = min_f(least, cost);
    }
}

/* Returns the component that the client will take as implied unless it is told. */
static uint8_t choose_turn(Delta *delta, const Motion *motion, const Baselines *baselines) {
    turn_residuals(motion, baselines->newer->turn, delta->residuals + 3);
    float held_cost = cost_of(delta->residuals + 3);
    delta->turn_predictor = held_cost > 1 ? TURN_HELD : TURN_UNCHANGED;
    if (delta->turn_predictor == TURN_UNCHANGED || !baselines->older_age) return baselines->newer->implied;
    int16_t turn[4];
    int32_t residuals[3];
    motion_predict_turn(baselines, turn);
    turn_residuals(motion, turn, residuals);
    if (cost_of(residuals) >= held_cost) return baselines->newer->implied;
    delta->turn_predictor = TURN_SPINNING;
    memcpy(delta->residuals + 3, residuals, sizeof residuals);
    return motion_largest_component(turn);
}

Delta delta_relative(const Motion *motion, const Baselines *baselines) {
    Delta delta = details_of(motion, DELTA_RELATIVE);
    choose_position(&delta, motion, baselines);
    uint8_t implied = choose_turn(&delta, motion, baselines);
    delta.detailed = implied != motion->implied || motion->resting || motion->jumps != baselines->newer->jumps;
    return delta;
}

Delta delta_placed(const Motion *motion, const Motion *placed) {
    Delta delta = delta_relative(motion, &(Baselines){placed, .newer_age = 1});
    delta.kind = DELTA_PLACED;
    return delta;
}

/* What the residuals are added to. */
static bool predict_motion(const Delta *delta, const Baselines *baselines, Motion *predicted) {
    *predicted = (Motion){0};
    if (delta->kind == DELTA_ABSOLUTE) return true;
    bool needs_older = delta_needs_older(delta);
    if (!baselines->newer || (needs_older && (!baselines->older || baselines->older_age <= baselines->newer_age)))
        return false;
    *predicted = *baselines->newer;
    predicted->resting = false;
    motion_predict_position(baselines, delta->position_predictor, predicted->position);
    if (delta->turn_predictor != TURN_SPINNING) return true;
    motion_predict_turn(baselines, predicted->turn);
    predicted->implied = motion_largest_component(predicted->turn);
    return true;
}

bool delta_apply(const Delta *delta, const Baselines *baselines, Motion *motion) {
    if (!predict_motion(delta, baselines, motion)) return false;
    if (delta->detailed)
        motion->implied = delta->implied, motion->jumps = delta->jumps, motion->resting = delta->resting;
    int sign = motion->turn[motion->implied] < 0 ? -1 : 1;
    for (int i = 0; i < 3; i++) {
        int axis = axis_order[i], component = i + (i >= motion->implied);
        motion->position[axis] = (int32_t)((uint32_t)motion->position[axis] + (uint32_t)delta->residuals[i]);
        if (magnitude(delta->residuals[3 + i]) > 2 * MOTION_UNIT_TURN) return false;
        motion->turn[component] = (int16_t)(sign * motion->turn[component] + delta->residuals[3 + i]);
    }
    return motion_complete_turn(motion);
}

static uint32_t mode_of(const Delta *delta) {
    if (delta->kind == DELTA_ABSOLUTE) return ABSOLUTE_MODE + delta->fresh;
    if (delta->kind == DELTA_PLACED)
        return PLACED_MODE + 4u * delta->fresh + 2u * (delta->turn_predictor == TURN_UNCHANGED) + delta->detailed;
    return (delta->position_predictor * TURN_PREDICTORS + delta->turn_predictor) * 2 + delta->detailed;
}

static int residual_count(const Delta *delta) { return delta->turn_predictor == TURN_UNCHANGED ? 3 : DELTA_RESIDUALS; }

// NOLINTBEGIN(bugprone-macro-parentheses): declared names take no parentheses
#define EACH_RESIDUAL(i, delta) _Pragma("GCC unroll 6") for (int i = 0; i < residual_count(delta); i++)
// NOLINTEND(bugprone-macro-parentheses)

/* The code for the length of residual `i` depends on the predictors, and on the sum of the magnitudes before it. */
static inline uint32_t table_of(const Delta *delta, int i, uint64_t sum) {
    static const uint8_t first_rows[DELTA_RESIDUALS] = {0, 0, 3, 6, 8, 9};
    if (delta->kind == DELTA_ABSOLUTE) return 1 + (uint32_t)i;
    if (i == 0) return FIRST_PREDICTOR_TABLE + delta->position_predictor * TURN_PREDICTORS + delta->turn_predictor;
    uint32_t row = first_rows[i], scale = bits_length(sum);
    if (i == 1) row += delta->turn_predictor == TURN_UNCHANGED ? 2 : delta->position_predictor != POSITION_HELD;
    if (i == 2) row += delta->position_predictor;
    if (i == 3) row += delta->turn_predictor == TURN_SPINNING;
    return FIRST_SCALE_TABLE + row * DELTA_SCALES + (scale < DELTA_SCALES ? scale : DELTA_SCALES - 1);
}

/* Most bodies have never jumped, and are not at rest. */
static void put_details(BitWriter *w, const Delta *delta) {
    bool more = delta->resting || delta->jumps;
    bits_put(w, delta->implied | more << 2 | delta->resting << 3 | delta->jumps << 4, more ? 4 + MOTION_JUMP_BITS : 3);
}

static void get_details(BitReader *r, Delta *delta) {
    delta->implied = (uint8_t)bits_get(r, 2);
    uint32_t more = bits_get(r, 1) ? bits_get(r, 1 + MOTION_JUMP_BITS) : 0;
    delta->resting = more & 1, delta->jumps = (uint8_t)(more >> 1);
}

void delta_write(BitWriter *w, const DeltaCodes *codes, const Delta *delta) {
    /* Copies, which the compiler knows that no byte written can change. */
    BitWriter out = *w;
    const Delta d = *delta;
    prefix_put(&out, &codes->tables[0], mode_of(&d));
    if (d.detailed) put_details(&out, &d);
    uint64_t sum = 0;
    EACH_RESIDUAL(i, &d) {
        uint64_t size = magnitude(d.residuals[i]);
        uint32_t length = bits_length(size);
        const PrefixCode *code = &codes->tables[table_of(&d, i, sum)];
        /* The sign takes the place of the leading one. */
        uint64_t rest = bits_low(size << 1 | (d.residuals[i] < 0), length);
        bits_put(&out, code->words[length] | rest << code->lengths[length], code->lengths[length] + length);
        sum += size;
    }
    *w = out;
}

void delta_count(DeltaCounts *counts, const Delta *delta) {
    counts->tables[0][mode_of(delta)]++;
    uint64_t sum = 0;
    for (int i = 0; i < residual_count(delta); sum += magnitude(delta->residuals[i++])) {
        uint32_t length = bits_length(magnitude(delta->residuals[i]));
        counts->tables[table_of(delta, i, sum)][length]++;
    }
}

void delta_weigh(const Delta *delta, const DeltaCodes *sets, uint32_t count, uint32_t *bits) {
    uint64_t sum = 0;
    for (uint32_t set = 0; set < count; set++) bits[set] += sets[set].tables[0].lengths[mode_of(delta)];
    for (int i = 0; i < residual_count(delta); sum += magnitude(delta->residuals[i++])) {
        uint32_t length = bits_length(magnitude(delta->residuals[i]));
        uint32_t table = table_of(delta, i, sum);
        for (uint32_t set = 0; set < count; set++) bits[set] += sets[set].tables[table].lengths[length];
    }
}

static Delta delta_in_mode(uint32_t mode) {
    if (mode < RELATIVE_MODES)
        return (Delta){DELTA_RELATIVE, false, mode / 2 / TURN_PREDICTORS, mode / 2 % TURN_PREDICTORS,
                       .detailed = mode & 1};
    if (mode < PLACED_MODE) return (Delta){DELTA_ABSOLUTE, mode > ABSOLUTE_MODE, .detailed = true};
    mode -= PLACED_MODE;
    return (Delta){DELTA_PLACED, mode & 4, POSITION_HELD, mode & 2 ? TURN_UNCHANGED : TURN_HELD, .detailed = mode & 1};
}

void delta_read(BitReader *r, const DeltaCodes *codes, Delta *delta) {
    BitReader in = *r;
    uint32_t mode = prefix_get(&in, &codes->tables[0], bits_peek(&in));
    if (mode >= MODES) bits_fail(&in);
    Delta d = delta_in_mode(mode);
    if (d.detailed) get_details(&in, &d);
    uint64_t sum = 0;
    EACH_RESIDUAL(i, &d) {
        /* A word and the bits after it are together fewer than BITS_AT_ONCE. */
        uint64_t ahead = bits_peek(&in);
        const PrefixCode *code = &codes->tables[table_of(&d, i, sum)];
        uint32_t length = prefix_get(&in, code, ahead);
        uint64_t bits = bits_low(ahead >> code->lengths[length], length);
        uint32_t size = (uint32_t)((bits | UINT64_C(1) << length) >> 1);
        in.at += length;
        d.residuals[i] = (int32_t)bits_choose(bits & 1, 0 - size, size);
        sum += magnitude(d.residuals[i]);
    }
    *delta = d;
    *r = in;
}

static uint32_t get_gamma(BitReader *r) {
    uint32_t tail = bits_lowest(bits_peek(r) | UINT32_C(1) << 24);
    r->at += tail + 1;
    return 1u << tail | bits_get(r, tail);
}

static uint32_t get_new_ages(BitReader *r, DeltaHead previous) {
    if (!bits_get(r, 1)) return previous.former_ages;
    if (bits_get(r, 1)) return bits_get(r, 8);
    uint32_t newer = bits_get(r, 4);
    return newer + MOTION_HISTORY * ((newer + 1) % MOTION_HISTORY);
}

DeltaHead delta_head_read(BitReader *r, DeltaHead previous) {
    DeltaHead head = previous;
    bool same = !bits_get(r, 1);
    if (!same) head.ages = get_new_ages(r, previous), head.former_ages = previous.ages;
    head.slot = previous.slot + previous.count + get_gamma(r) - (!same && previous.count);
    head.count = get_gamma(r);
    if (head.slot >= DELTA_MAX_SLOTS || head.count > DELTA_MAX_SLOTS - head.slot) bits_fail(r);
    return head;
}

/* Most tables end in a run of the longest words, which is left out. The others take four bits each. */
static void wire_lengths(Wire *w, uint8_t lengths[PREFIX_SYMBOLS]) {
    uint32_t count = PREFIX_SYMBOLS;
    while (count && lengths[count - 1] == PREFIX_MAX_LENGTH) count--;
    wire_u32(w, &count, PREFIX_SYMBOLS);
    for (uint32_t first = 0; first < count; first += 7) {
        uint32_t packed = 0, size = count - first < 7 ? count - first : 7;
        for (uint32_t i = 0; i < size; i++) packed |= (uint32_t)lengths[first + i] << 4 * i;
        wire_u32(w, &packed, (1 << 28) - 1);
        for (uint32_t i = 0; i < size; i++) lengths[first + i] = packed >> 4 * i & 15;
    }
    memset(lengths + count, PREFIX_MAX_LENGTH, PREFIX_SYMBOLS - count);
}

void wire_delta_codes(Wire *w, DeltaCodes *codes) {
    for (PrefixCode *code = codes->tables; code < codes->tables + DELTA_TABLES; code++) {
        uint8_t lengths[PREFIX_SYMBOLS];
        memcpy(lengths, code->lengths, PREFIX_SYMBOLS);
        wire_lengths(w, lengths);
        if (!w->out && !prefix_code_init(code, lengths)) w->failed = true;
    }
}
