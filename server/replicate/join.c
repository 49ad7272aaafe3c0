/* Gives a new viewer the world a little at a time, nearest first, while the world goes on changing. */
#include "server/replicate/state.h"

/* For all joins together, so that a crowd at the door makes no tick late. */
enum { MAX_BYTES_PER_TICK = 160 << 10, MAX_ENTRIES_PER_TICK = 100000 };

#define FIRST_RADIUS_STUDS 32
#define RING_GROWTH 1.4f

static bool is_known(const Viewer *viewer, uint32_t index) { return bitset_has(&viewer->join.known, index); }

static void note_known(Viewer *viewer, uint32_t index) {
    const Place *place = &viewer->replicator->entries.items[index].place;
    bitset_add(&viewer->join.known, index);
    viewer->join.known_count++;
    if (place->kind == PLACE_BODY) snapshot_restart_body(viewer, place->slot);
}

/* Sends it as it now stands, after its parent, unless the viewer has it. */
static void introduce_alone(Viewer *viewer, Wire *w, uint32_t index) {
    if (index == NO_INDEX || is_known(viewer, index)) return;
    introduce_alone(viewer, w, viewer->replicator->entries.items[index].parent);
    describe_whole(viewer->replicator, w, index);
    note_known(viewer, index);
}

static void introduce_root(Viewer *viewer, Wire *w, uint32_t index) {
    const Place *place = &viewer->replicator->entries.items[index].place;
    if (place->kind == PLACE_WELDED) introduce_alone(viewer, w, place->root.index);
}

void join_introduce(Viewer *viewer, Wire *w, uint32_t index) {
    introduce_root(viewer, w, index);
    introduce_alone(viewer, w, index);
}

static void follow(Viewer *viewer, Wire *w, const Chunk *edits, const Span *span) {
    bool creates = span->kind == RECORD_CREATE;
    if (is_known(viewer, span->index) == creates) return;
    if (span->kind != RECORD_REMOVE) introduce_alone(viewer, w, viewer->replicator->entries.items[span->index].parent);
    bytes_append(w->out, edits->bytes.items + span->begin, span->end - span->begin);
    if (creates) note_known(viewer, span->index);
    if (span->kind != RECORD_REMOVE) {
        introduce_root(viewer, w, span->index);
        return;
    }
    bitset_remove(&viewer->join.known, span->index);
    viewer->join.known_count--;
}

void join_follow(Viewer *viewer, const Chunk *edits) {
    if (!viewer->replicator->spans.count) return;
    Chunk *own = chunk_create(edits->tick);
    Wire w = wire_writer(&own->bytes);
    /* The first root that a client hears of is its workspace. */
    join_introduce(viewer, &w, viewer->replicator->world->workspace->id.index);
    array_each(const Span, span, &viewer->replicator->spans) follow(viewer, &w, edits, span);
    backlog_push(viewer, own);
    chunk_release(own);
}

/* From the focus to about the nearest point of it. What only links or holds other things comes last, or with them. */
static float distance_to(const Viewer *viewer, uint32_t index) {
    const Replicator *replicator = viewer->replicator;
    const Entry *entry = &replicator->entries.items[index];
    const Instance *instance = world_at(replicator->world, index);
    if (entry->place.kind == PLACE_NONE) {
        bool holds = instance->first_child != NO_INDEX && entry->parent != NO_INDEX;
        return holds || replicator->classes.items[entry->wire_class].has_references ? INFINITY : 0;
    }
    const Place *place =
        entry->place.kind == PLACE_WELDED ? &replicator->entries.items[entry->place.root.index].place : &entry->place;
    Vec3 position = place->kind == PLACE_BODY ? replicator->bodies.items[place->slot].position : place->pose.position;
    return vec3_distance(position, viewer->focus) - vec3_length(bodies_size(instance)) / 2;
}

static void next_ring(Viewer *viewer) {
    Join *join = &viewer->join;
    float first = FIRST_RADIUS_STUDS * world_stud(viewer->replicator->world);
    join->radius = max_f(first, RING_GROWTH * max_f(join->radius, join->nearest_left));
    join->nearest_left = INFINITY;
    join->cursor = 0;
}

void join_advance(Viewer *viewer, uint32_t bytes, uint32_t rivals) {
    const Replicator *replicator = viewer->replicator;
    Join *join = &viewer->join;
    if (bytes > MAX_BYTES_PER_TICK / rivals) bytes = MAX_BYTES_PER_TICK / rivals;
    Chunk *own = chunk_create(replicator->world->tick);
    Wire w = wire_writer(&own->bytes);
    if (join->radius == 0) next_ring(viewer);
    join_introduce(viewer, &w, replicator->world->workspace->id.index);
    for (uint32_t looks = MAX_ENTRIES_PER_TICK / rivals;
         looks && own->bytes.count < bytes && join->known_count < replicator->shown_count; looks--) {
        if (join->cursor == replicator->entries.count) next_ring(viewer);
        uint32_t index = join->cursor++;
        if (is_known(viewer, index) || !replicator->entries.items[index].generation) continue;
        float distance = distance_to(viewer, index);
        if (distance <= join->radius)
            join_introduce(viewer, &w, index);
        else
            join->nearest_left = min_f(join->nearest_left, distance);
    }
    uint32_t record = wire_open_block(&w, RECORD_JOIN);
    wire_put(&w, join->known_count);
    wire_put(&w, replicator->shown_count);
    wire_close_block(&w, record);
    backlog_push(viewer, own);
    chunk_release(own);
    viewer->joining = join->known_count < replicator->shown_count;
    if (!viewer->joining) array_free(&join->known);
}
