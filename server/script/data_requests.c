/* Scripts' requests of the store. One leaves in the tick's report and its answer comes as input, so a recording needs
 * no database. */
#include "server/script/host.h"

enum { WORK_REQUEST = 2000, MAX_WAITING = 16384, MAX_WAITING_BYTES = 128 << 20 };

DataValue data_keep(Scripts *scripts, DataValue value) { return remote_message_copy(&value, &scripts->tick_memory); }

static size_t bytes_of(const DataRequest *request) {
    size_t bytes = remote_message_bytes(&request->value);
    for (uint32_t i = 0; i < request->write_count; i++) bytes += remote_message_bytes(&request->writes[i].value);
    return bytes;
}

bool data_has_room(const Scripts *scripts, Error *err) {
    const ScriptData *data = &scripts->server->data;
    return (data->waits.count < MAX_WAITING && data->waiting_bytes < MAX_WAITING_BYTES) ||
           fail(err, "too many requests are waiting for the database");
}

int data_ask(lua_State *lua, DataRequest request, lua_KFunction then) {
    Scripts *scripts = scripts_of(lua);
    ScriptData *data = &scripts->server->data;
    Error err;
    if (!data_has_room(scripts, &err)) sandbox_raise(lua, "%s", err.text);
    request.id = ++data->last_request;
    request.of_script = true;
    array_push(&data->requests, request);
    map_put(&data->wait_places, request.id, data->waits.count);
    array_push(&data->waits, (DataWait){request.id, bytes_of(&request)});
    data->waiting_bytes += array_last(&data->waits).bytes;
    /* Only now, so that a save is made even where its thread cannot wait. */
    sandbox_charge(lua, WORK_REQUEST);
    array_last(&data->waits).thread = task_park(lua);
    return lua_yieldk(lua, 0, lua_gettop(lua), then);
}

DataAnswer data_take_answer(lua_State *lua, lua_KContext top) {
    ScriptData *data = &scripts_of(lua)->server->data;
    const DataAnswer *answer = data->answer;
    data->answer = NULL;
    if (!answer) sandbox_raise(lua, "the thread was resumed while it waited for the database");
    if (answer->outcome == DATA_FAILED) sandbox_raise(lua, "%s", answer->text);
    lua_settop(lua, (int)top);
    return *answer;
}

int data_return_answer(lua_State *lua, int status, lua_KContext top) {
    (void)status;
    return data_push_json(lua, data_take_answer(lua, top).text);
}

void scripts_data_answered(Scripts *scripts, const DataAnswer *answer) {
    ScriptData *data = &scripts->server->data;
    uint32_t place = map_get(&data->wait_places, answer->id);
    if (place == NO_INDEX) return;
    DataWait wait = data->waits.items[place];
    map_put(&data->wait_places, array_last(&data->waits).request, place);
    map_remove(&data->wait_places, wait.request);
    array_swap_remove(&data->waits, place);
    data->waiting_bytes -= wait.bytes;
    data->answer = answer;
    task_resume_parked(scripts->sandbox, wait.thread, 0);
    data->answer = NULL;
}

void data_begin_tick(ScriptData *data) {
    data->requests.count = 0;
    map_free(&data->swaps);
}

void data_free(ScriptData *data) {
    array_each(PlayerData, player, &data->players) free(player->claims);
    array_free(&data->players);
    map_free(&data->player_places);
    array_free(&data->requests);
    array_free(&data->waits);
    map_free(&data->wait_places);
    map_free(&data->swaps);
    arena_free(&data->scratch);
}
