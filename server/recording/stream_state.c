#include "server/recording/stream_state.h"

#include "base/hash.h"
#include "proto/mesh.h"

#include <assert.h>
#include <string.h>

enum { MAX_FIELDS = RECORD_MAX_PROPERTIES + 4 * WORLD_MAX_ATTRIBUTES, ROOTS = 2 };

/* ---- The tree stream ---- */

static StreamInstance *instance_at(const StreamState *state, uint32_t index) {
    return index < state->instances.count && state->instances.items[index].generation ? &state->instances.items[index]
                                                                                      : NULL;
}

/* A slot may pass to its next owner before the record of the last one comes. */
static void release_slot(StreamState *state, uint32_t index) {
    const Place *place = &state->instances.items[index].place;
    StreamBody **body = place->kind == PLACE_BODY ? &state->bodies.items[place->slot] : NULL;
    if (!body || !*body || (*body)->instance != index) return;
    free(*body);
    *body = NULL;
}

static void read_place(StreamState *state, uint32_t index, uint64_t tick, Wire *w) {
    Place place = {0};
    wire_place(w, &place);
    if (w->failed) return;
    release_slot(state, index);
    state->instances.items[index].place = place;
    if (place.kind != PLACE_BODY) return;
    while (state->bodies.count <= place.slot) array_push(&state->bodies, NULL);
    StreamBody **body = &state->bodies.items[place.slot];
    if (!*body) *body = memory_new(1, sizeof **body);
    **body = (StreamBody){index, tick};
}

/* An attribute's block begins with its name. `name` is NULL for any attribute. */
static StreamField *find_field(const StreamInstance *instance, uint32_t kind, const char *name) {
    array_each(StreamField, field, &instance->fields)
        if (field->kind == kind && (!name || strcmp((const char *)field->bytes.items, name) == 0)) return field;
    return NULL;
}

static void remove_field(StreamInstance *instance, StreamField *field) {
    assert(instance->fields.items);
    array_free(&field->bytes);
    *field = array_pop(&instance->fields);
}

static void read_value(StreamInstance *instance, uint32_t kind, Wire *w) {
    Wire whole = *w;
    const char *name = NULL;
    if (kind == FIELD_ATTRIBUTE) wire_text(w, &name, WORLD_MAX_NAME_BYTES);
    bool removes = name && wire_get(w, UINT32_MAX) == TYPE_NIL;
    StreamField *field = find_field(instance, kind, name);
    if (field) remove_field(instance, field);
    w->failed |= instance->fields.count == MAX_FIELDS;
    if (w->failed || removes) return;
    uint32_t count = (uint32_t)whole.left;
    array_push(&instance->fields, (StreamField){kind, {count ? memory_copy(whole.at, count) : NULL, count, count}});
}

static void read_patch(const StreamInstance *instance, Wire *w) {
    Patch patch = {0};
    wire_patch(w, &patch);
    ListPatch area = patch.area;
    const StreamField *list = find_field(instance, FIELD_PROPERTY + patch.property, NULL);
    size_t row_bytes = sizeof(float) * area.columns, stride_bytes = sizeof(float) * area.stride;
    w->failed |= !list || !row_bytes || area.column + area.columns > area.stride || w->left < row_bytes * area.rows ||
                 ((size_t)area.row + area.rows) * stride_bytes > list->bytes.count;
    for (size_t row = 0; !w->failed && row < area.rows; row++)
        memcpy(list->bytes.items + (area.row + row) * stride_bytes + sizeof(float) * area.column,
               w->at + row * row_bytes, row_bytes);
}

static void read_fields(StreamState *state, uint32_t index, uint64_t tick, Wire *record) {
    StreamInstance *instance = &state->instances.items[index];
    Wire w;
    for (uint32_t kind; wire_next_block(record, &kind, &w); record->failed |= w.failed) {
        if (kind == FIELD_PARENT) {
            instance->parent = wire_get(&w, WORLD_MAX_INSTANCES) - 1;
            instance->ordinal = wire_get(&w, UINT32_MAX);
        } else if (kind == FIELD_PLACE) {
            read_place(state, index, tick, &w);
        } else if (kind == FIELD_PATCH) {
            read_patch(instance, &w);
        } else if (kind == FIELD_NO_ATTRIBUTES) {
            for (StreamField *field; (field = find_field(instance, FIELD_ATTRIBUTE, NULL));)
                remove_field(instance, field);
        } else {
            read_value(instance, kind, &w);
        }
    }
}

