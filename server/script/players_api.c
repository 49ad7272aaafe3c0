#include "server/data/bans.h"
#include "server/script/host.h"

/* The last two are within what a goodbye holds. */
enum { WORK_SPAWN = 5000, MAX_ADDRESS_BYTES = 512, MAX_TOKEN_BYTES = 2048 };

static void announce(Scripts *scripts, const Player *player, const char *signal) {
    lua_State *lua = scripts->sandbox->main;
    if (push_heard_signal(scripts, scripts->players, signal))
        signal_fire_for_outsider(lua, push_instance(lua, &player->instance));
}

void scripts_player_added(Scripts *scripts, const Player *player) { announce(scripts, player, "playerAdded"); }
void scripts_player_removing(Scripts *scripts, const Player *player) {
    announce(scripts, player, "playerRemoving");
    player_data_leave(scripts, player);
}

static int kick(lua_State *lua) {
    Player *player = check_instance(lua, 1, &player_class);
    sandbox_charge(lua, WORK_WRITE);
    players_kick(scripts_of(lua)->server->players, player, lua_isnoneornil(lua, 2) ? "kicked" : api_check_text(lua, 2));
    return 0;
}

static const char *check_word(lua_State *lua, int index, const char *what, size_t most_bytes) {
    size_t length = lua_rawlen(lua, index);
    const char *text = lua_type(lua, index) == LUA_TSTRING ? lua_tostring(lua, index) : NULL;
    for (size_t i = 0; text && i < length; i++)
        if (text[i] <= ' ' || text[i] > '~' || i == most_bytes) text = NULL;
    if (!text)
        sandbox_raise(lua, "%s: expected a string of up to %zu ASCII characters without spaces", what, most_bytes);
    return scripts_keep_for_tick(scripts_of(lua), text);
}

static const char *check_address(lua_State *lua, const char *name) {
    if (!lua_istable(lua, 2)) return check_word(lua, 2, "address", MAX_ADDRESS_BYTES);
    return api_push_option(lua, 2, name) ? check_word(lua, -1, name, MAX_ADDRESS_BYTES) : "";
}

static int send_to(lua_State *lua) {
    static const char *const names[] = {"game", "web", NULL};
    Player *player = check_instance(lua, 1, &player_class);
    sandbox_charge(lua, WORK_SPAWN);
    const char *token = lua_isnoneornil(lua, 3) ? "" : check_word(lua, 3, "token", MAX_TOKEN_BYTES);
    if (lua_istable(lua, 2)) api_check_options(lua, 2, names);
    const char *address = check_address(lua, "game"), *web_address = check_address(lua, "web");
    if (!address[0] && !web_address[0])
        sandbox_raise(lua, "address: expected HOST:PORT, or a table with `game` and `web`");
    Kick *kick = players_kick(scripts_of(lua)->server->players, player, "");
    if (kick) kick->address = address, kick->web_address = web_address, kick->token = token;
    return 0;
}

static DataRequest user_request(lua_State *lua, DataKind kind) {
    check_instance(lua, 1, &players_class);
    int whole;
    lua_Integer user_id = lua_tointegerx(lua, 2, &whole);
    if (!whole) api_refuse_argument(lua, 2, "a userId");
    return (DataRequest){kind, .user_id = (uint64_t)user_id};
}

static int ban(lua_State *lua) {
    static const char *const options[] = {"seconds", "reason", NULL};
    DataRequest request = user_request(lua, DATA_BAN);
    lua_settop(lua, 3);
    api_check_options(lua, 3, options);
    double seconds = api_number_option(lua, 3, "seconds", INFINITY);
    if (seconds <= 0) sandbox_raise(lua, "seconds: expected more than 0; leave it out for a ban without end");
    request.number = ban_span_ms(seconds);
    char reason[DATA_MAX_REASON_BYTES + 1];
    snprintf(reason, sizeof reason, "%s", typed_option(lua, 3, "reason", value_string("")).string);
    request.text = scripts_keep_for_tick(scripts_of(lua), reason);
    return data_ask(lua, request, data_return_answer);
}

static int unban(lua_State *lua) { return data_ask(lua, user_request(lua, DATA_UNBAN), data_return_answer); }

static int respawn(lua_State *lua) {
    Player *player = check_instance(lua, 1, &player_class);
    sandbox_charge(lua, WORK_SPAWN);
    pay_for_flush(lua);
    return push_instance(
        lua, (Instance *)characters_spawn(&scripts_of(lua)->server->players->characters, world_of(lua), player, NULL));
}

static const ApiMember players_members[] = {
    GETTER("localPlayer", refuse_local_only, "Player", "In a LocalScript: whose device this is."),
    METHOD("ban", ban, "userId: integer, options?: {seconds?: number, reason?: string}", NULL,
           "Drops and refuses that user on every server of the database, and sleeps until that is stored. Without "
           "`seconds` it is for ever."),
    METHOD("unban", unban, "userId: integer", "boolean",
           "Sleeps until that is stored. Returns whether they were banned."),
    SIGNAL("joining", "request: JoinRequest",
           "Someone asks to join, and has been sent nothing. They get in once every handler has ended without refusing "
           "or failing."),
    SIGNAL("spawned", "player: Player", "They have a new character."),
    SIGNAL("playerAdded", "player: Player", "Someone has joined."),
    SIGNAL("playerRemoving", "player: Player", "Someone is leaving; the Player is destroyed right after."),
};

static const ApiMember player_members[] = {
    GETTER("backpack", tool_get_backpack, "Backpack",
           "The Tools that they have and do not hold. Each spawn empties it."),
    ACCESSOR("data", player_get_data, player_set_data, "table",
             "What they keep from one visit to the next. It is saved by itself."),
    GETTER("keepsData", player_get_keeps_data, "boolean",
           "Whether their data is stored: they have a token, or are a guest."),
    GETTER("claims", player_get_claims, "table", "A copy of those in their token; empty without any."),
    METHOD("saveData", player_save_data, "...: Player", "boolean",
           "Saves their data and that of the others, all or none, and sleeps until it is durable. False if none of "
           "them has a lasting identity."),
    METHOD("sendTo", send_to, "address: string|{game?: string, web?: string}, token?: string", NULL,
           "They leave at the end of the tick, and join that server once their data is released. A table gives its "
           "`game` and `web` addresses."),
    METHOD("respawn", respawn, "", "Character", "Replaces their character at once."),
    SIGNAL("actionBegan", "name: string", "The action left 0."),
    SIGNAL("actionEnded", "name: string", "It returned to 0."),
    METHOD("kick", kick, "reason?: string", NULL, "Disconnects them at the end of the tick, and tells them why."),
};

const ClassApi players_api = {&players_class,
                              {"Players", TAG_NONE, MEMBERS(players_members), .shared = &shared_players_api.type}};
const ClassApi player_api = {&player_class,
                             {"Player", TAG_NONE, MEMBERS(player_members), .shared = &shared_player_api.type}};
