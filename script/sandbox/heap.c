/* Lua's allocator. It counts memory by group, and numbers objects so that they have an order without their addresses.
 */
#include "script/sandbox/sandbox.h"

#include <assert.h>

/* Stands before every block: its group's index, two flags, and above those an object's serial. */
typedef uint64_t Header;
enum { GROUP_BITS = 22, IS_TABLE = 1 << 22, IS_THREAD = 1 << 23, SERIAL_SHIFT = 24 };
enum { LONG_STRING_BYTES = 128, HUGE_STRING_BYTES = 1 << 19 };

_Static_assert(sizeof(ThreadState) == sizeof(Header), "a thread's state takes the place of a second header");

static ScriptGroup *group_of(const Sandbox *sandbox, Header header) {
    return sandbox->groups.items[header & ((1 << GROUP_BITS) - 1)];
}

void sandbox_hold(Sandbox *sandbox, ScriptGroup *group, ptrdiff_t bytes) {
    group->bytes += (size_t)bytes;
    if (group->stopped) return;
    sandbox->bytes += (size_t)bytes;
    /* The margin is room for garbage, so that a heap just under the cap is not collected at every step. */
    if (bytes > 0 && sandbox->bytes > sandbox->def.memory_cap + sandbox->def.memory_cap / 4)
        sandbox_sound_alarm(sandbox);
}

/* Only a block that could never fit is refused. All else is granted and judged before the next instruction, when the
 * garbage can be collected and the real hoarder found. */
static bool admit(Sandbox *sandbox, bool is_string, size_t size) {
    if (!sandbox->actor || size < LONG_STRING_BYTES) return true;
    if (size > sandbox->def.memory_cap || (is_string && size > SANDBOX_MAX_STRING_BYTES + LONG_STRING_BYTES)) {
        sandbox_end_actor(sandbox, sandbox->actor, ACTOR_OVER_MEMORY);
        return false;
    }
    if (is_string) sandbox->collector.churn += size / LONG_STRING_BYTES;
    /* So that a loop cannot pile up many of these between two steps of the collector. */
    if (is_string && size > HUGE_STRING_BYTES) sandbox_interrupt(sandbox);
    return true;
}

void *sandbox_allocate(void *context, void *block, size_t old_size, size_t new_size) {
    Sandbox *sandbox = context;
    Header *header = block ? (Header *)block - 1 : NULL;
    int type = block ? LUA_TNIL : (int)old_size; /* Lua tells the type of a new object in place of its old size */
    if ((!block || new_size > old_size) && !admit(sandbox, type == LUA_TSTRING, new_size)) return NULL;
    if (header) sandbox_hold(sandbox, group_of(sandbox, *header), -(ptrdiff_t)(old_size + sizeof *header));
    if (!new_size) {
        if (!header) return NULL;
        sandbox->tables -= !!(*header & IS_TABLE);
        memory_free(header - !!(*header & IS_THREAD));
        return NULL;
    }
    ScriptGroup *group = sandbox->actor ? sandbox->actor->group : sandbox->recipient;
    if (!group) group = sandbox->groups.items[0];
    if (header && new_size <= old_size) group = group_of(sandbox, *header);
    if (!header || new_size > old_size) sandbox->collector.debt += new_size - (header ? old_size : 0);
    /* Lua never resizes an object, so only a new block can be a thread. */
    size_t headers = type == LUA_TTHREAD ? 2 : 1;
    header = (Header *)memory_resize(header, new_size + headers * sizeof *header, 1) + headers - 1;
    if (type == LUA_TTHREAD) *(ThreadState *)(header - 1) = (ThreadState){0};
    *header = group->index;
    sandbox_hold(sandbox, group, (ptrdiff_t)(new_size + sizeof *header));
    if (type >= LUA_TTABLE && type <= LUA_TTHREAD) {
        *header |= ++sandbox->objects << SERIAL_SHIFT | (type == LUA_TTABLE    ? IS_TABLE
                                                         : type == LUA_TTHREAD ? IS_THREAD
                                                                               : 0);
        sandbox->tables += type == LUA_TTABLE;
        sandbox->collector.churn++;
        sandbox->newest_object = (const char *)(header + 1);
    }
    return header + 1;
}

ThreadState *task_state(lua_State *thread) { return (ThreadState *)((Header *)lua_getextraspace(thread) - 2); }

static const char *block_of(lua_State *lua, int index) {
    switch (lua_type(lua, index)) {
    case LUA_TTHREAD: return lua_getextraspace(lua_tothread(lua, index));
    case LUA_TUSERDATA: {
        int values = 0;
        index = lua_absindex(lua, index);
        for (; lua_getiuservalue(lua, index, values + 1) != LUA_TNONE; values++) lua_pop(lua, 1);
        lua_pop(lua, 1);
        return (const char *)lua_touserdata(lua, index) - sandbox_of(lua)->userdata_offsets[values];
    }
    case LUA_TFUNCTION:
        if (!lua_iscfunction(lua, index)) break;
        if (!lua_getupvalue(lua, index, 1)) return NULL; /* a bare C function is no object */
        lua_pop(lua, 1);
        break;
    default: break;
    }
    return lua_topointer(lua, index);
}

uint64_t sandbox_serial(lua_State *lua, int index) {
    const char *block = block_of(lua, index);
    return block ? ((const Header *)block)[-1] >> SERIAL_SHIFT : 0;
}

void sandbox_probe_layout(Sandbox *sandbox) {
    lua_State *lua = sandbox->main;
    for (int values = 0; values <= SANDBOX_MAX_USER_VALUES; values++) {
        const char *memory = lua_newuserdatauv(lua, 1, values);
        sandbox->userdata_offsets[values] = (size_t)(memory - sandbox->newest_object);
    }
    lua_newtable(lua);
    assert(block_of(lua, -1) == sandbox->newest_object);
    lua_newthread(lua);
    assert(block_of(lua, -1) == sandbox->newest_object);
    lua_settop(lua, 0);
}
