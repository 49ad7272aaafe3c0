/* Constraints are springs as stiff as the sub-step allows, so one under a load that would accelerate its
 * bodies at `strain` gives way by strain / ω². Each island takes the fewest sub-steps that keep that small: loose
 * debris stays cheap, and a tower or a chain with a heavy end pays for itself. */
#include "physics/direct/direct.h"

/* ω times the sub-step. In theory iteration is stable below √2; a pyramid of 40 layers flutters from 1.15. */
#define CONTACT_STIFFNESS 0.95f
#define GROUND_STIFFNESS 2.0f
#define JOINT_STIFFNESS 1.1f
#define CONTACT_DAMPING_RATIO 3.0f
#define JOINT_DAMPING_RATIO 3.0f

#define SINK 0.02f          /* studs that a contact under its island's typical load may give; twice that in a heap */
#define LANDING_SINK 0.005f /* less, for the blow that comes with the weight */
#define BUCKLING_SAFETY 1.3f
#define TURN_PER_SUBSTEP 0.5f /* radians */
#define MAX_PUSH_SPEED 8.0f   /* studs/s at which overlaps are undone */
#define STEP_DOWN_SHARE 0.85f
#define EASY_SHARE 0.6f
#define SWING_LOAD 3.0f /* weights: what a swing from level pulls at its bottom */

/* Sub-steps times constraints: a large island gets no more than this, or than the floor. */
enum { WORK_LIMIT = 40000, WORK_LIMIT_FLOOR = 6, MOST_LEVELS_UP = 2, HEAP_LINKS = 1000, TALL_LAYERS = 6 };

/* An island that needs this many is near the end of what iteration can bear. */
enum { DIRECT_SUBSTEPS = 32 };

static const uint8_t substep_counts[LEVEL_COUNT] = {4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 40, 48, 64};

uint32_t level_substeps(uint8_t level) { return substep_counts[level]; }

static uint8_t level_for(float substeps) {
    uint8_t level = 0;
    while (level < LEVEL_COUNT - 1 && substep_counts[level] < substeps) level++;
    return level;
}

static float affordable(const Island *island, float substeps) {
    uint32_t most = WORK_LIMIT / (island->links + 2 * island->joints + 1);
    return substeps > (float)most ? max_f(min_f(substeps, WORK_LIMIT_FLOOR), (float)most) : substeps;
}

uint8_t level_for_spin(const PhysWorld *physics, float spin) {
    return level_for(spin * physics->def.step_seconds / TURN_PER_SUBSTEP);
}

static float width_of(const StackProfile *profile) { return 2 * profile->inner_radius_sum / (float)profile->bodies; }

/* Those of a column whose weight stands as high. */
static float layers_of(const StackProfile *profile) {
    float mean_height = profile->height_sum / (float)profile->bodies - profile->lowest;
    return clamp_f(2 * mean_height / width_of(profile) + 1, 1, (float)profile->bodies);
}

/* A column of n blocks of width w buckles once its lowest contact gives more than about 2w / n². */
static float substeps_to_bear(const PhysWorld *physics, const Island *island, float strain) {
    const StackProfile *profile = &island->profile;
    float layers = layers_of(profile), sink = SINK * min_f(physics->def.length_unit, width_of(profile)) *
                                              (1 + min_f((float)island->links / HEAP_LINKS, 1));
    float per_sink = max_f(1 / sink, BUCKLING_SAFETY * layers * layers / width_of(profile));
    return sqrtf(strain * per_sink) * physics->def.step_seconds / CONTACT_STIFFNESS;
}

bool island_is_tall(const Island *island) { return !island->joints && layers_of(&island->profile) >= TALL_LAYERS; }

static uint8_t mean_score(const Island *island) {
    return (uint8_t)((island->score_sum + island->bodies / 2) / island->bodies);
}

static float substeps_to_hang(const PhysWorld *physics, const Island *island, float mass) {
    float omega = sqrtf(vec3_length(physics->def.gravity) * mass * island->joint_softness);
    return omega * physics->def.step_seconds / JOINT_STIFFNESS;
}

/* Some loads are not waited for: any joint may have to carry the heaviest jointed body, a new stack its layers, and
 * a light body what lands on it. */
