/* What scripts can do with parts. */
#include "base/rotation.h"
#include "server/script/host.h"
#include "world/assembly.h"

static Part *self(lua_State *lua) {
    sandbox_charge(lua, WORK_WRITE);
    pay_for_flush(lua);
    return check_instance(lua, 1, &part_class);
}

static Pose within_world(Pose pose) {
    Vec3 limit = vec3_splat(PART_MAX_COORDINATE);
    return (Pose){vec3_max(vec3_min(pose.position, limit), vec3_neg(limit)), pose.orientation};
}

static int teleport(lua_State *lua) {
    Part *part = self(lua);
    Pose pose = world_part_pose(world_of(lua), part);
    if (api_test(lua, 2, TAG_CFRAME))
        pose = check_finite_pose(lua, 2);
    else
        pose.position = check_finite_vector(lua, 2);
    if (!lua_isnoneornil(lua, 3)) pose.orientation = quat_from_degrees(check_finite_vector(lua, 3));
    world_part_teleport(world_of(lua), part, within_world(pose));
    return 0;
}

static const ApiMember part_members[] = {
    METHOD("teleport", teleport, "position: Vector3|CFrame, rotation?: Vector3", NULL,
           "Jumps there: nothing is swept or smoothed. `rotation` is in degrees."),
};

const ClassApi part_api = {&part_class, {"Part", TAG_NONE, MEMBERS(part_members)}};
