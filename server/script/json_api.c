/* `json`. It does not use cJSON, whose work and memory no budget would count, and which rounds 64-bit user ids. */
#include "base/utf8.h"
#include "script/sandbox/library.h"
#include "server/script/host.h"

#include <string.h>

enum { MAX_DEPTH = 64, MAX_TEXT_BYTES = 4 << 20, MAX_NUMBER_BYTES = 100, WORK_VALUE = 50, WORK_FRACTION = 200 };

static const char escaped[] = "\"\\\b\f\n\r\t/", escapes[] = "\"\\bfnrt/";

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
        if ((unsigned char)*text >= ' ' && *text != '"' && *text != '\\') {
            put_bytes(lua, text, size);
            continue;
        }
        const char *special = *text ? strchr(escaped, *text) : NULL;
        char escape[8];
        snprintf(escape, sizeof escape, special ? "\\%c" : "\\u%04x", special ? escapes[special - escaped] : *text);
        sandbox_charge(lua, WORK_CALL);
        put(lua, escape);
    }
    put(lua, "\"");
}

/* The number on top of the stack, in the fewest digits that read back the same. */
static void put_number(lua_State *lua) {
    double number = lua_tonumber(lua, -1);
    if (!isfinite(number)) sandbox_raise(lua, "JSON cannot hold NaN or infinity");
    char text[32];
    snprintf(text, sizeof text, "%lld", (long long)lua_tointeger(lua, -1));
    for (int digits = 15; !lua_isinteger(lua, -1) && digits <= 17; digits++) {
        sandbox_charge(lua, WORK_FRACTION);
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number) break;
    }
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

static void put_table(lua_State *lua, int table, int depth) {
    if (depth == MAX_DEPTH)
        sandbox_raise(lua, "tables in JSON nest at most %d deep, and cannot hold themselves", MAX_DEPTH);
    lua_Integer count = order_push_keys(lua, table);
    /* Positive integers come first among keys, so if the last key is `count`, they are 1 to `count`. */
    lua_rawgeti(lua, table + 1, count);
    bool is_list = !count || (lua_isinteger(lua, -1) && lua_tointeger(lua, -1) == count);
    put(lua, is_list ? "[" : "{");
    for (lua_Integer i = 1; i <= count; i++) {
        lua_settop(lua, table + 1);
        if (i > 1) put(lua, ",");
        if (lua_rawgeti(lua, table + 1, i) != LUA_TSTRING && !lua_isinteger(lua, -1))
            sandbox_raise(lua, "a key in JSON is a string or an integer, not %s", api_describe(lua, -1));
        if (!is_list) {
            lua_pushvalue(lua, -1);
            put_string(lua, -1);
            put(lua, ":");
            lua_pop(lua, 1);
        }
        lua_rawget(lua, table);
        put_value(lua, depth + 1);
    }
    put(lua, is_list ? "]" : "}");
}

