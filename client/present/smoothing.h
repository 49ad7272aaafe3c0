/* What is drawn of the bodies that the client simulates, or has just ceased to. Whenever the source of a body's pose
 * changes, the difference is kept as an offset that fades, so nothing jumps. */
#pragma once

#include "client/replica/replica.h"
#include "proto/owned.h"

/* The turn is in the body's own axes, so that it stays with a wheel's axle. */
typedef struct Offset {
    Vec3 shift;
    Quat turn;
} Offset;

typedef struct SmoothedBody {
    InstanceId id, local;        /* of its root; without the second it is interpolated again */
    Pose before, after;          /* of the last tick that was simulated, */
    uint64_t number;             /* whose input this was */
    uint32_t jumps, local_jumps; /* teleports: the server's, and those of the copy */
    Offset correction, handover;
    float lag; /* once it is interpolated again: the seconds that its handover stands for */
} SmoothedBody;

typedef Array(SmoothedBody) SmoothedBodies;

/* What is interpolated, but is on one of them and is drawn with that. */
typedef struct Rider {
    InstanceId id, base;
    float share; /* of the base's lead that it is given, which eases in and out */
    bool aboard;
} Rider;

/* All zero is empty. */
typedef struct Smoothing {
    SmoothedBodies bodies, former; /* the second only during a rollback */
    double faded_tick;
    Map places; /* in `bodies`, by the index of the id */
    Array(Rider) riders;
    uint64_t comparisons; /* rollbacks that had something to compare, */
    float correction;     /* and the furthest that the last of them moved a body */
    InstanceId corrected; /* that body, and where it then was */
    Vec3 corrected_to;
} Smoothing;

/* The moment that is drawn. */
typedef struct Moment {
    double tick;   /* of the render time, from the welcome */
    double number; /* of inputs, with the share of a tick since the newest */
    float stud;
} Moment;

/* A rollback lists the simulated bodies anew between these two. The second is true if it compared any. */
void smoothing_begin(Smoothing *smoothing);
bool smoothing_settle(Smoothing *smoothing, const Replica *replica, Moment moment);
SmoothedBody *smoothing_add(Smoothing *smoothing, InstanceId id, const World *world, const Part *root, uint64_t number);
/* What was drawn as one instance is from now on drawn as another. */
void smoothing_rename(Smoothing *smoothing, InstanceId from, InstanceId to);
/* Follows the last smoothing_add of a rollback. */
void smoothing_take_riders(Smoothing *smoothing, const OwnedRiders *told);
/* After each simulated tick. */
void smoothing_record(Smoothing *smoothing, const World *world, uint64_t number);
/* `lead` is how many seconds the prediction is ahead of the render time. */
void smoothing_fade(Smoothing *smoothing, const Replica *replica, Moment moment, double elapsed, double lead);
/* As track_pose, with all of the above. */
bool smoothing_pose(const Smoothing *smoothing, const Replica *replica, const Node *node, Moment moment, Pose *pose);
bool smoothing_is_riding(const Smoothing *smoothing, const Node *node);
bool smoothing_is_predicted(const Smoothing *smoothing, const Node *node);
void smoothing_free(Smoothing *smoothing);
