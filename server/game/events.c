#include "server/game/events.h"

#include "server/game/fallen.h"
#include "world/assembly_state.h"
#include "world/character/proxy.h"

void game_events_begin(GameEvents *events, World *world) {
    events->queue.count = events->impacts.count = 0;
    world_collect_oldest(world, events->spent_remains);
    events->spent_remains = 0;
}

static void queue_touches(GameEvents *events, World *world) {
    PhysEvents physics = phys_world_events(world->physics);
    for (uint32_t i = 0; i < physics.touch_count; i++) {
        PhysTouch touch = physics.touches[i];
        GameEventKind kind = touch.began ? EVENT_TOUCHED : EVENT_TOUCH_ENDED;
        array_push(&events->queue, (GameEvent){kind, instance_id_unpack(touch.a), instance_id_unpack(touch.b)});
        array_push(&events->queue, (GameEvent){kind, instance_id_unpack(touch.b), instance_id_unpack(touch.a)});
    }
    phys_world_clear_touches(world->physics);
}

static void queue_impact(GameEvents *events, const World *world, const PhysImpact *hit, bool for_b) {
    InstanceId own = instance_id_unpack(for_b ? hit->b : hit->a), other = instance_id_unpack(for_b ? hit->a : hit->b);
    const Part *part = (const Part *)world_remains(world, own);
    if (!part || !class_is(part->instance.class, &part_class) || !part->reports_impacts) return;
    const Part *struck = (const Part *)world_remains(world, other);
    /* Floors and walls are the mover's business, whatever they did to the proxy. */
    if (!struck || (part->is_character && !part_is_loose(struck)) || (struck->is_character && !part_is_loose(part)))
        return;
    const Instance *firing = world_shown_as(world, &part->instance), *met = world_shown_as(world, &struck->instance);
    if (!firing || !met) return;
    Impact impact = {hit->point,
                     vec3_scale(hit->normal, for_b ? 1 : -1),
                     vec3_scale(hit->relative_velocity, for_b ? -1 : 1),
                     hit->impulse,
                     hit->area,
                     hit->time};
    if (world->def.flat) impact.point.z = world_part_pose(world, part).position.z;
    array_push(&events->queue, (GameEvent){EVENT_IMPACT, firing->id, met->id, events->impacts.count});
    array_push(&events->impacts, impact);
}

/* A part that pushes a character along meets its proxy anew in each step, but that is one impact. */
static bool goes_on_pushing(const World *world, uint64_t own, uint64_t other) {
    enum { PUSHING_TICKS = 10 };
    const Instance *shown = world_shown_as(world, world_instance(world, instance_id_unpack(own)));
    Character *character = shown ? world_character(world, shown->id) : NULL;
    const Part *part = world_part(world, instance_id_unpack(other));
    if (!character || !part || !part_is_loose(part)) return false;
    InstanceId root = world_part_root(world, part)->instance.id;
    bool again = instance_id_equal(character->struck_by, root) && world->tick < character->struck_tick + PUSHING_TICKS;
    character->struck_by = root;
    character->struck_tick = world->tick;
    return again;
}

void game_events_gather(GameEvents *events, World *world) {
    game_destroy_fallen(world);
    world_flush(world);
    queue_touches(events, world);
    PhysEvents physics = phys_world_events(world->physics);
    for (uint32_t i = 0; i < physics.impact_count; i++) {
        const PhysImpact *hit = &physics.impacts[i];
        if (goes_on_pushing(world, hit->a, hit->b) || goes_on_pushing(world, hit->b, hit->a)) continue;
        queue_impact(events, world, hit, false);
        queue_impact(events, world, hit, true);
    }
    array_each(InstanceId, id, &world->broken) array_push(&events->queue, (GameEvent){EVENT_BROKE, *id});
    events->spent_remains = world->remains.count;
}

void game_events_free(GameEvents *events) {
    array_free(&events->queue);
    array_free(&events->impacts);
}
