#include "world/classes/explosion.h"

#include "world/classes/containers.h"
#include "world/classes/part.h"

#define LARGEST_RADIUS 1e4

enum { SENT = PROPERTY_REPLICATED, AMOUNT = PROPERTY_POSITIVE };

static const Property properties[] = {
    {FIELD("position", TYPE_VECTOR, Explosion, position), RANGE(-PART_MAX_COORDINATE, PART_MAX_COORDINATE),
     .flags = SENT | PROPERTY_POINT, .doc = "Its centre, in world space."},
    {FIELD("blastRadius", TYPE_NUMBER, Explosion, blast_radius), .initial.number = 8, .metric.number = 2.25,
     RANGE(0, LARGEST_RADIUS), .flags = SENT | AMOUNT | PROPERTY_METRIC,
     .doc = "How far it reaches. Its pressure and damage fall evenly to 0 there."},
    {FIELD("blastPressure", TYPE_NUMBER, Explosion, blast_pressure), .initial.number = 10000, .metric.number = 50000,
     RANGE(0, 1e12), .flags = SENT | AMOUNT | PROPERTY_METRIC,
     .doc = "The force at its centre on each unit of area that faces it, for one tick."},
    {FIELD("breakRadius", TYPE_NUMBER, Explosion, break_radius), RANGE(0, LARGEST_RADIUS), .flags = AMOUNT,
     .doc = "Welds and joints within this distance break, however strong they are."},
    {FIELD("damage", TYPE_NUMBER, Explosion, damage), RANGE(0, 1e15), .flags = AMOUNT,
     .doc = "What a character at its centre takes, as by `takeDamage`."},
    {FIELD("blockedByWalls", TYPE_BOOL, Explosion, blocked_by_walls),
     .doc = "It does nothing to what is hidden from it behind a solid part."},
};

static void activate(World *world, Instance *instance) {
    Explosion *explosion = (Explosion *)instance;
    if (!explosion->listed) array_push(&world->explosions, instance->id);
    explosion->listed = true;
}

const Class explosion_class = {
    .name = "Explosion",
    .base = &instance_class,
    .size = sizeof(Explosion),
    PROPERTIES(properties),
    .activate = activate,

    .doc = "A blast. It goes off in the next step after it comes under `workspace`, and is destroyed 5 ticks later.",
};
