#pragma once

#include "world/world.h"

typedef struct Player {
    Instance instance;
    uint64_t user_id;
    uint32_t session;
    bool kicked;
} Player;

extern const Class players_class, player_class;
