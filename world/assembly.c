/* Writing the poses and velocities of parts. */
#include "world/assembly_state.h"
#include "world/character/crowd.h"
#include "world/weld_loads.h"

#define LARGEST_PUSH 1e15f

/* A part that is only being set up stays out of the physics until the flush. */
static void flush_for_write(World *world, const Part *part) {
    uint32_t matters = EFFECT_JOINING | (part->collider.generation ? EFFECT_ASSEMBLY : 0);
    if ((world->marked & matters) && part->instance.active && !world->loading) world_flush(world);
}

/* A flat world's colliders depend on which way each part faces the viewer. */
static bool tilts(const World *world, Quat from, Quat to) {
    Vec3 z = {0, 0, 1};
    return world->def.flat && vec3_distance(quat_unrotate(from, z), quat_unrotate(to, z)) > 1e-4f;
}

static void return_to_plane(World *world, Part *part) {
    world_mark(world, &part->instance, EFFECT_COLLIDER);
    links_restart(world, part->links);
    if (world_part_root(world, part) == part) return;
    Pose pose = world_flatten_pose(world, assembly_part_pose(world, part));
    part->pose.position = pose_unapply(assembly_frame(world, part->assembly), pose.position);
    part_place_collider(world, part);
}

static void note_jump(World *world, Part *part, bool tilted, bool smooth) {
    if (tilted) return_to_plane(world, part);
    part->jumps += !smooth;
    crowd_note_alteration(world, part, NULL);
    world_notify(world, (Change){CHANGE_ASSEMBLY, .instance = &part->instance});
}

/* Its cluster moves, and the anchored part that holds it stays. */
static void reseat_cluster(World *world, Part *part, Pose pose, bool tilted) {
    Pose from = part->pose, to = pose_within(part->assembly->pose, pose);
    cluster_find(world->assemblies, part);
    array_each(Part *, found, &world->assemblies->found) {
        Part *each = *found;
        each->visited = false;
        each->pose = pose_mul(to, pose_within(from, each->pose));
        each->pose.orientation = quat_unit(each->pose.orientation);
        part_place_collider(world, each);
        note_jump(world, each, tilted, false);
    }
}

/* Nothing is swept. If it is `smooth`, clients and riders take it for motion. */
static void jump(World *world, Part *part, Pose pose, bool smooth) {
    Assembly *assembly = part->assembly;
    bool tilted = tilts(world, assembly_part_pose(world, part).orientation, pose.orientation);
    for (Part *each = part; each; each = assembly && assembly->root == part ? world_part_next(part, each) : NULL)
        crowd_note_alteration(world, each, NULL);
    if (!assembly) {
        part->pose = pose;
        if (part->collider.generation) part_place_collider(world, part);
        note_jump(world, part, tilted, false);
        return;
    }
    part->depth = pose.position.z;
    pose = world_flatten_pose(world, pose);
    if (part != assembly->root && assembly->anchored) {
        reseat_cluster(world, part, pose, tilted);
        return;
    }
    if (part != assembly->root) {
        pose = pose_mul(pose, pose_inverse(part->pose));
        pose = world_flatten_pose(world, (Pose){pose.position, quat_unit(pose.orientation)});
    }
    assembly->pose = pose;
    if (assembly->body.generation) phys_body_teleport(world->physics, assembly->body, pose);
    for (Part *each = part; each; each = world_part_next(part, each)) {
        if (!assembly->body.generation) part_place_collider(world, each);
        note_jump(world, each, tilted, smooth);
    }
}

/* With room for rounding, so that steps of just the limit are not jumps now and then. */
static bool is_short_move(const World *world, Vec3 from, Vec3 to) {
    return vec3_distance(from, to) <= 1.0001f * PART_MAX_TRAVEL * world_stud(world);
}

static bool is_settled(const World *world, const Part *part) {
    return part->collider.generation && part->instance.age < world->assemblies->settled_age;
}

static bool may_travel(const World *world, const Part *part, Pose goal) {
    if (!part->anchored || !is_settled(world, part)) return false;
    Pose start = part->body.generation ? phys_body_pose(world->physics, part->body) : assembly_part_pose(world, part);
    if (world->def.flat && (goal.position.z != world_part_pose(world, part).position.z ||
                            tilts(world, start.orientation, goal.orientation)))
        return false;
    return is_short_move(world, start.position, world_flatten(world, goal.position));
}

