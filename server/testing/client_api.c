/* `test.join`, and the TestClient that it gives. */
#include "proto/remote.h"
#include "server/testing/test.h"
#include "server/testing/test_run.h"

#include <inttypes.h>

enum { WORK_JOIN = 5000, MESSAGE_HEAD_BYTES = 8 };

typedef struct ClientObject {
    uint32_t tag;
    TestClient *client;
} ClientObject;

static TestClient *check_client(lua_State *lua) {
    sandbox_charge(lua, WORK_WRITE);
    return ((ClientObject *)api_check(lua, 1, TAG_TEST_CLIENT, "a TestClient"))->client;
}

static TestClient *check_connected(lua_State *lua) {
    TestClient *client = check_client(lua);
    if (client->stage == CLIENT_IN) return client;
    sandbox_raise(lua, "%s is not connected: %s", client->applicant.name,
                  client->stage == CLIENT_GONE ? client->close_reason.text : "left");
}

/* ---- Waiting. What a client does is used in the next tick, and what that sends has arrived by the one after. ---- */

static int finish(lua_State *lua, int status, lua_KContext context) {
    (void)lua, (void)status, (void)context;
    return 0;
}

static int await_effects(lua_State *lua, int status, lua_KContext context) {
    (void)status, (void)context;
    return task_sleep(lua, finish);
}

/* ---- Joining ---- */

static int await_entry(lua_State *lua, int status, lua_KContext context) {
    (void)status, (void)context;
    const TestClient *client = check_client(lua);
    if (client->player.generation) return lua_settop(lua, 1), 1;
    if (client->stage != CLIENT_GONE) return task_sleep(lua, await_entry);
    sandbox_raise(lua, "%s was refused: %s", client->applicant.name, client->close_reason.text);
}

/* Pushes the option as JSON, or nil. */
static const char *push_json_option(lua_State *lua, const char *name) {
    if (!api_push_option(lua, 2, name)) return lua_pushnil(lua), NULL;
    DataValue value;
    Error err;
    if (!lua_istable(lua, -1)) sandbox_raise(lua, "%s: expected a table, found %s", name, api_describe(lua, -1));
    if (!data_flatten(lua, -1, &value, &(uint64_t){0}, &err)) sandbox_raise(lua, "%s%s", name, err.text);
    Bytes *text = &test_of(lua)->scratch;
    char *json = data_to_json(value);
    text->count = 0;
    bytes_append(text, json, strlen(json));
    free(json);
    return lua_pushlstring(lua, (const char *)text->items, text->count);
}

/* One who joins under a name that has been here is the same user again. */
static uint64_t choose_user_id(lua_State *lua, const char *name) {
    if (api_push_option(lua, 2, "userId")) {
        if (!lua_isinteger(lua, -1)) sandbox_raise(lua, "userId: expected an integer, found %s", api_describe(lua, -1));
        return (uint64_t)lua_tointeger(lua, -1);
    }
    uint64_t greatest = 0;
    array_each(TestClient *const, other, &test_of(lua)->clients) {
        const Entrant *known = &(*other)->applicant;
        if (strcmp(known->name, name) == 0) return known->user_id;
        if (known->user_id > greatest && known->user_id < INT32_MAX) greatest = known->user_id;
    }
    return greatest + 1;
}

int client_join(lua_State *lua) {
    static const char *const options[] = {"userId", "data", "claims", "position", NULL};
    Test *test = test_of(lua);
    sandbox_charge(lua, WORK_JOIN + test->clients.count);
    const char *name = api_check_text(lua, 1);
    lua_settop(lua, 2);
    api_check_options(lua, 2, options);
    if (!name[0] || strlen(name) > PROTOCOL_MAX_NAME_BYTES)
        sandbox_raise(lua, "a name has 1 to %d bytes", PROTOCOL_MAX_NAME_BYTES);
    if (test->clients.count == TEST_MAX_CLIENTS) sandbox_raise(lua, "a test has at most %d joins", TEST_MAX_CLIENTS);
    TestClient made = {test->clients.count, .applicant = {NULL, choose_user_id(lua, name), true}};
    array_each(TestClient *const, other, &test->clients)
        if ((*other)->stage < CLIENT_LEAVING && (*other)->applicant.user_id == made.applicant.user_id)
            sandbox_raise(lua, "%s is playing with the same userId, %" PRId64, (*other)->applicant.name,
                          (int64_t)made.applicant.user_id);
    const char *data = push_json_option(lua, "data"), *claims = push_json_option(lua, "claims");
    if (claims && strlen(claims) > TOKEN_MAX_CLAIMS_BYTES)
        sandbox_raise(lua, "claims: they have at most %d bytes", TOKEN_MAX_CLAIMS_BYTES);
    snprintf(made.applicant.name, sizeof made.applicant.name, "%s", name);
    snprintf(made.applicant.claims, sizeof made.applicant.claims, "%s", claims ? claims : "");
    made.has_position = api_push_option(lua, 2, "position");
    if (made.has_position) made.position = check_finite_vector(lua, lua_gettop(lua));

    ClientObject *object = api_new(lua, TAG_TEST_CLIENT, sizeof *object, 0);
    array_push(&test->clients, object->client = memory_copy(&made, sizeof made));
    object->client->applicant.owner = object->client;
    object->client->data = data ? memory_copy_text(data) : NULL;
    test->held_bytes += data ? strlen(data) : 0;
    lua_replace(lua, 1);
    return await_entry(lua, LUA_OK, 0);
}

