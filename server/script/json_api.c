/* `json`, between Lua values and text. */
#include "base/json/writer.h"
#include "base/utf8.h"
#include "script/sandbox/library.h"
#include "server/script/host.h"

#include <string.h>

enum { MAX_DEPTH = 64, MAX_TEXT_BYTES = 4 << 20, WORK_VALUE = 50, WORK_FRACTION = 200 };

/* Lua has one value for `{}` and `[]`, and none for null. So `decode` notes what it lost, and `encode` puts it back:
 * - for a list that held null, the place of the last one;
 * - for an object, true, or the set of its keys that held null.
 * The notes are in a table with weak keys. Metatables would show, and get in the way of a script's own. */
static void push_notes(lua_State *lua) {
    if (lua_getfield(lua, LUA_REGISTRYINDEX, "json notes") != LUA_TNIL) return;
    lua_pop(lua, 1);
    sandbox_push_weak_table(lua, "k");
    lua_pushvalue(lua, -1);
    lua_setfield(lua, LUA_REGISTRYINDEX, "json notes");
}

/* Where `encode` and `decode` keep the script's stand-in for null, and that table, on the stack. */
enum { NULL_VALUE = 2, NOTES = 3 };

/* ---- Encoding, into `json_text`, since a luaL_Buffer must stay on top of the stack ---- */

static void put_bytes(lua_State *lua, const char *bytes, size_t count) {
    Scripts *scripts = scripts_of(lua);
    uint32_t used = scripts->server->json_text.count;
    sandbox_charge(lua, count);
    if (used + count > MAX_TEXT_BYTES) sandbox_raise(lua, "JSON has at most %d bytes", MAX_TEXT_BYTES);
    array_resize(&scripts->server->json_text, used + (uint32_t)count);
    memcpy(scripts->server->json_text.items + used, bytes, count);
}

static void put(lua_State *lua, const char *text) { put_bytes(lua, text, strlen(text)); }

static int push_text(lua_State *lua) {
    lua_pushlstring(lua, scripts_of(lua)->server->json_text.items, scripts_of(lua)->server->json_text.count);
    return 1;
}

static void put_string(lua_State *lua, int index) {
    size_t length, size;
    const char *text = lua_tolstring(lua, index, &length);
    put(lua, "\"");
    for (const char *end = text + length; text < end; text += size) {
        size = utf8_character_bytes(text);
        if (!size) sandbox_raise(lua, "JSON cannot hold a string that is not UTF-8");
        if (json_must_escape((unsigned char)*text))
            put(lua, json_escape((unsigned char)*text, (char[JSON_ESCAPE_BYTES]){0}));
        else
            put_bytes(lua, text, size);
    }
    put(lua, "\"");
}

/* The number on top of the stack, in the fewest digits that read back the same. */
static void put_number(lua_State *lua) {
    double number = lua_tonumber(lua, -1);
    if (!isfinite(number)) sandbox_raise(lua, "JSON cannot hold NaN or infinity");
    char text[JSON_NUMBER_BYTES];
    snprintf(text, sizeof text, "%lld", (long long)lua_tointeger(lua, -1));
    if (!lua_isinteger(lua, -1)) sandbox_charge(lua, WORK_FRACTION), json_format_double(number, text);
    put(lua, text);
}

static void put_vector(lua_State *lua, Vec3 vector) {
    const float parts[] = {vector.x, vector.y, vector.z};
    for (int i = 0; i < 3; i++) {
        put(lua, i ? "," : "[");
        push_float(lua, parts[i]);
        put_number(lua);
    }
    put(lua, "]");
}

static void put_value(lua_State *lua, int depth);

