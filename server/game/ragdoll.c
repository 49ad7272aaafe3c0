#include "server/game/ragdoll.h"

#include "world/character/forces.h"
#include "world/classes/containers.h"
#include "world/classes/mesh_part.h"
#include "world/rig/motor.h"

/* Degrees that a joint swings and twists from how it lay. */
enum { SWING = 70, TWIST = 30 };

/* Of √(g / height): the spin about its feet that tips over one that stands still, and would else go on standing. */
#define TIPPING 0.4f

static void set(World *world, Instance *instance, const char *name, Value value) {
    world_set_named(world, instance, name, value, NULL);
}

static Part *make_limb(World *world, const Character *character, const Limb *limb, Instance *body, Error *err) {
    bool is_mesh = limb->part && limb->part->instance.class == &mesh_part_class;
    Instance *made = world_new(world, is_mesh ? &mesh_part_class : &part_class, err);
    if (!made) return NULL;
    for (uint32_t i = 0; limb->part && i < class_property_count(made->class); i++) {
        const Property *property = class_property(made->class, i);
        if (property_is_stored(property, &limb->part->instance))
            world_set(world, made, property, world_get(world, &limb->part->instance, property), NULL);
    }
    Part *part = (Part *)made;
    const MoverParams *params = &character->settings.params;
    world_rename(world, made, limb->name, NULL);
    part->shape = limb->shape, part->size = limb->size, part->color = limb->color;
    set(world, made, "anchored", value_bool(false));
    set(world, made, "collisionLayers", value_integer(params->collision_layers));
    set(world, made, "collisionMask", value_integer(params->collision_mask));
    if (strcmp(part->collision_group, "default") == 0)
        set(world, made, "collisionGroup", value_string(params->collision_group));
    world_set_parent(world, made, body, NULL);
    return part;
}

static bool join(World *world, const Limb *limb, Part *parent, Part *part, Error *err) {
    Instance *joint = world_new(world, limb->joint ? &ball_socket_class.class : &weld_class.class, err);
    if (!joint) return false;
    set(world, joint, "part0", value_reference(parent->instance.id));
    set(world, joint, "part1", value_reference(part->instance.id));
    world_set_parent(world, joint, &part->instance, NULL);
    if (!limb->joint) return true;
    Vec3 pivot = pose_inverse(limb->mount).position, at = pose_apply(part->pose, pivot);
    Vec3 along = vec3_unit_or(vec3_sub(part->pose.position, at), UP);
    world_rename(world, joint, limb->joint, NULL);
    set(world, joint, "pivot0", value_vector(pose_unapply(parent->pose, at)));
    set(world, joint, "pivot1", value_vector(pivot));
    set(world, joint, "axis", value_vector(quat_unrotate(parent->pose.orientation, along)));
    set(world, joint, "limitsEnabled", value_bool(true));
    set(world, joint, "upperAngle", value_number(SWING));
    set(world, joint, "twistLimitsEnabled", value_bool(true));
    set(world, joint, "twistLowerAngle", value_number(-TWIST));
    set(world, joint, "twistUpperAngle", value_number(TWIST));
    return true;
}

static PhysVelocity velocity_at(const World *world, const Character *character, Vec3 point) {
    const MoverState *state = &character->state;
    float height = character->settings.params.height;
    float rate = TIPPING * sqrtf(vec3_length(world_workspace(world)->gravity) / height);
    if (!state->grounded || vec3_length(state->velocity) > rate * height / 2)
        return (PhysVelocity){character_velocity(character)};
    Vec3 back = world->def.flat ? vec3(state->facing.x > 0 ? -1 : 1, 0, 0) : vec3_neg(state->facing);
    Vec3 spin = vec3_scale(vec3_cross(UP, back), rate), feet = vec3_add_scaled(state->position, UP, -height / 2);
    return (PhysVelocity){vec3_add(character_velocity(character), vec3_cross(spin, vec3_sub(point, feet))), spin};
}

/* Limbs that begin inside each other would be thrown apart. In a flat world nearly all do. */
static bool spare_overlaps(World *world, Part *const *parts, uint32_t count, Error *err) {
    for (uint32_t i = 0; i < count; i++) {
        PhysPlaced placed = {part_shape(parts[i]), parts[i]->pose};
        for (uint32_t j = 0; j < i; j++) {
            PhysShape other = part_shape(parts[j]);
            if (!world->def.flat &&
                phys_placed_distance(world->physics, &placed, &other, parts[j]->pose, PART_MIN_SIZE) >= 0)
                continue;
            Instance *pass = world_new(world, &no_collision_class.class, err);
            if (!pass) return false;
            set(world, pass, "part0", value_reference(parts[j]->instance.id));
            set(world, pass, "part1", value_reference(parts[i]->instance.id));
            world_set_parent(world, pass, &parts[i]->instance, NULL);
        }
    }
    return true;
}

