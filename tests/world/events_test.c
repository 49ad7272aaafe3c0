#include "server/game/events.h"
#include "tests/world/build.h"

static void tick(GameEvents *events, World *world) {
    game_events_begin(events, world);
    world_step(world);
    game_events_gather(events, world);
}

Test(events, remains_last_until_their_touch_has_ended) {
    World *world = weightless_world();
    GameEvents events = {0};
    set(world, cube(world, VEC3_ZERO, true), "canCollide", value_bool(false));
    InstanceId id = cube(world, vec3(1, 0, 0), false)->instance.id;
    tick(&events, world);
    expect(events.queue.count == 2 && events.queue.items[0].kind == EVENT_TOUCHED);
    world_destroy(world, world_instance(world, id));
    tick(&events, world);
    expect(events.queue.count == 2 && events.queue.items[1].kind == EVENT_TOUCH_ENDED && world_remains(world, id));
    tick(&events, world);
    expect(!events.queue.count && !world_remains(world, id));
    game_events_free(&events);
    world_free(world);
}

Test(events, only_a_part_that_asks_gets_an_impact_as_it_saw_it) {
    for (int asker = 0; asker < 2; asker++) {
        World *world = weightless_world();
        GameEvents events = {0};
        Part *parts[] = {cube(world, VEC3_ZERO, true), cube(world, vec3(2.5f, 0, 0), false)};
        set(world, parts[1], "velocity", value_vector(vec3(-60, 0, 0)));
        world_part_report_impacts(world, parts[asker], true);
        tick(&events, world);
        expect(events.impacts.count == 1 && array_last(&events.queue).kind == EVENT_IMPACT);
        expect(instance_id_equal(array_last(&events.queue).instance, parts[asker]->instance.id));
        Impact impact = events.impacts.items[0];
        expect_vec3(impact.normal, vec3(asker ? 1 : -1, 0, 0), 1e-4);
        expect_vec3(impact.relative_velocity, vec3(asker ? 60 : -60, 0, 0), 0.01);
        expect_near(impact.point.x, 1, 0.3);
        expect_near(impact.time, 0.5 / 60, 0.001);
        game_events_free(&events);
        world_free(world);
    }
}
