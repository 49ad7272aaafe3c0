/* The mechanisms that the player owns: what the server has told of them, and setting them loose among the colliders. */
#pragma once

#include "client/replica/colliders.h"
#include "proto/messages.h"
#include "proto/owned.h"

typedef struct MemberCopy {
    OwnedMember told;
    Bytes properties;
    bool properties_are_new;
    InstanceId local; /* what it was when its mechanism was set going */
} MemberCopy;

typedef struct MechanismCopy {
    uint32_t serial;
    Array(MemberCopy) members;
    uint32_t jumps; /* as of the last state */
    bool running, ended;
} MechanismCopy;

/* All zero has heard nothing. */
typedef struct Owned {
    Array(MechanismCopy) mechanisms;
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
/* Has the next load write this instance's properties again. */
void owned_spoil(Owned *owned, InstanceId local);
void owned_free(Owned *owned);
