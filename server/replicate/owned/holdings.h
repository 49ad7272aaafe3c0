/* Chooses what one player's client predicts, as far as it fits. See docs/guides/prediction.md. It only reads the world.
 */
#pragma once

#include "proto/owned.h"
#include "server/replicate/replicator.h"

typedef struct FedMechanism {
    uint64_t shape; /* the hash of its members */
    uint32_t serial, member_count;
    uint32_t next_member; /* whose properties are looked at first, so that all get a turn when not all fit */
} FedMechanism;

/* The roots that were predicted the last time. They are kept a little longer than they would be taken. */
typedef struct HeldBefore {
    InstanceId roots[MECHANISM_MAX_BODIES];
    uint32_t count;
} HeldBefore;

typedef struct Holdings {
    const Instance *members[OWNED_MAX_MEMBERS];
    FedMechanism mechanisms[MECHANISM_MAX_BODIES];
    const Part *roots[MECHANISM_MAX_BODIES];
    uint32_t count, member_count, body_count, joint_count, part_count;
    OwnedRiders riders;
    float room; /* bytes left in a state */
} Holdings;

/* `room` is in bytes. */
void holdings_choose(Holdings *held, HeldBefore *before, const World *world, const Player *player, const Viewer *viewer,
                     float room);
OwnedMember holdings_member(const World *world, const Instance *instance);
