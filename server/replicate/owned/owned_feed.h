/* Tells one player's client of the mechanisms that it predicts: reliably what those are made of, and with each own
 * state how they move. It only reads the world. */
#pragma once

#include "server/replicate/owned/holdings.h"

/* All zero has told of nothing. */
typedef struct OwnedFeed {
    FedMechanism fed[MECHANISM_MAX_BODIES];
    uint32_t property_hashes[OWNED_MAX_MEMBERS]; /* of their members, one after another */
    uint32_t count, last_serial;
    HeldBefore before;
    uint64_t messages;
    float debt; /* reliable bytes that its share of the budget has yet to cover */
} OwnedFeed;

/* Sends what has changed, and adds a block to the own state in `w`. Returns the bytes that it sent. */
uint32_t owned_feed_send(OwnedFeed *feed, const World *world, const Player *player, const Viewer *viewer, Sender sender,
                         Wire *w);
