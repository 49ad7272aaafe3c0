/* Which players may know of an instance, which may change their copy of it, and which predicted it. */
#pragma once

#include "world/world.h"

/* The choices of the `replication` property. Each holds for the descendants too. */
typedef enum Replication { REPLICATE_AUTO, REPLICATE_ALWAYS, REPLICATE_CHOSEN, REPLICATE_NEVER } Replication;

/* At most the players that were present at its last change. */
typedef struct Audience {
    uint64_t owner;          /* a user id, or 0 */
    uint64_t prediction_key; /* or 0 */
    uint32_t count;
    InstanceId players[]; /* by index */
} Audience;

void world_audience_set(World *world, Instance *instance, InstanceId player, bool included);
bool world_audience_has(const Instance *instance, InstanceId player);
/* False, with the reason, unless it is where every client gets it. */
bool world_check_sent(const World *world, const Instance *instance, Error *err);
void world_set_owner(World *world, Instance *instance, uint64_t user_id);
static inline uint64_t world_owner(const Instance *instance) {
    return instance->audience ? instance->audience->owner : 0;
}

/* That of the nearest that has one, from itself upward. */
static inline uint64_t world_governing_owner(const World *world, const Instance *instance) {
    while (instance && !world_owner(instance)) instance = world_at(world, instance->parent);
    return instance ? world_owner(instance) : 0;
}

/* A prediction key is a hash of who made an instance and what it is, above the low 16 bits of the tick that it was made
 * in. The tick is kept apart since a late input shifts it. See script/prediction_keys.c. */
enum { PREDICTION_KEY_TICK_BITS = 16 };

void world_set_prediction_key(World *world, Instance *instance, uint64_t key);
static inline uint64_t world_prediction_key(const Instance *instance) {
    return instance->audience ? instance->audience->prediction_key : 0;
}
