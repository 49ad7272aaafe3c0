#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void out_of_memory(void) {
    fputs("tumble: out of memory\n", stderr);
    abort();
}

void *memory_new(size_t count, size_t size) {
    void *block = calloc(count ? count : 1, size ? size : 1);
    if (!block) out_of_memory();
    return block;
}

void *memory_resize(void *block, size_t count, size_t size) {
    if (size && count > SIZE_MAX / size) out_of_memory();
    size_t bytes = count * size;
    void *resized = realloc(block, bytes ? bytes : 1);
    if (!resized) out_of_memory();
    return resized;
}

void *memory_copy(const void *source, size_t bytes) {
    void *copy = memory_resize(NULL, bytes, 1);
    return bytes ? memcpy(copy, source, bytes) : copy;
}

char *memory_copy_text(const char *text) { return memory_copy(text, strlen(text) + 1); }
