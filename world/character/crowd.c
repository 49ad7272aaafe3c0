#include "world/character/crowd.h"
#include "world/classes/collision_group.h"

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
    character->touches.count = crowd->blocker_count = 0;
    crowd->stale = true;
}

PhysFilter mover_filter(const World *world, const MoverParams *params) {
    return (PhysFilter){params->collision_layers, params->collision_mask,
                        world_group_index(world, params->collision_group), PHYS_SOLID | PHYS_QUERIED};
}

void crowd_refresh(World *world) {
    Crowd *crowd = world->crowd;
    if (!crowd->stale) return;
    crowd->stale = false;
    crowd->shapes.count = crowd->blocks.count = crowd->blocker_count = 0;
    crowd->has_other_shapes = false;
    array_each(Character *, member, &crowd->members) {
        const CharacterSettings *settings = &(*member)->settings;
        PhysPlaced placed = {mover_capsule(&settings->params),
                             {(*member)->state.position, QUAT_IDENTITY},
                             mover_filter(world, &settings->params),
                             instance_id_pack(settings->instance.id)};
        if (settings->rigged) placed.pose.orientation = mover_orientation(&(*member)->state);
        crowd->has_other_shapes |= character_is_no_capsule(*member);
        array_push(&crowd->shapes, placed);
        array_push(&crowd->blocks, settings->params.collide_with_characters);
        crowd->blocker_count += settings->params.collide_with_characters;
    }
    crowd_grid_build(&crowd->grid, crowd->shapes.items, crowd->shapes.count, NULL);
    if (crowd->blocker_count && crowd->blocker_count < crowd->shapes.count)
        crowd_grid_build(&crowd->blocker_grid, crowd->shapes.items, crowd->shapes.count, crowd->blocks.items);
}

void crowd_follow(World *world, uint32_t member) {
    world->crowd->shapes.items[member].pose.position = world->crowd->members.items[member]->state.position;
    world->crowd->stale = true;
}

uint32_t crowd_find_blockers(const World *world, Aabb box, PhysFilter filter, bool blocks, uint32_t turn,
                             uint32_t found[CROWD_MAX_NEAR]) {
    const Crowd *crowd = world->crowd;
    if (!crowd->blocker_count) return 0;
    const CrowdGrid *grid = blocks || crowd->blocker_count == crowd->shapes.count ? &crowd->grid : &crowd->blocker_grid;
    /* A radius leaves room for a step taken since the grid was built. */
    uint32_t count = crowd_grid_find(grid, crowd->shapes.items, box, grid->reach, turn, found, CROWD_MAX_NEAR),
             kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!character_is_dead(crowd->members.items[found[i]]) && !crowd->members.items[found[i]]->ragdoll.generation &&
            phys_filters_meet(world->physics, filter, crowd->shapes.items[found[i]].filter))
            found[kept++] = found[i];
    return kept;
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
    array_free(&crowd->teams);
    array_free(&crowd->ended);
    array_free(&crowd->shapes);
    array_free(&crowd->blocks);
    array_free(&crowd->proxies);
    array_free(&crowd->payloads);
    map_free(&crowd->payload_places);
    crowd_grid_free(&crowd->grid);
    crowd_grid_free(&crowd->blocker_grid);
    memory_free(crowd);
}

void character_notify(const World *world, const Instance *instance, const char *property) {
    world_notify(world, (Change){CHANGE_PROPERTY, .instance = instance,
                                 .property = class_find_property(instance->class, property, NULL)});
}