static void read_creation(StreamState *state, uint64_t tick, Wire *record) {
    InstanceId id = NO_INSTANCE;
    wire_id(record, &id);
    uint32_t class = wire_get(record, RECORD_MAX_CLASSES);
    record->failed |= !id.generation || instance_at(state, id.index);
    if (record->failed) return;
    while (state->instances.count <= id.index) array_push(&state->instances, (StreamInstance){0});
    state->instances.items[id.index] = (StreamInstance){id.generation, class, NO_INDEX};
    read_fields(state, id.index, tick, record);
    if (state->instances.items[id.index].parent == NO_INDEX && state->roots.count < ROOTS)
        array_push(&state->roots, id.index);
}

static void remove_instance(StreamState *state, uint32_t index) {
    StreamInstance *instance = &state->instances.items[index];
    release_slot(state, index);
    array_each(StreamField, field, &instance->fields) array_free(&field->bytes);
    array_free(&instance->fields);
    *instance = (StreamInstance){0};
}

static void read_schema(StreamState *state, uint32_t kind, Wire *record) {
    Wire out = wire_writer(&state->schema);
    uint32_t opened = wire_open_block(&out, kind);
    bytes_append(&state->schema, record->at, record->left);
    wire_close_block(&out, opened);
    if (kind != RECORD_CODES || (record->failed |= state->codes.count == DELTA_MAX_CODE_SETS)) return;
    array_push(&state->codes, (DeltaCodes){0});
    wire_delta_codes(record, &array_last(&state->codes));
}

static void read_tree(StreamState *state, Wire *w) {
    uint64_t tick = state->tick;
    Wire record;
    for (uint32_t kind; wire_next_block(w, &kind, &record); w->failed |= record.failed) {
        if (kind == RECORD_TICK) wire_u64(&record, &tick, PROTOCOL_MAX_COUNTER);
        if (kind == RECORD_CODES || kind == RECORD_CLASS) read_schema(state, kind, &record);
        if (kind == RECORD_CREATE) read_creation(state, tick, &record);
        if (kind != RECORD_UPDATE && kind != RECORD_REMOVE) continue;
        uint32_t index = wire_get(&record, UINT32_MAX);
        if (!instance_at(state, index))
            record.failed = true;
        else if (kind == RECORD_UPDATE)
            read_fields(state, index, tick, &record);
        else
            remove_instance(state, index);
    }
}

/* ---- The motion stream ---- */

static const Motion *baseline(const StreamState *state, const StreamBody *body, uint32_t age) {
    uint64_t period = state->welcome.snapshot_ticks, tick = state->snapshot_tick - age * period;
    const StreamSample *sample = &body->samples[tick / period % MOTION_HISTORY];
    return age && sample->tick && sample->tick == tick ? &sample->motion : NULL;
}

static bool apply_delta(StreamState *state, DeltaHead head, const Delta *delta, const int32_t gravity[3]) {
    StreamBody *body = head.slot < state->bodies.count ? state->bodies.items[head.slot] : NULL;
    if (!body || body->placed >= state->snapshot_tick) return true;
    uint32_t newer = head.ages % MOTION_HISTORY, older = head.ages / MOTION_HISTORY;
    Baselines baselines = {baseline(state, body, newer), baseline(state, body, older), newer, older, gravity};
    Motion placed;
    if (delta->kind == DELTA_PLACED) {
        const Place *place = &state->instances.items[body->instance].place;
        placed = motion_from_pose(place->pose, state->welcome.steps_per_unit);
        placed.jumps = (uint8_t)place->jumps;
        baselines.newer = &placed;
    }
    StreamSample sample = {state->snapshot_tick};
    if (!delta_apply(delta, &baselines, &sample.motion)) return false;
    body->samples[sample.tick / state->welcome.snapshot_ticks % MOTION_HISTORY] = sample;
    return true;
}