static int leave(lua_State *lua) {
    check_connected(lua)->stage = CLIENT_LEAVING;
    return task_sleep(lua, await_effects);
}

static int get_player(lua_State *lua) {
    return push_instance(lua, world_instance(world_of(lua), check_client(lua)->player));
}

static int get_close_reason(lua_State *lua) {
    const TestClient *client = check_client(lua);
    return push_value(lua, client->stage == CLIENT_GONE ? value_string(client->close_reason.text) : VALUE_NIL);
}

/* ---- Input ---- */

static int set_input(lua_State *lua) {
    static const char *const options[] = {"move", "look", "jump", "sprint", "sneak", "throttle", "steer", NULL};
    TestClient *client = check_connected(lua);
    lua_settop(lua, 2);
    api_check_options(lua, 2, options);
    PlayerInput *input = &client->input;
    input_set_move(&input->mover, typed_option(lua, 2, "move", value_vector(VEC3_ZERO)).vector);
    if (api_push_option(lua, 2, "look")) input_set_look(&input->mover, check_finite_vector(lua, lua_gettop(lua)));
    input->mover.buttons = (uint8_t)(BUTTON_JUMP * api_bool_option(lua, 2, "jump", false) |
                                     BUTTON_SPRINT * api_bool_option(lua, 2, "sprint", false) |
                                     BUTTON_SNEAK * api_bool_option(lua, 2, "sneak", false));
    input->throttle = input_quantise((float)api_number_option(lua, 2, "throttle", 0));
    input->steer = input_quantise((float)api_number_option(lua, 2, "steer", 0));
    return 0;
}

static void hold(lua_State *lua, double value) {
    if (!input_set_action(&check_connected(lua)->input, api_check_text(lua, 2), input_quantise((float)value)))
        sandbox_raise(lua, "an action's name is 1 to %d printable ASCII characters, and at most %d are held",
                      INPUT_MAX_ACTION_BYTES, INPUT_MAX_ACTIONS);
}

static int set_action(lua_State *lua) {
    hold(lua, lua_isboolean(lua, 3) ? lua_toboolean(lua, 3) : api_check_finite(lua, 3));
    return 0;
}

static int release(lua_State *lua, int status, lua_KContext context) {
    (void)status, (void)context;
    input_set_action(&check_client(lua)->input, lua_tostring(lua, 2), 0);
    return task_sleep(lua, finish);
}

static int press(lua_State *lua) {
    hold(lua, 1);
    return task_sleep(lua, release);
}

/* ---- Messages ---- */

/* With the values from 3 on, under the limits of a real client. */
static void post(lua_State *lua, const Class *class) {
    Test *test = test_of(lua);
    TestClient *client = check_connected(lua);
    const Instance *remote = check_instance(lua, 2, class);
    if (!viewer_may_see(client->viewer, remote->id))
        sandbox_raise(lua, "%s cannot see %s, so the server would not listen", client->applicant.name, remote->name);
    RemoteMessage message = remote_message_of_arguments(lua, remote->id, 3);
    test->scratch.count = 0;
    Wire w = wire_writer(&test->scratch);
    remote_write(&w, &message);
    if (test->scratch.count + MESSAGE_HEAD_BYTES > PROTOCOL_MAX_REMOTE_BYTES)
        sandbox_raise(lua, "a client's message has at most %d bytes", PROTOCOL_MAX_REMOTE_BYTES);
    viewer_blank_hidden(client->viewer, scripts_of(lua)->flattened.items, message.count);
    messages_add(test, &client->outbox, &message);
}

static int send_event(lua_State *lua) {
    post(lua, &remote_event_class);
    return task_sleep(lua, await_effects);
}

