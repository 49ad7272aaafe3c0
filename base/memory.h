/* Allocation that never returns NULL. Whatever an outsider can grow is limited before it gets here.
 *
 * When memory runs out the process aborts, unless the thread is within a MemoryScope. It then jumps to the start of the
 * scope, and leaves its work half done. The scope lists every block, so all can be freed without reading them.
 * That is why code that may run in a scope, which is all that the client library links, calls memory_free and not free.
 */
#pragma once

#include "base/block_set.h"

#include <setjmp.h>
#include <stddef.h>

void *memory_new(size_t count, size_t size); /* zeroed */
void *memory_resize(void *block, size_t count, size_t size);
void *memory_copy(const void *source, size_t bytes);
char *memory_copy_text(const char *text);
void memory_free(void *block);

typedef struct MemoryScope {
    BlockSet *blocks;
    bool exhausted;
    jmp_buf escape; /* the caller sets it, before it allocates */
} MemoryScope;

/* NULL ends it. Scopes do not nest. */
void memory_set_scope(MemoryScope *scope);
bool memory_in_scope(void);
/* For a library that has run out, and copes: marks the scope as exhausted, or aborts outside one. */
void memory_report_failure(void);