static void read_motion(StreamState *state, Wire *w) {
    int32_t gravity[3] = {0};
    wire_gravity(w, gravity);
    uint32_t set = wire_get(w, DELTA_MAX_CODE_SETS - 1), count = wire_get(w, DELTA_MAX_SLOTS);
    w->failed |= set >= state->codes.count;
    BitReader bits = {w->at, w->left};
    /* `head` is what is left of the run. */
    for (DeltaHead run = DELTA_HEAD_START, head = run; count && !w->failed; count--, head.slot++, head.count--) {
        if (!head.count) head = run = delta_head_read(&bits, run);
        Delta delta;
        delta_read(&bits, &state->codes.items[set], &delta);
        w->failed = bits_failed(&bits) || !apply_delta(state, head, &delta, gravity);
    }
}

static void read_snapshot(StreamState *state, Wire *w) {
    SnapshotHeader header = {0};
    wire_snapshot_header(w, &header);
    state->snapshot_tick = header.tick;
    Wire section;
    for (uint32_t kind; wire_next_block(w, &kind, &section); w->failed |= section.failed)
        if (kind == SECTION_MOTION) read_motion(state, &section);
}

/* ---- Entries ---- */

static bool read_message(StreamState *state, Fields message) {
    Wire w = wire_reader(message.at, message.left);
    uint32_t kind = wire_get(&w, UINT32_MAX);
    if ((kind == MESSAGE_WELCOME) == (state->welcome.snapshot_ticks != 0)) return false;
    if (kind == MESSAGE_WELCOME) wire_welcome(&w, &state->welcome);
    if (kind == MESSAGE_TREE) read_tree(state, &w);
    if (kind == MESSAGE_SNAPSHOT) read_snapshot(state, &w);
    return !w.failed && state->welcome.snapshot_ticks;
}

static bool read_mesh(StreamState *state, Fields piece) {
    Wire w = wire_reader(piece.at, piece.left);
    MeshHead head = {""};
    wire_mesh_head(&w, &head);
    if (w.failed) return false;
    map_put(&state->meshes_by_path, hash_bytes(HASH_START, head.path, strlen(head.path) + 1), state->meshes.count);
    array_push(&state->meshes, (Bytes){0});
    bytes_append(&array_last(&state->meshes), piece.at, piece.left);
    return true;
}

bool stream_state_apply(StreamState *state, Fields entry) {
    for (Field field; fields_next(&entry, &field);) {
        if (field.number == FOOTAGE_TICK && (field.value < state->tick || field.value > PROTOCOL_MAX_COUNTER))
            return false;
        if (field.number == FOOTAGE_TICK) state->tick = field.value;
        if (field.number == FOOTAGE_MESSAGE && !read_message(state, field.bytes)) return false;
        if (field.number == FOOTAGE_MESH && !read_mesh(state, field.bytes)) return false;
        state->ended |= field.number == FOOTAGE_END;
    }
    return !entry.left && state->welcome.snapshot_ticks;
}

void stream_state_free(StreamState *state) {
    for (uint32_t index = 0; index < state->instances.count; index++) remove_instance(state, index);
    array_each(Bytes, mesh, &state->meshes) array_free(mesh);
    array_free(&state->schema);
    array_free(&state->codes);
    array_free(&state->instances);
    array_free(&state->roots);
    array_free(&state->bodies);
    array_free(&state->meshes);
    map_free(&state->meshes_by_path);
}

/* A text is its bytes and a zero, as a path is in a mesh record. */
uint32_t stream_state_find_mesh(const StreamState *state, uint32_t instance, const Map *sent) {
    if (!instance_at(state, instance)) return NO_INDEX;
    array_each(const StreamField, field, &state->instances.items[instance].fields) {
        if (field->bytes.count > MESH_MAX_PATH_BYTES + 1) continue;
        uint32_t mesh = map_get(&state->meshes_by_path, hash_bytes(HASH_START, field->bytes.items, field->bytes.count));
        if (mesh != NO_INDEX && map_get(sent, mesh) == NO_INDEX) return mesh;
    }
    return NO_INDEX;
}

uint64_t footage_entry_tick(Fields entry, bool *key) {
    Field tick = {0}, first = {0};
    *key = fields_next(&entry, &tick) && fields_next(&entry, &first) && first.number == FOOTAGE_MESSAGE &&
           first.bytes.left && first.bytes.at[0] == MESSAGE_WELCOME;
    return tick.value;
}
