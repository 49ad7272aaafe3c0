/* What playing tracks pass and come to as the ticks go by. */
#pragma once

#include "world/rig/animator.h"

typedef struct TrackEvent {
    const char *signal;
    InstanceId track, marker;
} TrackEvent;

typedef Array(TrackEvent) TrackEvents;

/* Adds those from that tick to the world's, and stops the tracks that have ended. */
void tracks_advance(World *world, uint64_t from_tick, TrackEvents *events);
