#include "server/recording/key_frame.h"

enum { PACKET_RECORDS = 64 };

static void put_number_record(Wire *w, RecordKind kind, uint64_t number) {
    uint32_t record = wire_open_block(w, kind);
    wire_put(w, number);
    wire_close_block(w, record);
}

static void put_creation(const StreamState *state, Wire *w, uint32_t index) {
    const StreamInstance *instance = &state->instances.items[index];
    uint32_t record = wire_open_block(w, RECORD_CREATE);
    wire_id(w, &(InstanceId){index, instance->generation});
    wire_put(w, instance->class);
    uint32_t block = wire_open_block(w, FIELD_PARENT);
    wire_put(w, (uint32_t)(instance->parent + 1));
    wire_put(w, instance->ordinal);
    wire_close_block(w, block);
    Place place = instance->place;
    if (place.kind != PLACE_NONE) {
        block = wire_open_block(w, FIELD_PLACE);
        wire_place(w, &place);
        wire_close_block(w, block);
    }
    array_each(const StreamField, field, &instance->fields) {
        block = wire_open_block(w, field->kind);
        bytes_append(w->out, field->bytes.items, field->bytes.count);
        wire_close_block(w, block);
    }
    wire_close_block(w, record);
}

/* The roots come first, and each instance after its parent. Returns how many there are. */
static uint32_t put_instances(const StreamState *state, Wire *w) {
    bool *listed = memory_new(state->instances.count + 1, sizeof *listed);
    IndexArray ancestors = {0};
    uint32_t count = 0, roots = state->roots.count;
    for (uint32_t i = 0; i < roots + state->instances.count; i++) {
        for (uint32_t index = i < roots ? state->roots.items[i] : i - roots;
             index < state->instances.count && state->instances.items[index].generation && !listed[index];
             index = state->instances.items[index].parent) {
            listed[index] = true;
            array_push(&ancestors, index);
        }
        for (; ancestors.count; count++) put_creation(state, w, array_pop(&ancestors));
    }
    array_free(&ancestors);
    free(listed);
    return count;
}

static void put_tree(const StreamState *state, uint64_t epoch, Bytes *entry) {
    uint32_t opened = fields_open(entry, FOOTAGE_MESSAGE);
    Wire w = wire_writer(entry);
    wire_put(&w, MESSAGE_TREE);
    put_number_record(&w, RECORD_TICK, epoch);
    bytes_append(entry, state->schema.items, state->schema.count);
    uint32_t count = put_instances(state, &w);
    put_number_record(&w, RECORD_TICK, state->tick);
    uint32_t record = wire_open_block(&w, RECORD_JOIN);
    wire_put(&w, count);
    wire_put(&w, count);
    wire_close_block(&w, record);
    fields_close(entry, opened);
}

/* The body's state of `age` snapshots ago, if it has one. At the age just beyond those that can be baselines stands the
 * last state of a body that has had none since. */
static const Motion *motion_at(const StreamState *state, uint32_t slot, uint32_t age) {
    const StreamBody *body = state->bodies.items[slot];
    if (!body) return NULL;
    uint64_t period = state->welcome.snapshot_ticks, tick = state->snapshot_tick - age * period;
    const StreamSample *sample = &body->samples[tick / period % MOTION_HISTORY];
    if (age < MOTION_HISTORY) return sample->tick == tick ? &sample->motion : NULL;
    for (uint32_t i = 0; i < MOTION_HISTORY; i++)
        if (body->samples[i].tick > sample->tick) sample = &body->samples[i];
    return sample->tick && sample->tick <= tick ? &sample->motion : NULL;
}

static void put_motion(const StreamState *state, uint32_t age, const uint32_t *slots, uint32_t count, Wire *w) {
    uint8_t bytes[PACKET_RECORDS * (DELTA_HEAD_MAX_BYTES + DELTA_MAX_BYTES) + BITS_SLACK_BYTES];
    BitWriter records = {bytes};
    DeltaHead head = DELTA_HEAD_START;
    for (uint32_t i = 0, run_end = 0; i < count; i++) {
        if (i == run_end) {
            do run_end++;
            while (run_end < count && slots[run_end] == slots[run_end - 1] + 1);
            head = delta_head_write(&records, head, slots[i], run_end - i, 0);
        }
        Delta delta = delta_absolute(motion_at(state, slots[i], age));
        delta_write(&records, &state->codes.items[0], &delta);
    }
    uint32_t section = wire_open_block(w, SECTION_MOTION);
    wire_gravity(w, (int32_t[3]){0});
    wire_put(w, 0);
    wire_put(w, count);
    bytes_append(w->out, bytes, (records.count + 7) / 8);
    wire_close_block(w, section);
}

/* Whoever sends the packet numbers it. Only the newest snapshot is marked as complete, so a client draws no other. */
static void put_packet(const StreamState *state, uint32_t age, const uint32_t *slots, uint32_t count, bool last,
                       Bytes *entry) {
    uint32_t opened = fields_open(entry, FOOTAGE_MESSAGE);
    Wire w = wire_writer(entry);
    wire_put(&w, MESSAGE_SNAPSHOT);
    uint64_t tick = state->snapshot_tick - (uint64_t)age * state->welcome.snapshot_ticks;
    wire_snapshot_header(&w, &(SnapshotHeader){1, tick, .last = last});
    if (count) put_motion(state, age, slots, count, &w);
    fields_close(entry, opened);
}

static void put_snapshot(const StreamState *state, uint32_t age, Bytes *entry) {
    uint32_t slots[PACKET_RECORDS], count = 0;
    for (uint32_t slot = 0; slot < state->bodies.count; slot++) {
        if (!motion_at(state, slot, age)) continue;
        if (count == PACKET_RECORDS) put_packet(state, age, slots, count, false, entry), count = 0;
        slots[count++] = slot;
    }
    if (count || !age) put_packet(state, age, slots, count, !age, entry);
}

/* Later records are coded against the last 16 snapshots, so the client is welcomed before those, and is sent them. */
void key_frame_put(const StreamState *state, Bytes *entry) {
    Welcome welcome = state->welcome;
    uint64_t period = welcome.snapshot_ticks, history = (MOTION_HISTORY + 1) * period;
    welcome.tick = state->snapshot_tick > history ? state->snapshot_tick - history : 0;
    fields_put_number(entry, FOOTAGE_TICK, state->tick);
    uint32_t opened = fields_open(entry, FOOTAGE_MESSAGE);
    Wire w = wire_writer(entry);
    wire_put(&w, MESSAGE_WELCOME);
    wire_welcome(&w, &welcome);
    fields_close(entry, opened);
    put_tree(state, welcome.tick, entry);
    for (uint32_t age = MOTION_HISTORY + 1; age--;)
        if (age * period < state->snapshot_tick) put_snapshot(state, age, entry);
    array_each(const Bytes, mesh, &state->meshes) fields_put_raw(entry, FOOTAGE_MESH, mesh->items, mesh->count);
}