/* The length as a list of a table with these sorted keys, or -1. Only places up to `last_null` may be empty. */
static lua_Integer list_length(lua_State *lua, int keys, lua_Integer count, lua_Integer last_null) {
    lua_Integer length = last_null;
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(lua, keys, i);
        lua_Integer place = lua_isinteger(lua, -1) ? lua_tointeger(lua, -1) : 0;
        lua_pop(lua, 1);
        if (place < 1 || place > length + 1) return -1;
        if (place > length) length = place;
    }
    return length;
}

/* Of the key on top of the stack. */
static void put_member(lua_State *lua, int table, bool first, int depth) {
    int below = lua_gettop(lua) - 1;
    if (lua_type(lua, -1) != LUA_TSTRING && !lua_isinteger(lua, -1))
        sandbox_raise(lua, "a key in JSON is a string or an integer, not %s",
                      lua_isnumber(lua, -1) ? "a fraction" : api_describe(lua, -1));
    if (!first) put(lua, ",");
    lua_pushvalue(lua, -1);
    put_string(lua, -1); /* which turns an integer on the stack into text */
    put(lua, ":");
    if (lua_isinteger(lua, -2) && lua_rawget(lua, table) != LUA_TNIL)
        sandbox_raise(lua, "JSON cannot hold the key %s both as a number and as a string", lua_tostring(lua, -2));
    lua_pop(lua, 1);
    lua_rawget(lua, table);
    put_value(lua, depth + 1);
    lua_settop(lua, below);
}

static void put_table(lua_State *lua, int table, int depth) {
    if (depth == MAX_DEPTH)
        sandbox_raise(lua, "tables in JSON nest at most %d deep, and cannot hold themselves", MAX_DEPTH);
    int keys = table + 1, note = table + 2, null_keys = table + 3;
    lua_Integer count = order_push_keys(lua, table);
    lua_pushvalue(lua, table);
    bool was_object = lua_rawget(lua, NOTES) != LUA_TNIL && !lua_isinteger(lua, note);
    lua_Integer length = was_object && !count ? -1 : list_length(lua, keys, count, lua_tointeger(lua, note));
    put(lua, length < 0 ? "{" : "[");
    for (lua_Integer i = 1; i <= length; i++, lua_settop(lua, note)) {
        if (i > 1) put(lua, ",");
        lua_rawgeti(lua, table, i);
        put_value(lua, depth + 1);
    }
    for (lua_Integer i = 1; length < 0 && i <= count; i++) {
        lua_rawgeti(lua, keys, i);
        put_member(lua, table, i == 1, depth);
    }
    for (lua_Integer i = length < 0 && lua_istable(lua, note) ? order_push_keys(lua, note) : 0; i > 0; i--) {
        lua_settop(lua, null_keys);
        lua_rawgeti(lua, null_keys, i);
        if (lua_rawget(lua, table) != LUA_TNIL) continue;
        lua_rawgeti(lua, null_keys, i);
        put_member(lua, table, !count++, depth);
    }
    put(lua, length < 0 ? "}" : "]");
}

/* Of the value on top of the stack. It may push more. */
static void put_value(lua_State *lua, int depth) {
    luaL_checkstack(lua, 12, NULL);
    sandbox_charge(lua, WORK_VALUE);
    switch (lua_rawequal(lua, -1, NULL_VALUE) ? LUA_TNIL : lua_type(lua, -1)) {
    case LUA_TNIL: put(lua, "null"); break;
    case LUA_TBOOLEAN: put(lua, lua_toboolean(lua, -1) ? "true" : "false"); break;
    case LUA_TNUMBER: put_number(lua); break;
    case LUA_TSTRING: put_string(lua, -1); break;
    case LUA_TTABLE: put_table(lua, lua_gettop(lua), depth); break;
    default:
        if (!api_test(lua, -1, TAG_VECTOR)) sandbox_raise(lua, "JSON cannot hold %s", api_describe(lua, -1));
        put_vector(lua, check_vector(lua, -1));
    }
}

