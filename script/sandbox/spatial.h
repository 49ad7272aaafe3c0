/* Vector3, CFrame and Color3: values that never change. They hold floats, as the world does. */
#pragma once

#include "base/vec.h"
#include "script/sandbox/api.h"

typedef struct VectorObject {
    uint32_t tag;
    Vec3 value;
} VectorObject; /* also a colour, from 0 to 1 */

typedef struct PoseObject {
    uint32_t tag;
    Pose value;
} PoseObject;

/* These return 1, as a function with that one result does. */
int push_vector(lua_State *lua, Vec3 vector);
int push_pose(lua_State *lua, Pose pose);
int push_color(lua_State *lua, uint32_t rgb);
/* As the short decimal that it stands for, if there is one: 0.3 rather than 0.30000001192093. */
int push_float(lua_State *lua, float number);
/* "1, 2.5, 3" */
int push_floats_as_text(lua_State *lua, const float *numbers, int count);

static inline Vec3 check_vector(lua_State *lua, int index) {
    return ((const VectorObject *)api_check(lua, index, TAG_VECTOR, "a Vector3"))->value;
}
static inline Pose check_pose(lua_State *lua, int index) {
    return ((const PoseObject *)api_check(lua, index, TAG_CFRAME, "a CFrame"))->value;
}
/* Three numbers, each 0 if absent. */
Vec3 check_components(lua_State *lua, int first);
uint32_t color_pack(Vec3 color);

extern const ApiType vector_api, cframe_api, color_api;
