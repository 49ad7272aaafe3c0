/* Scratch memory that is given back all at once. Once it has grown to fit a round of work, it allocates no more. */
#pragma once

#include "base/array.h"

typedef struct Arena {
    Array(char *) blocks; /* the last one is being filled */
    size_t used, size;    /* of the last block */
    size_t total;         /* taken since the last reset */
} Arena;

/* Not cleared; aligned to a cache line. */
void *arena_take(Arena *arena, size_t count, size_t size);
void *arena_take_zeroed(Arena *arena, size_t count, size_t size);
void arena_reset(Arena *arena);
void arena_free(Arena *arena);
