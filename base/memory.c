#include "base/memory.h"

#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local MemoryScope *current_scope;

void memory_set_scope(MemoryScope *scope) {
    assert(!scope || !current_scope);
    current_scope = scope;
}

bool memory_in_scope(void) { return current_scope; }

void memory_report_failure(void) {
    if (!current_scope) {
        fputs("tumble: out of memory\n", stderr);
        abort();
    }
    current_scope->exhausted = true;
}

static _Noreturn void out_of_memory(void) {
    memory_report_failure();
    longjmp(current_scope->escape, 1);
}

void *memory_new(size_t count, size_t size) {
    BlockSet *blocks = current_scope ? current_scope->blocks : NULL;
    void *block = !blocks || block_set_make_room(blocks) ? calloc(count ? count : 1, size ? size : 1) : NULL;
    if (!block) out_of_memory();
    if (blocks) block_set_add(blocks, block);
    return block;
}

void *memory_resize(void *block, size_t count, size_t size) {
    BlockSet *blocks = current_scope ? current_scope->blocks : NULL;
    if ((size && count > SIZE_MAX / size) || (blocks && !block_set_make_room(blocks))) out_of_memory();
    size_t bytes = count * size;
    if (blocks) block_set_remove(blocks, block);
    void *resized = realloc(block, bytes ? bytes : 1);
    if (blocks) block_set_add(blocks, resized ? resized : block);
    if (!resized) out_of_memory();
    return resized;
}

void *memory_copy(const void *source, size_t bytes) {
    void *copy = memory_resize(NULL, bytes, 1);
    return bytes ? memcpy(copy, source, bytes) : copy;
}

char *memory_copy_text(const char *text) { return memory_copy(text, strlen(text) + 1); }

void memory_free(void *block) {
    if (current_scope) block_set_remove(current_scope->blocks, block);
    free(block);
}
