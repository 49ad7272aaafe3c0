/* Keeps what a viewer knows of each slot in step with the slots' owners and changes. */
#include "server/replicate/state.h"

#include "base/prefetch.h"

/* Frames between two passes that keep what is long past from coming round to look recent. */
enum { AGEING_FRAMES = 1 << 14 };

_Static_assert(SEEN_LONG_AGO + AGEING_FRAMES < INT16_MAX, "differences of frames are signed");

void seen_ignore(Viewer *viewer, uint32_t slot) { bitset_add(&viewer->ignored, slot); }

static void begin_anew(Viewer *viewer, uint32_t slot, uint32_t since) {
    viewer->seen.items[slot] = (Seen){(uint16_t)(viewer->frame - SEEN_LONG_AGO), 1};
    viewer->since.items[slot] = since;
    if (since > viewer->latest_since.items[slot / 64]) viewer->latest_since.items[slot / 64] = since;
}

static void fit_slots(Viewer *viewer) {
    for (uint32_t slot = viewer->seen.count; slot < 4 * viewer->replicator->looks.count; slot++) {
        if (slot % 64 == 0) array_push(&viewer->latest_since, 0);
        array_resize(&viewer->seen, slot + 1);
        array_resize(&viewer->since, slot + 1);
        begin_anew(viewer, slot, 0);
        seen_ignore(viewer, slot);
    }
}

void seen_restart(Viewer *viewer, uint32_t slot) {
    fit_slots(viewer);
    begin_anew(viewer, slot, viewer_tick(viewer, viewer->replicator->world->tick));
    bitset_remove(&viewer->ignored, slot);
}

static void follow_new_owners(Viewer *viewer) {
    const Replicator *replicator = viewer->replicator;
    const Bitset *taken = &replicator->taken[viewer->phase];
    for (uint32_t word = 0; word < taken->count; word++) {
        for (uint64_t left = taken->items[word]; left; left &= left - 1) {
            uint32_t slot = 64 * word + bits_lowest(left);
            const Body *body = &replicator->bodies.items[slot];
            bool held = body->instance != NO_INDEX && viewer_knows(viewer, body->instance);
            (held ? bitset_remove : bitset_add)(&viewer->ignored, slot);
            uint32_t born = viewer_tick(viewer, body->born);
            if (born > viewer->since.items[slot]) begin_anew(viewer, slot, born);
        }
    }
}

void seen_begin_frame(Viewer *viewer) {
    const Bitset *changed = &viewer->replicator->changed[viewer->phase];
    fit_slots(viewer);
    bitset_grow(&viewer->pending, changed->count);
    follow_new_owners(viewer);
    for (uint32_t word = 0; word < viewer->pending.count; word++)
        viewer->pending.items[word] =
            (viewer->pending.items[word] | bitset_word(changed, word)) & ~bitset_word(&viewer->ignored, word);
    while (viewer->pending.count && !array_last(&viewer->pending)) viewer->pending.count--;
    if (++viewer->frame % AGEING_FRAMES) return;
    array_each(Seen, seen, &viewer->seen)
        if (seen_wait(*seen, viewer->frame) > SEEN_LONG_AGO) seen->sent = (uint16_t)(viewer->frame - SEEN_LONG_AGO);
}

void seen_expect(const Viewer *viewer) {
    prefetch_array(&viewer->pending);
    prefetch_array(&viewer->ignored);
    prefetch_array(&viewer->faint);
    prefetch_array(&viewer->latest_since);
}

/* With a streaming radius a viewer holds too few of the slots for this to pay. */
void seen_expect_word(const Viewer *viewer, uint32_t word) {
    if (!viewer->join.streaming && word < viewer->latest_since.count)
        prefetch_bytes(&viewer->seen.items[64 * word], lesser(64, viewer->seen.count - 64 * word) * sizeof(Seen));
}

void seen_free(Viewer *viewer) {
    array_free(&viewer->pending);
    array_free(&viewer->ignored);
    array_free(&viewer->faint);
    array_free(&viewer->seen);
    array_free(&viewer->since);
    array_free(&viewer->latest_since);
}
