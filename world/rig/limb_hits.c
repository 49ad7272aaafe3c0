#include "world/rig/limb_hits.h"

#include "world/assembly.h"
#include "world/classes/collision_group.h"

#include <string.h>

static bool is_near(CastPath path, Vec3 center, float reach) {
    Vec3 way = vec3_sub(center, path.from);
    float share = clamp_f(vec3_dot(way, path.motion) / vec3_length_squared(path.motion), 0, 1);
    return vec3_length(vec3_add_scaled(way, path.motion, -share)) <= reach + path.radius;
}

/* A cast passes out of a capsule that it starts in, and so it does not hit the limbs of whoever it comes from. */
static bool starts_inside(CastPath path, const PhysPlaced *capsule) {
    Vec3 way = vec3_sub(path.from, capsule->pose.position), half = capsule->shape.half;
    way.y = max_f(0, fabsf(way.y) - (half.y - half.x));
    return vec3_length(way) <= half.x;
}

static void add_limbs(LimbHits *hits, const World *world, const Skeleton *skeleton, const Character *character,
                      const PhysPlaced *capsule, double tick) {
    Layers layers;
    Pose poses[RIG_MAX_LIMBS];
    character_layers(world, character, tick, &layers);
    skeleton_pose(skeleton, world, &layers, poses);
    for (uint32_t i = 0; i < skeleton->count; i++) {
        const Part *part = skeleton->limbs[i].part;
        if (part && !part->can_query) continue;
        PhysPlaced placed = *capsule;
        placed.pose = world_flatten_pose(world, pose_mul(capsule->pose, poses[i]));
        placed.shape = world_flatten_shape(world, limb_shape(&skeleton->limbs[i]), placed.pose.orientation);
        placed.user |= (uint64_t)(i + 1) << LIMB_SHIFT;
        if (part && strcmp(part->collision_group, "default") != 0)
            placed.filter.group = world_group_index(world, part->collision_group);
        array_push(&hits->shapes, placed);
    }
}

static const Character *special_character(const World *world, const PhysPlaced *placed) {
    const Character *character = world_character(world, instance_id_unpack(placed->user));
    return character && character_is_no_capsule(character) ? character : NULL;
}

PhysStandIns limb_hits_place(LimbHits *hits, const World *world, PhysStandIns given, CastPath path, double tick) {
    for (uint32_t i = 0; i < given.count; i++)
        if (!special_character(world, &given.items[i])) array_push(&hits->shapes, given.items[i]);
    hits->first_limb = hits->shapes.count;
    Skeleton skeleton;
    skeleton.count = 0;
    for (uint32_t i = 0; i < given.count; i++) {
        const PhysPlaced *placed = &given.items[i];
        const Character *character = special_character(world, placed);
        if (!character || !character->settings.rigged || character->ragdoll.generation || starts_inside(path, placed))
            continue;
        skeleton_take(&skeleton, world, character);
        /* An animation may shift it by up to its height. */
        if (is_near(path, placed->pose.position, skeleton.reach + character->settings.params.height))
            add_limbs(hits, world, &skeleton, character, placed, tick);
    }
    given.items = hits->shapes.items;
    given.count = hits->shapes.count;
    return given;
}

const char *limb_hit_name(const World *world, uint64_t user) {
    uint32_t number = (user >> LIMB_SHIFT) & 0xff;
    if (!number) return NULL;
    Skeleton skeleton;
    skeleton.count = 0;
    skeleton_take(&skeleton, world, world_character(world, limb_user_id(user)));
    return skeleton.limbs[number - 1].name;
}

void limb_hits_free(LimbHits *hits) {
    for (uint32_t i = hits->first_limb; i < hits->shapes.count; i++)
        phys_geometry_release(hits->shapes.items[i].shape.geometry);
    array_free(&hits->shapes);
}
