#include "physics/solver/audit.h"
#include "physics/direct/direct.h"
#include "physics/solver/spin.h"

/* What a step may gain: a share of the kinetic energy, and the work of lifting the island by some studs. Both are
 * within the give and take of soft contacts. */
#define MOST_GAIN 0.005f
#define SLIGHT_LIFT 0.003f
/* A gain of less than this share of the kinetic energy is not worth solving again for. */
#define MOST_SLOWED 0.05f
#define MOST_SPRINGING 0.02f /* studs for each body */

JointReading *audit_begin(const PhysWorld *physics, const StepPlan *plan, const Task *task, Arena *arena) {
    JointReading *readings = arena_take(arena, task->joints.count, sizeof *readings);
    for (uint32_t i = 0; i < task->joints.count; i++) {
        const JointRecord *record = &physics->joint_records.items[plan->joints[task->joints.first + i]];
        readings[i] = (JointReading){record->angle, record->length};
    }
    return readings;
}

static Island *island_at(const PhysWorld *physics, const StepPlan *plan, uint32_t body) {
    return &plan->islands[plan->island_of[place_of(physics, body)]];
}

/* All of them lie together in the plan, whatever their regions. */
static IndexRange bodies_of(const Task *task) {
    return (IndexRange){task->turning.first,
                        task->slot_count - task->common.first_slot - task->contact_dummies + task->turning.count};
}

/* A heap of plain parts has too much of its own damping to be worth the look. */
static bool is_audited(const Task *task, const Island *island) {
    return !island->driven && !island->contact_dummies && island->growth == 0 &&
           (!task->regions.count || island->joints || island->haste);
}

static inline float turning_energy(const Body *body, Quat axes, Vec3 spin) {
    if (body->isotropic) return body->inertia.x * vec3_length_squared(spin) / 2;
    spin = quat_unrotate(axes, spin);
    return vec3_dot(spin, vec3_mul(spin, body->inertia)) / 2;
}

static void add_body(const PhysWorld *physics, const Solver *solver, const Body *body, uint32_t slot, bool turns,
                     Ledger *ledger) {
    const SolverBody *solved = &solver->bodies[slot];
    Quat axes = body->isotropic ? QUAT_IDENTITY : inertia_axes(body);
    Quat last_axes = turns && solver->spins[slot].inertia.x > 0 ? solver->masses[slot].axes : axes;
    Vec3 acceleration = acceleration_of(physics, body, true), after = solved->velocity.linear;
    float spinning = turning_energy(body, last_axes, solved->velocity.angular);
    /* By the difference, which a fast island's rounding does not swamp. */
    float sped = vec3_dot(vec3_sub(after, body->velocity.linear), vec3_add(after, body->velocity.linear)) / 2;
    ledger->gain += body->mass * (sped - vec3_dot(acceleration, solved->travel.linear)) + spinning -
                    turning_energy(body, axes, body->velocity.angular) - vec3_dot(body->torque, solved->travel.angular);
    ledger->kinetic += body->mass * vec3_length_squared(after) / 2 + spinning;
    ledger->momentum = vec3_add_scaled(ledger->momentum, after, body->mass);
    ledger->mass += body->mass;
}

static void add_springs(const PhysWorld *physics, const StepPlan *plan, const Task *task,
                        const JointReading *readings) {
    for (uint32_t i = 0; i < task->joints.count; i++) {
        uint32_t index = plan->joints[task->joints.first + i];
        const JointStatus *status = &physics->joint_statuses.items[index];
        if (!(status->features & ACTS_SPRING << ACTS_BITS * COORDINATE_SLIDE)) continue;
        const JointRecord *record = &physics->joint_records.items[index];
        const JointCoordinate *slide = &record->coordinates[COORDINATE_SLIDE];
        island_of(physics, plan, status->bodies)->ledger.gain +=
            slide->stiffness * (record->length - readings[i].length) *
            (record->length + readings[i].length - 2 * slide->rest) / 2;
    }
}

/* A stack that springs back gives up what its contacts held, which is about force · strain / ω² for each. */
static bool has_gained(const PhysWorld *physics, const Island *island) {
    const Ledger *ledger = &island->ledger;
    float gravity = max_f(vec3_length(physics->def.gravity), 10 * physics->def.length_unit);
    float omega = level_contact_omega(physics, island->level), lift = ledger->mass * gravity * physics->def.length_unit;
    float sprung = min_f(island->force_times_strain / (omega * omega), MOST_SPRINGING * (float)island->bodies * lift);
    return !(ledger->gain <= MOST_GAIN * ledger->kinetic + SLIGHT_LIFT * lift + sprung && isfinite(ledger->kinetic));
}

