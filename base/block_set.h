/* A set of blocks from malloc, so that they can be freed together. All zero is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct BlockSet {
    void **slots; /* NULL in an empty one */
    size_t count, capacity;
} BlockSet;

/* For one more. False if memory has run out. */
bool block_set_make_room(BlockSet *set);
/* Both ignore NULL. A block that is removed must be listed. */
void block_set_add(BlockSet *set, void *block);
void block_set_remove(BlockSet *set, const void *block);
/* Frees every block, and leaves the set empty. */
void block_set_free(BlockSet *set);
