#include "server/replicate/spatial.h"
#include "server/replicate/tree/known.h"
#include "server/replicate/viewer.h"

enum {
    MAX_QUEUED = 4096,
    SEARCH_TICKS = TICKS_PER_SECOND / 3,
    VISITS_PER_TICK = 200000, /* by all searches together; beyond it they come less often */
    BANDS = 256,
    USUAL_RECORD_BYTES = 100,
};

#define LEAVE_FACTOR 1.25f /* of the streaming radius */
#define SURROUNDINGS_STUDS 32

/* Eight bands to each doubling of the distance in studs. */
static uint32_t band_at(float studs) {
    union {
        float number;
        uint32_t bits;
    } distance = {clamp_f(studs, 1, 1e9f)};
    return (distance.bits >> 20) - (127 << 3);
}

/* What only links or holds other things comes last, or with them. */
static uint32_t band_of(const Viewer *viewer, uint32_t index) {
    const Replicator *replicator = viewer->replicator;
    const Spot *spot = &replicator->interest.grid.spots.items[index];
    if (spot->reach == 0) {
        const Entry *entry = &replicator->entries.items[index];
        bool holds = world_at(replicator->world, index)->first_child != NO_INDEX && entry->parent != NO_INDEX;
        bool follows = entry->scope == SCOPE_CHILD || replicator->classes.items[entry->wire_class].has_references;
        return holds || follows ? BANDS - 1 : 0;
    }
    if (bitset_has(&replicator->interest.welded, index))
        spot = &replicator->interest.grid.spots.items[replicator->entries.items[index].place.root.index];
    return band_at(spot_distance(spot, viewer->center) / world_stud(replicator->world));
}

static void list_unknown(const Viewer *viewer, const Bitset *set, IndexArray *found) {
    const Replicator *replicator = viewer->replicator;
    for (uint32_t word = 0; word < set->count; word++) {
        uint64_t guarded = bitset_word(&replicator->interest.guarded, word);
        for (uint64_t left = set->items[word] & ~bitset_word(&viewer->join.known, word); left; left &= left - 1) {
            uint32_t bit = bits_lowest(left), index = 64 * word + bit;
            if (!(guarded >> bit & 1) || interest_allows(viewer, index)) array_push(found, index);
        }
    }
}

/* Returns how many it looked at. */
static uint32_t list_near(const Viewer *viewer, IndexArray *found) {
    const Replicator *replicator = viewer->replicator;
    grid_collect(&replicator->interest.grid, viewer->center, replicator->interest.radius, found);
    uint32_t visits = found->count;
    found->count = 0;
    for (const uint32_t *index = found->items; index && index < found->items + visits; index++)
        if (!viewer_knows(viewer, *index) &&
            spot_distance(&replicator->interest.grid.spots.items[*index], viewer->center) <=
                replicator->interest.radius &&
            interest_allows(viewer, *index))
            found->items[found->count++] = *index;
    return visits;
}

/* Queues the nearest of them, from the back. */
static void queue_nearest(Viewer *viewer, const IndexArray *found) {
    Join *join = &viewer->join;
    Bytes *bands = &viewer->worker->message;
    uint32_t starts[BANDS + 1] = {0}, queued = viewer->replicator->def.unlimited ? found->count
                                                                                 : lesser(found->count, MAX_QUEUED);
    array_resize(bands, found->count);
    for (uint32_t i = 0; i < found->count; i++)
        starts[(bands->items[i] = (uint8_t)band_of(viewer, found->items[i])) + 1]++;
    for (uint32_t band = 1; band <= BANDS; band++) starts[band] += starts[band - 1];
    join->near_left = starts[band_at(SURROUNDINGS_STUDS) + 1];
    join->unqueued = found->count - queued;
    array_resize(&join->queue, queued);
    for (uint32_t i = 0; i < found->count; i++) {
        uint32_t place = starts[bands->items[i]]++;
        if (place < queued) join->queue.items[queued - 1 - place] = found->items[i];
    }
}

/* Lists it with all that would leave with it. False if the viewer needs any of that for something that stays. */
static bool list_leavers(const Viewer *viewer, uint32_t index, IndexArray *leavers) {
    const World *world = viewer->replicator->world;
    const Entry *entries = viewer->replicator->entries.items;
    const Instance *root = world_at(world, index);
    leavers->count = 0;
    for (const Instance *part = root; part; part = spatial_next_member(world, root, part)) {
        uint32_t member = part->id.index;
        if (!viewer_knows(viewer, member) || (part != root && entries[member].place.kind != PLACE_WELDED)) continue;
        if (entries[member].scope == SCOPE_GLOBAL) return false;
        array_push(leavers, member);
    }
    for (uint32_t i = 0; i < leavers->count; i++) {
        world_each_child(world, child, world_at(world, leavers->items[i])) {
            const Entry *entry = &entries[child->id.index];
            bool listed = child == root || (entry->scope == SCOPE_MEMBER && entry->place.root.index == index);
            if (listed || !viewer_knows(viewer, child->id.index)) continue;
            if (entry->scope != SCOPE_CHILD) return false;
            array_push(leavers, child->id.index);
        }
    }
    return true;
}

