/* A part's properties as the physics takes them. */
#include "world/assembly_state.h"
#include "world/character/crowd.h"
#include "world/classes/collision_group.h"
#include "world/water.h"

static uint16_t collider_flags(const World *world, const Part *part) {
    bool collides = part->can_collide && !part_is_held(world, part, world_part_root(world, part));
    bool carried = !part->anchored && !part_is_loose(part);
    return (part_rare(part)->water  ? PHYS_FLUID
            : !collides             ? 0
            : part->mirrors_carried ? PHYS_GHOST
                                    : PHYS_SOLID) |
           (part->is_character ? PHYS_PROXY : 0) |
           (world_part_root(NULL, part)->is_character ? PHYS_REPORTS_LOADS : 0) | (part->can_touch ? PHYS_TOUCHES : 0) |
           (part->can_query ? PHYS_QUERIED : 0) | (part->reports_impacts ? PHYS_REPORTS_IMPACTS : 0) |
           (part->reports_loads || part->debris ? PHYS_REPORTS_LOADS : 0) | (carried ? PHYS_ROAMS : 0);
}

/* The caller releases the shape's geometry. */
static PhysColliderDef collider_def(World *world, Part *part) {
    if (part_rare(part)->water) waters_add(world, part);
    const PartRare *rare = part_rare(part);
    PhysColliderDef def = phys_collider_defaults();
    def.shape = world_flatten_shape(world, part_shape(part), assembly_part_pose(world, part).orientation);
    def.surface = (PhysSurface){part->friction,           part->restitution,        rare->friction_weight,
                                rare->restitution_weight, rare->rolling_friction,   rare->surface_velocity,
                                rare->friction_combine,   rare->restitution_combine};
    def.filter = (PhysFilter){rare->collision_layers, rare->collision_mask,
                              world_group_index(world, part->collision_group), collider_flags(world, part)};
    if (def.shape.kind == PHYS_HEIGHT_FIELD) def.filter.flags |= PHYS_IN_EVERY_GROUP;
    def.mass = part->weightless ? 0 : part_mass(part);
    def.structure = world_part_root(world, part)->instance.id.index + 1;
    def.user = instance_id_pack(part->instance.id);
    return def;
}

void part_configure_collider(World *world, Part *part) {
    PhysColliderDef def = collider_def(world, part);
    crowd_note_alteration(world, part, NULL);
    phys_collider_configure(world->physics, part->collider, &def);
    crowd_note_alteration(world, part, NULL);
    phys_geometry_release(def.shape.geometry);
}

void part_place_collider(World *world, Part *part) {
    Pose pose = part->body.generation ? part->pose : assembly_part_pose(world, part);
    if (part->collider.generation) {
        phys_collider_place(world->physics, part->collider, part->body, pose);
        return;
    }
    PhysColliderDef def = collider_def(world, part);
    part->collider = phys_collider_create(world->physics, &def, part->body, pose);
    crowd_note_alteration(world, part, NULL);
    phys_geometry_release(def.shape.geometry);
}

PhysBodyDef assembly_body_def(const World *world, const Assembly *assembly) {
    const Part *root = assembly->root;
    const PartRare *rare = part_rare(root);
    PhysBodyDef def = phys_body_defaults();
    def.user = instance_id_pack(root->instance.id);
    if (assembly->anchored) {
        def.motion = root->kinematic ? PHYS_KINEMATIC : PHYS_PUSHING;
        return def;
    }
    def.linear_damping = rare->linear_damping;
    def.angular_damping = rare->angular_damping;
    def.linear_factor = rare->linear_factor;
    def.angular_factor = rare->angular_factor;
    def.gravity_scale = rare->gravity_scale;
    def.can_sleep = root->can_sleep;
    if (world->def.flat) def.linear_factor.z = def.angular_factor.x = def.angular_factor.y = 0;
    return def;
}

PhysMass part_mass_at(const World *world, const Part *part, Pose pose) {
    PhysShape shape = part_shape(part);
    PhysMass unit = phys_shape_mass(&shape);
    float mass = part->weightless ? 0 : part_mass(part);
    Mat3 axes = mat3_from_quat(pose.orientation);
    Mat3 inertia = mat3_mul(axes, mat3_mul(mat3_scale(unit.inertia, mass / unit.mass), mat3_transposed(axes)));
    if (world->def.flat) inertia = mat3_diagonal(vec3_splat(inertia.z.z));
    return (PhysMass){mass, world_flatten(world, pose_apply(pose, unit.center)), inertia};
}

PhysMass mass_sum(PhysMass a, PhysMass b) {
    if (a.mass <= 0 || b.mass <= 0) return a.mass > 0 ? a : b;
    Vec3 apart = vec3_sub(b.center, a.center);
    float share = b.mass / (a.mass + b.mass);
    Mat3 outer = {vec3_scale(apart, -apart.x), vec3_scale(apart, -apart.y), vec3_scale(apart, -apart.z)};
    Mat3 orbit = mat3_scale(mat3_add(mat3_diagonal(vec3_splat(vec3_length_squared(apart))), outer), a.mass * share);
    return (PhysMass){a.mass + b.mass, vec3_add_scaled(a.center, apart, share),
                      mat3_add(mat3_add(a.inertia, b.inertia), orbit)};
}

/* Cramer's rule, on a tensor scaled to a trace of 1 and padded so that a needle's is not singular. */
Vec3 mass_spin(const PhysMass *mass, Vec3 momentum) {
    float trace = mass->inertia.x.x + mass->inertia.y.y + mass->inertia.z.z;
    if (!(trace > 1e-30f)) return VEC3_ZERO;
    Mat3 m = mat3_add(mat3_scale(mass->inertia, 1 / trace), mat3_diagonal(vec3_splat(1e-6f)));
    Mat3 cofactors = {vec3_cross(m.y, m.z), vec3_cross(m.z, m.x), vec3_cross(m.x, m.y)};
    return vec3_scale(mat3_apply_transposed(cofactors, momentum), 1 / (trace * vec3_dot(m.x, cofactors.x)));
}