static float inner_energy(const Ledger *ledger) {
    return ledger->kinetic - vec3_length_squared(ledger->momentum) / (2 * ledger->mass);
}

/* Only motion about the common centre is slowed, so momentum is kept. */
static void slow_down(const Ledger *ledger, Spatial *velocity) {
    Vec3 mean = vec3_scale(ledger->momentum, 1 / ledger->mass);
    float inner = inner_energy(ledger);
    float share = inner > ledger->gain ? sqrtf(1 - ledger->gain / inner) : 0;
    velocity->linear = vec3_lerp(mean, velocity->linear, share);
    velocity->angular = vec3_scale(velocity->angular, share);
}

bool audit_task(const PhysWorld *physics, const StepPlan *plan, const Task *task, const Solver *solver,
                const JointReading *readings) {
    IndexRange range = bodies_of(task);
    const uint32_t *bodies = plan->bodies + range.first;
    if (task->regions.count && !is_audited(task, island_at(physics, plan, bodies[0]))) return false;
    for (uint32_t i = 0; i < range.count; i++)
        add_body(physics, solver, &physics->bodies.items[bodies[i]], plan->slot_of[place_of(physics, bodies[i])],
                 i < task->turning.count, &island_at(physics, plan, bodies[i])->ledger);
    add_springs(physics, plan, task, readings);
    bool refused = false;
    for (uint32_t i = 0; i < range.count; i++) {
        Island *island = island_at(physics, plan, bodies[i]);
        if (!has_gained(physics, island) || !is_audited(task, island)) continue;
        island->refused =
            !(island->ledger.gain < MOST_SLOWED * inner_energy(&island->ledger)) && direct_is_cheap(island);
        refused |= island->refused;
        if (!island->refused)
            slow_down(&island->ledger, &solver->bodies[plan->slot_of[place_of(physics, bodies[i])]].velocity);
    }
    return refused;
}

static DirectJob take_back(PhysWorld *physics, const StepPlan *plan, const Task *task, const Island *island,
                           const JointReading *readings, Arena *arena) {
    uint32_t *bodies = arena_take(arena, island->bodies, sizeof *bodies),
             *joints = arena_take(arena, island->joints, sizeof *joints);
    uint32_t *links = arena_take(arena, island->links, sizeof *links);
    DirectJob job = {bodies, joints, links};
    IndexRange range = bodies_of(task);
    for (const uint32_t *body = plan->bodies + range.first; body < plan->bodies + range.first + range.count; body++) {
        if (island_at(physics, plan, *body) != island) continue;
        physics->bodies.items[*body].velocity = physics->bodies.items[*body].previous_velocity;
        bodies[job.body_count++] = *body;
    }
    for (uint32_t i = 0; i < task->joints.count; i++) {
        uint32_t index = plan->joints[task->joints.first + i];
        if (island_of(physics, plan, physics->joint_statuses.items[index].bodies) != island) continue;
        JointRecord *record = &physics->joint_records.items[index];
        joint_forget_forces(record);
        record->angle = readings[i].angle;
        record->length = readings[i].length;
        joints[job.joint_count++] = index;
    }
    for (uint32_t i = task->common.links.first; i < task->common.links.first + task->common.links.count; i++) {
        if (&plan->islands[plan->links[i].island] != island) continue;
        Pair *pair = &physics->pairs.items[plan->links[i].pair];
        pair->contact_count = 0;
        pair->slack = 0;
        links[job.link_count++] = i;
    }
    return job;
}

void audit_solve_again(PhysWorld *physics, const StepPlan *plan, const Task *task, const JointReading *readings,
                       Arena *arena) {
    IndexRange range = bodies_of(task);
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        Island *island = island_at(physics, plan, plan->bodies[i]);
        if (!island->refused) continue;
        island->refused = false;
        /* Loads that are NaN would choose no level. */
        if (!isfinite(island->force_times_strain)) island->force = island->force_times_strain = 0;
        DirectJob job = take_back(physics, plan, task, island, readings, arena);
        direct_run(physics, plan, task, &job, arena);
    }
}
