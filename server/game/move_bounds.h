/* Bounds on where an honest character can be next, given where it has been. */
#pragma once

#include "server/game/scene.h"

typedef enum Foul { FOUL_NONE, FOUL_SPEED, FOUL_FLIGHT, FOUL_WALL } Foul;

/* Speeds, with sprinting; and gravity, which is negative when it pulls down, so that more is always more lenient. */
enum { LIMIT_WALK, LIMIT_AIR, LIMIT_JUMP, LIMIT_CLIMB, LIMIT_SWIM, LIMIT_FLY, LIMIT_GRAVITY, LIMIT_COUNT };

/* Heights are those of the capsule's centre, and times are in seconds. */
typedef struct MoveBounds {
    float limits[LIMIT_COUNT];
    Vec3 position;
    bool on_floor, afloat; /* the second on a ladder, in water or flying */

    float speed, slack; /* the most level speed that it can have, and the distance that it has in hand */

    float ceiling, rise; /* the highest that it can be by now, and how fast that goes up */
    float apex;          /* the highest that it can get before it lands */
    float thrown;        /* what is left of an upward speed that a script gave it */
    float floor, coyote; /* where it last stood, and for how long it can yet jump */
    float mark, marked;  /* an earlier height in this flight, and the time since */
    float peak, dive;    /* the height that its fall began at, and its speed then */
    float ascent;        /* the height that it has in hand while afloat */
    bool stalled;        /* a long frame has been forgiven in this flight */
} MoveBounds;

typedef struct Stretch {
    Vec3 to;
    float seconds, air_seconds; /* the most and the least that it can have taken */
    const Part *ridden;         /* the root of what it was on, or NULL, */
    Vec3 ridden_start;          /* and where that has since taken its last position */
    bool placed;                /* the server put it at the start */
    float travel;               /* see scene_gather */
} Stretch;

/* All but the limits begin anew. `mover` is that of the scene in which the footing was found. */
void move_bounds_begin(MoveBounds *bounds, const Mover *mover, Vec3 position, Vec3 velocity, const Footing *footing);
void move_bounds_launch(MoveBounds *bounds, Vec3 velocity);
/* Follows probe_begin. After a foul the bounds is of no more use. */
Foul move_bounds_check(MoveBounds *bounds, const Scene *scene, const Stretch *stretch, Footing *footing);
