/* What walks.c, steering.c and planner.c share. */
#pragma once

#include "server/game/paths/paths.h"
#include "server/game/paths/search.h"
#include "world/character/crowd.h"

enum { JOSTLED_TICKS = 10 }; /* without getting nearer, before it tries to get past other characters */

typedef struct Walk {
    InstanceId character, target; /* the first is none in a vacant one, and the second for a walk to a point */
    float distance;               /* to keep from the target; negative for the default */
    Goal goal, planned;           /* the present one, and that of the last search */
    bool wanted, slow;            /* it waits for a search, and that is known to be a long one */
    Ending failure;               /* for the next step to tell of */
    Ending told;                  /* what a follower last said */
    uint64_t retry_tick;

    Route route;  /* empty while it has none */
    bool partial; /* it leads only as near as it can get */
    uint32_t next;
    Leap leap;        /* on a leg that is a jump */
    uint32_t watched; /* the leg further on that was last checked */
    uint64_t check_tick;
    uint8_t jumps;

    uint32_t strikes; /* how often it has been stuck near */
    Vec3 stuck_at;
} Walk;

typedef struct Lane {
    Search search;
    uint32_t walk, cursor; /* the second goes round the walks that wait */
    int64_t spent;
} Lane;

struct Paths {
    Array(Walk) walks; /* a character's `steering` names its own */
    IndexArray vacant;
    Array(Graph *) graphs;
    Lane lanes[GRAPH_LANES]; /* the first gives long searches over to the second, so that they hold up no short one */
    Surveyor checker;
    uint32_t check_cursor, serial;
    int64_t owed;
};

/* Brings a follower's goal up to date. False if its target is gone. */
bool walk_find_target(const World *world, Walk *walk, const Character *character);
/* It stands until it has a new one. */
void walk_drop_route(Walk *walk);
/* Ends the walk's search, if it has one under way. */
void paths_cancel(Paths *paths, const Walk *walk);
/* For a quick question on behalf of one character. */
Surveyor *paths_checker(Paths *paths, World *world, const Character *character);
/* In steering.c. */
void walk_steer(Paths *paths, World *world, Walk *walk, const Character *character, MoverInput *input);

static inline float walk_radius(const Character *character) {
    return mover_capsule(&character->settings.params).half.x;
}
static inline bool walk_is_jostled(const World *world, const Character *character) {
    return world->crowd->blocker_count && !world->def.flat && character->steering.stuck_ticks > JOSTLED_TICKS;
}
