#include "server/replicate/viewer.h"

#include <stdio.h>

/* Rows beside the fields of records. */
enum { FIELD_OF_POSES = FIELD_PROPERTY - 1 };

void traffic_note_poses(const Viewer *viewer) {
    const Replicator *replicator = viewer->replicator;
    Worker *worker = viewer->worker;
    while (worker->traffic.poses.count < replicator->classes.count)
        array_push(&worker->traffic.poses, (PoseTraffic){0});
    array_each(const Candidate, picked, &worker->shortlist.candidates) {
        const Entry *entry = &replicator->entries.items[replicator->bodies.owners.items[picked->slot].instance];
        PoseTraffic *poses = &worker->traffic.poses.items[entry->wire_class];
        poses->bits += worker->deltas.coded.items[picked->coded].bit_count;
        poses->count++;
    }
}

void traffic_note_remote(const Replicator *replicator, InstanceId remote, size_t bytes) {
    const Instance *instance = world_remains(replicator->world, remote);
    if (!instance) return;
    tally_add_named(replicator->costs->remotes, instance->name, 8 * bytes, 1);
    tally_add_named(replicator->costs->classes, instance->class->name, 8 * bytes, 1);
}

static void add_field(const Replicator *replicator, uint32_t wire_class, uint32_t field, uint64_t bits,
                      uint64_t count) {
    TallyRow *row = tally_add(replicator->costs->properties, map_key(wire_class, field), bits, count);
    if (row->name[0]) return;
    const WireClass *class = &replicator->classes.items[wire_class];
    snprintf(row->name, sizeof row->name, field >= FIELD_PROPERTY ? "%s.%s" : "%s (%s)", class->class->name,
             field >= FIELD_PROPERTY   ? class->properties.items[field - FIELD_PROPERTY]->name
             : field == FIELD_OF_POSES ? "moving"
             : field == FIELD_PLACE    ? "placed"
             : field == FIELD_PARENT   ? "parent"
                                       : "attributes");
}

static void add_record(const Replicator *replicator, RecordKind kind, Wire *record, uint64_t bits, uint32_t viewers) {
    InstanceId id = {0};
    kind == RECORD_CREATE ? wire_id(record, &id) : wire_u32(record, &id.index, UINT32_MAX);
    uint32_t wire_class =
        kind == RECORD_CREATE ? wire_get(record, UINT32_MAX) : replicator->entries.items[id.index].wire_class;
    tally_add_named(replicator->costs->classes, replicator->classes.items[wire_class].class->name, bits * viewers,
                    viewers);
    Wire body;
    size_t left = record->left;
    for (uint32_t field; wire_next_block(record, &field, &body); left = record->left) {
        uint64_t field_bits = 8 * (uint64_t)(left - record->left) * viewers;
        if (field == FIELD_PATCH) field = FIELD_PROPERTY + wire_get(&body, RECORD_MAX_PROPERTIES);
        add_field(replicator, wire_class, field == FIELD_NO_ATTRIBUTES ? FIELD_ATTRIBUTE : field, field_bits, viewers);
        if (field != FIELD_ATTRIBUTE) continue;
        const char *name = "";
        wire_text(&body, &name, body.left);
        tally_add_named(replicator->costs->attributes, name, field_bits, viewers);
    }
}

static void add_chunk(const Replicator *replicator, const Chunk *chunk, uint32_t viewers) {
    Wire w = wire_reader(chunk->bytes.items, chunk->bytes.count), record;
    size_t left = w.left;
    for (uint32_t kind; wire_next_block(&w, &kind, &record); left = w.left) {
        uint64_t bits = 8 * (uint64_t)(left - w.left);
        if (kind == RECORD_CREATE || kind == RECORD_UPDATE) add_record(replicator, kind, &record, bits, viewers);
        if (kind == RECORD_REMOVE || kind == RECORD_MESH)
            tally_add_named(replicator->costs->classes, kind == RECORD_MESH ? "(meshes)" : "(removals)", bits * viewers,
                            viewers);
    }
}

static int compare_addresses(const void *first, const void *second) {
    uintptr_t a = (uintptr_t) * (Chunk *const *)first, b = (uintptr_t) * (Chunk *const *)second;
    return (a > b) - (a < b);
}

/* A chunk that many viewers share is read once. */
static void sum_chunks(const Replicator *replicator, TrafficLog *log) {
    Chunk **chunks = log->chunks.items;
    if (log->chunks.count) qsort(chunks, log->chunks.count, sizeof(Chunk *), compare_addresses);
    for (uint32_t first = 0, end = 0; first < log->chunks.count; first = end) {
        while (end < log->chunks.count && chunks[end] == chunks[first]) end++;
        add_chunk(replicator, chunks[first], end - first);
    }
    while (log->chunks.count) chunk_release(array_pop(&log->chunks));
}

void traffic_sum(Replicator *replicator) {
    array_each(Worker, worker, &replicator->workers) {
        sum_chunks(replicator, &worker->traffic);
        for (uint32_t class = 0; class < worker->traffic.poses.count; class ++) {
            PoseTraffic poses = worker->traffic.poses.items[class];
            if (!poses.count) continue;
            add_field(replicator, class, FIELD_OF_POSES, poses.bits, poses.count);
            tally_add_named(replicator->costs->classes, replicator->classes.items[class].class->name, poses.bits,
                            poses.count);
        }
        worker->traffic.poses.count = 0;
    }
}

void traffic_log_free(TrafficLog *log) {
    while (log->chunks.count) chunk_release(array_pop(&log->chunks));
    array_free(&log->chunks);
    array_free(&log->poses);
}
