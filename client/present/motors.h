/* Moves the parts that motors drive. The server sends their tracks and transforms, and never their poses. */
#pragma once

#include "client/replica/replica.h"

enum { JOINT_HISTORY = 8 };

/* What a motor's c0 · transform has been, so that it is drawn at the render time like all else. */
typedef struct JointLog {
    InstanceId motor;
    uint32_t count;
    double ticks[JOINT_HISTORY]; /* the newest first */
    Pose joints[JOINT_HISTORY];
    uint64_t used_frame;
} JointLog;

/* All zero is empty. */
typedef struct Motors {
    bool wanted;       /* the copy of the colliders is kept up in every frame, for its animations */
    IndexArray driven; /* the nodes that have a motor, and some that had one */
    Map listed;        /* holds those */
    Array(JointLog) logs;
    Map log_places; /* by the motor's index */
    uint64_t frame;
} Motors;

void motors_notice(TumbleClient *client, const TumbleEvent *event);
/* At the end of a poll. */
void motors_advance(TumbleClient *client);
void motors_free(Motors *motors);
