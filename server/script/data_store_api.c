/* `DataStore`. An object's user value is its name. */
#include "base/hash.h"
#include "base/utf8.h"
#include "server/script/host.h"

#include <inttypes.h>

/* The places on the stack in `update`. */
enum { KEY = 2, TRANSFORM = 3, PROPOSAL = 4 };

static const char *check_name(lua_State *lua, int index, const char *what) {
    int whole = false;
    lua_Integer number = lua_type(lua, index) == LUA_TNUMBER ? lua_tointegerx(lua, index, &whole) : 0;
    if (whole) lua_pushinteger(lua, number), lua_replace(lua, index);
    if (!whole && lua_type(lua, index) != LUA_TSTRING) api_refuse_argument(lua, index, "a string or a whole number");
    size_t length;
    const char *text = lua_tolstring(lua, index, &length);
    if (!length || length > DATA_MAX_NAME_BYTES || strlen(text) != length || !utf8_is_valid(text))
        sandbox_raise(lua, "%s is 1 to %d bytes of UTF-8 without a zero byte", what, DATA_MAX_NAME_BYTES);
    return text;
}

static int make_store(lua_State *lua) {
    sandbox_charge(lua, WORK_THREAD);
    if (lua_type(lua, 1) != LUA_TSTRING) sandbox_raise(lua, "expected DataStore.new(name), with a point and a string");
    check_name(lua, 1, "a store's name");
    api_new(lua, TAG_DATA_STORE, sizeof(uint32_t), 1);
    lua_pushvalue(lua, 1);
    lua_setiuservalue(lua, -2, 1);
    return 1;
}

static int get_name(lua_State *lua) {
    api_check(lua, 1, TAG_DATA_STORE, "a DataStore");
    lua_getiuservalue(lua, 1, 1);
    return 1;
}

static DataRequest store_request(lua_State *lua, DataKind kind) {
    get_name(lua);
    DataRequest request = {kind, .store = scripts_keep_for_tick(scripts_of(lua), lua_tostring(lua, -1))};
    lua_pop(lua, 1);
    return request;
}

static DataRequest entry_request(lua_State *lua, DataKind kind) {
    DataRequest request = store_request(lua, kind);
    request.text = scripts_keep_for_tick(scripts_of(lua), check_name(lua, KEY, "a key"));
    return request;
}

/* Nil is no value. */
static DataValue check_value(lua_State *lua, int index) {
    DataValue value = {0};
    Error err;
    if (lua_isnoneornil(lua, index)) return value;
    if (!data_has_room(scripts_of(lua), &err)) sandbox_raise(lua, "%s", err.text);
    if (!data_flatten(lua, index, &value, &(uint64_t){0}, &err))
        sandbox_raise(lua, "\"%.60s\" was not stored: value%s", lua_tostring(lua, KEY), err.text);
    return data_keep(scripts_of(lua), value);
}

static int get(lua_State *lua) { return data_ask(lua, entry_request(lua, DATA_GET), data_return_answer); }
static int remove_entry(lua_State *lua) { return data_ask(lua, entry_request(lua, DATA_SET), data_return_answer); }

static int return_nothing(lua_State *lua, int status, lua_KContext top) {
    (void)status;
    data_take_answer(lua, top);
    return 0;
}

static int set(lua_State *lua) {
    DataRequest request = entry_request(lua, DATA_SET);
    if (lua_isnoneornil(lua, 3)) api_refuse_argument(lua, 3, "a value; `remove` takes one away");
    request.value = check_value(lua, 3);
    return data_ask(lua, request, return_nothing);
}

static int increment(lua_State *lua) {
    DataRequest request = entry_request(lua, DATA_INCREMENT);
    lua_settop(lua, 3);
    if (lua_isnil(lua, 3)) lua_pushinteger(lua, 1);
    if (lua_type(lua, -1) != LUA_TNUMBER) api_refuse_argument(lua, 3, "a number");
    request.value = check_value(lua, -1);
    return data_ask(lua, request, data_return_answer);
}

