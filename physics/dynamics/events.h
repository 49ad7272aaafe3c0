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

void events_from_links(PhysWorld *physics, const ContactLink *links, uint32_t count);
void events_from_sensors(PhysWorld *physics);
void events_free(Events *events);
