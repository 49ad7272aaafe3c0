/* Sorts parts into assemblies. Only the clusters that an edit reached are walked, and the physics and observers hear
 * only of parts that change assembly. */
#include "world/assembly_state.h"
#include "world/character/crowd.h"
#include "world/constraint.h"
#include "world/rig/rigs.h"
#include "world/weld_loads.h"

/* Scratch arrays that a load made larger than this are given back. */
enum { KEPT_SCRATCH = 1 << 14 };

static Assembly *new_assembly(Part *root, Pose pose) {
    Assembly *assembly = memory_new(1, sizeof *assembly);
    *assembly = (Assembly){root, .pose = pose, .anchored = root->anchored};
    return assembly;
}

static void enter(Assembly *assembly, Part *part, Pose offset) {
    if (!assembly->first) assembly->first = part->next_member = part->previous_member = part;
    part->next_member = assembly->first;
    part->previous_member = assembly->first->previous_member;
    part->next_member->previous_member = part->previous_member->next_member = part;
    part->assembly = assembly;
    part->body = assembly->body;
    part->pose = offset;
}

/* Returns its old assembly, for free_if_empty once its collider is off the body. */
static Assembly *leave(const World *world, Part *part) {
    Assembly *assembly = part->assembly;
    if (!assembly) return NULL;
    part->pose = world_part_pose(world, part);
    if (part_is_driven(part)) ((PartRare *)world_own_rare(&part->instance))->motor = NO_INSTANCE;
    part->next_member->previous_member = part->previous_member;
    part->previous_member->next_member = part->next_member;
    assembly->first = part->next_member == part ? NULL : part->next_member;
    if (assembly->root == part) assembly->root = NULL;
    part->assembly = NULL;
    part->body = (BodyId){0};
    return assembly;
}

static void free_if_empty(World *world, Assembly *assembly) {
    if (!assembly || assembly->first) return;
    if (assembly->body.generation) phys_body_destroy(world->physics, assembly->body);
    memory_free(assembly);
}

Assembly *assembly_of_anchored(const World *world, Part *root) {
    if (root->assembly) return root->assembly;
    root->depth = root->pose.position.z;
    enter(new_assembly(root, world_flatten_pose(world, root->pose)), root, POSE_IDENTITY);
    return root->assembly;
}

/* A character comes before any part, and a loose part that a Motor6D swings comes last. */
static uint64_t seniority(const World *world, const Part *part) {
    bool swung = false;
    for (const ConstraintLink *link = world->rigs->has_had_motors && !part->anchored ? part->links : NULL; link;
         link = link->next)
        swung |= link->constraint->ends[1] == part && constraint_kind(link->constraint)->swings;
    return part->instance.age + (part->is_character ? 0 : UINT64_C(1) << (62 + swung));
}

static Part *oldest(const World *world, const PartArray *parts) {
    Part *best = NULL;
    uint64_t least = UINT64_MAX;
    array_each(Part *const, part, parts) {
        uint64_t own = seniority(world, *part);
        if (own < least) best = *part, least = own;
    }
    return best;
}

/* Poses and velocities are noted before any body changes, since several clusters may come from one. */
static void note_cluster(World *world, Part *start) {
    Assemblies *all = world->assemblies;
    cluster_find(all, start);
    Part *root = oldest(world, all->anchors.count ? &all->anchors : &all->found);
    array_push(&all->clusters, (Cluster){all->members.count, all->found.count, root});
    array_each(Part *, part, &all->found)
        array_push(&all->members, (Member){*part, assembly_part_pose(world, *part), world_part_velocity(world, *part)});
}

/* The one motion that has the members' momentum, at their centre of mass. */
static PhysVelocity merged_velocity(const World *world, const Member *members, uint32_t count, Vec3 *center) {
    PhysMass total = {0};
    for (uint32_t i = 0; i < count; i++) total = mass_sum(total, part_mass_at(world, members[i].part, members[i].pose));
    Vec3 linear = VEC3_ZERO, momentum = VEC3_ZERO;
    for (const Member *member = members; member < members + count; member++) {
        PhysMass own = part_mass_at(world, member->part, member->pose);
        Vec3 spin = member->velocity.angular;
        Vec3 velocity =
            vec3_add(member->velocity.linear, vec3_cross(spin, vec3_sub(own.center, member->pose.position)));
        linear = vec3_add_scaled(linear, velocity, own.mass / total.mass);
        momentum = vec3_add(momentum, mat3_apply(own.inertia, spin));
        momentum = vec3_add_scaled(momentum, vec3_cross(vec3_sub(own.center, total.center), velocity), own.mass);
    }
    *center = total.center;
    return (PhysVelocity){linear, mass_spin(&total, momentum)};
}

