/* Lua's allocator, and the little that is assumed about how Lua 5.4 lays out its objects. */
#include "script/sandbox/sandbox.h"

#include <assert.h>
#include <string.h>

/* Stands before every block: its family's index, and above that an object's serial. */
typedef uint64_t Header;
enum { FAMILY_BITS = 22, LONG_STRING_BYTES = 128, HUGE_STRING_BYTES = 1 << 19 };

static Family *family_of(const Sandbox *sandbox, Header header) {
    return sandbox->families.items[header & ((1 << FAMILY_BITS) - 1)];
}

void sandbox_hold(Sandbox *sandbox, Family *family, ptrdiff_t bytes) {
    family->bytes += (size_t)bytes;
    if (family->stopped) return;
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
    if (is_string && !sandbox_spend(sandbox, size / BYTES_PER_WORK)) sandbox_sound_alarm(sandbox);
    if (is_string && size > HUGE_STRING_BYTES) sandbox_sample_soon(sandbox);
    return true;
}

void *sandbox_allocate(void *context, void *block, size_t old_size, size_t new_size) {
    Sandbox *sandbox = context;
    Header *header = block ? (Header *)block - 1 : NULL;
    int type = block ? LUA_TNIL : (int)old_size; /* Lua tells the type of a new object in place of its old size */
    if ((!block || new_size > old_size) && !admit(sandbox, type == LUA_TSTRING, new_size)) return NULL;
    if (header) sandbox_hold(sandbox, family_of(sandbox, *header), -(ptrdiff_t)(old_size + sizeof *header));
    if (!new_size) {
        free(header);
        return NULL;
    }
    Family *family = sandbox->actor ? sandbox->actor->family : sandbox->recipient;
    if (!family) family = sandbox->families.items[0];
    if (header && new_size <= old_size) family = family_of(sandbox, *header);
    header = memory_resize(header, new_size + sizeof *header, 1);
    *header = family->index;
    sandbox_hold(sandbox, family, (ptrdiff_t)(new_size + sizeof *header));
    if (type >= LUA_TTABLE && type <= LUA_TTHREAD) {
        *header |= ++sandbox->objects << FAMILY_BITS;
        sandbox->newest_object = (const char *)(header + 1);
    }
    return header + 1;
}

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
    return block ? ((const Header *)block)[-1] >> FAMILY_BITS : 0;
}

size_t sandbox_table_slots(lua_State *lua, int index) {
    struct {
        void *next;
        uint8_t type, marks, flags, log2_nodes;
        unsigned array_limit;
    } start;
    memcpy(&start, lua_topointer(lua, index), sizeof start);
    return ((size_t)1 << start.log2_nodes) + start.array_limit;
}

Comparison sandbox_next_comparison(const lua_Debug *frame) {
    enum { OP_EQ = 57, OP_LT, OP_LE };
    struct {
        void *function, *top, *previous, *next;
        const uint32_t *after; /* the instruction that follows */
    } call;
    memcpy(&call, frame->i_ci, sizeof call);
    uint32_t instruction = call.after[-1], operation = instruction & 127;
    if (operation < OP_EQ || operation > OP_LE) return (Comparison){0};
    return (Comparison){(int)(instruction >> 7 & 255) + 1, (int)(instruction >> 16 & 255) + 1, operation != OP_EQ};
}

void sandbox_probe_layout(Sandbox *sandbox) {
    lua_State *lua = sandbox->main;
    for (int values = 0; values <= SANDBOX_MAX_USER_VALUES; values++) {
        const char *memory = lua_newuserdatauv(lua, 1, values);
        sandbox->userdata_offsets[values] = (size_t)(memory - sandbox->newest_object);
    }
    lua_createtable(lua, 100, 32);
    assert(block_of(lua, -1) == sandbox->newest_object && sandbox_table_slots(lua, -1) == 132);
    lua_newthread(lua);
    assert(block_of(lua, -1) == sandbox->newest_object);
    lua_settop(lua, 0);
}
