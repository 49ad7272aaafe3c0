#include "world/assembly.h"

Pose world_part_pose(const World *world, const Part *part) {
    return part->body.generation ? phys_body_pose(world->physics, part->body) : part->pose;
}

PhysVelocity world_part_velocity(const World *world, const Part *part) {
    if (!part->body.generation) return part_rare(part)->velocity;
    return phys_body_velocity(world->physics, part->body, world_part_pose(world, part).position);
}

bool world_part_sleeping(const World *world, const Part *part) {
    return !part->body.generation || phys_body_sleeping(world->physics, part->body);
}

const Part *world_part_root(const World *world, const Part *part) {
    (void)world;
    return part;
}

Pose world_part_offset(const World *world, const Part *part) {
    return pose_within(world_part_pose(world, world_part_root(world, part)), world_part_pose(world, part));
}

void world_part_move(World *world, Part *part, Pose pose) { world_part_teleport(world, part, pose); }

void world_part_teleport(World *world, Part *part, Pose pose) {
    part->pose = pose;
    part->jumps++;
    if (part->body.generation)
        phys_body_teleport(world->physics, part->body, pose);
    else if (part->collider.generation)
        phys_collider_place(world->physics, part->collider, part->body, pose);
    world_notify(world, (Change){CHANGE_ASSEMBLY, .instance = &part->instance});
}

void world_part_set_velocity(World *world, Part *part, PhysVelocity velocity) {
    if (part->body.generation)
        phys_body_set_velocity(world->physics, part->body, velocity, world_part_pose(world, part).position);
    else
        ((PartRare *)world_own_rare(&part->instance))->velocity = velocity;
}

static PhysColliderDef collider_def(const Part *part) {
    PhysColliderDef def = phys_collider_defaults();
    def.shape = part_shape(part);
    def.surface = (PhysSurface){part->friction, part->restitution, .friction_combine = part->friction_combine,
                                .restitution_combine = part->restitution_combine};
    def.filter.flags = (part->can_collide ? PHYS_SOLID : 0) | (part->can_touch ? PHYS_TOUCHES : 0) |
                       (part->can_query ? PHYS_QUERIED : 0);
    def.mass = part_mass(part);
    def.user = instance_id_pack(part->instance.id);
    return def;
}

static PhysBodyDef body_def(const Part *root) {
    PhysBodyDef def = phys_body_defaults();
    def.linear_damping = part_rare(root)->linear_damping;
    def.angular_damping = part_rare(root)->angular_damping;
    def.gravity_scale = part_rare(root)->gravity_scale;
    def.can_sleep = root->can_sleep;
    def.user = instance_id_pack(root->instance.id);
    return def;
}

void assembly_activate_part(World *world, Instance *instance) { world_mark(world, instance, EFFECT_ASSEMBLY); }

void assembly_deactivate_part(World *world, Instance *instance) {
    Part *part = (Part *)instance;
    part->pose = world_part_pose(world, part);
    if (part->collider.generation) phys_collider_destroy(world->physics, part->collider);
    if (part->body.generation) {
        ((PartRare *)world_own_rare(instance))->velocity = world_part_velocity(world, part);
        phys_body_destroy(world->physics, part->body);
    }
    part->collider = (ColliderId){0};
    part->body = (BodyId){0};
}

void assembly_flush_part(World *world, Instance *instance, uint32_t effects) {
    Part *part = (Part *)instance;
    PhysColliderDef collider = collider_def(part);
    PhysBodyDef body = body_def(part);
    if (!(effects & EFFECT_ASSEMBLY)) {
        if (effects & EFFECT_COLLIDER) phys_collider_configure(world->physics, part->collider, &collider);
        if ((effects & EFFECT_BODY) && part->body.generation) phys_body_configure(world->physics, part->body, &body);
        return;
    }
    assembly_deactivate_part(world, instance);
    if (!part->anchored) part->body = phys_body_create(world->physics, &body, part->pose);
    part->collider =
        phys_collider_create(world->physics, &collider, part->body, part->anchored ? part->pose : POSE_IDENTITY);
    if (!part->anchored) world_part_set_velocity(world, part, part_rare(part)->velocity);
}
