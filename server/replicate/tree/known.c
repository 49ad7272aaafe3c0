#include "server/replicate/tree/known.h"
#include "server/replicate/spatial.h"
#include "server/replicate/viewer.h"

void known_wish(Viewer *viewer, uint32_t index) {
    if (viewer_knows(viewer, index)) return;
    bitset_add(&viewer->join.wished, index);
    viewer->join.has_wishes = true;
}

/* No search finds what comes and goes with another. */
static void wish_for_dependants(Viewer *viewer, uint32_t index) {
    const World *world = viewer->replicator->world;
    const Entry *entries = viewer->replicator->entries.items, *entry = &entries[index];
    const Instance *instance = world_at(world, index);
    if (entry->scope != SCOPE_GLOBAL)
        world_each_child(world, child, instance)
            if (entries[child->id.index].scope == SCOPE_CHILD) known_wish(viewer, child->id.index);
    if (entry->place.kind == PLACE_WELDED) known_wish(viewer, entry->place.root.index);
    if (entry->place.kind == PLACE_NONE) return;
    for (const Instance *member = instance; (member = spatial_next_member(world, instance, member));)
        if (entries[member->id.index].scope == SCOPE_MEMBER) known_wish(viewer, member->id.index);
}

static void note_known(Viewer *viewer, uint32_t index) {
    const Place *place = &viewer->replicator->entries.items[index].place;
    bitset_add(&viewer->join.known, index);
    viewer->join.sent_count++;
    if (place->kind == PLACE_BODY) seen_restart(viewer, place->slot);
    if (viewer->join.streaming) wish_for_dependants(viewer, index);
}

/* Sends it as it now stands, after its parent, unless the viewer has it. */
static void introduce_alone(Viewer *viewer, Wire *w, uint32_t index) {
    if (index == NO_INDEX || viewer_knows(viewer, index)) return;
    const World *world = viewer->replicator->world;
    /* A client takes the second root that it hears of for its storage. */
    bool is_third_root = world->players && index == world->players->id.index;
    introduce_alone(viewer, w,
                    is_third_root ? world->storage->id.index : viewer->replicator->entries.items[index].parent);
    describe_whole(viewer->replicator, viewer, w, index);
    note_known(viewer, index);
}

static void introduce_root(Viewer *viewer, Wire *w, uint32_t index) {
    const Place *place = &viewer->replicator->entries.items[index].place;
    if (place->kind == PLACE_WELDED) introduce_alone(viewer, w, place->root.index);
}

void known_introduce(Viewer *viewer, Wire *w, uint32_t index) {
    /* The first root that a client hears of is its workspace. */
    introduce_alone(viewer, w, viewer->replicator->world->workspace->id.index);
    introduce_root(viewer, w, index);
    introduce_alone(viewer, w, index);
}

void known_withdraw(Viewer *viewer, Wire *w, uint32_t index) {
    if (!viewer_knows(viewer, index)) return;
    bitset_remove(&viewer->join.known, index);
    deferred_forget(viewer, index);
    const Place *place = &viewer->replicator->entries.items[index].place;
    if (place->kind == PLACE_BODY) seen_ignore(viewer, place->slot);
    describe_removal(w, index);
}

static void follow(Viewer *viewer, Wire *w, const Chunk *edits, const RecordSpan *span) {
    bool known = viewer_knows(viewer, span->index), creates = span->kind == RECORD_CREATE;
    if (creates ? known || !interest_wants(viewer, span->index) : !known) return;
    if (span->deferrable && !deferred_take(viewer, span)) return;
    introduce_alone(viewer, w, viewer->replicator->entries.items[span->index].parent);
    /* Its older values come first, since a patch needs the list that it was made for. */
    if (deferred_catch_up(viewer, w, span->index) && span->deferrable) return;
    bytes_append(w->out, edits->bytes.items + span->begin, span->end - span->begin);
    if (creates) note_known(viewer, span->index);
    introduce_root(viewer, w, span->index);
}

