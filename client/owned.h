/* The mechanisms that the player owns: what the server has told of them, and setting them loose among the colliders. */
#pragma once

#include "client/colliders.h"
#include "proto/messages.h"
#include "proto/owned.h"

typedef struct ToldMember {
    OwnedMember told;
    Bytes rows;
    bool rows_are_new;
    InstanceId local; /* what it was when its mechanism was set going */
} ToldMember;

typedef struct ToldMechanism {
    uint32_t serial;
    Array(ToldMember) members;
    uint32_t jumps; /* as of the last state */
    bool running, ended;
} ToldMechanism;

/* All zero has heard nothing. */
typedef struct Owned {
    Array(ToldMechanism) mechanisms;
    uint64_t messages;
    char name[WORLD_MAX_NAME_BYTES + 1];
    OwnedState state; /* that came with the newest own state */
    uint32_t running_count;
} Owned;

/* Takes a MESSAGE_OWNED. A malformed one, or one that goes beyond the limits, fails `w`. */
void owned_read(Owned *owned, Wire *w);
/* Makes the mechanisms in the state loose, as they were then, and anchors all others again. */
void owned_load(Owned *owned, Colliders *colliders, const Replica *replica);
void owned_stop(Owned *owned, Colliders *colliders, const Replica *replica);
/* Has the next load write this instance's rows again. */
void owned_spoil(Owned *owned, InstanceId local);
void owned_free(Owned *owned);
