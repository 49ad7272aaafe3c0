#include "world/character/crowd.h"
#include "world/classes/collision_group.h"

#include "base/sort.h"

#include <string.h>

void crowd_add(World *world, Character *character) {
    array_push(&world->crowd->members, character);
    world->crowd->stale = true;
}

void crowd_remove(World *world, Character *character) {
    Crowd *crowd = world->crowd;
    uint32_t kept = 0;
    array_each(Character *, member, &crowd->members)
        if (*member != character) crowd->members.items[kept++] = *member;
    crowd->members.count = kept;
    array_each(const InstanceId, part, &character->touches)
        array_push(&crowd->ended, (EndedTouch){character->settings.instance.id, *part});
    character->touches.count = crowd->by_x.count = 0;
    crowd->stale = true;
}

/* An integer that sorts as the float does. */
static uint32_t order_of(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits >> 31 ? ~bits : bits | UINT32_C(1) << 31;
}

static void sort_by_x(Crowd *crowd) {
    uint32_t count = crowd->shapes.count;
    array_reserve(&crowd->by_x, 2 * count);
    for (uint32_t i = 0; i < count; i++)
        crowd->by_x.items[i] = map_key(order_of(crowd->shapes.items[i].pose.position.x), i);
    sort_keys(crowd->by_x.items, crowd->by_x.items + count, count);
    crowd->by_x.count = count;
}

PhysShape mover_capsule(const MoverParams *params) {
    float radius = min_f(params->radius, params->height / 2);
    return (PhysShape){PHYS_CAPSULE, {radius, params->height / 2, radius}};
}

PhysFilter mover_filter(const World *world, const MoverParams *params) {
    return (PhysFilter){params->collision_layers, params->collision_mask,
                        world_group_index(world, params->collision_group), PHYS_SOLID | PHYS_QUERIED};
}

void crowd_refresh(World *world) {
    Crowd *crowd = world->crowd;
    if (!crowd->stale) return;
    crowd->stale = false;
    crowd->shapes.count = crowd->by_x.count = 0;
    crowd->widest = 0;
    bool blocking = false;
    array_each(Character *, member, &crowd->members) {
        const CharacterSettings *settings = &(*member)->settings;
        PhysPlaced placed = {mover_capsule(&settings->params),
                             {(*member)->state.position, QUAT_IDENTITY},
                             mover_filter(world, &settings->params),
                             instance_id_pack(settings->instance.id)};
        array_push(&crowd->shapes, placed);
        crowd->widest = max_f(crowd->widest, placed.shape.half.x);
        blocking |= settings->params.collide_with_characters;
    }
    if (blocking) sort_by_x(crowd);
}

void crowd_follow(World *world, uint32_t member) {
    world->crowd->shapes.items[member].pose.position = world->crowd->members.items[member]->state.position;
    world->crowd->stale = true;
}

void crowd_gather(const World *world, Aabb box, PhysFilter filter, bool blocks, PhysPlacedVisit *visit, void *context) {
    const Crowd *crowd = world->crowd;
    /* Twice the radius leaves room for a step taken since they were sorted. */
    uint32_t first = order_of(box.min.x - 2 * crowd->widest), last = order_of(box.max.x + 2 * crowd->widest);
    uint32_t low = 0, high = crowd->by_x.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (crowd->by_x.items[middle] >> 32 < first)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < crowd->by_x.count && crowd->by_x.items[low] >> 32 <= last; low++) {
        uint32_t index = (uint32_t)crowd->by_x.items[low];
        const PhysPlaced *placed = &crowd->shapes.items[index];
        if (!aabb_overlaps(box, aabb_around(placed->pose.position, placed->shape.half))) continue;
        const Character *other = crowd->members.items[index];
        if ((blocks || other->settings.params.collide_with_characters) && !character_is_dead(other) &&
            phys_filters_meet(world->physics, filter, placed->filter))
            visit(context, placed);
    }
}

void crowd_note_alteration(World *world, Part *part, const Aabb *region) {
    part->alterations++;
    if (!part->collider.generation || world->tick >= world->crowd->watched_until) return;
    PhysPlaced placed = phys_collider_placed(world->physics, part->collider);
    if (placed.filter.flags & (PHYS_SOLID | PHYS_FLUID))
        array_push(&world->crowd->alterations,
                   (Alteration){part->instance.id, region ? *region : phys_shape_bounds(&placed.shape, placed.pose),
                                world->tick});
}

void crowd_forget_alterations(World *world) {
    Crowd *crowd = world->crowd;
    uint32_t old = 0;
    while (old < crowd->alterations.count && crowd->alterations.items[old].tick + ALTERATION_TICKS < world->tick) old++;
    if (!old) return;
    crowd->alterations.count -= old;
    memmove(crowd->alterations.items, crowd->alterations.items + old, crowd->alterations.count * sizeof(Alteration));
}

void crowd_free(World *world) {
    Crowd *crowd = world->crowd;
    array_free(&crowd->alterations);
    array_free(&crowd->members);
    array_free(&crowd->spawns);
    array_free(&crowd->ended);
    array_free(&crowd->shapes);
    array_free(&crowd->by_x);
    free(crowd);
}

void character_notify(const World *world, const Instance *instance, const char *property) {
    world_notify(world, (Change){CHANGE_PROPERTY, .instance = instance,
                                 .property = class_find_property(instance->class, property, NULL)});
}
