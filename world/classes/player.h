#pragma once

#include "world/character/input.h"
#include "world/world.h"

typedef struct Player {
    Instance instance;
    uint64_t user_id;
    uint32_t session;
    bool kicked;
    InstanceId character, respawn_location;
    uint64_t respawn_tick; /* 0 while its character lives */
    float ping;
    PlayerInput input;
} Player;

extern const Class players_class, player_class;
