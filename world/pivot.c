/* Moving many parts at once. */
#include "world/assembly_state.h"
#include "world/character/character.h"
#include "world/classes/containers.h"

static Part *as_part(const Instance *instance) {
    return class_is(instance->class, &part_class) ? (Part *)instance : NULL;
}

/* Whether a move of something welded to it has brought it there already. */
static bool has_arrived(const World *world, const Part *part, Pose goal) {
    if (!world_part_next(part, part)) return false;
    Pose pose = world_part_pose(world, part);
    float slack = 1e-4f * world_stud(world) + 1e-6f * vec3_length(goal.position);
    return vec3_distance(pose.position, goal.position) <= slack &&
           vec3_length(quat_vector(quat_mul(pose.orientation, quat_inverse(goal.orientation)))) <= 1e-5f;
}

void world_parts_move(World *world, Part *const *parts, const Pose *poses, uint32_t count) {
    /* Anchored parts go first, so that what they carry travels with them and does not jump. */
    for (uint32_t i = 0; i < count; i++)
        if (parts[i]->anchored) world_part_move(world, parts[i], poses[i]);
    for (uint32_t i = 0; i < count; i++)
        if (!parts[i]->anchored && !has_arrived(world, parts[i], poses[i])) world_part_move(world, parts[i], poses[i]);
}

Pose world_pivot(World *world, const Instance *instance) {
    if (instance->active) world_flush(world);
    const Part *primary = as_part(instance);
    if (class_is(instance->class, &model_class)) primary = world_part(world, ((const Model *)instance)->primary_part);
    if (primary) return world_part_pose(world, primary);
    Aabb all = {0};
    bool any = false;
    world_each_descendant(world, below, instance) {
        const Part *part = as_part(below);
        if (!part) continue;
        PhysShape shape = part_shape(part);
        Aabb own = phys_shape_bounds(&shape, world_part_pose(world, part));
        all = any ? aabb_union(all, own) : own;
        any = true;
    }
    return (Pose){aabb_center(all), QUAT_IDENTITY};
}

/* One that sits goes with its seat. */
static void carry_character(World *world, Character *character, Pose old, Pose pivot) {
    if (character->seat.generation) return;
    Pose pose = pose_mul(pivot, pose_within(old, character_pose(world, character)));
    Vec3 bound = vec3_splat(PART_MAX_COORDINATE);
    character_teleport(world, character, vec3_max(vec3_min(pose.position, bound), vec3_neg(bound)));
    character_face(world, character, world_flatten(world, quat_rotate(pose.orientation, vec3(0, 0, -1))));
}

void world_pivot_to(World *world, Instance *instance, Pose pivot) {
    Pose old = world_pivot(world, instance);
    PartArray parts = {0};
    Array(Pose) poses = {0};
    for (Instance *each = instance; each; each = world_next_descendant(world, instance, each)) {
        if (each->class == &character_class) carry_character(world, (Character *)each, old, pivot);
        Part *part = as_part(each);
        if (!part) continue;
        Pose own = world_part_pose(world, part), pose = pose_mul(pivot, pose_within(old, own));
        pose.orientation = quat_unit(pose.orientation);
        array_push(&parts, part);
        array_push(&poses, pose_equal(own, old) ? pivot : pose);
    }
    world_parts_move(world, parts.items, poses.items, parts.count);
    array_free(&parts);
    array_free(&poses);
}
