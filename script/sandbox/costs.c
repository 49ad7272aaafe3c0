#include "script/sandbox/costs.h"

#include "base/clock.h"
#include "base/hash.h"

#include <lua.h>
#include <stdio.h>

/* Each level takes longer to find than the last, so a deep stack is named by a function within this many. */
enum { MAX_LEVELS = 24 };

/* Where the thread's outermost Lua function is defined: at line 0 for a file's top level. False if it has none yet. */
static bool find_definition(lua_State *thread, lua_Debug *found) {
    found->linedefined = -1;
    lua_Debug frame;
    for (int level = 0; level < MAX_LEVELS && lua_getstack(thread, level, &frame); level++)
        if (lua_getinfo(thread, "S", &frame) && frame.linedefined >= 0) *found = frame;
    /* One that has yet to start holds only its function. The engine's wrappers have the script's as an upvalue. */
    if (lua_status(thread) == LUA_OK && lua_gettop(thread) == 1) {
        if (!lua_iscfunction(thread, 1) || !lua_getupvalue(thread, 1, 1)) lua_pushvalue(thread, 1);
        if (lua_isfunction(thread, -1)) lua_getinfo(thread, ">S", found);
        lua_settop(thread, 1);
    }
    return found->linedefined >= 0;
}

RunTimer script_costs_begin(ScriptCosts *costs, lua_State *thread, const char *script) {
    lua_Debug definition;
    bool is_known = find_definition(thread, &definition);
    const char *source = is_known ? definition.short_src : script;
    uint64_t key = hash_mix(hash_bytes(HASH_START, source, strlen(source))) + (uint64_t)definition.linedefined;
    TallyRow *row = tally_add(costs->handlers, key, 0, 1);
    if (!row->name[0] && definition.linedefined > 0)
        snprintf(row->name, sizeof row->name, "%s:%d", source, definition.linedefined);
    else if (!row->name[0])
        snprintf(row->name, sizeof row->name, "%.100s (%s)", source, is_known ? "top level" : "start");
    RunTimer timer = {{(uint32_t)(row - costs->handlers->rows.items), clock_now_ns()}, costs->inner_ns};
    costs->inner_ns = 0;
    return timer;
}

void script_costs_end(ScriptCosts *costs, RunTimer timer, const char *script) {
    timer.span.ns = clock_now_ns() - timer.span.began;
    uint64_t own_ns = timer.span.ns - costs->inner_ns;
    costs->inner_ns = timer.outer_inner_ns + timer.span.ns;
    costs->handlers->rows.items[timer.span.handler].amount += own_ns;
    tally_add_named(costs->scripts, script, own_ns, 1);
    if (costs->spans.count < SCRIPT_COSTS_MAX_SPANS) array_push(&costs->spans, timer.span);
}
