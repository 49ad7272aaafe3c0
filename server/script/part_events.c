/* Tells scripts what the step did to parts and constraints, and what blasts hit. */
#include "server/script/host.h"
#include "world/classes/explosion.h"

static int push_impact(lua_State *lua, const Impact *impact, const Instance *other) {
    const Attribute fields[] = {
        {"point", value_vector(impact->point)},
        {"normal", value_vector(impact->normal)},
        {"relativeVelocity", value_vector(impact->relative_velocity)},
        {"impulse", value_number(impact->impulse)},
        {"area", value_number(impact->area)},
        {"time", value_number(impact->time)},
    };
    push_fields(lua, fields, COUNT_OF(fields));
    push_instance(lua, other);
    lua_setfield(lua, -2, "other");
    return 1;
}

static int push_hit(lua_State *lua, const Instance *thing, float distance) {
    push_instance(lua, thing);
    push_value(lua, value_number(distance));
    return 2;
}

void part_deliver_events(Scripts *scripts, const GameEvents *events) {
    static const char *const signals[] = {[EVENT_TOUCHED] = "touched",
                                          [EVENT_TOUCH_ENDED] = "touchEnded",
                                          [EVENT_IMPACT] = "impact",
                                          [EVENT_BROKE] = "broke",
                                          [EVENT_HIT] = "hit"};
    lua_State *lua = scripts->sandbox->main;
    array_each(const GameEvent, event, &events->queue) {
        if (!push_heard_signal(scripts, world_instance(scripts->world, event->instance), signals[event->kind]))
            continue;
        const Instance *other = world_remains(scripts->world, event->other);
        if (event->kind == EVENT_IMPACT)
            signal_fire(lua, push_impact(lua, &events->impacts.items[event->impact], other));
        else if (event->kind == EVENT_HIT)
            signal_fire(lua, push_hit(lua, other, event->distance));
        else
            signal_fire(lua, event->kind == EVENT_BROKE ? 0 : push_instance(lua, other));
    }
}

static const ApiMember explosion_members[] = {
    SIGNAL("hit", "thing: Part|Character, distance: number",
           "Once for each within `blastRadius`, the nearest first. The distance is to its surface."),
};

const ClassApi explosion_api = {&explosion_class, {"Explosion", TAG_NONE, MEMBERS(explosion_members)}};
