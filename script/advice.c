/* Warnings about what is allowed, but is most likely a slip. */
#include "base/hash.h"
#include "script/bindings.h"
#include "world/classes/collision_group.h"

#include <string.h>

enum { MAX_GROUPS_REVIEWED = 256 };

void advice_note_group(lua_State *lua, const char *name) {
    Scripts *scripts = scripts_of(lua);
    if (!name || scripts->groups_named.count == MAX_GROUPS_REVIEWED) return;
    uint64_t key = hash_bytes(HASH_START, name, strlen(name));
    if (map_get(&scripts->groups_named, key) != NO_INDEX) return;
    map_put(&scripts->groups_named, key, 0);
    char place[SANDBOX_PLACE_BYTES];
    sandbox_locate(lua, place);
    NamedGroup named = {scripts_keep_for_tick(scripts, name),
                        scripts_keep_for_tick(scripts, scripts->sandbox->actor->name),
                        scripts_keep_for_tick(scripts, place)};
    array_push(&scripts->groups_to_review, named);
}

void advice_give(Scripts *scripts) {
    array_each(const NamedGroup, named, &scripts->groups_to_review) {
        world_flush(scripts->world);
        Error warning;
        if (world_group_known(scripts->world, named->name, &warning)) continue;
        error_prefix(&warning, "%s", named->place);
        scripts_say(scripts, LINE_WARNING, named->script, warning.text);
    }
    scripts->groups_to_review.count = 0;
}
