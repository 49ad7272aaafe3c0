#include "script/bindings.h"
#include "world/classes/terrain.h"

#include <string.h>

enum { WORK_EDIT = 500, WORK_BRUSHED_POINT = 10, WORK_GENERATED_POINT = 10 };

static Terrain *self(lua_State *lua) {
    pay_for_flush(lua);
    return check_instance(lua, 1, &terrain_class);
}

static int get_height(lua_State *lua) {
    const Terrain *terrain = self(lua);
    float x = (float)api_check_finite(lua, 2), z = (float)api_check_finite(lua, 3), height;
    sandbox_charge(lua, WORK_WRITE);
    return world_terrain_height(world_of(lua), terrain, x, z, &height) ? push_float(lua, height)
                                                                       : push_value(lua, VALUE_NIL);
}

static float required_number(lua_State *lua, const char *name) {
    double number = api_number_option(lua, 2, name, NAN);
    if (isnan(number)) sandbox_raise(lua, "the option \"%s\" is missing", name);
    return (float)number;
}

typedef struct Brush {
    float x, z, radius;
} Brush;

static Brush read_brush(lua_State *lua, const Terrain *terrain) {
    Brush brush;
    brush.x = required_number(lua, "x");
    brush.z = required_number(lua, "z");
    brush.radius = required_number(lua, "radius");
    Vec3 size = terrain->part.size;
    float share = clamp_f(2 * brush.radius / size.x, 0, 1) * clamp_f(2 * brush.radius / size.z, 0, 1);
    sandbox_charge(lua, WORK_EDIT + (uint64_t)(share * (float)terrain->resolution * (float)terrain->resolution) *
                                        WORK_BRUSHED_POINT);
    return brush;
}

static int finish_edit(lua_State *lua, const Terrain *terrain, bool done, const Error *err) {
    if (!done) sandbox_raise(lua, "%s: %s", terrain->part.instance.name, err->text);
    object_weigh(scripts_of(lua), &terrain->part.instance);
    return 0;
}

static int sculpt(lua_State *lua) {
    api_check_options(lua, 2, (const char *const[]){"x", "z", "radius", "strength", "mode", NULL});
    Terrain *terrain = check_may(lua, self(lua), DEED_GOVERN);
    Brush at = read_brush(lua, terrain);
    float strength = (float)api_number_option(lua, 2, "strength", 1);
    SculptMode mode = (SculptMode)api_choice_option(lua, 2, "mode", terrain_sculpt_modes, SCULPT_RAISE);
    Error err;
    bool done = world_terrain_sculpt(world_of(lua), terrain, at.x, at.z, at.radius, strength, mode, &err);
    return finish_edit(lua, terrain, done, &err);
}

static int paint(lua_State *lua) {
    api_check_options(lua, 2, (const char *const[]){"x", "z", "radius", "material", NULL});
    Terrain *terrain = check_may(lua, self(lua), DEED_GOVERN);
    Brush at = read_brush(lua, terrain);
    if (!api_push_option(lua, 2, "material")) sandbox_raise(lua, "the option \"material\" is missing");
    const char *material = terrain_materials[api_choice_option(lua, 2, "material", terrain_materials, 0)];
    Error err;
    return finish_edit(lua, terrain, world_terrain_paint(world_of(lua), terrain, at.x, at.z, at.radius, material, &err),
                       &err);
}

static int generate(lua_State *lua) {
    api_check_options(lua, 2, (const char *const[]){"seed", "hilliness", NULL});
    Terrain *terrain = check_may(lua, self(lua), DEED_GOVERN);
    double seed = api_number_option(lua, 2, "seed", 0), hilliness = api_number_option(lua, 2, "hilliness", 0.5);
    if (seed != floor(seed) || fabs(seed) > 0x1p53)
        sandbox_raise(lua, "seed: expected a whole number of at most 15 digits");
    sandbox_charge(lua, WORK_EDIT + (uint64_t)terrain->resolution * terrain->resolution * WORK_GENERATED_POINT);
    Error err;
    return finish_edit(lua, terrain,
                       world_terrain_generate(world_of(lua), terrain, (int64_t)seed, (float)hilliness, &err), &err);
}

static const ApiMember members[] = {
    METHOD("getHeight", get_height, "x: number, z: number", "number?", "The Y of the ground; nil beyond its border."),
    METHOD("sculpt", sculpt, "brush: {x: number, z: number, radius: number, strength?: number, mode?: string}", NULL,
           "`mode` is raise or lower, by `strength` (1) at the centre; or smooth or flatten, by that share."),
    METHOD("paint", paint, "brush: {x: number, z: number, radius: number, material: string}", NULL,
           "With grass, sand, rock, snow, mud or ice."),
    METHOD("generate", generate, "options?: {seed?: integer, hilliness?: number}", NULL,
           "Hills up to `hilliness` (0.5) times `size.y`. A seed always gives the same ones."),
};

const ClassApi terrain_api = {&terrain_class, {"Terrain", TAG_NONE, MEMBERS(members)}};