static void transfer(World *world, const Member *member, Assembly *to, Pose frame) {
    Part *part = member->part;
    bool existed = part->collider.generation, was_root = world_part_root(world, part) == part;
    Assembly *from = leave(world, part);
    Pose offset = pose_within(frame, member->pose);
    offset.orientation = quat_unit(offset.orientation);
    part->depth = part->pose.position.z;
    enter(to, part, part == to->root ? POSE_IDENTITY : offset);
    part_keep_velocity(part, (PhysVelocity){0});
    part_place_collider(world, part);
    if (existed) part_configure_collider(world, part);
    free_if_empty(world, from);
    if (existed || !was_root || part != to->root)
        world_notify(world, (Change){CHANGE_ASSEMBLY, .instance = &part->instance});
}

static Assembly *loose_assembly(World *world, Part *root) {
    if (part_is_loose(root) && root->assembly->root == root) return root->assembly;
    Assembly *assembly = new_assembly(root, assembly_part_pose(world, root));
    PhysBodyDef def = assembly_body_def(world, assembly);
    assembly->body = phys_body_create(world->physics, &def, assembly->pose);
    return assembly;
}

/* `massless` counts only while something else in the assembly has mass. */
static void share_out_mass_and_loads(World *world, const Member *members, uint32_t count, const Part *root) {
    bool has_mass = root->anchored, watched = false;
    for (uint32_t i = 0; i < count; i++) {
        has_mass |= !members[i].part->massless;
        watched = watched || weld_loads_wanted(members[i].part);
    }
    for (uint32_t i = 0; i < count; i++) {
        Part *part = members[i].part;
        bool weightless = (part->massless && has_mass) || part_is_held(world, part, root);
        if (part->weightless == weightless && part->reports_loads == watched) continue;
        part->weightless = weightless;
        weld_loads_watch(world, part, watched);
        if (part->collider.generation) world_mark(world, &part->instance, EFFECT_COLLIDER);
    }
    if (watched) weld_loads_review(world, members[0].part);
}

static void settle_cluster(World *world, const Member *members, uint32_t count, Part *root) {
    const Assembly *origin = members[0].part->assembly;
    bool rigid = count == 1 || (origin && !origin->anchored);
    for (uint32_t i = 1; i < count; i++) rigid &= members[i].part->assembly == origin;
    share_out_mass_and_loads(world, members, count, root);
    Assembly *assembly = root->anchored ? assembly_of_anchored(world, root) : loose_assembly(world, root);
    bool same_motion = assembly->anchored || (rigid && assembly == origin);
    Pose frame = assembly_frame(world, assembly);
    for (uint32_t i = 0; i < count; i++)
        if (members[i].part->assembly != assembly) transfer(world, &members[i], assembly, frame);
    if (world->rigs->has_had_motors) array_push(&world->rigs->regrouped, members[0].part->instance.id);
    if (same_motion) return;
    Vec3 at = members[0].pose.position;
    PhysVelocity velocity = rigid ? members[0].velocity : merged_velocity(world, members, count, &at);
    phys_body_set_velocity(world->physics, assembly->body, velocity, at);
}

static void settle_anchored(World *world, Part *part) {
    if (part->assembly && part->assembly->anchored && part->assembly->root == part) return;
    if (!part->assembly && part->collider.generation) return;
    Assembly *from = leave(world, part);
    part->weightless = false;
    weld_loads_watch(world, part, false);
    part_place_collider(world, part);
    if (!from) return;
    part_configure_collider(world, part);
    free_if_empty(world, from);
    world_notify(world, (Change){CHANGE_ASSEMBLY, .instance = &part->instance});
}

