/* The times that the server's state differed from what was predicted, and the likeliest reason for each. */
#pragma once

#include "client/replica/colliders.h"

enum { CORRECTIONS_KEPT = 32 };

/* Ids are the server's. TumbleCorrection explains the rest. */
typedef struct Correction {
    uint64_t tick;
    InstanceId instance, other;
    Vec3 position;
    float distance;
    const char *cause;
} Correction;

/* All zero is none. */
typedef struct Corrections {
    uint64_t count;
    float largest;
    Correction recent[CORRECTIONS_KEPT]; /* by their numbers, around a ring */
    uint64_t input_offset;               /* the server's tick less the input that it used then */
    bool inputs_slipped;                 /* that differs from the one before */
} Corrections;

/* At the start of each rollback. */
void corrections_note_state(Corrections *corrections, const OwnState *own);
/* It fills in the cause and `other`. */
void corrections_add(Corrections *corrections, const Colliders *colliders, const Replica *replica,
                     Correction correction);
