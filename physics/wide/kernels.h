/* The solver's inner loops, eight or sixteen lanes wide. A lane's result does not depend on its neighbours. */
#pragma once

#include "physics/wide/records.h"

#include <stddef.h>

/* A constraint as a stiff damped spring, integrated implicitly (Catto, "Soft Constraints", 2011). */
typedef struct Softness {
    float bias_rate; /* the speed of correction for each unit of error */
    float mass_scale;
    float impulse_scale;
} Softness;

typedef struct Solver {
    SolverBody *bodies;
    SolverForces *forces;
    SolverMass *masses;
    SolverSpin *spins;
    const Batch *contact_batches, *joint_batches;
    char *contact_lanes; /* the kernels' own, for each batch */
    void *joint_lanes;
    ContactLink *links;
    Contact *contacts;
    JointRecord *joints;
    uint32_t substeps;
    float h; /* a sub-step, in seconds */
    Softness contact_softness, ground_softness, joint_softness;
    float stud, max_push_speed, max_joint_speed;
    bool has_contacts;
    bool cold; /* this pass will not find its contacts in the cache */
} Solver;

typedef void Kernel(const Solver *solver, uint32_t begin, uint32_t end);

/* Over slots of bodies; `turn` over groups of as many as there are lanes. */
typedef struct BodyKernels {
    Kernel *integrate_velocities, *integrate_positions, *turn;
    Kernel *before_joints, *after_joints;
    Kernel *finish;
} BodyKernels;

/* Over batches. `solve` corrects errors; `relax` then takes the speed of that correction out again. */
typedef struct ContactKernels {
    size_t (*lanes_size)(const Batch *batch);
    Kernel *load, *warm_start, *solve, *relax, *store, *rebound;
} ContactKernels;

typedef struct JointKernels {
    size_t lanes_size;
    Kernel *load, *prepare, *solve, *relax, *store;
} JointKernels;

typedef struct Kernels {
    const BodyKernels *bodies;
    const ContactKernels *contacts;
    const JointKernels *joints;
    uint32_t lanes;
} Kernels;

/* The best that this processor has, for a task too small to fill sixteen lanes, and for any other. */
typedef struct KernelChoice {
    Kernels narrow, wide;
} KernelChoice;

KernelChoice kernels_choose(bool portable);

extern const BodyKernels body_kernels_portable, body_kernels_avx2, body_kernels_avx512;
extern const ContactKernels contact_kernels_portable, contact_kernels_avx2, contact_kernels_avx512;
extern const JointKernels joint_kernels_portable, joint_kernels_avx2, joint_kernels_avx512;
