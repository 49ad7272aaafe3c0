#include "base/rotation.h"
#include "script/sandbox/spatial.h"

int push_pose(lua_State *lua, Pose pose) {
    sandbox_charge(lua, 2 * WORK_CALL);
    ((PoseObject *)api_new(lua, TAG_CFRAME, sizeof(PoseObject), 0))->value = pose;
    return 1;
}

static Pose self(lua_State *lua) { return check_pose(lua, 1); }

/* Rounding would otherwise build up in a CFrame that is multiplied every tick. */
static int push_product(lua_State *lua, Pose pose) {
    return push_pose(lua, (Pose){pose.position, quat_unit(pose.orientation)});
}

static int look_at(lua_State *lua) {
    Vec3 from = check_vector(lua, 1), up = lua_isnoneornil(lua, 3) ? vec3(0, 1, 0) : check_vector(lua, 3);
    Vec3 back = vec3_unit_or(vec3_sub(from, check_vector(lua, 2)), vec3(0, 0, 1));
    Vec3 side = vec3_cross(vec3_unit(up), back);
    if (vec3_length_squared(side) < 1e-10f) side = fabsf(back.y) > 0.999f ? vec3(1, 0, 0) : vec3_perpendicular(back);
    Vec3 right = vec3_unit(side);
    return push_product(lua, (Pose){from, quat_from_mat3((Mat3){right, vec3_cross(back, right), back})});
}

static int make(lua_State *lua) {
    if (lua_isuserdata(lua, 1))
        return lua_isnoneornil(lua, 2) ? push_pose(lua, (Pose){check_vector(lua, 1), QUAT_IDENTITY}) : look_at(lua);
    Pose pose = {check_components(lua, 1), QUAT_IDENTITY};
    if (lua_gettop(lua) <= 3) return push_pose(lua, pose);
    luaL_argcheck(lua, lua_gettop(lua) == 7, 4, "expected x, y, z, or those and a quaternion's x, y, z, w");
    Vec3 axis = check_components(lua, 4);
    pose.orientation = (Quat){axis.x, axis.y, axis.z, (float)luaL_checknumber(lua, 7)};
    return push_product(lua, pose);
}

static int from_angles(lua_State *lua) {
    Vec3 radians = check_components(lua, 1);
    Quat x = quat_from_axis_angle(vec3(1, 0, 0), radians.x), y = quat_from_axis_angle(vec3(0, 1, 0), radians.y);
    sandbox_charge(lua, 4 * WORK_CALL);
    return push_product(lua,
                        (Pose){VEC3_ZERO, quat_mul(quat_mul(y, x), quat_from_axis_angle(vec3(0, 0, 1), radians.z))});
}

static int from_axis_angle(lua_State *lua) {
    Vec3 axis = vec3_unit(check_vector(lua, 1));
    return push_product(lua, (Pose){VEC3_ZERO, quat_from_axis_angle(axis, (float)luaL_checknumber(lua, 2))});
}

static int from_matrix(lua_State *lua) {
    Vec3 right = vec3_unit(check_vector(lua, 2)), back = vec3_unit(vec3_cross(right, check_vector(lua, 3)));
    luaL_argcheck(lua, !vec3_is_zero(back), 3, "right and up must point different ways");
    return push_product(lua,
                        (Pose){check_vector(lua, 1), quat_from_mat3((Mat3){right, vec3_cross(back, right), back})});
}

static int push_axis(lua_State *lua, Vec3 local) { return push_vector(lua, quat_rotate(self(lua).orientation, local)); }
static int make_identity(lua_State *lua) { return push_pose(lua, POSE_IDENTITY); }
static int get_position(lua_State *lua) { return push_vector(lua, self(lua).position); }
static int get_rotation(lua_State *lua) { return push_pose(lua, (Pose){VEC3_ZERO, self(lua).orientation}); }
static int get_look(lua_State *lua) { return push_axis(lua, vec3(0, 0, -1)); }
static int get_right(lua_State *lua) { return push_axis(lua, vec3(1, 0, 0)); }
static int get_up(lua_State *lua) { return push_axis(lua, vec3(0, 1, 0)); }
static int inverse(lua_State *lua) { return push_pose(lua, pose_inverse(self(lua))); }

static int transform(lua_State *lua, Pose frame) {
    if (api_test(lua, 2, TAG_VECTOR)) return push_vector(lua, pose_apply(frame, check_vector(lua, 2)));
    const PoseObject *local = api_check(lua, 2, TAG_CFRAME, "a CFrame or a Vector3");
    return push_product(lua, pose_mul(frame, local->value));
}