/* Of the value on top of the stack. It may push more. */
static void put_value(lua_State *lua, int depth) {
    luaL_checkstack(lua, 8, NULL);
    sandbox_charge(lua, WORK_VALUE);
    switch (lua_type(lua, -1)) {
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
    lua_settop(lua, 1);
    scripts_of(lua)->server->json_text.count = 0;
    put_value(lua, 0);
    return push_text(lua);
}

/* ---- Decoding ---- */

typedef struct Reader {
    lua_State *lua;
    const char *start, *at;
} Reader;

static _Noreturn void expected(const Reader *reader, const char *what) {
    sandbox_raise(reader->lua, "this is not JSON: expected %s at byte %td", what, reader->at - reader->start + 1);
}

static bool take(Reader *reader, const char *word) {
    bool found = strncmp(reader->at, word, strlen(word)) == 0;
    reader->at += found ? strlen(word) : 0;
    return found;
}

static void skip_space(Reader *reader) { reader->at += strspn(reader->at, " \t\r\n"); }

static bool take_after_space(Reader *reader, const char *word) {
    skip_space(reader);
    return take(reader, word);
}

static long read_code_unit(Reader *reader) {
    char digits[5] = "";
    strncat(digits, reader->at, 4);
    if (strspn(digits, "0123456789abcdefABCDEF") != 4) expected(reader, "four hexadecimal digits");
    reader->at += 4;
    return strtol(digits, NULL, 16);
}

/* After the backslash. Half a surrogate pair becomes the replacement character. */
static void read_escape(Reader *reader) {
    if (!take(reader, "u")) {
        const char *known = *reader->at ? strchr(escapes, *reader->at) : NULL;
        if (!known) expected(reader, "an escape");
        put_bytes(reader->lua, &escaped[known - escapes], 1);
        reader->at++;
        return;
    }
    long code = read_code_unit(reader);
    Reader ahead = *reader;
    long low = code >> 10 == 0xd800 >> 10 && take(&ahead, "\\u") ? read_code_unit(&ahead) : 0;
    if (low >> 10 == 0xdc00 >> 10) {
        code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
        *reader = ahead;
    }
    const char *character = lua_pushfstring(reader->lua, "%U", code >> 11 == 0xd800 >> 11 ? 0xfffd : code);
    put_bytes(reader->lua, character, lua_rawlen(reader->lua, -1));
    lua_pop(reader->lua, 1);
}

/* After the opening quote. */
static void read_string(Reader *reader) {
    scripts_of(reader->lua)->server->json_text.count = 0;
    while (!take(reader, "\"")) {
        size_t size = utf8_character_bytes(reader->at);
        if (!size || (unsigned char)*reader->at < ' ') expected(reader, "UTF-8 text or a closing quote");
        if (take(reader, "\\")) {
            read_escape(reader);
            continue;
        }
        put_bytes(reader->lua, reader->at, size);
        reader->at += size;
    }
    push_text(reader->lua);
}

static void read_digits(Reader *reader, const char *what) {
    size_t count = strspn(reader->at, "0123456789");
    if (!count) expected(reader, what);
    reader->at += count;
}

static void read_number(Reader *reader) {
    const char *first = reader->at;
    take(reader, "-");
    if (!take(reader, "0")) read_digits(reader, "a value");
    if (take(reader, ".")) read_digits(reader, "a digit");
    if (take(reader, "e") || take(reader, "E")) {
        if (!take(reader, "+")) take(reader, "-");
        read_digits(reader, "a digit");
    }
    char text[MAX_NUMBER_BYTES + 1] = "";
    if (reader->at - first > MAX_NUMBER_BYTES) expected(reader, "a shorter number");
    lua_stringtonumber(reader->lua, strncat(text, first, (size_t)(reader->at - first)));
    if (!isfinite(lua_tonumber(reader->lua, -1))) expected(reader, "a smaller number");
}

static void read_any(Reader *reader, int depth);

static void read_table(Reader *reader, bool is_list, int depth) {
    if (depth == MAX_DEPTH) sandbox_raise(reader->lua, "JSON nests at most %d deep", MAX_DEPTH);
    lua_newtable(reader->lua);
    for (lua_Integer count = 0; !take_after_space(reader, is_list ? "]" : "}");) {
        if (count++ && !take(reader, ",")) expected(reader, is_list ? "a comma or ]" : "a comma or }");
        if (is_list) {
            lua_pushinteger(reader->lua, count);
        } else {
            if (!take_after_space(reader, "\"")) expected(reader, "a key in quotes");
            read_string(reader);
            if (!take_after_space(reader, ":")) expected(reader, "a colon");
        }
        read_any(reader, depth + 1);
        lua_rawset(reader->lua, -3);
    }
}

static void read_any(Reader *reader, int depth) {
    luaL_checkstack(reader->lua, 8, NULL);
    sandbox_charge(reader->lua, WORK_VALUE);
    skip_space(reader);
    char first = *reader->at;
    if (take(reader, "null"))
        lua_pushnil(reader->lua);
    else if (take(reader, "true") || take(reader, "false"))
        lua_pushboolean(reader->lua, first == 't');
    else if (take(reader, "\""))
        read_string(reader);
    else if (take(reader, "[") || take(reader, "{"))
        read_table(reader, first == '[', depth);
    else
        read_number(reader);
}

static int decode(lua_State *lua) {
    const char *text = api_check_text(lua, 1);
    Reader reader = {lua, text, text};
    sandbox_charge(lua, lua_rawlen(lua, 1));
    take(&reader, "\xEF\xBB\xBF");
    read_any(&reader, 0);
    skip_space(&reader);
    if (*reader.at) expected(&reader, "the end");
    return 1;
}

static const ApiMember members[] = {
    FUNCTION("encode", encode, "value: any", "string",
             "A table with the keys 1 to n, or none, becomes a list, as does a Vector3; any other, an object."),
    FUNCTION("decode", decode, "text: string", "any", "`null` becomes nil. Text that is not JSON is an error."),
};

const ApiType json_api = {"json", TAG_NONE, MEMBERS(members), .doc = "JSON, to speak to a backend in."};