/* All that leaves goes first, so that no record names it. */
static void follow_selectively(Viewer *viewer, const Chunk *edits) {
    const Replicator *replicator = viewer->replicator;
    Chunk *own = chunk_create(edits->tick);
    Wire w = wire_writer(&own->bytes);
    known_introduce(viewer, &w, replicator->world->workspace->id.index);
    array_each(const RecordSpan, span, &replicator->records.spans)
        if (span->kind == RECORD_REMOVE) known_withdraw(viewer, &w, span->index);
    array_each(const uint32_t, index, &replicator->records.reviews)
        if (!interest_allows(viewer, *index)) known_withdraw(viewer, &w, *index);
    array_each(const RecordSpan, span, &replicator->records.spans)
        if (span->kind != RECORD_REMOVE) follow(viewer, &w, edits, span);
    array_each(const uint32_t, index, &replicator->records.reviews)
        if (!viewer_knows(viewer, *index) && interest_wants(viewer, *index)) known_wish(viewer, *index);
    backlog_push(viewer, own);
    chunk_release(own);
}

/* This tick's creations and removals, a word of `known` at a time. False if any record is not for everyone. */
static bool list_turnover(Replicator *replicator) {
    replicator->records.turnover.count = 0;
    array_each(const RecordSpan, span, &replicator->records.spans) {
        if (span->guarded) return false;
        if (span->kind == RECORD_UPDATE) continue;
        if (!replicator->records.turnover.count || array_last(&replicator->records.turnover).word != span->index / 64)
            array_push(&replicator->records.turnover, (Turnover){span->index / 64});
        Turnover *last = &array_last(&replicator->records.turnover);
        *(span->kind == RECORD_CREATE ? &last->created : &last->removed) |= UINT64_C(1) << span->index % 64;
    }
    return !replicator->records.reviews.count;
}

static void follow_all(Viewer *viewer, Chunk *edits) {
    Bitset *known = &viewer->join.known;
    bitset_grow(known, viewer->replicator->interest.shown.count);
    array_each(const Turnover, change, &viewer->replicator->records.turnover)
        known->items[change->word] = (known->items[change->word] & ~change->removed) | change->created;
    backlog_push(viewer, edits);
}

/* After this tick's records. */
static void reveal_references(Viewer *viewer) {
    Replicator *replicator = viewer->replicator;
    if (!replicator->hidden.to_reveal.count) return;
    Chunk *own = chunk_create(replicator->world->tick);
    Wire w = wire_writer(&own->bytes);
    array_each(const HiddenReference, reference, &replicator->hidden.to_reveal) {
        if (!viewer_knows(viewer, reference->holder.index) || !viewer_may_see(viewer, reference->target)) continue;
        InstanceEdit edit = references_edit(replicator, *reference);
        describe_edit(replicator, viewer, &w, &edit, &replicator->entries.items[edit.index], false);
        array_free(&edit.attributes);
    }
    backlog_push(viewer, own);
    chunk_release(own);
}

typedef struct Following {
    Replicator *replicator;
    Chunk *edits;
    bool for_everyone;
} Following;

static void follow_some(void *context, uint32_t begin, uint32_t end, uint32_t thread) {
    const Following *following = context;
    for (uint32_t i = begin; i < end; i++) {
        Viewer *viewer = following->replicator->viewers.items[i];
        if (viewer->too_slow) continue;
        viewer->worker = &following->replicator->workers.items[thread];
        if (following->for_everyone && viewer_is_up_to_date(viewer) && !viewer->join.streaming &&
            deferred_take_all(viewer))
            follow_all(viewer, following->edits);
        else
            follow_selectively(viewer, following->edits);
        reveal_references(viewer);
    }
}

void known_follow(Replicator *replicator, Chunk *edits) {
    enum { VIEWERS_PER_JOB = 64 };
    if (!replicator->records.spans.count && !replicator->records.reviews.count) return;
    jobs_run(replicator->def.jobs, follow_some, &(Following){replicator, edits, list_turnover(replicator)},
             replicator->viewers.count, VIEWERS_PER_JOB);
}
