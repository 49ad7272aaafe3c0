/* Allocation that never returns NULL. Whatever an outsider can grow is limited before it gets here. */
#pragma once

#include <stddef.h>

void *memory_new(size_t count, size_t size); /* zeroed */
void *memory_resize(void *block, size_t count, size_t size);
void *memory_copy(const void *source, size_t bytes);
char *memory_copy_text(const char *text);