static int encode(lua_State *lua) {
    lua_settop(lua, NULL_VALUE);
    push_notes(lua);
    lua_pushvalue(lua, 1);
    scripts_of(lua)->server->json_text.count = 0;
    put_value(lua, 0);
    return push_text(lua);
}

/* ---- Decoding ---- */

/* The top of the stack holds a table, its note so far, and a key whose value was null. Pops the key. */
static void note_null(lua_State *lua) {
    if (lua_isinteger(lua, -1)) {
        lua_replace(lua, -2);
        return;
    }
    if (!lua_istable(lua, -2)) {
        lua_newtable(lua);
        lua_replace(lua, -3);
    }
    lua_pushboolean(lua, true);
    lua_rawset(lua, -3);
}

static void push_decoded(lua_State *lua, JsonCursor *cursor, JsonSpan token, int depth);

static void push_table(lua_State *lua, JsonCursor *cursor, bool is_list, int depth) {
    if (depth == MAX_DEPTH) sandbox_raise(lua, "JSON nests at most %d deep", MAX_DEPTH);
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    is_list ? lua_pushnil(lua) : lua_pushboolean(lua, true);
    JsonSpan token;
    for (lua_Integer place = 1; json_next_token(cursor, &token); place++) {
        is_list ? lua_pushinteger(lua, place) : push_decoded(lua, cursor, token, depth);
        if (!is_list) json_next_token(cursor, &token);
        push_decoded(lua, cursor, token, depth + 1);
        bool is_null = lua_isnil(lua, -1);
        lua_pushvalue(lua, -2);
        lua_insert(lua, -2);
        lua_rawset(lua, -5);
        is_null ? note_null(lua) : lua_pop(lua, 1);
    }
    lua_isnil(lua, -1) ? lua_pop(lua, 2) : lua_rawset(lua, NOTES);
}

static void push_decoded(lua_State *lua, JsonCursor *cursor, JsonSpan token, int depth) {
    luaL_checkstack(lua, 8, NULL);
    sandbox_charge(lua, WORK_VALUE);
    char first = token.text[0];
    int64_t integer;
    if (first == 'n') {
        lua_pushvalue(lua, NULL_VALUE);
    } else if (first == 't' || first == 'f') {
        lua_pushboolean(lua, first == 't');
    } else if (first == '"') {
        luaL_Buffer text;
        luaL_pushresultsize(&text, json_decode_string(token, luaL_buffinitsize(lua, &text, token.length), true));
    } else if (first == '[' || first == '{') {
        push_table(lua, cursor, first == '[', depth);
    } else if (json_integer(token, &integer)) {
        lua_pushinteger(lua, integer);
    } else {
        lua_pushnumber(lua, strtod(token.text, NULL));
    }
}

static int decode(lua_State *lua) {
    const char *text = api_check_text(lua, 1);
    lua_settop(lua, NULL_VALUE);
    push_notes(lua);
    sandbox_charge(lua, lua_rawlen(lua, 1));
    Error err;
    if (!json_check_standard(text, &err)) sandbox_raise(lua, "this is not JSON: %s", err.text);
    JsonCursor cursor = json_begin(text);
    JsonSpan token;
    json_next_token(&cursor, &token);
    push_decoded(lua, &cursor, token, 0);
    return 1;
}

static const ApiMember members[] = {
    FUNCTION("encode", encode, "value: any, nullValue?: any", "string",
             "A table with the keys 1 to n, or none, becomes a list, as does a Vector3; any other, an object. The "
             "second argument is written as `null` wherever it is met."),
    FUNCTION("decode", decode, "text: string, nullValue?: any", "any",
             "`null` becomes the second argument, or else nil; give one, such as an empty table, to count or edit a "
             "list that holds nulls. `encode` writes a table back with its nulls, and `{}` as `{}`. Text that is not "
             "JSON is an error."),
};

const ApiType json_api = {"json", TAG_NONE, MEMBERS(members), .doc = "JSON, to speak to a backend in."};
