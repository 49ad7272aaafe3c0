/* Welded parts are one body, so the solver never sees a weld. After each step, the loads on a cluster are traced
 * through its welds instead. This is done only for watched clusters: those with a weld that can break or was read. */
#pragma once

#include "world/constraint.h"

struct WeldLoads *weld_loads_create(void);
void weld_loads_free(World *world);
/* Whether a weld on this part needs its cluster watched. */
bool weld_loads_wanted(const Part *part);
void weld_loads_watch(World *world, Part *part, bool watched);
/* Has a watched part's cluster worked out after the next step, even if nothing strikes it. */
void weld_loads_review(World *world, const Part *part);
/* The same for all watched parts, whose weights have changed. */
void weld_loads_review_all(World *world);
/* Notes an impulse on a watched part that no contact or joint gives. */
void weld_loads_push(World *world, const Part *part, Vec3 point, Vec3 impulse, Vec3 angular_impulse);
/* Notes a constraint with a joint, in case that it pulls on a watched part. */
void weld_loads_bear(World *world, Constraint *constraint);
/* Follows the physics' step. Breaks overloaded welds, and leaves the world flushed. */
void weld_loads_step(World *world);
/* The weld with its `force` and `torque` known. The first call has its cluster watched, and counts only weight. */
const Weld *weld_loads_read(const World *world, const Weld *weld);
