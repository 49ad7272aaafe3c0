#include "world/constraints/freedoms.h"

#include "world/assembly_state.h"

static PhysFreedom scaled_freedom(const Freedom *freedom, float unit) {
    return (PhysFreedom){
        .limited = freedom->limited,
        .lower = min_f(freedom->lower, freedom->upper) * unit,
        .upper = max_f(freedom->lower, freedom->upper) * unit,
        .power = freedom->servo   ? PHYS_SERVO
                 : freedom->motor ? PHYS_MOTOR
                                  : PHYS_IDLE,
        .speed = freedom->servo ? freedom->servo_speed : freedom->speed,
        .target = freedom->target * unit,
        .max_effort = freedom->max_effort,
    };
}

Freedom freedom_driven(const World *world, const Jointed *jointed, Freedom freedom) {
    const VehicleSeat *seat = (const VehicleSeat *)world_instance(world, jointed->seat);
    if (seat)
        *(freedom.servo ? &freedom.target : &freedom.speed) +=
            seat->throttle * freedom.throttle_gain + seat->steer * freedom.steer_gain;
    return freedom;
}

PhysFreedom freedom_as_slide(const Freedom *freedom) { return scaled_freedom(freedom, 1); }
PhysFreedom freedom_as_turn(const Freedom *freedom) { return scaled_freedom(freedom, (float)RADIANS_PER_DEGREE); }

Value jointed_get_angle(const World *world, const Instance *instance) {
    return value_number(jointed_state(world, instance).angle / RADIANS_PER_DEGREE);
}

Value jointed_get_length(const World *world, const Instance *instance) {
    return value_number(jointed_state(world, instance).length);
}

Value jointed_get_swing(const World *world, const Instance *instance) {
    const Jointed *jointed = (const Jointed *)instance;
    if (!jointed->joint.generation) return value_number(0);
    Vec3 axes[2];
    for (int end = 0; end < 2; end++) {
        Pose part = assembly_part_pose(world, jointed->pivoted.constraint.ends[end]);
        axes[end] = quat_rotate(pose_mul(part, jointed->frames[end]).orientation, vec3(0, 0, 1));
    }
    double angle = maths_atan2(vec3_length(vec3_cross(axes[0], axes[1])), vec3_dot(axes[0], axes[1]));
    return value_number(angle / RADIANS_PER_DEGREE);
}

const char *const relative_to_names[] = {"world", "attachment0", "attachment1", NULL};

Quat mover_axes(const World *world, const Pivoted *mover, RelativeTo relative_to) {
    int end = relative_to == RELATIVE_TO_ATTACHMENT1;
    if (relative_to == RELATIVE_TO_WORLD || !mover->constraint.ends[end]) return QUAT_IDENTITY;
    return pivoted_world_frame(world, mover, end).orientation;
}

Pose mover_goal_frame(const World *world, const Pivoted *mover, Pose pose) {
    const Part *base = mover->constraint.ends[1];
    return base ? pose_within(assembly_part_pose(world, base), pose) : pose;
}

Pose mover_center_frame(const World *world, const Pivoted *mover) {
    const Part *part = mover->constraint.ends[0];
    Vec3 center = world_flatten(world, world_part_assembly_center(world, part));
    return (Pose){pose_unapply(assembly_part_pose(world, part), center), QUAT_IDENTITY};
}
