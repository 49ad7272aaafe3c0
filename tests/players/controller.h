/* A game with a character controller of its own: the mover, run on the world as the client draws it. */
#pragma once

#include "tests/players/game.h"

typedef struct Controller {
    Contestant *player;
    Mover mover;
    MoverState state;
    MoverInput input;
    uint32_t frame_ticks, ticks; /* it reports after this many steps; 0 for each */
    uint32_t teleports, launches;
    bool placed;
    /* A cheat's. */
    float haste; /* multiplies its speeds; 0 for 1 */
    bool ghostly;
    Vec3 glide; /* the velocity with which it ignores the world */
} Controller;

/* Returns once it moves the character. */
void controller_begin(Controller *controller, Contestant *player);
/* Each tick of the game is one step of the controller. */
void controller_run(Controller *controller, uint32_t ticks);
void controller_steer(Controller *controller, Vec3 way, uint8_t buttons);
/* Destroys the game too. */
void controller_end(Controller *controller);
