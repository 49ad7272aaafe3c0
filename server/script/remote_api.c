/* The server's end of a RemoteEvent. */
#include "server/script/host.h"

static int post(lua_State *lua, InstanceId player, int first) {
    Scripts *scripts = scripts_of(lua);
    const RemoteEvent *remote = check_instance(lua, 1, &remote_event_class);
    RemoteMessage message = remote_message_of_arguments(lua, remote->instance.id, first);
    array_push(&scripts->server->posts, (RemotePost){remote_message_copy(&message, &scripts->tick_memory), player,
                                                     remote->reliable, scripts->sandbox->actor->id});
    return 0;
}

static int broadcast(lua_State *lua) { return post(lua, NO_INSTANCE, 2); }

/* A player may leave at any moment, so sending to one who has left is no error. */
static int send_to_player(lua_State *lua) { return post(lua, check_player_id(lua, 2), 3); }

void scripts_remote_received(Scripts *scripts, Player *player, const RemoteMessage *message) {
    lua_State *lua = scripts->sandbox->main;
    if (!remote_message_is_valid(message)) return;
    const RemoteFunction *function = world_instance_of(scripts->world, message->remote, &remote_function_class);
    if (function) remote_function_called(scripts, player, function, message);
    const Instance *remote = world_instance_of(scripts->world, message->remote, &remote_event_class);
    if (!push_heard_signal(scripts, remote, "received")) return;
    push_instance(lua, &player->instance);
    signal_fire_for_outsider(lua, 1 + remote_push_arguments(lua, message));
}

static const ApiMember members[] = {
    METHOD("send", send_to_player, "player: Player, ...: any", NULL,
           "To one player. Values are nil, booleans, numbers, strings, Vector3s, CFrames, Color3s, instances and "
           "tables of these."),
    METHOD("broadcast", broadcast, "...: any", NULL, "To all players and spectators."),
    SIGNAL("received", "player: Player, ...: any", "A player's client sent these values. Trust none of them."),
};

const ClassApi remote_event_api = {&remote_event_class, {"RemoteEvent", TAG_NONE, MEMBERS(members)}};
