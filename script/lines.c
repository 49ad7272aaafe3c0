/* What scripts have printed in this tick. */
#include "base/utf8.h"
#include "script/bindings.h"

#include <string.h>

const char *scripts_keep_for_tick(Scripts *scripts, const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = memcpy(arena_take(&scripts->tick_memory, size, 1), text, size);
    utf8_repair(copy);
    return copy;
}

void scripts_say(Scripts *scripts, ScriptLineKind kind, const char *script, const char *text) {
    ScriptLine line = {kind, scripts->world->tick, scripts_keep_for_tick(scripts, script),
                       scripts_keep_for_tick(scripts, text)};
    array_push(&scripts->lines, line);
}
