/* Hands out array slots with generations, so that the id of something destroyed never names its successor. */
#pragma once

#include "base/array.h"

#include <stdbool.h>

#define NO_INDEX UINT32_MAX

/* A slot's generation is odd while it is in use, so an all-zero id names nothing. */
typedef struct IdPool {
    IndexArray generations;
    IndexArray vacant;
} IdPool;

/* Returns a vacant index, or the next one after all that were ever taken. */
uint32_t ids_take(IdPool *pool);
void ids_release(IdPool *pool, uint32_t index);
void ids_free(IdPool *pool);

static inline uint32_t ids_generation(const IdPool *pool, uint32_t index) { return pool->generations.items[index]; }
static inline bool ids_in_use(const IdPool *pool, uint32_t index) { return ids_generation(pool, index) & 1; }
static inline bool ids_valid(const IdPool *pool, uint32_t index, uint32_t generation) {
    return index < pool->generations.count && (generation & 1) && ids_generation(pool, index) == generation;
}
