/* Whose client predicts what. See docs/guides/prediction.md. The world is flushed. */
#pragma once

#include "world/classes/player.h"
#include "world/constraint.h"

/* Also the most that one client predicts in all. */
enum {
    MECHANISM_MAX_BODIES = 32,
    MECHANISM_MAX_PARTS = 256,
    MECHANISM_MAX_CONSTRAINTS = 384,
    MECHANISM_MAX_JOINTS = 64
};

/* A loose assembly, and all the loose ones that are jointed to it, directly or not. It ends at characters. */
typedef struct Mechanism {
    uint32_t body_count, part_count, constraint_count, joint_count;
    const Part *roots[MECHANISM_MAX_BODIES];
    const Part *parts[MECHANISM_MAX_PARTS]; /* each assembly's together, its root first */
    const Constraint *constraints[MECHANISM_MAX_CONSTRAINTS];
} Mechanism;

/* False if the part is not loose, or the mechanism is beyond the limits. */
bool mechanism_find(const World *world, const Part *start, Mechanism *mechanism, Error *err);
/* NULL if nobody owns it. */
Player *mechanism_owner(const World *world, const Mechanism *mechanism);
/* Makes one of its parts speak for it. `owner` may be NULL. */
void mechanism_assign(World *world, const Mechanism *mechanism, Part *part, Ownership ownership, const Player *owner);
/* For a part that is in no mechanism yet, or to follow mechanism_assign. */
void ownership_choose(World *world, Part *part, Ownership ownership, Player *owner);

/* A joint whose frames stay as they were set up, unlike a mover's. */
static inline const Jointed *constraint_as_joint(const Constraint *constraint) {
    const ConstraintClass *kind = constraint_kind(constraint);
    return kind->describe && !kind->mover ? (const Jointed *)constraint : NULL;
}
/* It bears on motion, and only a client that predicts the instance is told of it. */
bool property_is_for_owner(const Instance *instance, const Property *property);
