/* Runs Lua's garbage collector so that no script can tell when it runs.
 *
 * Lua paces it by bytes, which differ from run to run with the hash seed. That would show in weak tables, whose entries
 * vanish when it comes by. So `__mode` is hidden from its ordinary steps, and weak tables are cleared only by a full
 * collection, at a tick that follows from counts which are the same in every run. */
#include "script/sandbox/sandbox.h"

/* Bytes allocated between two steps. The second pays for hiding one metatable's mode. */
enum { STEP_BYTES = 64 << 10, STEP_BYTES_PER_METATABLE = 256 };
/* Lua counts each byte once by itself and once more in our steps, so this lets the heap double between cycles. */
enum { PAUSE_PERCENT = 300 };
/* Objects made between two clearings. A quiet game gets one every 500 ticks, and a large one less often, since a full
 * collection takes time for each live object. */
enum { LEAST_CHURN = 100000, CHURN_PER_TICK = 200, CHURN_PER_TABLE = 8 };

void sandbox_push_weak_table(lua_State *lua, const char *mode) {
    lua_newtable(lua);
    lua_createtable(lua, 0, 1);
    lua_pushstring(lua, mode);
    lua_setfield(lua, -2, "__mode");
    lua_setmetatable(lua, -2);
}

void collector_open(Sandbox *sandbox) {
    lua_State *lua = sandbox->main;
    lua_gc(lua, LUA_GCINC, PAUSE_PERCENT, 0, 0);
    lua_gc(lua, LUA_GCSTOP);
    sandbox_push_weak_table(lua, "k");
    sandbox->known_metatables = luaL_ref(lua, LUA_REGISTRYINDEX);
    sandbox->collector.allowed = LEAST_CHURN;
}

/* All of them, since a script may add `__mode` later. */
void collector_note_metatable(lua_State *lua, int index) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, sandbox_of(lua)->known_metatables);
    lua_pushvalue(lua, index);
    lua_pushboolean(lua, true);
    lua_rawset(lua, -3);
    lua_pop(lua, 1);
}

/* Moves each metatable's mode into the table of known ones, or back. Returns how many have one. */
static uint32_t move_modes(lua_State *lua, bool hide) {
    Sandbox *sandbox = sandbox_of(lua);
    uint32_t count = 0, weak = 0;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, sandbox->known_metatables);
    lua_pushliteral(lua, "__mode");
    int name = lua_gettop(lua), known = name - 1, metatable = name + 1, kept = name + 2, own = name + 3;
    for (lua_pushnil(lua); lua_next(lua, known); lua_settop(lua, metatable), count++) {
        lua_pushvalue(lua, name);
        lua_rawget(lua, metatable);
        if (lua_type(lua, hide ? own : kept) != LUA_TSTRING) continue;
        weak++;
        lua_pushvalue(lua, name);
        lua_pushvalue(lua, kept);
        lua_rawset(lua, metatable);
        lua_pushvalue(lua, metatable);
        lua_pushvalue(lua, own);
        lua_rawset(lua, known);
    }
    lua_pop(lua, 2);
    sandbox->collector.metatables = count;
    return weak;
}

void collector_step(lua_State *lua) {
    Sandbox *sandbox = sandbox_of(lua);
    size_t debt = sandbox->collector.debt;
    if (debt < STEP_BYTES + (size_t)STEP_BYTES_PER_METATABLE * sandbox->collector.metatables) return;
    if (!lua_checkstack(lua, LUA_MINSTACK)) return;
    bool any_weak = move_modes(lua, true);
    lua_gc(lua, LUA_GCSTEP, (int)(debt >> 10));
    if (any_weak) move_modes(lua, false);
    sandbox->collector.debt = 0;
}

void collector_collect(lua_State *lua) {
    lua_gc(lua, LUA_GCCOLLECT);
    sandbox_of(lua)->collector.debt = 0;
}

static bool has_weak_tables(lua_State *lua) { return move_modes(lua, true) && move_modes(lua, false); }

/* Whether a dead metatable has been collected yet differs between runs. That may cost a collection, but what is due
 * next depends only on what lives through it. */
void collector_begin_tick(Sandbox *sandbox) {
    if ((sandbox->collector.churn += CHURN_PER_TICK) < sandbox->collector.allowed) return;
    bool any_weak = has_weak_tables(sandbox->main);
    if (any_weak) collector_collect(sandbox->main);
    any_weak = any_weak && has_weak_tables(sandbox->main);
    sandbox->collector.allowed = LEAST_CHURN + (any_weak ? CHURN_PER_TABLE * sandbox->tables : 0);
    sandbox->collector.churn = 0;
}
