#include "world/character/proxy.h"

#include "world/character/crowd.h"
#include "world/constraint.h"

static const Class proxy_class = {
    .name = "CharacterProxy",
    .base = &part_class,
    .size = sizeof(Proxy),
    .flags = CLASS_BUILT_IN | CLASS_SERVER_ONLY | CLASS_PROXY,
};

Part *proxy_of(World *world, Character *character) {
    if (character->proxy) return character->proxy;
    Proxy *proxy = (Proxy *)world_new(world, &proxy_class, NULL);
    if (!proxy) return NULL;
    proxy->character = character->settings.instance.id;
    Part *part = character->proxy = &proxy->part;
    part->shape = SHAPE_CAPSULE;
    part->is_character = part->reports_impacts = true;
    part->anchored = part->can_collide = part->can_touch = part->can_query = false;
    /* Its feet are the mover's business. */
    part->friction = 0;
    PartRare *rare = world_own_rare(&part->instance);
    rare->friction_combine = PHYS_MULTIPLY;
    rare->angular_factor = VEC3_ZERO;
    rare->gravity_scale = 0;
    array_push(&world->crowd->proxies, part->instance.id);
    return part;
}

static void take_shape(World *world, Part *part, const MoverParams *params) {
    PartRare *rare = world_own_rare(&part->instance);
    Vec3 size = vec3_scale(mover_capsule(params).half, 2);
    float mass = character_inertia(world, params);
    if (vec3_equal(size, part->size) && mass == rare->mass_override &&
        part->collision_group == params->collision_group && rare->collision_layers == params->collision_layers &&
        rare->collision_mask == params->collision_mask)
        return;
    part->size = size;
    rare->mass_override = mass;
    rare->collision_layers = params->collision_layers;
    rare->collision_mask = params->collision_mask;
    strings_release(&world->strings, part->collision_group);
    part->collision_group = strings_intern(&world->strings, params->collision_group);
    world_mark(world, &part->instance, EFFECT_COLLIDER);
}

void proxy_activate(World *world, Character *character) {
    Part *part = character->proxy;
    take_shape(world, part, &character->settings.params);
    if (part->instance.active) return;
    part->pose = character_pose(world, character);
    part_keep_velocity(part, (PhysVelocity){mover_velocity(&character->state)});
    part->instance.active = true;
    world_mark(world, &part->instance, EFFECT_ASSEMBLY);
}

void proxy_deactivate(World *world, Character *character) {
    Part *part = character->proxy;
    if (!part || !part->instance.active) return;
    assembly_deactivate_part(world, &part->instance);
    part->instance.active = part->can_collide = false;
}

void proxies_collect(World *world) {
    Crowd *crowd = world->crowd;
    uint32_t kept = 0;
    array_each(const InstanceId, id, &crowd->proxies) {
        Proxy *proxy = (Proxy *)world_instance(world, *id);
        if (world_instance(world, proxy->character))
            crowd->proxies.items[kept++] = *id;
        else
            world_destroy(world, &proxy->part.instance);
    }
    crowd->proxies.count = kept;
}
