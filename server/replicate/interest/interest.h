/* Who may see each instance, and what decides whether it is near enough to send. */
#pragma once

#include "base/bitset.h"
#include "server/replicate/interest/grid.h"
#include "server/replicate/replicator.h"

typedef struct Interest {
    Bitset shown, global, guarded, welded; /* of the entries, for passes that should not touch them all */
    Grid grid;
    float radius; /* of streaming, or 0 */
} Interest;

uint32_t interest_guard(const World *world, const Instance *instance);
/* After its parent's entry and its own place are up to date. */
void interest_update(Replicator *replicator, const Instance *instance);
void interest_move(Replicator *replicator, uint32_t index, Vec3 position);
void interest_forget(Replicator *replicator, uint32_t index);
void interest_follow_radius(Replicator *replicator);
/* Whether it is shown, and not hidden from this viewer; and whether it is also near enough. */
bool interest_allows(const Viewer *viewer, uint32_t index);
bool interest_wants(const Viewer *viewer, uint32_t index);
void interest_free(Interest *interest);
