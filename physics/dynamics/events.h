/* What a step reports. */
#pragma once

#include "base/array.h"
#include "physics/physics.h"
#include "physics/wide/records.h"

typedef struct Events {
    Array(PhysTouch) touches;
    Array(PhysImpact) impacts;
    Array(PhysLoad) loads;
    Array(PhysMove) moves;
    Array(uint64_t) broken;
} Events;

/* The sum of what a pair's contacts did, about B's centre. The anchor and the normal are weighted by pressure. */
typedef struct PairImpulse {
    Vec3 anchor, normal, impulse, moment, offset;
    float pressure, area;
} PairImpulse;

void pair_impulse_add(const PhysWorld *physics, PairImpulse *sum, const Contact *contact);
/* `sums` are for the links with LINK_FOLLOWED. */
void events_from_links(PhysWorld *physics, const ContactLink *links, uint32_t count, const PairImpulse *sums);
void events_from_sensors(PhysWorld *physics);
void events_free(Events *events);
