/* Gives each instance that a function bound to the simulation makes a key that comes out the same at both ends, so
 * that a client finds the server's instance for the one that it predicted, and no other.
 *
 * The server calls such a function once for all players, and a client for its own alone, so a count of what was made
 * does not agree. A count for each player does. See docs/internals/protocol.md for the key itself. */
#include "base/hash.h"
#include "script/bindings.h"
#include "world/audience.h"
#include "world/character/character.h"

#include <string.h>

enum { MAX_FRAMES = 16 }; /* of the call stack that are searched for a player */

static uint64_t user_id_of(const World *world, InstanceId id) {
    const Player *player = world_instance_of(world, id, &player_class);
    return player ? player->user_id : 0;
}

/* The user id of the first Player or Character, as `class` says, among a call's live variables; or 0. */
static uint64_t user_in_frame(lua_State *lua, const lua_Debug *frame, const Class *class) {
    const World *world = world_of(lua);
    uint64_t user_id = 0;
    for (int i = 1; !user_id && lua_getlocal(lua, frame, i); i++) {
        /* A C function's stack may hold userdata without a tag. */
        const InstanceObject *object = lua_rawlen(lua, -1) == sizeof *object ? api_test(lua, -1, TAG_INSTANCE) : NULL;
        if (object && object->class == class) {
            const Character *character = world_character(world, object->id);
            user_id = user_id_of(world, character ? character->player : object->id);
        }
        lua_pop(lua, 1);
    }
    return user_id;
}

/* The outermost variable counts: that is the one of the loop over all players, and a target comes after it. */
static uint64_t user_in_scope(lua_State *lua, const Class *class) {
    uint64_t outermost = 0;
    lua_Debug frame;
    for (int level = 0; level < MAX_FRAMES && lua_getstack(lua, level, &frame); level++) {
        uint64_t user_id = user_in_frame(lua, &frame, class);
        if (user_id) outermost = user_id;
    }
    return outermost;
}

void prediction_keys_note(Scripts *scripts, const Instance *instance) {
    lua_State *lua = scripts->sandbox->thread;
    if (!scripts->simulating || !lua_checkstack(lua, 4)) return;
    uint64_t user_id = user_in_scope(lua, &player_class);
    if (!user_id) user_id = user_in_scope(lua, &character_class);
    array_push(&scripts->spawns, (Spawn){instance->id, user_id});
}

static uint64_t hash_text(uint64_t hash, const char *text) { return hash_bytes(hash, text, strlen(text) + 1); }

void prediction_keys_assign(Scripts *scripts) {
    World *world = scripts->world;
    Map counts = {0}; /* by `kind` */
    array_each(Spawn, spawn, &scripts->spawns) {
        const Instance *instance = world_instance(world, spawn->id);
        if (!instance) continue;
        const Part *part = world_part(world, spawn->id);
        if (!spawn->user_id && part) spawn->user_id = user_id_of(world, part_rare(part)->network_owner);
        spawn->kind =
            hash_mix(hash_text(hash_text(HASH_START, instance->class->name), instance->name) ^ spawn->user_id) >> 1;
        uint32_t earlier = map_get(&counts, spawn->kind);
        spawn->rank = earlier == NO_INDEX ? 0 : earlier;
        map_put(&counts, spawn->kind, spawn->rank + 1);
    }
    array_each(const Spawn, spawn, &scripts->spawns) {
        Instance *instance = world_instance(world, spawn->id);
        if (!instance) continue;
        uint64_t hash = hash_mix(spawn->kind + spawn->rank);
        /* What is made for no player may still be a neighbour's doing, unless both ends made as many in one tick. */
        if (!spawn->user_id) hash = hash_mix(hash_mix(hash + map_get(&counts, spawn->kind)) + world->tick);
        world_set_prediction_key(world, instance, (hash >> 28 | 1) << PREDICTION_KEY_TICK_BITS | (uint16_t)world->tick);
    }
    scripts->spawns.count = 0;
    map_free(&counts);
}
