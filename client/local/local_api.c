/* What LocalScripts have beside the members that every end has. docs/guides/local-scripts.md describes them. */
#include "client/local/stage.h"
#include "world/rig/skeleton.h"
#include "world/rig/tool.h"

enum { MESSAGES_PER_FRAME = 32 };

static LocalScripts *local_in(lua_State *lua) { return local_of(scripts_of(lua)); }
static int push_signal(lua_State *lua, int reference) { return lua_rawgeti(lua, LUA_REGISTRYINDEX, reference), 1; }

static int get_frame(lua_State *lua) { return push_signal(lua, local_in(lua)->frame); }
static int get_began(lua_State *lua) { return push_signal(lua, local_in(lua)->began); }
static int get_ended(lua_State *lua) { return push_signal(lua, local_in(lua)->ended); }
static int get_camera(lua_State *lua) { return push_instance(lua, &local_in(lua)->camera->instance); }
static int get_local_player(lua_State *lua) { return push_instance(lua, &local_in(lua)->player->instance); }
static int get_typing(lua_State *lua) { return push_bool(lua, local_in(lua)->client->controls.typing); }

static int make_input(lua_State *lua) {
    api_new(lua, TAG_INPUT, sizeof(uint32_t), 0);
    return 1;
}

static float action_value(lua_State *lua) {
    api_check(lua, 1, TAG_INPUT, "input");
    sandbox_charge(lua, WORK_CALL + local_in(lua)->client->controls.bindings.count);
    return controls_value(local_in(lua)->client, api_check_text(lua, 2));
}

static int is_down(lua_State *lua) { return push_bool(lua, action_value(lua) != 0); }
static int get_value(lua_State *lua) { return push_value(lua, value_number(action_value(lua))); }

static int get_backpack(lua_State *lua) {
    const char *name = backpack_class.name;
    return push_instance(lua, world_find_child(world_of(lua), world_of(lua)->storage, name, strlen(name)));
}

/* False if the client cannot send now. */
static bool send_arguments(lua_State *lua, const Class *class) {
    LocalScripts *local = local_in(lua);
    RemoteMessage message = remote_message_of_arguments(lua, ((const Instance *)check_instance(lua, 1, class))->id, 2);
    message.remote = colliders_original(&local->stage, message.remote);
    if (!message.remote.generation)
        sandbox_raise(lua, "the server does not know a %s that a LocalScript has made", class->name);
    if (++local->sent > MESSAGES_PER_FRAME)
        sandbox_raise(lua, "LocalScripts send at most %d messages in a frame", MESSAGES_PER_FRAME);
    array_each(RemoteValue, item, &local->scripts.flattened) {
        if (item->shape != REMOTE_PLAIN || item->value.type != TYPE_REFERENCE) continue;
        item->value.reference = colliders_original(&local->stage, item->value.reference);
        if (!item->value.reference.generation)
            sandbox_raise(lua, "a message cannot hold an instance that the server does not have");
    }
    bool sent = core_send_remote(local->client, &message);
    if (!sent && local->client->message.count > PROTOCOL_MAX_REMOTE_BYTES)
        sandbox_raise(lua, "a message to the server has at most %d bytes", PROTOCOL_MAX_REMOTE_BYTES);
    return sent;
}

static int send_to_server(lua_State *lua) {
    send_arguments(lua, &remote_event_class);
    return 0;
}

/* It is resumed with true and the results, or false and the reason. */
static int finish_call(lua_State *lua, int status, lua_KContext context) {
    (void)status, (void)context;
    if (lua_toboolean(lua, 1)) return lua_gettop(lua) - 1;
    lua_settop(lua, 2);
    return lua_error(lua);
}

static int call_server(lua_State *lua) {
    LocalScripts *local = local_in(lua);
    task_begin_wait(lua);
    if (!send_arguments(lua, &remote_function_class)) sandbox_raise(lua, "the call cannot be sent");
    ParkedThread thread = task_park(lua);
    array_push(&local->calls, (LocalCall){local->client->calls.last_number, thread});
    lua_settop(lua, 0);
    return lua_yieldk(lua, 0, 0, finish_call);
}

