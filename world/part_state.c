/* Reading a part's shape, mass, pose and velocity. */
#include "world/assembly_state.h"

static PhysShape shape_of_properties(const Part *part) {
    Vec3 half = vec3_scale(part->size, 0.5f);
    float radius = min_f(half.x, half.z);
    switch ((PartShape)part->shape) {
    case SHAPE_SPHERE: return (PhysShape){PHYS_SPHERE, .half = vec3_splat(half.x)};
    case SHAPE_CYLINDER: return (PhysShape){PHYS_CYLINDER, .half = {radius, half.y, radius}};
    case SHAPE_CAPSULE: return (PhysShape){PHYS_CAPSULE, .half = {vec3_least(half), half.y, vec3_least(half)}};
    case SHAPE_CONE: return (PhysShape){PHYS_CONE, .half = {radius, half.y, radius}};
    case SHAPE_WEDGE: return (PhysShape){PHYS_WEDGE, .half = half};
    case SHAPE_BOX: break;
    }
    return (PhysShape){PHYS_BOX, .half = half};
}

PhysShape part_shape(const Part *part) {
    PhysShape shape = shape_of_properties(part);
    if (part->instance.class->shape) part->instance.class->shape(&part->instance, &shape);
    return shape;
}

float part_mass(const Part *part) {
    PhysShape shape = part_shape(part);
    float override = part_rare(part)->mass_override;
    return override > 0 ? override : part->density * phys_shape_mass(&shape).mass;
}

void part_keep_velocity(Part *part, PhysVelocity velocity) {
    PhysVelocity kept = part_rare(part)->velocity;
    if (!vec3_equal(kept.linear, velocity.linear) || !vec3_equal(kept.angular, velocity.angular))
        ((PartRare *)world_own_rare(&part->instance))->velocity = velocity;
}

Pose assembly_frame(const World *world, const Assembly *assembly) {
    return assembly->anchored ? assembly->pose : phys_body_pose(world->physics, assembly->body);
}

Pose assembly_part_pose(const World *world, const Part *part) {
    if (!part->assembly) return world_flatten_pose(world, part->pose);
    Pose frame = assembly_frame(world, part->assembly);
    return part == part->assembly->root ? frame : pose_mul(frame, part->pose);
}

Pose world_part_pose(const World *world, const Part *part) {
    if (!part->assembly) return part->pose;
    Pose pose = assembly_part_pose(world, part);
    if (world->def.flat) pose.position.z = part->depth;
    return pose;
}

PhysVelocity world_part_velocity(const World *world, const Part *part) {
    if (!part_is_loose(part) && world_part_sleeping(world, part)) return part_rare(part)->velocity;
    return phys_body_velocity(world->physics, part->body, assembly_part_pose(world, part).position);
}

bool world_part_sleeping(const World *world, const Part *part) {
    return !part->body.generation || phys_body_sleeping(world->physics, part->body);
}

const Part *world_part_root(const World *world, const Part *part) {
    (void)world;
    return part->assembly && part->assembly->root ? part->assembly->root : part;
}

Pose world_part_offset(const World *world, const Part *part) {
    const Part *root = world_part_root(world, part);
    if (root == part) return POSE_IDENTITY;
    return world->def.flat ? pose_within(world_part_pose(world, root), world_part_pose(world, part)) : part->pose;
}

Part *world_part_next(const Part *root, const Part *current) {
    return current->assembly && current->next_member != root ? current->next_member : NULL;
}

float world_part_assembly_mass(const World *world, const Part *part) {
    (void)world;
    double mass = 0;
    for (const Part *each = part; each; each = world_part_next(part, each))
        mass += each->weightless ? 0 : part_mass(each);
    return (float)mass;
}

Vec3 world_part_assembly_center(const World *world, const Part *part) {
    Vec3 own = world_part_pose(world, part).position;
    if (!part_is_loose(part)) return own;
    Vec3 center = phys_body_mass(world->physics, part->body).center;
    return world->def.flat ? vec3(center.x, center.y, own.z) : center;
}
