/* A Motor6D is a weld whose offset can be written: part0 · limb · c0 · transform · animation = part1 · c1. */
#pragma once

#include "world/constraint.h"
#include "world/rig/skeleton.h"

typedef struct Motor {
    Weld weld;
    Pose c0, c1, transform;
    const char *limb;
    Pose relation; /* part1 within part0, as the assembly last took it */
    bool listed;
} Motor;

extern const ConstraintClass motor_class;

static inline Motor *constraint_as_motor(const Constraint *constraint) {
    return constraint->instance.class == &motor_class.class ? (Motor *)constraint : NULL;
}

/* ---- motor_relation.c ---- */

/* Spares work when one motor after another is asked for at one tick. Begin with posing_begin. */
typedef struct Posing {
    const World *world;
    double tick;
    const Instance *animated; /* whose `layers` these are */
    Layers layers;
    Skeleton skeleton;
} Posing;

static inline void posing_begin(Posing *posing, const World *world, double tick) {
    posing->world = world;
    posing->tick = tick;
    posing->animated = NULL;
    posing->skeleton.count = 0;
}

/* Part1 within part0. `joint` stands for c0 · transform, which a client interpolates. */
Pose motor_relation(Posing *posing, const Motor *motor, Pose joint);

/* ---- motor_posing.c ---- */

/* Follows assemblies_flush: moves the parts whose motors were written, or whose assemblies changed. */
void motors_flush(World *world);
/* Poses animated motors for the end of the coming step. */
void motors_before_step(World *world);
