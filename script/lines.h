/* What scripts print, and what is said about them. */
#pragma once

#include <stdint.h>

typedef enum ScriptLineKind { LINE_PRINT, LINE_NOTE, LINE_WARNING, LINE_ERROR, LINE_STOPPED } ScriptLineKind;

/* Valid UTF-8, which may hold line breaks and control characters. */
typedef struct ScriptLine {
    ScriptLineKind kind;
    uint64_t tick;
    const char *script; /* its path in the tree, or a file */
    const char *text;
} ScriptLine;
