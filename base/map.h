/* A hash map from 64-bit keys to indices. All zero is empty. Reading from several threads is safe. */
#pragma once

#include "base/ids.h"

typedef struct MapSlot {
    uint32_t key_low, key_high, value; /* the value is NO_INDEX in an empty slot */
} MapSlot;

typedef struct Map {
    MapSlot *slots;
    uint32_t count, capacity;
} Map;

/* NO_INDEX if the key is absent. */
uint32_t map_get(const Map *map, uint64_t key);
/* Prefetches the memory that looking for the key will read. */
void map_prefetch(const Map *map, uint64_t key);
/* `value` is anything but NO_INDEX. */
void map_put(Map *map, uint64_t key, uint32_t value);
void map_remove(Map *map, uint64_t key);
void map_free(Map *map);

static inline uint64_t map_key(uint32_t high, uint32_t low) { return (uint64_t)high << 32 | low; }
static inline uint64_t map_key_unordered(uint32_t a, uint32_t b) { return a < b ? map_key(a, b) : map_key(b, a); }