static int to_world_space(lua_State *lua) { return transform(lua, self(lua)); }
static int to_object_space(lua_State *lua) { return transform(lua, pose_inverse(self(lua))); }

static int shift(lua_State *lua, float sign) {
    Pose pose = self(lua);
    return push_pose(lua, (Pose){vec3_add_scaled(pose.position, check_vector(lua, 2), sign), pose.orientation});
}

static int add(lua_State *lua) { return shift(lua, 1); }
static int subtract(lua_State *lua) { return shift(lua, -1); }

static int lerp(lua_State *lua) {
    Pose from = self(lua), to = check_pose(lua, 2);
    float share = (float)luaL_checknumber(lua, 3);
    sandbox_charge(lua, 4 * WORK_CALL);
    return push_product(
        lua, (Pose){vec3_lerp(from.position, to.position, share), quat_slerp(from.orientation, to.orientation, share)});
}

static int to_orientation(lua_State *lua) {
    sandbox_charge(lua, 4 * WORK_CALL);
    Vec3 radians = vec3_scale(quat_to_degrees(self(lua).orientation), (float)RADIANS_PER_DEGREE);
    push_float(lua, radians.x);
    push_float(lua, radians.y);
    push_float(lua, radians.z);
    return 3;
}

static int equal(lua_State *lua) {
    const PoseObject *a = api_test(lua, 1, TAG_CFRAME), *b = api_test(lua, 2, TAG_CFRAME);
    lua_pushboolean(lua, a && b && pose_equal(a->value, b->value));
    return 1;
}

static int to_text(lua_State *lua) {
    Vec3 p = self(lua).position;
    Quat q = self(lua).orientation;
    return push_floats_as_text(lua, (const float[]){p.x, p.y, p.z, q.x, q.y, q.z, q.w}, 7);
}

static const ApiMember cframe_members[] = {
    FUNCTION("new", make, "x?: number|Vector3, y?: number|Vector3, z?: number, ...: number", "CFrame",
             "Upright at a position. Four more numbers are a quaternion's x, y, z and w; two vectors are as `lookAt`."),
    FUNCTION("angles", from_angles, "x: number, y: number, z: number", "CFrame",
             "A rotation in radians, in the order of a part's `rotation`: the matrix is Ry·Rx·Rz."),
    FUNCTION("fromAxisAngle", from_axis_angle, "axis: Vector3, radians: number", "CFrame", "A rotation about an axis."),
    FUNCTION("lookAt", look_at, "from: Vector3, target: Vector3, up?: Vector3", "CFrame",
             "At `from`, with its forward axis (-Z) toward the target."),
    FUNCTION("fromMatrix", from_matrix, "position: Vector3, right: Vector3, up: Vector3, back?: Vector3", "CFrame",
             "From its axes. `up` is made square to `right`, and `back` follows from the two."),
    CONSTANT("identity", make_identity, "CFrame", "Upright at the origin."),
    GETTER("position", get_position, "Vector3", "Its origin."),
    GETTER("rotation", get_rotation, "CFrame", "The same rotation at the world's origin."),
    GETTER("lookVector", get_look, "Vector3", "Its -Z axis."),
    GETTER("rightVector", get_right, "Vector3", "Its X axis."),
    GETTER("upVector", get_up, "Vector3", "Its Y axis."),
    METHOD("inverse", inverse, "", "CFrame", "What undoes it."),
    METHOD("lerp", lerp, "goal: CFrame, share: number", "CFrame", "That share of the way, turning the shorter way."),
    METHOD("toWorldSpace", to_world_space, "inner: CFrame|Vector3", "CFrame|Vector3", "The same as `self * inner`."),
    METHOD("toObjectSpace", to_object_space, "outer: CFrame|Vector3", "CFrame|Vector3",
           "The same as `self:inverse() * outer`."),
    METHOD("toOrientation", to_orientation, "", "number, number, number", "The radians that `CFrame.angles` takes."),
    OPERATOR("__mul", to_world_space, "CFrame|Vector3", "CFrame|Vector3"),
    OPERATOR("__add", add, "Vector3", "CFrame"),
    OPERATOR("__sub", subtract, "Vector3", "CFrame"),
    OPERATOR("__eq", equal, NULL, NULL),
    OPERATOR("__tostring", to_text, NULL, NULL),
};

const ApiType cframe_api = {
    "CFrame", TAG_CFRAME, MEMBERS(cframe_members),
    .doc = "A position and a rotation. `*` takes a CFrame or point out of its space; `+` and `-` shift it."};
