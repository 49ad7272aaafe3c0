/* A Map will not do here, since it allocates through what this keeps the books of. */
#include "base/block_set.h"

#include "base/hash.h"

#include <assert.h>
#include <stdlib.h>

/* The slot that holds `block`, or the empty one where it belongs. */
static size_t place_of(const BlockSet *set, const void *block) {
    size_t mask = set->capacity - 1, at = (size_t)hash_mix((uintptr_t)block) & mask;
    while (set->slots[at] && set->slots[at] != block) at = (at + 1) & mask;
    return at;
}

void block_set_add(BlockSet *set, void *block) {
    if (!block) return;
    assert(set->count + 1 < set->capacity);
    set->slots[place_of(set, block)] = block;
    set->count++;
}

bool block_set_make_room(BlockSet *set) {
    if (set->count < set->capacity / 2) return true;
    BlockSet grown = {.capacity = set->capacity ? 2 * set->capacity : 64};
    if (!(grown.slots = calloc(grown.capacity, sizeof *grown.slots))) return false;
    for (size_t i = 0; i < set->capacity; i++) block_set_add(&grown, set->slots[i]);
    free(set->slots);
    *set = grown;
    return true;
}

void block_set_remove(BlockSet *set, const void *block) {
    if (!block) return;
    size_t mask = set->capacity - 1, at = place_of(set, block);
    assert(set->slots[at]);
    set->slots[at] = NULL;
    set->count--;
    /* The rest of the run is placed again, so that no search stops short at the hole. */
    for (void *later; (later = set->slots[at = (at + 1) & mask]);) {
        set->slots[at] = NULL;
        set->slots[place_of(set, later)] = later;
    }
}

void block_set_free(BlockSet *set) {
    for (size_t i = 0; i < set->capacity; i++) free(set->slots[i]);
    free(set->slots);
    *set = (BlockSet){0};
}
