/* The server's end of a RemoteFunction. A call's first value is the client's number for it. The answer has that number,
 * then true and the results, or false and a reason. */
#include "server/script/host.h"

enum { MAX_OPEN_CALLS = 32 }; /* of one player */

static void post(Scripts *scripts, RemoteCall *call, RemoteMessage message) {
    Player *player = (Player *)world_instance(scripts->world, call->player);
    if (player) player->open_calls--;
    call->answered = true;
    array_push(&scripts->server->posts,
               (RemotePost){remote_message_copy(&message, &scripts->tick_memory), call->player, true});
}

static void post_failure(Scripts *scripts, RemoteCall *call, const char *reason) {
    char cut[KICK_REASON_BYTES];
    snprintf(cut, sizeof cut, "%s", reason);
    const char *text = scripts_keep_for_tick(scripts, cut);
    const RemoteValue values[] = {{.value = value_integer(call->number)},
                                  {.value = value_bool(false)},
                                  {REMOTE_PLAIN, (uint32_t)strlen(text), value_string(text)}};
    post(scripts, call, (RemoteMessage){call->remote, values, COUNT_OF(values)});
}

/* NULL unless the running thread is answering one. */
static RemoteCall *running_call(lua_State *lua) {
    ServerScripts *server = scripts_of(lua)->server;
    uint32_t place = map_get(&server->call_places, (uintptr_t)lua);
    return place == NO_INDEX ? NULL : &server->calls.items[place];
}

static int send_results(lua_State *lua, int status, lua_KContext context) {
    (void)status, (void)context;
    RemoteCall *call = running_call(lua);
    if (!call || call->answered) return 0;
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    lua_pushinteger(lua, call->number);
    lua_pushboolean(lua, true);
    lua_rotate(lua, 1, 2);
    post(scripts_of(lua), call, remote_message_of_arguments(lua, call->remote, 1));
    return 0;
}

/* Its upvalue is the script's handler. The call is the one that was just listed. */
static int run_handler(lua_State *lua) {
    ServerScripts *server = scripts_of(lua)->server;
    lua_pushthread(lua);
    array_last(&server->calls).reference = luaL_ref(lua, LUA_REGISTRYINDEX);
    array_last(&server->calls).thread = lua;
    map_put(&server->call_places, (uintptr_t)lua, server->calls.count - 1);
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    lua_callk(lua, lua_gettop(lua) - 1, LUA_MULTRET, 0, send_results);
    return send_results(lua, LUA_OK, 0);
}

void remote_function_called(Scripts *scripts, Player *player, const RemoteFunction *remote,
                            const RemoteMessage *message) {
    lua_State *lua = scripts->sandbox->main;
    if (!message->count || message->values->shape != REMOTE_PLAIN || message->values->value.type != TYPE_INTEGER)
        return;
    uint64_t deadline = scripts->world->tick + (uint64_t)ceilf(remote->timeout * TICKS_PER_SECOND);
    RemoteCall call = {message->remote, player->instance.id, message->values->value.integer, deadline};
    if (++player->open_calls > MAX_OPEN_CALLS) {
        post_failure(scripts, &call, "too many calls are waiting for their answers");
    } else if (!push_heard_signal(scripts, &remote->instance, "handle")) {
        post_failure(scripts, &call, "no script answers it");
    } else {
        array_push(&scripts->server->calls, call);
        push_instance(lua, &player->instance);
        RemoteMessage arguments = {message->remote, message->values + 1, message->count - 1};
        signal_fire_for_outsider(lua, 1 + remote_push_arguments(lua, &arguments));
    }
}

/* An error's own text stays in the log, since it tells of the server's code. */
void remote_functions_end_tick(Scripts *scripts) {
    ServerScripts *server = scripts->server;
    uint32_t kept = 0;
    array_each(RemoteCall, call, &server->calls) {
        bool goes_on = call->thread && thread_may_go_on(scripts, call->thread);
        if (!call->answered && (!goes_on || scripts->world->tick > call->deadline))
            post_failure(scripts, call, goes_on ? "the script did not answer in time" : "the script failed");
        if (!call->answered) {
            map_put(&server->call_places, (uintptr_t)call->thread, kept);
            server->calls.items[kept++] = *call;
        } else if (call->thread) {
            map_remove(&server->call_places, (uintptr_t)call->thread);
            luaL_unref(scripts->sandbox->main, LUA_REGISTRYINDEX, call->reference);
        }
    }
    server->calls.count = kept;
}

static int handle(lua_State *lua) {
    const Instance *remote = check_instance(lua, 1, &remote_function_class);
    if (!lua_isfunction(lua, 2)) api_refuse_argument(lua, 2, "a function");
    lua_settop(lua, 2);
    lua_pushcclosure(lua, run_handler, 1);
    push_renewed_signal(lua, remote, "handle");
    lua_replace(lua, 1);
    lua_settop(lua, 2);
    return signal_connect(lua);
}

/* After a time-out the call is forgotten, so there may be none. */
static int fail_call(lua_State *lua) {
    check_instance(lua, 1, &remote_function_class);
    const char *reason = api_check_text(lua, 2);
    RemoteCall *call = running_call(lua);
    sandbox_charge(lua, WORK_THREAD);
    if (!call) sandbox_raise(lua, "this thread is answering no call, or its time is up: %s", reason);
    task_begin_wait(lua);
    if (!call->answered) post_failure(scripts_of(lua), call, reason);
    task_state(lua)->ticket = TICKET_DEAD;
    return lua_yield(lua, 0);
}

static int refuse_call(lua_State *lua) { sandbox_raise(lua, "only a client can call a RemoteFunction"); }

static const ApiMember members[] = {
    METHOD("handle", handle, "handler: fun(player: Player, ...: any): any", "Connection",
           "Each call runs `handler(player, ...)`, which may wait, and whose results are the answer. Trust none of the "
           "values. It replaces any earlier handler."),
    METHOD("fail", fail_call, "reason: string", NULL,
           "In the handler: fails the call with that reason, and ends the thread."),
    METHOD("call", refuse_call, "...: any", "any ...",
           "In a LocalScript: sleeps until the server's answer has come. A failure is an error."),
};

const ClassApi remote_function_api = {&remote_function_class, {"RemoteFunction", TAG_NONE, MEMBERS(members)}};
