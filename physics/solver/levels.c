/* Constraints are springs as stiff as the sub-step allows, so one under a load that would accelerate its bodies at
 * `strain` gives way by strain / ω². Each island takes the fewest sub-steps that keep that small: loose debris stays
 * cheap, and a tower or a chain with a heavy end pays for itself. */
#include "physics/solver/solver.h"

/* ω times the sub-step. Iteration stays stable on the deepest stacks below √2. */
#define CONTACT_STIFFNESS 1.15f
#define GROUND_STIFFNESS 2.0f
#define JOINT_STIFFNESS 1.2f
#define CONTACT_DAMPING_RATIO 5.0f
#define JOINT_DAMPING_RATIO 2.0f

#define SINK 0.02f /* studs that a contact under its island's typical load may give */
#define BUCKLING_SAFETY 2.0f
#define TURN_PER_SUBSTEP 0.5f  /* radians */
#define MAX_PUSH_SPEED 8.0f    /* studs/s at which overlaps are undone */
#define MAX_JOINT_SPEED 120.0f /* and at which joints close */
#define STEP_DOWN_SHARE 0.85f

/* Sub-steps times constraints: a large island gets no more than this, or than the floor. */
enum { WORK_LIMIT = 60000, WORK_LIMIT_FLOOR = 8, MOST_LEVELS_UP = 2 };

static const uint8_t ladder[LEVEL_COUNT] = {4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 40, 48, 64};

uint32_t level_substeps(uint8_t level) { return ladder[level]; }

static uint8_t level_for(float substeps) {
    uint8_t level = 0;
    while (level < LEVEL_COUNT - 1 && ladder[level] < substeps) level++;
    return level;
}

static float affordable(const Island *island, float substeps) {
    return min_f(substeps,
                 max_f((float)WORK_LIMIT / (float)(island->links + 2 * island->joints + 1), WORK_LIMIT_FLOOR));
}

uint8_t level_for_spin(const PhysWorld *physics, float spin) {
    return level_for(spin * physics->def.step_seconds / TURN_PER_SUBSTEP);
}

/* Joints do not wait to be seen gaping: any of them may have to carry the heaviest jointed body. */
uint8_t level_before_step(const PhysWorld *physics, const Island *island) {
    uint8_t level = (uint8_t)((island->level_sum + island->bodies / 2) / island->bodies);
    if (!island->joints && !island->least_level) return level;
    float omega = sqrtf(vec3_length(physics->def.gravity) * island->heaviest_jointed * island->joint_softness);
    uint8_t least = level_for(
        affordable(island, max_f(omega * physics->def.step_seconds / JOINT_STIFFNESS, ladder[island->least_level])));
    return level > least ? level : least;
}

/* A column of n blocks of width w buckles once its lowest contact gives more than about 2w / n². */
static float contact_substeps(const PhysWorld *physics, const Island *island) {
    if (island->force <= 0) return 0;
    float width = 2 * island->inner_radius_sum / (float)island->bodies;
    float layers = min_f((island->highest - island->lowest) / width + 1, (float)island->bodies);
    float per_sink = max_f(1 / (SINK * physics->def.length_unit), BUCKLING_SAFETY * layers * layers / width);
    return sqrtf(island->force_times_strain / island->force * per_sink) * physics->def.step_seconds / CONTACT_STIFFNESS;
}

uint8_t level_after_step(const PhysWorld *physics, const Island *island) {
    uint8_t level = island->level;
    float needed =
        affordable(island, max_f(contact_substeps(physics, island), ladder[level] * sqrtf(island->joint_error)));
    if (needed > ladder[level])
        return level_for(needed) < level + MOST_LEVELS_UP ? level_for(needed) : level + MOST_LEVELS_UP;
    return level && needed < STEP_DOWN_SHARE * ladder[level - 1] ? level - 1 : level;
}

static Softness softness(float stiffness, float damping_ratio, float h) {
    float drag = 2 * damping_ratio + stiffness, firmness = stiffness * drag;
    return (Softness){stiffness / (h * drag), firmness / (1 + firmness), 1 / (1 + firmness)};
}

void level_configure(const PhysWorld *physics, uint8_t level, Solver *solver) {
    solver->substeps = ladder[level];
    solver->h = physics->def.step_seconds / ladder[level];
    solver->contact_softness = softness(CONTACT_STIFFNESS, CONTACT_DAMPING_RATIO, solver->h);
    solver->ground_softness = softness(GROUND_STIFFNESS, CONTACT_DAMPING_RATIO, solver->h);
    solver->joint_softness = softness(JOINT_STIFFNESS, JOINT_DAMPING_RATIO, solver->h);
    solver->stud = physics->def.length_unit;
    solver->max_push_speed = MAX_PUSH_SPEED * solver->stud;
    solver->max_joint_speed = MAX_JOINT_SPEED * solver->stud;
}
