/* Who is playing, and what they hold down. */
#include "script/bindings.h"
#include "world/character/crowd.h"
#include "world/classes/team.h"

/* All of them if `team` is NULL. */
static int push_players(lua_State *lua, const Instance *team) {
    lua_Integer count = 0;
    lua_newtable(lua);
    world_each_child(world_of(lua), child, scripts_of(lua)->players) {
        sandbox_charge(lua, WORK_VISIT);
        if (child->class == &player_class && (!team || instance_id_equal(((const Player *)child)->team, team->id)))
            append_instance(lua, child, &count);
    }
    return 1;
}

static int get_players(lua_State *lua) {
    check_instance(lua, 1, &players_class);
    return push_players(lua, NULL);
}

static int get_team_players(lua_State *lua) { return push_players(lua, check_instance(lua, 1, &team_class)); }

static int get_teams(lua_State *lua) {
    check_instance(lua, 1, &players_class);
    lua_Integer count = 0;
    lua_newtable(lua);
    array_each(const InstanceId, id, &world_of(lua)->crowd->teams)
        append_instance(lua, world_instance(world_of(lua), *id), &count);
    return 1;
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

static const ApiMember players_members[] = {
    METHOD("getPlayers", get_players, "", "Player[]", "In the order that they joined in."),
    METHOD("getTeams", get_teams, "", "Team[]", "Those under `workspace`."),
    METHOD("getPlayerFromCharacter", get_player_from_character, "character: Instance?", "Player?",
           "Nil for anything but a player's character."),
};

static const ApiMember player_members[] = {
    METHOD("getAction", get_action, "name: string", "number",
           "0 if it is not held; 1 for a button; -1 to 1 for an axis."),
};

static const ApiMember team_members[] = {
    METHOD("getPlayers", get_team_players, "", "Player[]", "Those whose `team` it is."),
};

const ClassApi team_api = {&team_class, {"Team", TAG_NONE, MEMBERS(team_members)}};
const ClassApi shared_players_api = {&players_class, {"Players", TAG_NONE, MEMBERS(players_members)}};
const ClassApi shared_player_api = {&player_class, {"Player", TAG_NONE, MEMBERS(player_members)}};
