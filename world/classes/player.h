#pragma once

#include "world/character/input.h"
#include "world/world.h"

enum { PLAYER_MAX_CHOSEN = 32, PLAYER_MAX_NEAR = 12 };

typedef struct Player {
    Instance instance;
    uint64_t user_id;
    uint32_t session;
    bool kicked;
    InstanceId character, respawn_location;
    InstanceId backpack;   /* none until it is first needed */
    uint64_t respawn_tick; /* 0 while its character lives */
    float ping;
    PlayerInput input;
    /* Parts that they may still own: by a script's choice, the latest first; and by being near, the nearest first. */
    InstanceId chosen[PLAYER_MAX_CHOSEN], nearest[PLAYER_MAX_NEAR];
} Player;

extern const Class players_class, player_class;
