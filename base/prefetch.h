/* Fetches memory ahead of its use. A miss costs as much as a thousand instructions, but many can wait at once. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE_BYTES = 64 };

/* Any address will do. */
static inline void prefetch(const void *address) {
#if defined(__GNUC__)
    __builtin_prefetch(address);
    __asm__ volatile(""); /* or GCC drops the calls of a function that only prefetches, as having no effect */
#else
    (void)address;
#endif
}

/* `block` may be NULL. */
static inline void prefetch_bytes(const void *block, size_t size) {
    if (!block || !size) return;
    for (size_t at = 0; at < size - 1; at += CACHE_LINE_BYTES) prefetch((const char *)block + at);
    prefetch((const char *)block + size - 1);
}

#define prefetch_array(array) prefetch_bytes((array)->items, (array)->count * sizeof *(array)->items)

/* For a burst of more than about twenty lines, most of whose prefetches a processor would drop. These are real reads,
 * which wait side by side: the block must be valid, and no other thread may be writing it. */
static inline void preload_bytes(const void *block, size_t size) {
    if (!size) return;
    const volatile char *bytes = block;
    for (size_t at = 0; at < size - 1; at += CACHE_LINE_BYTES) (void)bytes[at];
    (void)bytes[size - 1];
}

#define preload_array(array) preload_bytes((array)->items, (array)->count * sizeof *(array)->items)
