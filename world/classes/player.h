#pragma once

#include "world/character/input.h"
#include "world/world.h"

enum { PLAYER_MAX_CHOSEN = 32, PLAYER_MAX_NEAR = 12 };

typedef struct Player {
    Instance instance;
    uint64_t user_id;
    uint32_t session;
    bool kicked;
    uint32_t open_calls; /* of RemoteFunctions */
    InstanceId character, respawn_location, team;
    InstanceId backpack;   /* none until it is first needed */
    uint64_t respawn_tick; /* 0 while its character lives */
    float ping;
    PlayerInput input;
    /* Parts that they may still own: by a script's choice, the latest first; and by being near, the nearest first. */
    InstanceId chosen[PLAYER_MAX_CHOSEN], nearest[PLAYER_MAX_NEAR];
} Player;

typedef struct PlayerList {
    Instance instance;
    StringList shared_attributes;
} PlayerList;

extern const Class players_class, player_class;

/* Whether clients are sent that attribute. Those of `Players` and of a Player are private until the game shares them.
 */
bool attribute_is_shared(const World *world, const Instance *instance, const char *name);