static void travel(World *world, Part *root, Pose goal) {
    Assembly *assembly = assembly_of_anchored(world, root);
    if (!assembly->body.generation) {
        PhysBodyDef def = assembly_body_def(world, assembly);
        assembly->body = phys_body_create(world->physics, &def, assembly->pose);
        for (Part *each = root; each; each = world_part_next(root, each)) {
            each->body = assembly->body;
            part_place_collider(world, each);
        }
    }
    assembly->pose = world_flatten_pose(world, goal);
    phys_body_move(world->physics, assembly->body, assembly->pose);
}

static Pose within_bounds(Pose pose) {
    Vec3 bound = vec3_splat((float)PART_MAX_COORDINATE);
    return (Pose){vec3_min(vec3_max(pose.position, vec3_neg(bound)), bound), pose.orientation};
}

void world_part_move(World *world, Part *part, Pose pose) {
    flush_for_write(world, part);
    pose = within_bounds(pose);
    if (part->anchored && pose_equal(pose, world_part_pose(world, part))) return;
    if (may_travel(world, part, pose))
        travel(world, part, pose);
    else
        jump(world, part, pose,
             part_is_loose(part) && is_settled(world, part) &&
                 is_short_move(world, world_part_pose(world, part).position, pose.position));
}

void world_part_teleport(World *world, Part *part, Pose pose) {
    flush_for_write(world, part);
    jump(world, part, within_bounds(pose), false);
}

static PhysVelocity flatten_motion(const World *world, PhysVelocity motion) {
    if (world->def.flat) motion.linear.z = motion.angular.x = motion.angular.y = 0;
    return motion;
}

void world_part_set_velocity(World *world, Part *part, PhysVelocity velocity) {
    flush_for_write(world, part);
    velocity = flatten_motion(world, velocity);
    if (part_is_loose(part))
        phys_body_set_velocity(world->physics, part->body, velocity, assembly_part_pose(world, part).position);
    else if (part->anchored || !part->assembly)
        part_keep_velocity(part, velocity);
}

static Vec3 bounded(Vec3 push) { return vec3_min(vec3_max(push, vec3_splat(-LARGEST_PUSH)), vec3_splat(LARGEST_PUSH)); }

/* `lasting` for a force and a torque, as against impulses. */
static void push(World *world, Part *part, Vec3 linear, Vec3 angular, const Vec3 *at, bool lasting) {
    if (!part->instance.active || !world->physics) return;
    world_flush(world);
    PhysVelocity given = flatten_motion(world, (PhysVelocity){bounded(linear), bounded(angular)});
    Vec3 point = at ? world_flatten(world, bounded(*at)) : assembly_part_pose(world, part).position;
    float seconds = lasting ? TICK_SECONDS : 1;
    if (part->reports_loads)
        weld_loads_push(world, part, point, vec3_scale(given.linear, seconds), vec3_scale(given.angular, seconds));
    if (!part_is_loose(part)) return;
    if (at) {
        Vec3 arm = vec3_sub(point, phys_body_mass(world->physics, part->body).center);
        given.angular = bounded(vec3_add(given.angular, vec3_cross(arm, given.linear)));
    }
    (lasting ? phys_body_apply_force : phys_body_apply_impulse)(world->physics, part->body, given.linear,
                                                                given.angular);
}

void world_part_apply_impulse(World *world, Part *part, Vec3 impulse, const Vec3 *at) {
    push(world, part, impulse, VEC3_ZERO, at, false);
}
void world_part_apply_angular_impulse(World *world, Part *part, Vec3 impulse) {
    push(world, part, VEC3_ZERO, impulse, NULL, false);
}
void world_part_apply_force(World *world, Part *part, Vec3 force, const Vec3 *at) {
    push(world, part, force, VEC3_ZERO, at, true);
}
void world_part_apply_torque(World *world, Part *part, Vec3 torque) {
    push(world, part, VEC3_ZERO, torque, NULL, true);
}

void world_part_wake(World *world, Part *part) {
    flush_for_write(world, part);
    if (part_is_loose(part)) phys_body_wake(world->physics, part->body);
}

void world_part_report_impacts(World *world, Part *part, bool wanted) {
    if (part->reports_impacts != wanted) world_mark(world, &part->instance, EFFECT_COLLIDER);
    part->reports_impacts = wanted;
}