static void withdraw_far(Viewer *viewer, Wire *w) {
    Replicator *replicator = viewer->replicator;
    const Bitset *known = &viewer->join.known;
    for (uint32_t word = 0; word < known->count; word++) {
        for (uint64_t left = known->items[word]; left; left &= left - 1) {
            uint32_t index = 64 * word + bits_lowest(left);
            const Spot *spot = &replicator->interest.grid.spots.items[index];
            if (!spot->cell || spot_distance(spot, viewer->center) <= LEAVE_FACTOR * replicator->interest.radius)
                continue;
            if (!list_leavers(viewer, index, &viewer->worker->indices)) continue;
            while (viewer->worker->indices.count) known_withdraw(viewer, w, array_pop(&viewer->worker->indices));
        }
    }
}

static void search(Viewer *viewer, Wire *w) {
    Replicator *replicator = viewer->replicator;
    Join *join = &viewer->join;
    if (join->streaming) withdraw_far(viewer, w);
    IndexArray *found = &viewer->worker->indices;
    found->count = 0;
    uint64_t visits = join->streaming ? list_near(viewer, found) : 0;
    if (join->behind)
        list_unknown(viewer, join->streaming ? &replicator->interest.global : &replicator->interest.shown, found);
    visits += found->count;
    queue_nearest(viewer, found);
    join->searched_from = viewer->center;
    join->must_search = false;
    join->next_search = replicator->world->tick + SEARCH_TICKS + visits * replicator->viewers.count / VISITS_PER_TICK;
}

/* A client chooses its own focus, so moving that buys it no more than one search in a few ticks. */
static bool is_search_due(const Viewer *viewer) {
    const Join *join = &viewer->join;
    uint64_t tick = viewer->replicator->world->tick;
    if (join->must_search || (join->unqueued && !join->queue.count)) return true;
    if (!join->streaming && !join->behind) return false;
    bool moved = vec3_distance(join->searched_from, viewer->center) >
                 SURROUNDINGS_STUDS * world_stud(viewer->replicator->world) / 2;
    if (moved && viewer->character.generation && tick + SEARCH_TICKS >= join->next_search + SEARCH_TICKS / 2)
        return true;
    return tick >= join->next_search && (moved || join->streaming);
}

static void grant_wishes(Viewer *viewer, Wire *w, uint32_t bytes) {
    Join *join = &viewer->join;
    while (join->has_wishes && w->out->count < bytes) {
        join->has_wishes = false;
        for (uint32_t word = 0; word < join->wished.count; word++) {
            while (join->wished.items[word] && w->out->count < bytes) {
                uint32_t index = 64 * word + bits_lowest(join->wished.items[word]);
                bitset_remove(&join->wished, index);
                if (interest_allows(viewer, index)) known_introduce(viewer, w, index);
            }
            join->has_wishes |= join->wished.items[word] != 0;
        }
    }
}

static void send_queued(Viewer *viewer, Wire *w, uint32_t bytes) {
    Join *join = &viewer->join;
    grant_wishes(viewer, w, bytes);
    while (join->queue.count && w->out->count < bytes) {
        uint32_t index = array_pop(&join->queue);
        join->near_left -= join->near_left > 0;
        if (interest_wants(viewer, index)) known_introduce(viewer, w, index);
        grant_wishes(viewer, w, bytes);
    }
}

static void tell_progress(Viewer *viewer, Wire *w) {
    const Join *join = &viewer->join;
    uint32_t left = join->queue.count + join->unqueued + join->has_wishes + viewer->awaiting,
             record = wire_open_block(w, RECORD_JOIN);
    wire_put(w, join->sent_count);
    wire_put(w, (uint64_t)join->sent_count + left);
    wire_close_block(w, record);
    viewer->joining = left > 0;
}

void join_start_over(Viewer *viewer) {
    viewer->join.behind = viewer->join.must_search = true;
    viewer->join.surrounded_tick = 0;
}

bool join_has_work(const Viewer *viewer) {
    return !viewer_is_up_to_date(viewer) || viewer->join.queue.count || is_search_due(viewer);
}

void join_advance(Viewer *viewer, uint32_t bytes, uint32_t rivals) {
    Join *join = &viewer->join;
    bytes = lesser(bytes, viewer->replicator->join_bytes / rivals);
    Chunk *own = chunk_create(viewer->replicator->world->tick);
    Wire w = wire_writer(&own->bytes);
    uint32_t sent_before = join->sent_count;
    if (is_search_due(viewer)) search(viewer, &w);
    array_reserve(&own->bytes, lesser(bytes, join->queue.count * USUAL_RECORD_BYTES) + USUAL_RECORD_BYTES);
    send_queued(viewer, &w, own->bytes.count + bytes);
    if (!join->surrounded_tick && !join->near_left && !join->has_wishes) join->surrounded_tick = own->tick;
    if (!join->queue.count && !join->unqueued) {
        join->behind = false;
        array_free(&join->queue);
    }
    if (viewer->joining && (!viewer->awaiting || join->sent_count > sent_before)) tell_progress(viewer, &w);
    backlog_push(viewer, own);
    chunk_release(own);
}

void viewer_await_surroundings(Viewer *viewer, Vec3 point) {
    viewer->awaiting = true;
    viewer->center = world_flatten(viewer->replicator->world, point);
    join_start_over(viewer);
}

bool viewer_has_surroundings(const Viewer *viewer) {
    return viewer->join.surrounded_tick && backlog_confirmed_tick(viewer) >= viewer->join.surrounded_tick;
}

void join_free(Join *join) {
    array_free(&join->known);
    array_free(&join->wished);
    array_free(&join->queue);
}
