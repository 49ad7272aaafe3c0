#include "base/arena.h"

#include <string.h>

enum { CACHE_LINE = 64, SMALLEST_BLOCK = 1 << 14 };

static void add_block(Arena *arena, size_t bytes) {
    arena->size = (bytes > SMALLEST_BLOCK ? bytes : SMALLEST_BLOCK) + CACHE_LINE;
    char *block = memory_resize(NULL, arena->size, 1);
    arena->used = -(uintptr_t)block % CACHE_LINE;
    array_push(&arena->blocks, block);
}

static void free_blocks(Arena *arena) {
    while (arena->blocks.count) memory_free(array_pop(&arena->blocks));
}

void *arena_take(Arena *arena, size_t count, size_t size) {
    size_t bytes = (count * size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    if (!arena->blocks.count || arena->used + bytes > arena->size) add_block(arena, bytes);
    char *taken = array_last(&arena->blocks) + arena->used;
    arena->used += bytes;
    arena->total += bytes;
    return taken;
}

void *arena_take_zeroed(Arena *arena, size_t count, size_t size) {
    return memset(arena_take(arena, count, size), 0, count * size);
}

void arena_reset(Arena *arena) {
    if (arena->blocks.count > 1) {
        free_blocks(arena);
        add_block(arena, arena->total + arena->total / 4);
    } else if (arena->blocks.count) {
        arena->used = -(uintptr_t)arena->blocks.items[0] % CACHE_LINE;
    }
    arena->total = 0;
}

void arena_free(Arena *arena) {
    free_blocks(arena);
    array_free(&arena->blocks);
    *arena = (Arena){0};
}
