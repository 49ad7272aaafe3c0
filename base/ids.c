#include "base/ids.h"

#include <assert.h>

uint32_t ids_take(IdPool *pool) {
    if (!pool->vacant.count) {
        array_push(&pool->generations, 1);
        return pool->generations.count - 1;
    }
    uint32_t index = array_pop(&pool->vacant);
    pool->generations.items[index]++;
    return index;
}

void ids_release(IdPool *pool, uint32_t index) {
    assert(ids_in_use(pool, index));
    pool->generations.items[index]++;
    array_push(&pool->vacant, index);
}

void ids_free(IdPool *pool) {
    array_free(&pool->generations);
    array_free(&pool->vacant);
}