static int get_limb_cframe(lua_State *lua) {
    LocalScripts *local = local_in(lua);
    const Instance *character = check_instance(lua, 1, &character_class);
    const char *name = api_check_text(lua, 2);
    sandbox_charge(lua, 10 * WORK_INSTANCE);
    TumbleLimb limbs[RIG_MAX_LIMBS];
    uint32_t count = tumble_limbs(local->client, instance_id_pack(colliders_original(&local->stage, character->id)),
                                  limbs, COUNT_OF(limbs));
    for (uint32_t i = 0; i < count && i < COUNT_OF(limbs); i++) {
        Pose pose;
        memcpy(&pose, &limbs[i].pose, sizeof pose);
        if (strcmp(limbs[i].name, name) == 0) return push_pose(lua, pose);
    }
    return push_value(lua, VALUE_NIL);
}

static const ApiMember game_members[] = {
    {API_METHOD, "tween", tween_start},
    {API_FIELD, "camera", get_camera},
    OWN_SIGNAL("frame", get_frame, "", ""),
};
static const ApiMember input_members[] = {
    {API_METHOD, "down", is_down},          {API_METHOD, "value", get_value},       {API_FIELD, "typing", get_typing},
    OWN_SIGNAL("began", get_began, "", ""), OWN_SIGNAL("ended", get_ended, "", ""),
};
static const ApiMember global_members[] = {{API_CONSTANT, "input", make_input}};
static const ApiMember players_members[] = {{API_FIELD, "localPlayer", get_local_player},
                                            {API_SIGNAL, "spawned"},
                                            {API_SIGNAL, "playerAdded"},
                                            {API_SIGNAL, "playerRemoving"}};
static const ApiMember player_members[] = {{API_FIELD, "backpack", get_backpack}};
static const ApiMember character_members[] = {{API_FIELD, "animator", character_get_animator},
                                              {API_METHOD, "getLimbCFrame", get_limb_cframe},
                                              {API_SIGNAL, "died"}};
static const ApiMember tool_members[] = {{API_SIGNAL, "activated"}, {API_SIGNAL, "deactivated"}};
static const ApiMember remote_members[] = {{API_METHOD, "send", send_to_server}, {API_SIGNAL, "received"}};
static const ApiMember function_members[] = {{API_METHOD, "call", call_server}};
static const ApiMember action_members[] = {{API_SIGNAL, "began"}, {API_SIGNAL, "ended"}};

const ApiType local_game_api = {"Game", TAG_GAME, MEMBERS(game_members), .shared = &shared_game_api};
const ApiType input_api = {"Input", TAG_INPUT, MEMBERS(input_members)};
const ApiType local_globals_api = {"_G", TAG_NONE, MEMBERS(global_members)};

static const ClassApi players_api = {
    &players_class, {"Players", TAG_NONE, MEMBERS(players_members), .shared = &shared_players_api.type}};
static const ClassApi player_api = {&player_class,
                                    {"Player", TAG_NONE, MEMBERS(player_members), .shared = &shared_player_api.type}};
static const ClassApi character_api = {&character_class, {"Character", TAG_NONE, MEMBERS(character_members)}};
static const ClassApi remote_api = {&remote_event_class, {"RemoteEvent", TAG_NONE, MEMBERS(remote_members)}};
static const ClassApi function_api = {&remote_function_class, {"RemoteFunction", TAG_NONE, MEMBERS(function_members)}};
static const ClassApi tool_api = {&tool_class, {"Tool", TAG_NONE, MEMBERS(tool_members)}};
static const ClassApi action_api = {&input_action_class, {"InputAction", TAG_NONE, MEMBERS(action_members)}};

const ClassApi *const local_class_apis[] = {
    &instance_api, &workspace_api,       &model_api,   &part_api,     &terrain_api,
    &animator_api, &animation_track_api, &players_api, &player_api,   &character_api,
    &remote_api,   &action_api,          &tool_api,    &function_api, &team_api,
    NULL};
