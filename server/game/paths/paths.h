/* Characters that find their own way: their orders, their routes, and the planning that they share. */
#pragma once

#include "world/character/character.h"

typedef struct Paths Paths;

enum { PATHS_WORK_PER_TICK = 40000 }; /* in the units of Mover.work. What one step of a search overruns is owed */

typedef enum Ending {
    ENDING_NONE,
    ENDING_THERE,
    ENDING_NO_WAY,
    ENDING_STUCK,
    ENDING_LOST, /* its target is gone */
    ENDING_DEAD,
} Ending;

Paths *paths_create(void);
/* Before the world is freed. Accepts NULL. */
void paths_destroy(Paths *paths);

void paths_walk_to(Paths *paths, World *world, Character *character, Vec3 point);
/* `target` is a Part or a Character. A negative distance stands for just beside it. */
void paths_follow(Paths *paths, World *world, Character *character, const Instance *target, float distance);

/* Once a tick, with the world flushed. Returns the work done. */
uint32_t paths_plan(Paths *paths, World *world);
/* Then for each character with STEER_PATH: sets the move and buttons, and returns what it has to tell. */
Ending paths_steer(Paths *paths, World *world, Character *character, MoverInput *input);