/* The stack holds the client, the remote and the call's number. An answer has that number, true and the results, or
 * false and a reason. */
static int await_answer(lua_State *lua, int status, lua_KContext context) {
    (void)status, (void)context;
    lua_settop(lua, 3);
    TestClient *client = check_client(lua);
    InstanceId remote = ((const InstanceObject *)lua_touserdata(lua, 2))->id;
    for (uint32_t i = client->inbox.count; i--;) {
        RemoteMessage *answer = client->inbox.items[i];
        if (!instance_id_equal(answer->remote, remote) || answer->values->value.integer != lua_tointeger(lua, 3))
            continue;
        int count = remote_push_arguments(lua, answer);
        memmove(&client->inbox.items[i], &client->inbox.items[i + 1],
                (--client->inbox.count - i) * sizeof(RemoteMessage *));
        message_free(test_of(lua), answer);
        if (lua_toboolean(lua, 5)) return count - 2;
        sandbox_raise(lua, "%s", lua_tostring(lua, 6));
    }
    check_connected(lua);
    return task_sleep(lua, await_answer);
}

static int call(lua_State *lua) {
    TestClient *client = check_connected(lua);
    check_instance(lua, 2, &remote_function_class);
    lua_pushinteger(lua, ++client->calls);
    lua_insert(lua, 3);
    post(lua, &remote_function_class);
    return task_sleep(lua, await_answer);
}

/* All are listed before any is removed, since any Lua call may jump out. */
static int take_received(lua_State *lua) {
    TestClient *client = check_client(lua);
    InstanceId remote = ((const Instance *)check_instance(lua, 2, &remote_event_class))->id;
    lua_settop(lua, 2);
    lua_newtable(lua);
    lua_Integer listed = 0;
    array_each(RemoteMessage *const, message, &client->inbox) {
        if (!instance_id_equal((*message)->remote, remote)) continue;
        lua_newtable(lua);
        for (int place = remote_push_arguments(lua, *message); place; place--) lua_rawseti(lua, 4, place);
        lua_rawseti(lua, 3, ++listed);
    }
    uint32_t kept = 0;
    array_each(RemoteMessage *, message, &client->inbox) {
        if (instance_id_equal((*message)->remote, remote))
            message_free(test_of(lua), *message);
        else
            client->inbox.items[kept++] = *message;
    }
    client->inbox.count = kept;
    return 1;
}

static int sees(lua_State *lua) {
    const TestClient *client = check_connected(lua);
    const InstanceObject *object = api_check(lua, 2, TAG_INSTANCE, "an Instance");
    const char *attribute = lua_isnoneornil(lua, 3) ? NULL : api_check_text(lua, 3);
    const Instance *instance = world_instance(world_of(lua), object->id);
    if (!instance || !viewer_holds(client->viewer, object->id)) return push_bool(lua, false);
    return push_bool(lua, !attribute || (attribute_is_shared(world_of(lua), instance, attribute) &&
                                         world_get_attribute(instance, attribute).type != TYPE_NIL));
}

static const ApiMember members[] = {
    GETTER("player", get_player, "Player", "Nil once they have left."),
    GETTER("closeReason", get_close_reason, "string?", "What they were told when they were dropped, or `left`."),
    METHOD("setInput", set_input,
           "input: {move?: Vector3, look?: Vector3, jump?: boolean, sprint?: boolean, sneak?: boolean, throttle?: "
           "number, steer?: number}",
           NULL, "It holds until it is set again. What is left out is let go, but for the look."),
    METHOD("setAction", set_action, "name: string, value: boolean|number", NULL, "Holds an action, or lets it go."),
    METHOD("press", press, "name: string", NULL, "Holds an action for one tick, and sleeps until that has had effect."),
    METHOD("send", send_event, "remote: RemoteEvent, ...: any", NULL,
           "Sleeps until the server has handled it, and what it sent in reply has come."),
    METHOD("call", call, "remote: RemoteFunction, ...: any", "any ...",
           "Sleeps until the answer has come. A failure is an error."),
    METHOD("received", take_received, "remote: RemoteEvent", "any[][]",
           "The values of each event that has come since this was last asked."),
    METHOD("sees", sees, "instance: Instance, attribute?: string", "boolean",
           "Whether the client had been sent the instance, and that attribute of it, by the end of the last tick."),
    METHOD("leave", leave, "", NULL, "Sleeps until they have left, and their data is stored."),
};

const ApiType test_client_api = {"TestClient", TAG_TEST_CLIENT, MEMBERS(members),
                                 .doc = "One player's connection, in a test."};
