#include "server/script/host.h"

enum { WORK_SPAWN = 5000 };

static void announce(Scripts *scripts, const Player *player, const char *signal) {
    lua_State *lua = scripts->sandbox->main;
    if (push_heard_signal(scripts, scripts->players, signal))
        signal_fire_for_outsider(lua, push_instance(lua, &player->instance));
}

void scripts_player_added(Scripts *scripts, const Player *player) { announce(scripts, player, "playerAdded"); }
void scripts_player_removing(Scripts *scripts, const Player *player) { announce(scripts, player, "playerRemoving"); }

static int kick(lua_State *lua) {
    Player *player = check_instance(lua, 1, &player_class);
    sandbox_charge(lua, WORK_WRITE);
    players_kick(scripts_of(lua)->server->players, player, lua_isnoneornil(lua, 2) ? "kicked" : api_check_text(lua, 2));
    return 0;
}

static int respawn(lua_State *lua) {
    Player *player = check_instance(lua, 1, &player_class);
    sandbox_charge(lua, WORK_SPAWN);
    pay_for_flush(lua);
    return push_instance(
        lua, (Instance *)characters_spawn(&scripts_of(lua)->server->players->characters, world_of(lua), player, NULL));
}

static const ApiMember players_members[] = {
    GETTER("localPlayer", refuse_local_only, "Player", "In a LocalScript: whose device this is."),
    SIGNAL("spawned", "player: Player", "They have a new character."),
    SIGNAL("playerAdded", "player: Player", "Someone has joined."),
    SIGNAL("playerRemoving", "player: Player", "Someone is leaving; the Player is destroyed right after."),
};

static const ApiMember player_members[] = {
    GETTER("backpack", tool_get_backpack, "Backpack",
           "The Tools that they have and do not hold. Each spawn empties it."),
    METHOD("respawn", respawn, "", "Character", "Replaces their character at once."),
    SIGNAL("actionBegan", "name: string", "The action left 0."),
    SIGNAL("actionEnded", "name: string", "It returned to 0."),
    METHOD("kick", kick, "reason?: string", NULL, "Disconnects them at the end of the tick, and tells them why."),
};

const ClassApi players_api = {&players_class,
                              {"Players", TAG_NONE, MEMBERS(players_members), .shared = &shared_players_api.type}};
const ClassApi player_api = {&player_class,
                             {"Player", TAG_NONE, MEMBERS(player_members), .shared = &shared_player_api.type}};
