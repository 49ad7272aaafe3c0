#include "server/replicate/tree/stamps.h"
#include "server/replicate/viewer.h"

enum { LATE_TICKS = TICKS_PER_SECOND };

#define LOAD_SNAPSHOTS 20 /* that the mean of deferred bytes reaches back over */

/* A second at the burst rate; or a quarter of a snapshot at that rate during a join, which goes on only in the room
 * left over. */
static bool is_backed_up(const Viewer *viewer) {
    const ReplicatorDef *def = &viewer->replicator->def;
    uint64_t most = greater(def->burst, def->budget);
    if (!viewer_is_up_to_date(viewer)) most = most * def->snapshot_ticks / TICKS_PER_SECOND / 4;
    return viewer->backlog.weight > lesser((uint32_t)most, def->max_backlog_bytes / 4);
}

static bool can_take(const Viewer *viewer, uint32_t repeated_bytes) {
    const Deferred *deferred = &viewer->deferred;
    if (viewer->replicator->def.unlimited) return true;
    /* While some wait, repeated writes go behind them, so that all get their turn. */
    return !is_backed_up(viewer) &&
           (!repeated_bytes || (!deferred->since.count && deferred->credit >= (float)repeated_bytes));
}

bool deferred_take_all(Viewer *viewer) {
    const Replicator *replicator = viewer->replicator;
    if (!replicator->records.deferrable_bytes && !viewer->deferred.since.count) return true;
    if (viewer->deferred.since.count || !can_take(viewer, replicator->records.repeated_bytes)) return false;
    viewer->deferred.credit -= (float)replicator->records.repeated_bytes;
    return true;
}

bool deferred_take(Viewer *viewer, const RecordSpan *span) {
    Deferred *deferred = &viewer->deferred;
    uint32_t bytes = span->end - span->begin;
    if (can_take(viewer, span->repeated ? bytes : 0)) {
        if (span->repeated) deferred->credit -= (float)bytes;
        return true;
    }
    deferred->load += (float)bytes / LOAD_SNAPSHOTS;
    viewer->worker->totals.deferred_writes++;
    if (bitset_has(&deferred->stale, span->index)) return false;
    bitset_add(&deferred->stale, span->index);
    map_put(&deferred->since, span->index, viewer_tick(viewer, viewer->replicator->world->tick));
    return false;
}

void deferred_forget(Viewer *viewer, uint32_t index) {
    if (!bitset_has(&viewer->deferred.stale, index)) return;
    bitset_remove(&viewer->deferred.stale, index);
    map_remove(&viewer->deferred.since, index);
}

bool deferred_catch_up(Viewer *viewer, Wire *w, uint32_t index) {
    if (!bitset_has(&viewer->deferred.stale, index)) return false;
    Replicator *replicator = viewer->replicator;
    const Entry *entry = &replicator->entries.items[index];
    uint64_t since = viewer->epoch + map_get(&viewer->deferred.since, index);
    viewer->worker->totals.late_updates += replicator->world->tick - since > LATE_TICKS;
    InstanceEdit edit = stamps_since(entry, index, since);
    describe_edit(replicator, viewer, w, &edit, entry, false);
    array_free(&edit.attributes);
    array_free(&edit.patches);
    deferred_forget(viewer, index);
    return true;
}

/* The first at or after the cursor, going round. There is one. */
static uint32_t next_stale(const Deferred *deferred) {
    uint32_t word = deferred->cursor / 64;
    uint64_t bits = bitset_word(&deferred->stale, word) & UINT64_MAX << deferred->cursor % 64;
    while (!bits) bits = deferred->stale.items[word = word + 1 < deferred->stale.count ? word + 1 : 0];
    return 64 * word + bits_lowest(bits);
}

void deferred_send(Viewer *viewer, float share, uint32_t room) {
    Deferred *deferred = &viewer->deferred;
    deferred->load -= deferred->load / LOAD_SNAPSHOTS;
    deferred->credit = min_f(deferred->credit + share, 2 * share);
    if (!deferred->since.count) return;
    /* Once the writes have died down, what is left is a finite job like a join. */
    bool calm = deferred->load < share / 2;
    float bytes = calm ? (float)room : min_f((float)room, deferred->credit);
    if (bytes <= 0) return;
    Chunk *own = chunk_create(viewer->replicator->world->tick);
    Wire w = wire_writer(&own->bytes);
    /* Prediction needs the player's own character to be current. */
    if (replicator_shows(viewer->replicator, viewer->character)) deferred_catch_up(viewer, &w, viewer->character.index);
    while (deferred->since.count && (float)own->bytes.count < bytes) {
        uint32_t index = next_stale(deferred);
        deferred_catch_up(viewer, &w, index);
        deferred->cursor = index + 1;
    }
    deferred->credit =
        calm ? max_f(deferred->credit - (float)own->bytes.count, 0) : deferred->credit - (float)own->bytes.count;
    backlog_push(viewer, own);
    chunk_release(own);
}

void deferred_free(Deferred *deferred) {
    array_free(&deferred->stale);
    map_free(&deferred->since);
}
