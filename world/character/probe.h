/* What the mover's files share: questions about the obstacles near the capsule, and ways of moving among them. */
#pragma once

#include "world/character/mover.h"

typedef struct Bump {
    const Part *part; /* NULL for another character */
    Vec3 point, normal;
    float distance; /* travelled, or between the two; negative for an overlap */
    bool loose, pushes;
    uint64_t user;
} Bump;

/* ---- probe.c ---- */

/* Worked out from the numbers that clients get, and as they do, so that it rounds alike. */
Pose probe_pose(const World *world, const Part *part);
/* Faster than a part that is settling, or shaking on the spot. */
bool probe_is_moving(const World *world, const Part *part);
/* Forgets the obstacles. Each question gathers those that it needs. */
void probe_begin(Mover *mover, InstanceId self, const MoverParams *params, Vec3 position);
/* Makes `obstacles` hold all that meets the box. */
void probe_cover(Mover *mover, Aabb box);
/* From now on the passers that push are where they were this share of a tick ago. Forgets the holds. */
void probe_rewind(Mover *mover, float share);
/* How far the capsule gets. The distance is negative if it is already a little too close. */
bool probe_sweep(Mover *mover, Vec3 from, Vec3 motion, Bump *bump);
bool probe_ray(Mover *mover, Vec3 from, Vec3 motion, Bump *bump);
/* The solid things that the capsule is in, to a depth that matters. Returns how many. */
uint32_t probe_overlaps(Mover *mover, Vec3 position, Bump bumps[MOVER_MAX_PLANES]);
/* Whether it would be in a solid part there. */
bool probe_is_buried(Mover *mover, Vec3 position);
/* The nearest side of a climbable part within arm's reach, or within `reach`. */
bool probe_ladder(Mover *mover, Vec3 position, Bump *ladder);
bool probe_ladder_within(Mover *mover, Vec3 position, float reach, Bump *ladder);
/* The water part that holds the point, or NULL. */
const Part *probe_water(Mover *mover, Vec3 point);

static inline void planes_add(Planes *planes, Vec3 normal) {
    if (planes->count < MOVER_MAX_PLANES) planes->normals[planes->count++] = normal;
}

static inline bool is_floor(const Mover *mover, Vec3 normal) { return normal.y >= mover->least_floor_y; }

/* ---- slide.c ---- */

typedef struct Slide {
    Vec3 position, velocity;
    Vec3 left;  /* of the motion, when it landed */
    Bump floor; /* if `grounded` */
    bool grounded;
} Slide;

/* Out of what it overlaps, as far as other things let it. It is grounded if a floor lifted it. */
Slide slide_out(Mover *mover, Vec3 position, bool airborne);
/* Through the air or water. With `lands` it stops on the first floor. */
Slide slide_freely(Mover *mover, Vec3 position, Vec3 velocity, Vec3 motion, bool lands);
/* Along the ground, up steps and down slopes; `motion` is level. */
Slide slide_on_foot(Mover *mover, Vec3 position, float foothold, Vec3 velocity, Vec3 motion);
bool slide_can_stand(Mover *mover, const Bump *bump);
/* The height that a floor gains at most in a unit of level distance. */
float slide_steepest_rise(const Mover *mover);

/* ---- pushed.c: each returns the new position ---- */

/* Through other characters, as far as parts let it. */
Vec3 pushed_aside(Mover *mover, Vec3 position, Vec3 way);
/* Back to the side that it came from of any still part that its floor has carried it into. */
Vec3 pushed_by_still_parts(Mover *mover, Vec3 position, Vec3 ridden);
/* By all but the end of the passers' way through the tick, in which its floor has carried it by `ridden`. */
Vec3 pushed_by_passers(Mover *mover, Vec3 position, Vec3 ridden, bool airborne);
/* To the nearest free place, if it is left too deep in a part. */
Vec3 pushed_free(Mover *mover, Vec3 position);
Vec3 pushed_off_seat(Mover *mover, Vec3 position, const Part *seat, Vec3 wish);