/* The limbs have one density, and together the character's mass. */
static bool build(World *world, const Character *character, Model *body, Error *err) {
    Skeleton skeleton;
    Layers layers;
    Pose poses[RIG_MAX_LIMBS];
    Part *parts[RIG_MAX_LIMBS];
    skeleton.count = 0;
    skeleton_take(&skeleton, world, character);
    character_layers(world, character, (double)world->tick, &layers);
    skeleton_pose(&skeleton, world, &layers, poses);
    float volume = 0, mass = character_inertia(world, &character->settings.params);
    for (uint32_t i = 0; i < skeleton.count; i++) {
        PhysShape shape = limb_shape(&skeleton.limbs[i]);
        volume += phys_shape_mass(&shape).mass;
    }
    for (uint32_t i = 0; i < skeleton.count; i++) {
        const Limb *limb = &skeleton.limbs[i];
        if (!(parts[i] = make_limb(world, character, limb, &body->instance, err))) return false;
        set(world, &parts[i]->instance, "density", value_number(mass / volume));
        set(world, &parts[i]->instance, "cframe", value_pose(pose_mul(character_pose(world, character), poses[i])));
        part_keep_velocity(parts[i], velocity_at(world, character, parts[i]->pose.position));
        if (i && !join(world, limb, parts[limb->parent], parts[i], err)) return false;
        if (!i) body->primary_part = parts[0]->instance.id;
    }
    return spare_overlaps(world, parts, skeleton.count, err);
}

Instance *ragdoll_begin(World *world, Character *character, Error *err) {
    Instance *instance = &character->settings.instance, *body = world_instance(world, character->ragdoll);
    if (body || !(body = world_new(world, &ragdoll_class, err))) return body;
    body->unsaved = true;
    if (!build(world, character, (Model *)body, err) || !world_set_parent(world, body, instance, err)) {
        world_destroy(world, body);
        return NULL;
    }
    seat_leave(world, character);
    if (character->proxy) links_restart(world, character->proxy->links);
    mover_let_go(&character->state);
    if (!character_is_dead(character)) character->state.state = STATE_PLATFORM_STANDING;
    character->state.ground = NO_INSTANCE;
    character->state.grounded = character->client_moved = false;
    character->state.shove.speed = character->state.landing_speed = 0;
    character->ragdoll = body->id;
    character->ragdoll_jumps = character->jumps;
    world->crowd->stale = true;
    character_notify(world, instance, "ragdollBody");
    return body;
}

void ragdoll_end(Characters *characters, World *world, Character *character) {
    if (!character->ragdoll.generation) return;
    Instance *body = world_instance(world, character->ragdoll);
    if (body) world_destroy(world, body);
    character->ragdoll = NO_INSTANCE;
    if (character->state.state == STATE_PLATFORM_STANDING) character->state.state = STATE_FALLING;
    world_flush(world);
    /* It may have fallen only a little way yet, so the floor is looked for below. */
    Vec3 center = character_pose(world, character).position, down = vec3(0, -character->settings.params.height / 2, 0);
    QueryOptions options = query_cast_options();
    options.skip_characters = true;
    options.ignore = (InstanceList){&character->settings.instance.id, 1};
    QueryHit floor;
    world_raycast(world, center, down, &options, &floor, NULL);
    characters_place(characters, world, character, floor.instance ? floor.position : vec3_add(center, down));
    character_notify(world, &character->settings.instance, "ragdollBody");
}

bool ragdoll_step(Characters *characters, World *world, Character *character) {
    if (!character->ragdoll.generation) return false;
    Model *body = (Model *)world_instance(world, character->ragdoll);
    const Part *root = body && body->instance.active ? world_part(world, body->primary_part) : NULL;
    if (!root) {
        ragdoll_end(characters, world, character);
        return false;
    }
    if (character->jumps != character->ragdoll_jumps)
        world_pivot_to(world, &body->instance,
                       (Pose){character_pose(world, character).position, world_part_pose(world, root).orientation});
    character->ragdoll_jumps = character->jumps;
    character->state.position = world_flatten(world, world_part_pose(world, root).position);
    character->state.velocity = world_part_velocity(world, root).linear;
    character->state.carried = character->slip = character->jostled = VEC3_ZERO;
    proxy_follow(world, character, character->state.velocity);
    world->crowd->stale = true;
    return true;
}