static void free_scratch(Assemblies *all) {
    array_free(&all->unsettled);
    array_free(&all->found);
    array_free(&all->anchors);
    array_free(&all->members);
    array_free(&all->clusters);
}

/* A brick that is taken out of a wall leaves its neighbours joined around the gap, so the rest need not be walked. The
 * other conditions make sure that the cluster keeps its root, its mass and the reason that it is watched. A cut gives
 * no new reason. */
static bool settle_nearby(World *world) {
    Part *near = NULL;
    if (world->assemblies->more_than_cuts || world->rigs->has_had_motors) return false;
    array_each(const InstanceId, id, &world->assemblies->unsettled) {
        Part *part = world_part(world, *id);
        if (!part || !part->instance.active) continue;
        if (near && near->assembly != part->assembly) return false;
        near = part;
    }
    const Part *root = near && near->assembly ? near->assembly->root : NULL;
    if (!root || root->is_character || near->massless || (near->reports_loads && !weld_loads_wanted(near)) ||
        !cuts_are_bridged(world, near))
        return false;
    if (near->reports_loads) weld_loads_review(world, near);
    return true;
}

void assemblies_flush(World *world) {
    Assemblies *all = world->assemblies;
    if (settle_nearby(world)) all->unsettled.count = 0;
    all->more_than_cuts = false;
    array_each(InstanceId, id, &all->unsettled) {
        Part *part = world_part(world, *id);
        if (part && part->instance.active && !part->anchored && !part->visited) note_cluster(world, part);
    }
    array_each(InstanceId, id, &all->unsettled) {
        Part *part = world_part(world, *id);
        if (part && part->instance.active && part->anchored) settle_anchored(world, part);
    }
    array_each(Cluster, cluster, &all->clusters)
        settle_cluster(world, &all->members.items[cluster->first], cluster->count, cluster->root);
    array_each(Member, member, &all->members) {
        member->part->visited = false;
    }
    if (all->unsettled.count + all->members.count > KEPT_SCRATCH) free_scratch(all);
    all->unsettled.count = all->members.count = all->clusters.count = 0;
}

void assemblies_free(World *world) {
    if (!world->assemblies) return;
    free_scratch(world->assemblies);
    array_free(&world->assemblies->always_predicted);
    memory_free(world->assemblies);
}

void assembly_activate_part(World *world, Instance *instance) {
    Tool *tool = world->rigs->tool_count ? tool_around(world, instance) : NULL;
    if (tool && tool->holder.generation) world_mark(world, &tool->model.instance, EFFECT_GRIP);
    world_mark(world, instance, EFFECT_ASSEMBLY);
    links_restart(world, ((Part *)instance)->links);
}

void assembly_deactivate_part(World *world, Instance *instance) {
    Part *part = (Part *)instance;
    links_restart(world, part->links);
    if (part_is_loose(part)) part_keep_velocity(part, world_part_velocity(world, part));
    crowd_note_alteration(world, part, NULL);
    Assembly *from = leave(world, part);
    if (part->collider.generation) phys_collider_destroy(world->physics, part->collider);
    part->collider = (ColliderId){0};
    part->weightless = false;
    weld_loads_watch(world, part, false);
    free_if_empty(world, from);
}

void assembly_flush_part(World *world, Instance *instance, uint32_t effects) {
    Part *part = (Part *)instance;
    if (effects & EFFECT_ASSEMBLY) {
        assemblies_unsettle(world, part);
        for (const ConstraintLink *link = part->links; link; link = link->next)
            if (link_welded_part(link)) assemblies_unsettle(world, link_welded_part(link));
    }
    /* A part that has just been anchored may now be a mesh, so it is configured only once it is off its loose body. */
    if ((effects & EFFECT_COLLIDER) && part->collider.generation && !(part->anchored && part_is_loose(part))) {
        part_configure_collider(world, part);
        if (part->reports_loads) weld_loads_review(world, part);
    }
    if ((effects & EFFECT_BODY) && part->body.generation && part->assembly->root == part) {
        PhysBodyDef def = assembly_body_def(world, part->assembly);
        phys_body_configure(world->physics, part->body, &def);
    }
}
