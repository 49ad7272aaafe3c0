/* Which players may know of an instance, and which may change their copy of it. The replicator acts on it. */
#pragma once

#include "world/world.h"

/* The choices of the `replication` row. Each holds for the descendants too. */
typedef enum Replication { REPLICATE_AUTO, REPLICATE_ALWAYS, REPLICATE_CHOSEN, REPLICATE_NEVER } Replication;

/* At most the players that were present at its last change. */
typedef struct Audience {
    uint64_t owner; /* a user id, or 0 */
    uint32_t count;
    InstanceId players[]; /* by index */
} Audience;

void world_audience_set(World *world, Instance *instance, InstanceId player, bool included);
bool world_audience_has(const Instance *instance, InstanceId player);
void world_set_owner(World *world, Instance *instance, uint64_t user_id);
static inline uint64_t world_owner(const Instance *instance) {
    return instance->audience ? instance->audience->owner : 0;
}
