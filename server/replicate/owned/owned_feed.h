/* Tells one player's client of the mechanisms that they own: reliably what those are made of, and with each own state
 * how they move. It only reads the world. */
#pragma once

#include "proto/owned.h"
#include "server/replicate/replicator.h"

typedef struct FedMechanism {
    uint64_t shape; /* the hash of its members */
    uint32_t serial, member_count;
    uint32_t next_member; /* whose properties are looked at first, so that all get a turn when not all fit */
} FedMechanism;

/* All zero has told of nothing. */
typedef struct OwnedFeed {
    FedMechanism fed[MECHANISM_MAX_BODIES];
    uint32_t property_hashes[OWNED_MAX_MEMBERS]; /* of their members, one after another */
    uint32_t count, last_serial;
    uint64_t messages;
    float debt; /* reliable bytes that its share of the budget has yet to cover */
} OwnedFeed;

/* Sends what has changed, and adds a block to the own state in `w`. Returns the bytes that it sent. */
uint32_t owned_feed_send(OwnedFeed *feed, const World *world, const Player *player, const Viewer *viewer, Sender sender,
                         Wire *w);
