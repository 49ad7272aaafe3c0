/* The broad phase. Every collider has a fat box that holds its next step, and only one whose box has moved searches
 * for pairs, so what is fixed, asleep or slow costs nothing. */
#pragma once

#include "physics/broadphase/tree.h"
#include "physics/physics.h"

enum { FIXED_TREE, MOVING_TREE, TREE_COUNT };

typedef struct Broadphase {
    Array(Aabb) fat_boxes; /* by collider */
    Tree trees[TREE_COUNT];
    IndexArray edited_bodies, edited_colliders; /* which wait for boxes_refresh */
    IndexArray moved;                           /* colliders that wait for the search for pairs */
} Broadphase;

/* Takes in all edits. Afterwards the trees hold every collider where it now is, ready to be searched. */
void boxes_refresh(PhysWorld *physics);
/* Makes a body's fat boxes hold its next step, and also its last if asked. True if any changed. Safe in a job. */
bool boxes_fit(PhysWorld *physics, uint32_t body, bool last_step_too);
/* Tells the trees of these bodies' boxes that changed. */
void boxes_submit(PhysWorld *physics, const uint32_t *bodies, uint32_t count);
void boxes_find_pairs(PhysWorld *physics);
void boxes_free(Broadphase *broadphase);