static uint64_t entry_key(const DataRequest *request) {
    return hash_bytes(hash_bytes(HASH_START, request->store, strlen(request->store) + 1), request->text,
                      strlen(request->text));
}

/* The last swap of this tick that writes the same entry; or NULL. */
static const DataRequest *swap_before(const ScriptData *data, const DataRequest *request) {
    uint32_t place = map_get(&data->swaps, entry_key(request));
    const DataRequest *other = place < data->requests.count ? &data->requests.items[place] : NULL;
    return other && other->kind == DATA_SWAP && other->value.count && strcmp(other->store, request->store) == 0 &&
                   strcmp(other->text, request->text) == 0
               ? other
               : NULL;
}

static int confirm(lua_State *lua, int status, lua_KContext top);

/* The write takes effect only if the entry is still as the function saw it. Updates of one entry that are answered in
 * one tick build on each other, or else n of them would take n rounds and n²/2 tries. */
static int propose(lua_State *lua, DataAnswer found) {
    ScriptData *data = &scripts_of(lua)->server->data;
    DataRequest request = entry_request(lua, DATA_SWAP);
    const DataRequest *before = swap_before(data, &request);
    request.after = before ? before->id : 0;
    request.number = found.version;
    lua_settop(lua, TRANSFORM);
    lua_pushvalue(lua, TRANSFORM);
    before ? remote_push_arguments(lua, &before->value) : data_push_json(lua, found.text);
    lua_call(lua, 1, 1);
    request.value = check_value(lua, PROPOSAL);
    if (!request.value.count && !request.after) return 1;
    if (request.value.count) map_put(&data->swaps, entry_key(&request), data->requests.count);
    return data_ask(lua, request, confirm);
}

static int confirm(lua_State *lua, int status, lua_KContext top) {
    (void)status;
    DataAnswer answer = data_take_answer(lua, top);
    return top == TRANSFORM || answer.outcome == DATA_CONFLICT ? propose(lua, answer) : 1;
}

static int update(lua_State *lua) {
    DataRequest request = entry_request(lua, DATA_GET);
    if (!lua_isfunction(lua, TRANSFORM)) api_refuse_argument(lua, TRANSFORM, "a function");
    lua_settop(lua, TRANSFORM);
    return data_ask(lua, request, confirm);
}

static int top(lua_State *lua) {
    static const char *const options[] = {"ascending", NULL};
    DataRequest request = store_request(lua, DATA_TOP);
    request.number = luaL_checkinteger(lua, 2);
    if (request.number < 1 || request.number > DATA_MAX_TOP)
        sandbox_raise(lua, "count: expected 1 to %d, found %" PRId64, DATA_MAX_TOP, request.number);
    lua_settop(lua, 3);
    api_check_options(lua, 3, options);
    request.ascending = api_bool_option(lua, 3, "ascending", false);
    return data_ask(lua, request, data_return_answer);
}

static const ApiMember members[] = {
    FUNCTION("new", make_store, "name: string", "DataStore", "The store of that name, which begins empty."),
    GETTER("name", get_name, "string", "As it was given."),
    METHOD("get", get, "key: string|integer", "any", "Nil if there is no such entry."),
    METHOD("set", set, "key: string|integer, value: any", NULL, "Returns once it is durable."),
    METHOD("update", update, "key: string|integer, change: fun(old: any): any", "any",
           "Stores and returns `change(old)` as one step; nil changes nothing. The function cannot wait, and is called "
           "again if another has written meanwhile."),
    METHOD("increment", increment, "key: string|integer, by?: number", "number",
           "Adds to a number, or to 0, as one step. Returns the sum."),
    METHOD("remove", remove_entry, "key: string|integer", "any", "Returns what was there."),
    METHOD("top", top, "count: integer, options?: {ascending?: boolean}", "{ key: string, value: any }[]",
           "The greatest entries, or with `ascending` the least. An entry ranks if it is a number, or a table whose "
           "`score` is one."),
};

const ApiType data_store_api = {"DataStore", TAG_DATA_STORE, MEMBERS(members),
                                .doc = "Values by key that outlast the server, and that all servers of one database "
                                       "share. Each method makes only its own thread wait."};
