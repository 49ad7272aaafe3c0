/* What happened during a tick, as plain arrays for scripts and observers. The same on every run. */
#pragma once

#include "world/world.h"

typedef enum GameEventKind { EVENT_TOUCHED, EVENT_TOUCH_ENDED, EVENT_IMPACT, EVENT_BROKE, EVENT_HIT } GameEventKind;

/* Either instance may have been destroyed: world_remains finds both for as long as the event lasts. */
typedef struct GameEvent {
    GameEventKind kind;
    InstanceId instance, other; /* `instance` fires it; a broken constraint has no `other` */
    uint32_t impact;            /* an index into `impacts` */
    float distance;             /* of what an explosion hit */
} GameEvent;

/* As the part that fires it saw it. */
typedef struct Impact {
    Vec3 point, normal;     /* the normal points from the other toward it */
    Vec3 relative_velocity; /* of the other, before solving */
    float impulse, area;
    float time; /* seconds into the step */
} Impact;

/* All zero is empty. */
typedef struct GameEvents {
    Array(GameEvent)
        queue; /* blasts; then touches as they happened, each once for either side; then impacts; then breaks */
    Array(Impact) impacts;
    uint32_t spent_remains; /* the oldest of the world's remains, which no later event can name */
} GameEvents;

/* Begins a tick, in place of world_collect: empties the queue, and collects the remains whose touches it ended. */
void game_events_begin(GameEvents *events, World *world);
/* Follows world_step: destroys fallen parts, and queues what the step and the edits before it did. A touch that a
 * later edit ends is queued in the next tick. */
void game_events_gather(GameEvents *events, World *world);
void game_events_free(GameEvents *events);
