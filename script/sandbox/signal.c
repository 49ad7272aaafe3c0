#include "script/sandbox/signal.h"

#include "script/sandbox/task.h"

/* Its user value lists its connections. That list is only appended to or replaced, so a firing can hold on to it. */
typedef struct Signal {
    uint32_t tag;
    uint32_t listed, live;
    bool ended, made_by_script;
    bool settled, outcome;
} Signal;

typedef struct Connection {
    uint32_t tag;
    uint32_t actor;
    uint32_t ticket; /* of a waiting thread */
    bool connected, once;
} Connection;

enum { CONNECTION_HANDLER = 1, CONNECTION_SIGNAL = 2, WORK_CONNECT = 100 };

static Signal *check_signal(lua_State *lua) { return api_check(lua, 1, TAG_SIGNAL, "a Signal"); }
static Connection *check_connection(lua_State *lua) { return api_check(lua, 1, TAG_CONNECTION, "a Connection"); }

void signal_new(lua_State *lua) {
    api_new(lua, TAG_SIGNAL, sizeof(Signal), 1);
    lua_newtable(lua);
    lua_setiuservalue(lua, -2, 1);
}

bool signal_prepare(lua_State *lua, int index) {
    const Signal *signal = lua_touserdata(lua, index);
    if (!signal->live) return false;
    Sandbox *sandbox = sandbox_of(lua);
    const Actor *first = NULL;
    lua_getiuservalue(lua, index, 1);
    for (uint32_t i = 1; !first && !sandbox->actor && i <= signal->listed; i++) {
        lua_rawgeti(lua, -1, i);
        const Connection *connection = lua_touserdata(lua, -1);
        if (connection->connected) first = sandbox_actor(sandbox, connection->actor);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
    if (first) sandbox->recipient = first->group;
    return true;
}

/* Of the signal on top. */
static void drop_disconnected(lua_State *lua, Signal *signal) {
    lua_createtable(lua, (int)signal->live, 0);
    lua_getiuservalue(lua, -2, 1);
    uint32_t kept = 0;
    for (uint32_t i = 1; i <= signal->listed; i++) {
        lua_rawgeti(lua, -1, i);
        if (((const Connection *)lua_touserdata(lua, -1))->connected)
            lua_rawseti(lua, -3, ++kept);
        else
            lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
    lua_setiuservalue(lua, -2, 1);
    signal->listed = kept;
}

static void disconnect_at(lua_State *lua, int index) {
    Connection *connection = lua_touserdata(lua, index);
    if (!connection->connected) return;
    index = lua_absindex(lua, index);
    connection->connected = false;
    lua_pushnil(lua);
    lua_setiuservalue(lua, index, CONNECTION_HANDLER);
    lua_getiuservalue(lua, index, CONNECTION_SIGNAL);
    Signal *signal = lua_touserdata(lua, -1);
    if (--signal->live < signal->listed / 2) drop_disconnected(lua, signal);
    lua_pop(lua, 1);
}

void signal_end(lua_State *lua, int index) {
    Signal *signal = lua_touserdata(lua, index);
    signal->ended = true;
    lua_getiuservalue(lua, index, 1);
    for (uint32_t i = signal->listed; i > 0; i--) {
        lua_rawgeti(lua, -1, i);
        disconnect_at(lua, -1);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
}

void signal_settle(lua_State *lua, bool outcome) {
    Signal *signal = lua_touserdata(lua, -1);
    signal->settled = true;
    signal->outcome = outcome;
    lua_pushvalue(lua, -1);
    lua_pushboolean(lua, outcome);
    if (signal->live)
        signal_fire(lua, 1);
    else
        lua_pop(lua, 2);
    signal_end(lua, -1);
}

void signal_disconnect_actor(lua_State *lua, Actor *actor) {
    if (actor->connections == LUA_NOREF) return;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, actor->connections);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) disconnect_at(lua, -2);
    lua_pop(lua, 1);
    luaL_unref(lua, LUA_REGISTRYINDEX, actor->connections);
}

/* The set is weak, so that a signal which nobody holds goes with its handlers. */
static void push_connections_of(lua_State *lua, Actor *actor) {
    if (actor->connections == LUA_NOREF) {
        sandbox_push_weak_table(lua, "k");
        actor->connections = luaL_ref(lua, LUA_REGISTRYINDEX);
    }
    lua_rawgeti(lua, LUA_REGISTRYINDEX, actor->connections);
}

/* Replaces the function or thread on top with its connection. */
static Connection *add_connection(lua_State *lua, int index) {
    sandbox_charge(lua, WORK_CONNECT);
    Signal *signal = lua_touserdata(lua, index);
    Actor *actor = sandbox_of(lua)->actor;
    Connection *connection = api_new(lua, TAG_CONNECTION, sizeof *connection, 2);
    if (signal->ended) return connection;
    lua_insert(lua, -2);
    lua_setiuservalue(lua, -2, CONNECTION_HANDLER);
    lua_pushvalue(lua, index);
    lua_setiuservalue(lua, -2, CONNECTION_SIGNAL);
    push_connections_of(lua, actor);
    lua_pushvalue(lua, -2);
    lua_pushboolean(lua, true);
    lua_rawset(lua, -3);
    lua_getiuservalue(lua, index, 1);
    lua_pushvalue(lua, -3);
    lua_rawseti(lua, -2, signal->listed + 1);
    lua_pop(lua, 2);
    signal->listed++, signal->live++;
    connection->actor = actor->id;
    connection->connected = true;
    return connection;
}

/* Of the connection on top. */
static void call_handler(lua_State *lua, int first_argument, int count) {
    const Connection *connection = lua_touserdata(lua, -1);
    const Actor *actor = connection->connected ? sandbox_actor(sandbox_of(lua), connection->actor) : NULL;
    if (!actor) return;
    bool waiting = lua_getiuservalue(lua, -1, CONNECTION_HANDLER) == LUA_TTHREAD;
    if (connection->once) disconnect_at(lua, -2);
    lua_State *thread = waiting ? lua_tothread(lua, -1) : task_new(lua, actor);
    if (task_state(thread)->ticket != connection->ticket) return;
    for (int i = 0; i < count; i++) lua_pushvalue(lua, first_argument + i);
    task_run(lua, thread, count);
}

/* `threads` is the place of a list to add them to, or 0. */
static void call_handlers(lua_State *lua, int count, int threads) {
    int index = lua_gettop(lua) - count, list = index + count + 1;
    luaL_checkstack(lua, count + LUA_MINSTACK, "too many arguments");
    uint32_t listed = ((const Signal *)lua_touserdata(lua, index))->listed;
    sandbox_charge(lua, WORK_CALL + (uint64_t)listed * (uint64_t)(count + 2));
    lua_getiuservalue(lua, index, 1);
    for (uint32_t i = 1; i <= listed; i++) {
        lua_rawgeti(lua, list, i);
        call_handler(lua, index + 1, count);
        if (threads && lua_isthread(lua, -1)) lua_rawseti(lua, threads, (lua_Integer)lua_rawlen(lua, threads) + 1);
        lua_settop(lua, list);
    }
    lua_settop(lua, index - 1);
    sandbox_of(lua)->recipient = NULL;
}

void signal_fire(lua_State *lua, int count) { call_handlers(lua, count, 0); }

void signal_fire_and_list(lua_State *lua, int count) {
    int place = lua_gettop(lua) - count;
    lua_newtable(lua);
    lua_insert(lua, place);
    call_handlers(lua, count, place);
}

void signal_fire_for_outsider(lua_State *lua, int count) {
    sandbox_of(lua)->host_pays = true;
    signal_fire(lua, count);
    sandbox_of(lua)->host_pays = false;
}

static int wait_for_firing(lua_State *lua) {
    const Signal *signal = check_signal(lua);
    if (signal->settled) {
        lua_pushboolean(lua, signal->outcome);
        return 1;
    }
    uint32_t ticket = task_begin_wait(lua);
    lua_pushthread(lua);
    Connection *connection = add_connection(lua, 1);
    connection->once = true;
    connection->ticket = ticket;
    return lua_yield(lua, 0);
}

int signal_connect(lua_State *lua) {
    check_signal(lua);
    if (!lua_isfunction(lua, 2)) api_refuse_argument(lua, 2, "a function");
    lua_settop(lua, 2);
    add_connection(lua, 1);
    return 1;
}

static int connect_once(lua_State *lua) {
    signal_connect(lua);
    ((Connection *)lua_touserdata(lua, -1))->once = true;
    return 1;
}

static int fire(lua_State *lua) {
    if (!check_signal(lua)->made_by_script) sandbox_raise(lua, "only a signal from Signal.new() can be fired");
    signal_fire(lua, lua_gettop(lua) - 1);
    return 0;
}

static int make_signal(lua_State *lua) {
    sandbox_charge(lua, WORK_CONNECT);
    signal_new(lua);
    ((Signal *)lua_touserdata(lua, -1))->made_by_script = true;
    return 1;
}

static int disconnect(lua_State *lua) {
    check_connection(lua);
    sandbox_charge(lua, WORK_CALL);
    disconnect_at(lua, 1);
    return 0;
}

static int get_connected(lua_State *lua) {
    const Connection *connection = check_connection(lua);
    lua_pushboolean(lua, connection->connected && sandbox_actor(sandbox_of(lua), connection->actor));
    return 1;
}

static const ApiMember signal_members[] = {
    FUNCTION("new", make_signal, "", "Signal", "A signal for scripts to message each other with."),
    METHOD("connect", signal_connect, "handler: function", "Connection",
           "Calls the handler at each firing, in a thread of its own."),
    METHOD("once", connect_once, "handler: function", "Connection", "The same, for the next firing only."),
    METHOD("wait", wait_for_firing, "", "any ...", "Sleeps until the next firing, and returns its values."),
    METHOD("fire", fire, "...: any", NULL, "Calls the handlers at once. Only for a signal from `Signal.new`."),
};

static const ApiMember connection_members[] = {
    METHOD("disconnect", disconnect, "", NULL, "The handler is not called again."),
    GETTER("connected", get_connected, "boolean", "Whether the handler will still be called."),
};

const ApiType signal_api = {"Signal", TAG_SIGNAL, MEMBERS(signal_members),
                            .doc = "An event. Handlers run in the order that they were connected in."};
const ApiType connection_api = {"Connection", TAG_CONNECTION, MEMBERS(connection_members),
                                .doc = "Ties a handler to a signal, until the script that made it ends."};
