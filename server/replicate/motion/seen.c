#include "server/replicate/viewer.h"

/* Frames between two passes that keep what is long past from coming round to look recent. */
enum { AGEING_FRAMES = 1 << 14 };

_Static_assert(SEEN_LONG_AGO + AGEING_FRAMES < INT16_MAX, "differences of frames are signed");

void seen_ignore(Viewer *viewer, uint32_t slot) { bitset_add(&viewer->seen.ignored, slot); }

static void begin_anew(Viewer *viewer, uint32_t slot, uint32_t since) {
    viewer->seen.slots.items[slot] = (Seen){(uint16_t)(viewer->seen.frame - SEEN_LONG_AGO), 1};
    viewer->seen.since.items[slot] = since;
    if (since > viewer->seen.latest_since.items[slot / 64]) viewer->seen.latest_since.items[slot / 64] = since;
}

static void fit_slots(Viewer *viewer) {
    for (uint32_t slot = viewer->seen.slots.count; slot < 4 * viewer->replicator->bodies.rank_inputs.count; slot++) {
        if (slot % 64 == 0) array_push(&viewer->seen.latest_since, 0);
        array_resize(&viewer->seen.slots, slot + 1);
        array_resize(&viewer->seen.since, slot + 1);
        begin_anew(viewer, slot, 0);
        seen_ignore(viewer, slot);
    }
}

void seen_restart(Viewer *viewer, uint32_t slot) {
    fit_slots(viewer);
    begin_anew(viewer, slot, viewer_tick(viewer, viewer->replicator->world->tick));
    bitset_remove(&viewer->seen.ignored, slot);
}

static void follow_new_owners(Viewer *viewer) {
    const Replicator *replicator = viewer->replicator;
    const Bitset *taken = &replicator->bodies.taken[viewer->phase];
    for (uint32_t word = 0; word < taken->count; word++) {
        for (uint64_t left = taken->items[word]; left; left &= left - 1) {
            uint32_t slot = 64 * word + bits_lowest(left);
            const SlotOwner *body = &replicator->bodies.owners.items[slot];
            bool held = body->instance != NO_INDEX && viewer_knows(viewer, body->instance);
            (held ? bitset_remove : bitset_add)(&viewer->seen.ignored, slot);
            uint32_t born = viewer_tick(viewer, body->born);
            if (born > viewer->seen.since.items[slot]) begin_anew(viewer, slot, born);
        }
    }
}

void seen_begin_frame(Viewer *viewer) {
    const Bitset *changed = &viewer->replicator->bodies.changed[viewer->phase];
    fit_slots(viewer);
    bitset_grow(&viewer->seen.pending, changed->count);
    follow_new_owners(viewer);
    for (uint32_t word = 0; word < viewer->seen.pending.count; word++)
        viewer->seen.pending.items[word] =
            (viewer->seen.pending.items[word] | bitset_word(changed, word)) & ~bitset_word(&viewer->seen.ignored, word);
    while (viewer->seen.pending.count && !array_last(&viewer->seen.pending)) viewer->seen.pending.count--;
    if (++viewer->seen.frame % AGEING_FRAMES) return;
    array_each(Seen, seen, &viewer->seen.slots)
        if (seen_wait(*seen, viewer->seen.frame) > SEEN_LONG_AGO)
            seen->sent = (uint16_t)(viewer->seen.frame - SEEN_LONG_AGO);
}

void seen_free(SeenBodies *seen) {
    array_free(&seen->pending);
    array_free(&seen->ignored);
    array_free(&seen->slots);
    array_free(&seen->since);
    array_free(&seen->latest_since);
}