uint8_t level_before_step(const PhysWorld *physics, const Island *island) {
    uint8_t level = mean_score(island) / POINTS_PER_LEVEL;
    if (!island->joints && !island->profile.bodies && !island->least_level && island->landing_ratio == 0) return level;
    float gravity = vec3_length(physics->def.gravity);
    float needed =
        max_f(substeps_to_hang(physics, island, island->heaviest_jointed), substep_counts[island->least_level]);
    if (island->profile.bodies && island->links)
        needed = max_f(needed, substeps_to_bear(physics, island, gravity * layers_of(&island->profile)));
    needed = max_f(needed, sqrtf(gravity * island->landing_ratio / (LANDING_SINK * physics->def.length_unit)) *
                               physics->def.step_seconds / CONTACT_STIFFNESS);
    uint8_t least = level_for(affordable(island, needed));
    return level > least ? level : least;
}

bool island_goes_direct(const PhysWorld *physics, const Island *island) {
    if (!direct_can_solve(island)) return false;
    if (substep_counts[island->level] >= DIRECT_SUBSTEPS || island->looped || (island->haste & HASTE_ALWAYS))
        return true;
    if (island->machine || ((island->haste & HASTE_UNPOWERED) && !island->powered)) return true;
    if (!island->links) return false;
    /* One bounce may set off another. */
    if (island->bounces && (island->joints || (island->bodies > 1 && island->links > 1))) return true;
    float omega = sqrtf(island->thrust / (SINK * physics->def.length_unit));
    if (omega * physics->def.step_seconds > DIRECT_SUBSTEPS * CONTACT_STIFFNESS) return true;
    return (((island->haste & HASTE_IN_CONTACT) && island->strikes) || island->growth > 0) && direct_is_cheap(island);
}

float level_contact_omega(const PhysWorld *physics, uint8_t level) {
    return CONTACT_STIFFNESS * (float)substep_counts[level] / physics->def.step_seconds;
}

/* A level above what all its weight could need, swinging from the weakest joint, is left over from a blow. */
static uint8_t points_lost(const PhysWorld *physics, const Island *island, float needed) {
    float substeps = substep_counts[island->level], most_mass = island->heaviest_jointed * (float)island->bodies;
    if (needed >= substeps * EASY_SHARE) return 1;
    if (island->links >= HEAP_LINKS) return POINTS_PER_LEVEL / 4;
    bool blown = most_mass > 0 && substeps > substeps_to_hang(physics, island, SWING_LOAD * most_mass);
    return blown ? POINTS_PER_LEVEL / 2 : 1;
}

/* Levels go up at once and down slowly: one that followed a swaying load would pump it. */
uint8_t score_after_step(const PhysWorld *physics, const Island *island) {
    uint8_t level = island->level;
    float for_contacts =
        island->force > 0 ? substeps_to_bear(physics, island, island->force_times_strain / island->force) : 0;
    float needed = affordable(island, max_f(for_contacts, substep_counts[level] * sqrtf(island->joint_error)));
    uint8_t full = level * POINTS_PER_LEVEL + POINTS_PER_LEVEL - 1;
    if (needed > substep_counts[level])
        return full + POINTS_PER_LEVEL *
                          (level_for(needed) < level + MOST_LEVELS_UP ? level_for(needed) - level : MOST_LEVELS_UP);
    if (!level || needed >= STEP_DOWN_SHARE * substep_counts[level - 1]) return full;
    uint8_t level_score = mean_score(island) / POINTS_PER_LEVEL == level ? mean_score(island) : full;
    return level_score - points_lost(physics, island, needed);
}

static Softness softness(float stiffness, float damping_ratio, float h) {
    float drag = 2 * damping_ratio + stiffness, firmness = stiffness * drag;
    return (Softness){stiffness / (h * drag), firmness / (1 + firmness), 1 / (1 + firmness)};
}

float level_joint_omega(const PhysWorld *physics, uint8_t level) {
    return JOINT_STIFFNESS * (float)substep_counts[level] / physics->def.step_seconds;
}

/* A corner moves out by up to √3 times the growth. */
float push_speed(const PhysWorld *physics, float growth) {
    return MAX_PUSH_SPEED * physics->def.length_unit + 2 * growth / physics->def.step_seconds;
}

void level_configure(const PhysWorld *physics, const Task *task, Solver *solver) {
    solver->substeps = substep_counts[task->level];
    solver->h = physics->def.step_seconds / substep_counts[task->level];
    solver->contact_softness = softness(CONTACT_STIFFNESS, CONTACT_DAMPING_RATIO, solver->h);
    solver->ground_softness = softness(GROUND_STIFFNESS, CONTACT_DAMPING_RATIO, solver->h);
    solver->joint_softness = softness(JOINT_STIFFNESS, JOINT_DAMPING_RATIO, solver->h);
    solver->stud = physics->def.length_unit;
    solver->max_push_speed = push_speed(physics, task->growth);
    solver->max_joint_speed = MAX_JOINT_SPEED * solver->stud;
}
