/* `player.data`. It is a plain table, so a change is found only by reading it through. Players take turns at that. */
#include "base/hash.h"
#include "server/script/host.h"

#include <inttypes.h>

enum {
    AUTOSAVE_TICKS = 5 * TICKS_PER_SECOND,
    ITEMS_PER_TICK = 8000, /* about 0.4 ms; with more to read, the turns come less often */
    MAX_SAVED_TOGETHER = 256,
};

static PlayerData *data_of(const Scripts *scripts, const Player *player) {
    const ScriptData *data = &scripts->server->data;
    return &data->players.items[map_get(&data->player_places, player->session)];
}

/* Without a stored one, the table is made when a script first asks for it. */
static void push_table(lua_State *lua, PlayerData *own) {
    if (own->table) {
        lua_rawgeti(lua, LUA_REGISTRYINDEX, own->table);
        return;
    }
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    own->table = luaL_ref(lua, LUA_REGISTRYINDEX);
}

static bool flatten(lua_State *lua, PlayerData *own, DataValue *value, uint64_t *hash, Error *err) {
    const Player *player = (const Player *)world_instance(world_of(lua), own->player);
    push_table(lua, own);
    bool good = data_flatten(lua, -1, value, hash, err);
    lua_pop(lua, 1);
    return good || fail_in(err, "the data of %s (%" PRId64 ") was not saved: data", player->instance.name,
                           (int64_t)player->user_id);
}

void scripts_player_loaded(Scripts *scripts, const Player *player, uint32_t lease, const char *json,
                           const char *claims) {
    ScriptData *data = &scripts->server->data;
    lua_State *lua = scripts->sandbox->main;
    map_put(&data->player_places, player->session, data->players.count);
    array_push(&data->players, (PlayerData){player->instance.id, player->session, lease, memory_copy_text(claims),
                                            .saved_hash = HASH_START});
    if (!json[0] || strcmp(json, "{}") == 0) return;
    data_push_table(lua, json);
    PlayerData *own = &array_last(&data->players);
    own->table = luaL_ref(lua, LUA_REGISTRYINDEX);
    flatten(lua, own, &(DataValue){0}, &own->saved_hash, NULL);
}

/* Returns how many items it read. A fault is told once, and again when the player leaves. */
static uint32_t autosave(Scripts *scripts, PlayerData *own, bool leaving) {
    if (!own->table) return 0;
    DataValue value;
    uint64_t hash;
    Error err;
    bool good = flatten(scripts->sandbox->main, own, &value, &hash, &err);
    if (!good && (leaving || !own->faulty)) scripts_say(scripts, LINE_ERROR, "Players", err.text);
    own->faulty = !good;
    if (!good || !own->lease || hash == own->saved_hash) return value.count;
    own->saved_hash = hash;
    DataWrite *write = arena_take(&scripts->tick_memory, 1, sizeof *write);
    *write = (DataWrite){own->lease, data_keep(scripts, value)};
    array_push(&scripts->server->data.requests, (DataRequest){DATA_SAVE, .write_count = 1, .writes = write});
    return value.count;
}

void player_data_autosave(Scripts *scripts) {
    ScriptData *data = &scripts->server->data;
    uint32_t count = data->players.count;
    data->items_owed -= data->items_owed < ITEMS_PER_TICK ? data->items_owed : ITEMS_PER_TICK;
    if (!count || data->items_owed) return;
    for (data->turns_due += count; data->turns_due >= AUTOSAVE_TICKS; data->turns_due -= AUTOSAVE_TICKS)
        if (data->items_owed < ITEMS_PER_TICK)
            data->items_owed += autosave(scripts, &data->players.items[data->turn++ % count], false),
                data->turn %= count;
}

void player_data_leave(Scripts *scripts, const Player *player) {
    ScriptData *data = &scripts->server->data;
    PlayerData *own = data_of(scripts, player);
    uint32_t place = (uint32_t)(own - data->players.items);
    autosave(scripts, own, true);
    if (own->table) luaL_unref(scripts->sandbox->main, LUA_REGISTRYINDEX, own->table);
    free(own->claims);
    /* The rest keep their order, so that nobody misses a turn. */
    memmove(own, own + 1, (--data->players.count - place) * sizeof *own);
    for (uint32_t i = place; i < data->players.count; i++)
        map_put(&data->player_places, data->players.items[i].session, i);
    map_remove(&data->player_places, player->session);
    data->turn -= place < data->turn;
}

static PlayerData *check_data(lua_State *lua) {
    sandbox_charge(lua, WORK_CALL);
    return data_of(scripts_of(lua), check_instance(lua, 1, &player_class));
}

int player_get_data(lua_State *lua) {
    push_table(lua, check_data(lua));
    return 1;
}

int player_set_data(lua_State *lua) {
    PlayerData *own = check_data(lua);
    if (!lua_istable(lua, 3)) sandbox_raise(lua, "data: expected a table, found %s", api_describe(lua, 3));
    push_table(lua, own);
    lua_pushvalue(lua, 3);
    lua_rawseti(lua, LUA_REGISTRYINDEX, own->table);
    return 0;
}

int player_get_keeps_data(lua_State *lua) { return push_bool(lua, check_data(lua)->lease); }
int player_get_claims(lua_State *lua) { return data_push_table(lua, check_data(lua)->claims); }

/* ---- saveData. Its arguments are all Players, the first being the one that it was called on. ---- */

/* NULL if they have left. */
static PlayerData *argument_data(lua_State *lua, int index) {
    const Player *player =
        (const Player *)world_instance(world_of(lua), ((const InstanceObject *)lua_touserdata(lua, index))->id);
    return player ? data_of(scripts_of(lua), player) : NULL;
}

/* Each side of the trade has been changed. Saved one by one later, they could make or lose what was traded. */
static _Noreturn void refuse_save(lua_State *lua, int count, const char *why) {
    bool is_trade = false;
    for (int i = 2; i <= count; i++) is_trade |= !lua_rawequal(lua, 1, i);
    for (int i = 1; is_trade && i <= count; i++) {
        PlayerData *own = argument_data(lua, i);
        if (!own || !own->lease) continue;
        array_push(&scripts_of(lua)->server->data.requests, (DataRequest){DATA_FORFEIT, .lease = own->lease});
    }
    sandbox_raise(lua, "%s", why);
}

int player_save_data(lua_State *lua) {
    Scripts *scripts = scripts_of(lua);
    int count = lua_gettop(lua);
    for (int i = 1; i <= count || i == 1; i++) check_player_id(lua, i);
    Error err;
    if (count > MAX_SAVED_TOGETHER) refuse_save(lua, count, "at most 256 players are saved together");
    if (!data_has_room(scripts, &err)) refuse_save(lua, count, err.text);
    uint64_t hashes[MAX_SAVED_TOGETHER];
    DataRequest request = {DATA_SAVE};
    DataWrite *writes = arena_take(&scripts->tick_memory, (size_t)count, sizeof *writes);
    for (int i = 1; i <= count; i++) {
        PlayerData *own = argument_data(lua, i);
        DataValue value;
        if (!own) refuse_save(lua, count, "nothing was saved, since a player has left");
        if (!flatten(lua, own, &value, &hashes[i - 1], &err)) refuse_save(lua, count, err.text);
        if (own->lease) writes[request.write_count++] = (DataWrite){own->lease, data_keep(scripts, value)};
    }
    for (int i = 1; i <= count; i++) argument_data(lua, i)->saved_hash = hashes[i - 1];
    request.writes = writes;
    return request.write_count ? data_ask(lua, request, data_return_answer) : push_bool(lua, false);
}
