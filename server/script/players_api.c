#include "server/script/host.h"

enum { WORK_SPAWN = 5000 };

static void announce(Scripts *scripts, const Player *player, const char *signal) {
    lua_State *lua = scripts->sandbox->main;
    if (push_heard_signal(scripts, scripts->players->instance, signal))
        signal_fire_for_outsider(lua, push_instance(lua, &player->instance));
}

void scripts_player_added(Scripts *scripts, const Player *player) { announce(scripts, player, "playerAdded"); }
void scripts_player_removing(Scripts *scripts, const Player *player) { announce(scripts, player, "playerRemoving"); }

static int get_players(lua_State *lua) {
    const Instance *players = check_instance(lua, 1, &players_class);
    lua_Integer count = 0;
    lua_newtable(lua);
    world_each_child(world_of(lua), child, players) {
        sandbox_charge(lua, WORK_VISIT);
        if (child->class == &player_class) append_instance(lua, child, &count);
    }
    return 1;
}

static int kick(lua_State *lua) {
    Player *player = check_instance(lua, 1, &player_class);
    sandbox_charge(lua, WORK_WRITE);
    players_kick(scripts_of(lua)->players, player, lua_isnoneornil(lua, 2) ? "kicked" : api_check_text(lua, 2));
    return 0;
}

static int get_player_from_character(lua_State *lua) {
    check_instance(lua, 1, &players_class);
    sandbox_charge(lua, WORK_CALL);
    if (lua_isnoneornil(lua, 2)) return push_instance(lua, NULL);
    const InstanceObject *object = api_check(lua, 2, TAG_INSTANCE, "an Instance");
    const Instance *instance = world_remains(world_of(lua), object->id);
    if (!instance || instance->class != &character_class) return push_instance(lua, NULL);
    return push_instance(lua, world_remains(world_of(lua), ((const Character *)instance)->player));
}

static int get_action(lua_State *lua) {
    const Player *player = check_instance(lua, 1, &player_class);
    sandbox_charge(lua, WORK_CALL);
    return push_value(lua, value_number(input_share(input_action(&player->input, api_check_text(lua, 2)))));
}

static int respawn(lua_State *lua) {
    Player *player = check_instance(lua, 1, &player_class);
    sandbox_charge(lua, WORK_SPAWN);
    pay_for_flush(lua);
    return push_instance(
        lua, (Instance *)characters_spawn(&scripts_of(lua)->players->characters, world_of(lua), player, NULL));
}

static const ApiMember players_members[] = {
    METHOD("getPlayers", get_players, "", "Player[]", "In the order that they joined in."),
    METHOD("getPlayerFromCharacter", get_player_from_character, "character: Instance?", "Player?",
           "Nil for anything but a player's character."),
    SIGNAL("spawned", "player: Player", "They have a new character."),
    SIGNAL("playerAdded", "player: Player", "Someone has joined."),
    SIGNAL("playerRemoving", "player: Player", "Someone is leaving; the Player is destroyed right after."),
};

static const ApiMember player_members[] = {
    METHOD("getAction", get_action, "name: string", "number",
           "0 if it is not held; 1 for a button; -1 to 1 for an axis."),
    METHOD("respawn", respawn, "", "Character", "Replaces their character at once."),
    SIGNAL("actionBegan", "name: string", "The action left 0."),
    SIGNAL("actionEnded", "name: string", "It returned to 0."),
    METHOD("kick", kick, "reason?: string", NULL, "Disconnects them at the end of the tick, and tells them why."),
};

const ClassApi players_api = {&players_class, {"Players", TAG_NONE, MEMBERS(players_members)}};
const ClassApi player_api = {&player_class, {"Player", TAG_NONE, MEMBERS(player_members)}};
