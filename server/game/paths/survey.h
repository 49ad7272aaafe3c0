/* What a body can do in the world as it stands, found by trying it with the character mover. Other characters and
 * parts that move are left out. Positions are those of the capsule's centre. */
#pragma once

#include "world/character/probe.h"

typedef struct Surveyor {
    Mover mover; /* its `work` counts what the questions cost */
    MoverParams params;
    uint16_t disabled; /* as in MoverState */
    float radius;
} Surveyor;

/* A place where it stands. */
typedef struct Stand {
    Vec3 position;
    Bump floor;
} Stand;

typedef enum Outcome { OUTCOME_THERE, OUTCOME_BLOCKED, OUTCOME_BRINK } Outcome;

typedef struct Trial {
    Outcome outcome;
    Stand end;
    bool wet; /* it had to swim */
} Trial;

static inline bool survey_is_afloat(const Stand *stand) {
    return stand->floor.part && part_rare(stand->floor.part)->water;
}

/* The `surveyor` is all zero, or has been begun before. */
void survey_begin(Surveyor *surveyor, World *world, const MoverParams *params, uint16_t disabled);
/* On the floor below `position`, and forgets the obstacles. False without one within `reach`. */
bool survey_stand(Surveyor *surveyor, Vec3 position, float reach, Stand *stand);
/* Straight toward the X and Z of `goal`; with `slides`, also along what is in the way. */
Trial survey_walk(Surveyor *surveyor, const Stand *from, Vec3 goal, bool slides);
/* Whether it gets from one position to the other in a straight line. `wet` may be NULL. */
bool survey_joins(Surveyor *surveyor, Vec3 from, Vec3 to, bool *wet);
/* Off a brink in a level unit direction. */
bool survey_drop(Surveyor *surveyor, const Stand *from, Vec3 way, Vec3 *landing);
bool survey_is_by_ladder(Surveyor *surveyor, Vec3 position);
/* The level unit direction to a ladder that is a step away. */
bool survey_ladder(Surveyor *surveyor, Vec3 position, Vec3 *way);
/* The move that keeps it on the line from the foot of a climb, whatever the ladder's shape. */
Vec3 survey_climbing_move(Vec3 foot, Vec3 way, Vec3 position, float radius);
/* Steers that way until it stands at the top. Forgets the obstacles. */
bool survey_climb(Surveyor *surveyor, Vec3 position, Vec3 way, Vec3 *top);
/* Nothing but its floor rises within `reach` along X and Z, and no ladder is there. */
bool survey_is_open(Surveyor *surveyor, const Stand *stand, float reach);
/* Where it would stand at a point that a script names: on what that is in, or else above, or else below. */
bool survey_locate(Surveyor *surveyor, Vec3 point, const Part *beside, Vec3 *position);
/* Where a swimmer comes up from a position under water; that position if it is dry, or has a roof over it. */
Vec3 survey_surface(Surveyor *surveyor, Vec3 position);
/* How far two positions in one place may differ in height. */
float survey_level_gap(const Surveyor *surveyor);
