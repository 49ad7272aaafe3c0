#include "base/map.h"

#include "base/hash.h"
#include "base/prefetch.h"

#include <string.h>

static uint64_t slot_key(const MapSlot *slot) { return map_key(slot->key_high, slot->key_low); }
static uint32_t home_of(const Map *map, uint64_t key) { return (uint32_t)hash_mix(key) & (map->capacity - 1); }

/* The slot that holds `key`, or the empty one where it belongs. */
static MapSlot *probe(const Map *map, uint64_t key) {
    uint32_t at = home_of(map, key);
    while (map->slots[at].value != NO_INDEX && slot_key(&map->slots[at]) != key) at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

static void grow(Map *map) {
    Map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->slots = memory_resize(NULL, map->capacity, sizeof(MapSlot));
    memset(map->slots, 0xff, map->capacity * sizeof(MapSlot));
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value != NO_INDEX) *probe(map, slot_key(&old.slots[i])) = old.slots[i];
    memory_free(old.slots);
}

uint32_t map_get(const Map *map, uint64_t key) { return map->count ? probe(map, key)->value : NO_INDEX; }

void map_prefetch(const Map *map, uint64_t key) {
    if (map->count) prefetch_bytes(&map->slots[home_of(map, key)], sizeof(MapSlot));
}

void map_put(Map *map, uint64_t key, uint32_t value) {
    if (map->count >= map->capacity / 16 * 13) grow(map);
    MapSlot *slot = probe(map, key);
    map->count += slot->value == NO_INDEX;
    *slot = (MapSlot){(uint32_t)key, (uint32_t)(key >> 32), value};
}

void map_remove(Map *map, uint64_t key) {
    if (!map->count) return;
    MapSlot *found = probe(map, key);
    if (found->value == NO_INDEX) return;
    /* Later keys of the run move back over the hole, unless that would put them before their home. */
    uint32_t mask = map->capacity - 1, hole = (uint32_t)(found - map->slots);
    for (uint32_t at = (hole + 1) & mask; map->slots[at].value != NO_INDEX; at = (at + 1) & mask) {
        if (((at - home_of(map, slot_key(&map->slots[at]))) & mask) < ((at - hole) & mask)) continue;
        map->slots[hole] = map->slots[at];
        hole = at;
    }
    map->slots[hole].value = NO_INDEX;
    map->count--;
}

void map_free(Map *map) {
    memory_free(map->slots);
    *map = (Map){0};
}
