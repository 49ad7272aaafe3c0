/* Growable arrays. All zero is empty. The macros take the array's address and evaluate arguments more than once. */
#pragma once

#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(fixed) (sizeof(fixed) / sizeof((fixed)[0]))

// NOLINTBEGIN(bugprone-macro-parentheses): types and declared names take no parentheses
#define Array(Type)                                                                                                    \
    struct {                                                                                                           \
        Type *items;                                                                                                   \
        uint32_t count, capacity;                                                                                      \
    }

#define array_each(Type, item, array)                                                                                  \
    for (Type *item = (array)->items; item && item < (array)->items + (array)->count; item++)
// NOLINTEND(bugprone-macro-parentheses)

static inline void *array_grown(void *items, uint32_t *capacity, uint32_t needed, size_t item_size) {
    if (items && needed <= *capacity) return items;
    /* Large blocks move by remapping pages, so they can afford to waste less. */
    uint32_t roomier = *capacity + *capacity / (*capacity * item_size < (1 << 17) ? 2 : 8) + 8;
    *capacity = needed > roomier ? needed : roomier;
    return memory_resize(items, *capacity, item_size);
}

#define array_reserve(array, needed)                                                                                   \
    ((void)((array)->items = array_grown((array)->items, &(array)->capacity, (needed), sizeof *(array)->items)))
/* New items are not cleared. */
#define array_resize(array, size) (array_reserve(array, size), (void)((array)->count = (size)))
#define array_push(array, ...)                                                                                         \
    (array_reserve(array, (array)->count + 1), (array)->items[(array)->count] = (__VA_ARGS__), (void)(array)->count++)
#define array_pop(array) ((array)->items[--(array)->count])
#define array_last(array) ((array)->items[(array)->count - 1])
/* The last item takes the removed one's place. */
#define array_swap_remove(array, index) ((array)->items[index] = array_last(array), (void)(array)->count--)
#define array_free(array)                                                                                              \
    (memory_free((array)->items), (array)->items = NULL, (void)((array)->count = (array)->capacity = 0))

typedef Array(uint32_t) IndexArray;
typedef Array(uint8_t) Bytes;

static inline void bytes_append(Bytes *bytes, const void *more, size_t count) {
    if (!count) return;
    array_reserve(bytes, bytes->count + (uint32_t)count);
    memcpy(bytes->items + bytes->count, more, count);
    bytes->count += (uint32_t)count;
}
