#include "base/color.h"
#include "script/sandbox/spatial.h"

static int push_channels(lua_State *lua, Vec3 channels) {
    sandbox_charge(lua, WORK_CALL);
    ((VectorObject *)api_new(lua, TAG_COLOR, sizeof(VectorObject), 0))->value =
        vec3_min(vec3_max(channels, VEC3_ZERO), vec3_splat(1));
    return 1;
}

static int push_bytes(lua_State *lua, Vec3 bytes) {
    return push_channels(lua, vec3(bytes.x / 255, bytes.y / 255, bytes.z / 255));
}

int push_color(lua_State *lua, uint32_t rgb) {
    return push_bytes(lua, vec3((float)(rgb >> 16 & 255), (float)(rgb >> 8 & 255), (float)(rgb & 255)));
}

uint32_t color_pack(Vec3 color) {
    return (uint32_t)rintf(color.x * 255) << 16 | (uint32_t)rintf(color.y * 255) << 8 | (uint32_t)rintf(color.z * 255);
}

static Vec3 check_color(lua_State *lua, int index) {
    return ((const VectorObject *)api_check(lua, index, TAG_COLOR, "a Color3"))->value;
}

static int make(lua_State *lua) { return push_channels(lua, check_components(lua, 1)); }
static int from_bytes(lua_State *lua) { return push_bytes(lua, check_components(lua, 1)); }
static int get_red(lua_State *lua) { return push_float(lua, check_color(lua, 1).x); }
static int get_green(lua_State *lua) { return push_float(lua, check_color(lua, 1).y); }
static int get_blue(lua_State *lua) { return push_float(lua, check_color(lua, 1).z); }

static int from_hex(lua_State *lua) {
    uint32_t rgb = 0;
    luaL_argcheck(lua, color_parse(api_check_text(lua, 1), &rgb), 1, "expected a colour such as \"#ff8800\"");
    return push_color(lua, rgb);
}

static int to_hex(lua_State *lua) {
    char text[8];
    snprintf(text, sizeof text, "#%06x", (unsigned)color_pack(check_color(lua, 1)));
    lua_pushstring(lua, text);
    return 1;
}

static int lerp(lua_State *lua) {
    return push_channels(lua, vec3_lerp(check_color(lua, 1), check_color(lua, 2), (float)luaL_checknumber(lua, 3)));
}

static int equal(lua_State *lua) {
    const VectorObject *a = api_test(lua, 1, TAG_COLOR), *b = api_test(lua, 2, TAG_COLOR);
    lua_pushboolean(lua, a && b && color_pack(a->value) == color_pack(b->value));
    return 1;
}

static const ApiMember color_members[] = {
    FUNCTION("new", make, "r?: number, g?: number, b?: number", "Color3", "Each from 0 to 1."),
    FUNCTION("fromRGB", from_bytes, "r?: number, g?: number, b?: number", "Color3", "Each from 0 to 255."),
    FUNCTION("fromHex", from_hex, "hex: string", "Color3", "From `\"#ff8800\"` or `\"#f80\"`."),
    GETTER("r", get_red, "number", "Red, from 0 to 1."),
    GETTER("g", get_green, "number", "Green, from 0 to 1."),
    GETTER("b", get_blue, "number", "Blue, from 0 to 1."),
    METHOD("toHex", to_hex, "", "string", "As `\"#ff8800\"`."),
    METHOD("lerp", lerp, "goal: Color3, share: number", "Color3", "That share of the way to the goal."),
    OPERATOR("__eq", equal, NULL, NULL),
    OPERATOR("__tostring", to_hex, NULL, NULL),
};

const ApiType color_api = {"Color3", TAG_COLOR, MEMBERS(color_members),
                           .doc = "A colour. The world keeps 8 bits of each channel, and `==` compares those."};
