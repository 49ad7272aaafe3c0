/* Solving one task: soft constraints with sub-steps and relaxation, after Catto's "Solver2D" (2024).
 * A region relaxes one sub-step and solves the next in one go, while its contacts are in the cache. */
#include "base/prefetch.h"
#include "physics/direct/direct.h"
#include "physics/dynamics/prefetch.h"
#include "physics/solver/audit.h"

enum {
    REBOUND_PASSES = 4,
    BODIES_AHEAD = 4,
    BODIES_PER_JOB = 128,
    SLOTS_PER_JOB = 2048,
    CONSTRAINTS_PER_JOB = 384,
    BORDERS_PER_JOB = 4,
    /* With less work than this, in constraints times sub-steps, and fewer tasks, waking a thread costs more than it
       saves. */
    SHARED_WORK = 4000,
    SHARED_TASKS = 12,
    SHARED_TASK_SIZE = 1200, /* constraints from which several threads repay their meetings */
};

/* A region at work. */
typedef struct RegionSolver {
    PhysWorld *physics;
    const StepPlan *plan;
    Jobs *jobs; /* NULL if one thread has it to itself */
    Solver solver;
    Kernels kernels;
    IndexRange slots;
    Coloring contacts;
    bool some_refused;
} RegionSolver;

typedef enum RegionPhase {
    PHASE_BEGIN,
    PHASE_FIRST_SOLVE,
    PHASE_RELAX_AND_SOLVE,
    PHASE_LAST_RELAX,
    PHASE_REBOUND,
    PHASE_END
} RegionPhase;

typedef struct TaskRun {
    const Task *task;
    RegionSolver common, *regions;
    Coloring joints;
    uint32_t worker; /* the thread that runs it */
    RegionPhase phase;
    const JointReading *readings;
} TaskRun;

typedef struct KernelJob {
    const Solver *solver;
    Kernel *kernel;
    uint32_t first;
} KernelJob;

static void run_kernel(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const KernelJob *job = context;
    job->kernel(job->solver, job->first + begin, job->first + end);
}

static void over(const RegionSolver *part, Kernel *kernel, IndexRange span, uint32_t grain) {
    jobs_run(span.count >= 2 * grain ? part->jobs : NULL, run_kernel, &(KernelJob){&part->solver, kernel, span.first},
             span.count, grain);
}

static void over_slots(const RegionSolver *part, Kernel *kernel, IndexRange slots) {
    over(part, kernel, slots, SLOTS_PER_JOB);
}
static void over_batches(const RegionSolver *part, Kernel *kernel, uint32_t count) {
    over(part, kernel, (IndexRange){0, count}, CONSTRAINTS_PER_JOB / part->kernels.lanes);
}

static void over_colors(const RegionSolver *part, Kernel *kernel, const Coloring *coloring) {
    if (!part->jobs) {
        if (coloring->batch_count) kernel(&part->solver, 0, coloring->batch_count);
        return;
    }
    for (const Color *color = coloring->colors; color < coloring->colors + coloring->color_count; color++)
        over(part, kernel, color->batches,
             color->serial ? color->batches.count : CONSTRAINTS_PER_JOB / part->kernels.lanes);
}

/* Some bodies with their slots one after the other. */
typedef struct SlotBodies {
    const RegionSolver *part;
    const uint32_t *bodies;
    uint32_t first_slot;
    bool turn;
} SlotBodies;

static void enter_bodies(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const SlotBodies *members = context;
    PhysWorld *physics = members->part->physics;
    for (uint32_t i = begin; i < end; i++) {
        if (i + BODIES_AHEAD < end)
            prefetch_bytes(&physics->bodies.items[members->bodies[i + BODIES_AHEAD]], offsetof(Body, goal));
        prefetch(&physics->statuses.items[members->bodies[i]]);
        motion_enter_slot(physics, members->bodies[i], &members->part->solver, members->first_slot + i, members->turn);
    }
}

static void prefetch_body(const PhysWorld *physics, uint32_t body) {
    prefetch_bytes(&physics->bodies.items[body], offsetof(Body, previous_pose));
    prefetch(&physics->motions.items[body]);
    prefetch(&physics->statuses.items[body]);
}

static void leave_bodies(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const SlotBodies *members = context;
    PhysWorld *physics = members->part->physics;
    for (uint32_t i = begin; i < end; i++) {
        if (i + BODIES_AHEAD < end) prefetch_body(physics, members->bodies[i + BODIES_AHEAD]);
        if (i + 1 < end && physics->bodies.items[members->bodies[i + 1]].stretched)
            prefetch_first_collider(physics, members->bodies[i + 1]);
        const StepPlan *plan = members->part->plan;
        uint32_t place = place_of(physics, members->bodies[i]);
        if (members->part->some_refused && plan->islands[plan->island_of[place]].refused) continue;
        motion_leave_slot(physics, members->bodies[i], &members->part->solver, members->first_slot + i, members->turn,
                          &plan->outcomes[place]);
    }
}

static void over_members(const RegionSolver *part, JobFunction *function, IndexRange bodies, uint32_t first_slot,
                         bool turn) {
    jobs_run(part->jobs, function, &(SlotBodies){part, part->plan->bodies + bodies.first, first_slot, turn},
             bodies.count, BODIES_PER_JOB);
}

static uint32_t slot_of_body(const RegionSolver *part, uint32_t body) {
    return part->plan->slot_of[place_of(part->physics, body)];
}

static uint32_t add_dummy(const RegionSolver *part, uint32_t body, uint32_t *next_slot) {
    motion_write_dummy(part->physics, body, &part->solver, *next_slot);
    return (*next_slot)++;
}

/* `reach` are the slots that its links can name. */
static void load_contacts(RegionSolver *part, const Region *region, IndexRange reach, Arena *arena) {
    const PhysWorld *physics = part->physics;
    ColorItem *constraints = arena_take(arena, region->links.count, sizeof *constraints);
    uint32_t next_slot = region->first_slot + region->bodies.count, count = 0;
    for (uint32_t item = region->links.first; item < region->links.first + region->links.count; item++) {
        const ContactLink *link = &part->plan->links[item];
        uint32_t a = link->bodies[0];
        a = a == GROUND ? NO_INDEX : body_is_loose(physics, a) ? slot_of_body(part, a) : add_dummy(part, a, &next_slot);
        if (!(link->flags & LINK_INTERNAL_EDGE))
            constraints[count++] =
                (ColorItem){a, slot_of_body(part, link->bodies[1]), item, link->point_count, 0, link->flags};
    }
    colors_assign(arena, constraints, count, reach, true, part->kernels.lanes, &part->contacts);
    part->solver.contact_batches = part->contacts.batches;
    size_t bytes = 0;
    for (uint32_t i = 0; i < part->contacts.batch_count; i++) {
        part->contacts.batches[i].lanes = bytes;
        bytes += part->kernels.contacts->lanes_size(&part->contacts.batches[i]);
    }
    part->solver.contact_lanes = arena_take(arena, bytes, 1);
    over_batches(part, part->kernels.contacts->load, part->contacts.batch_count);
}

static uint32_t add_joint_dummy(const RegionSolver *part, uint32_t body, uint32_t *next_slot) {
    part->solver.spins[*next_slot].center = part->physics->bodies.items[body].center;
    return add_dummy(part, body, next_slot);
}

static void load_joints(TaskRun *run, Arena *arena) {
    RegionSolver *part = &run->common;
    const PhysWorld *physics = part->physics;
    IndexRange joints = run->task->joints;
    ColorItem *constraints = arena_take(arena, joints.count, sizeof *constraints);
    uint32_t next_slot = run->task->turning.count, turning_slots = run->task->common.first_slot;
    for (uint32_t i = 0; i < joints.count; i++) {
        uint32_t item = part->plan->joints[joints.first + i], slots[2];
        const JointStatus *joint = &physics->joint_statuses.items[item];
        prefetch_bytes(&physics->joint_records.items[item], offsetof(JointRecord, coordinates));
        for (int side = 0; side < 2; side++)
            slots[side] = joint_needs_dummy(physics, joint, side)
                              ? add_joint_dummy(part, joint->bodies[side], &next_slot)
                              : slot_of_body(part, joint->bodies[side]);
        constraints[i] = (ColorItem){slots[0], slots[1], item, joint->kind, 0, joint->features};
    }
    while (next_slot < turning_slots) add_dummy(part, GROUND, &next_slot);
    colors_assign(arena, constraints, joints.count, (IndexRange){0, turning_slots}, false, part->kernels.lanes,
                  &run->joints);
    part->solver.joint_batches = run->joints.batches;
    part->solver.joint_lanes = arena_take(arena, run->joints.batch_count, part->kernels.joints->lanes_size);
    over_batches(part, part->kernels.joints->load, run->joints.batch_count);
}

static void work_in_region(const TaskRun *run, RegionSolver *part, const Region *region, Arena *arena) {
    Kernels kernels = part->kernels;
    IndexRange inner_slots = {part->slots.first + region->border, part->slots.count - region->border};
    part->solver.cold = true; /* the other regions have had the cache since its last turn */
    if (run->phase != PHASE_BEGIN)
        preload_bytes(part->solver.bodies + part->slots.first, part->slots.count * sizeof(SolverBody));
    switch (run->phase) {
    case PHASE_BEGIN:
        over_members(part, enter_bodies, region->bodies, region->first_slot, false);
        load_contacts(part, region, part->slots, arena);
        over_slots(part, kernels.bodies->integrate_velocities, part->slots);
        part->solver.cold = false;
        over_colors(part, kernels.contacts->warm_start, &part->contacts);
        break;
    case PHASE_FIRST_SOLVE: over_colors(part, kernels.contacts->solve, &part->contacts); break;
    case PHASE_RELAX_AND_SOLVE:
        over_slots(part, kernels.bodies->integrate_positions, inner_slots);
        over_colors(part, kernels.contacts->relax, &part->contacts);
        part->solver.cold = false;
        over_slots(part, kernels.bodies->integrate_velocities, part->slots);
        over_colors(part, kernels.contacts->solve, &part->contacts);
        break;
    case PHASE_LAST_RELAX:
        over_slots(part, kernels.bodies->integrate_positions, inner_slots);
        over_colors(part, kernels.contacts->relax, &part->contacts);
        preload_bytes(part->plan->links + region->links.first, region->links.count * sizeof(ContactLink));
        over_slots(part, kernels.bodies->finish, part->slots);
        over_batches(part, kernels.contacts->store, part->contacts.batch_count);
        break;
    case PHASE_REBOUND: over_colors(part, kernels.contacts->rebound, &part->contacts); break;
    case PHASE_END: over_members(part, leave_bodies, region->bodies, region->first_slot, false); break;
    }
}

static void work_in_regions(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const TaskRun *run = context;
    Arena *arena = &run->common.physics->scratches[run->common.jobs ? worker : run->worker].arena;
    for (uint32_t i = begin; i < end; i++)
        work_in_region(run, &run->regions[i], &run->common.plan->regions[run->task->regions.first + i], arena);
}

static void in_regions(TaskRun *run, RegionPhase phase) {
    run->phase = phase;
    jobs_run(run->common.jobs, work_in_regions, run, run->task->regions.count, 1);
}

static void advance_some_borders(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const TaskRun *run = context;
    const Region *regions = run->common.plan->regions + run->task->regions.first;
    for (const Region *region = regions + begin; region < regions + end; region++)
        run->common.kernels.bodies->integrate_positions(&run->common.solver, region->first_slot,
                                                        region->first_slot + region->border);
}

/* The regions move their other bodies when they next have a turn, which saves the threads a meeting. */
static void advance_borders(TaskRun *run) {
    jobs_run(run->common.jobs, advance_some_borders, run, run->task->regions.count, BORDERS_PER_JOB);
}

/* `first` may be NULL. */
static void joint_passes(const TaskRun *run, Kernel *first, Kernel *second) {
    if (!run->joints.batch_count) return;
    const RegionSolver *part = &run->common;
    const BodyKernels *bodies = part->kernels.bodies;
    IndexRange turning = {0, part->solver.has_contacts ? run->task->common.first_slot : 0};
    over_slots(part, bodies->before_joints, turning);
    if (first) over_colors(part, first, &run->joints);
    over_colors(part, second, &run->joints);
    over_slots(part, bodies->after_joints, turning);
}

static void take_substeps(TaskRun *run) {
    const RegionSolver *part = &run->common;
    Kernels kernels = part->kernels;
    for (uint32_t substep = 0; substep < part->solver.substeps; substep++) {
        over_slots(part, kernels.bodies->integrate_velocities, part->slots);
        if (!substep) {
            over_colors(part, kernels.contacts->warm_start, &part->contacts);
            in_regions(run, PHASE_FIRST_SOLVE);
        }
        joint_passes(run, kernels.joints->prepare, kernels.joints->solve);
        over_colors(part, kernels.contacts->solve, &part->contacts);
        advance_borders(run);
        over_slots(part, kernels.bodies->integrate_positions, part->slots);
        over_batches(part, kernels.bodies->turn, run->task->common.first_slot / kernels.lanes);
        joint_passes(run, NULL, kernels.joints->relax);
        over_colors(part, kernels.contacts->relax, &part->contacts);
        in_regions(run, substep + 1 < part->solver.substeps ? PHASE_RELAX_AND_SOLVE : PHASE_LAST_RELAX);
    }
}

static void begin(TaskRun *run, Arena *arena) {
    const Task *task = run->task;
    RegionSolver *part = &run->common;
    Solver *solver = &part->solver;
    level_configure(part->physics, task, solver);
    solver->bodies = arena_take(arena, task->slot_count, sizeof(SolverBody));
    solver->forces = arena_take(arena, task->slot_count, sizeof(SolverForces));
    solver->masses = arena_take(arena, task->slot_count, sizeof(SolverMass));
    solver->spins = arena_take_zeroed(arena, task->common.first_slot, sizeof(SolverSpin));
    part->slots = (IndexRange){0, task->common.first_slot + task->common.bodies.count + task->contact_dummies};
    run->regions = arena_take(arena, task->regions.count, sizeof(RegionSolver));
    for (uint32_t i = 0; i < task->regions.count; i++) {
        const Region *region = &part->plan->regions[task->regions.first + i];
        run->regions[i] = (RegionSolver){part->physics, part->plan,    NULL,
                                         *solver,       part->kernels, {region->first_slot, region->bodies.count}};
    }
    in_regions(run, PHASE_BEGIN);
    over_members(part, enter_bodies, task->turning, 0, true);
    over_members(part, enter_bodies, task->common.bodies, task->common.first_slot, false);
    load_contacts(part, &task->common, (IndexRange){0, task->slot_count}, arena);
    load_joints(run, arena);
    run->readings = audit_begin(part->physics, part->plan, task, arena);
}

static void rebound(TaskRun *run, Arena *arena) {
    const Task *task = run->task;
    const RegionSolver *part = &run->common;
    Kernels kernels = part->kernels;
    Spatial *before = arena_take(arena, task->common.bodies.count, sizeof *before);
    for (uint32_t i = 0; i < task->common.bodies.count; i++)
        before[i] = part->solver.bodies[task->common.first_slot + i].velocity;
    for (int pass = 0; pass < REBOUND_PASSES; pass++) {
        over_colors(part, kernels.contacts->rebound, &part->contacts);
        in_regions(run, PHASE_REBOUND);
        over_colors(part, kernels.joints->relax, &run->joints);
    }
    bounces_catch_up(part->physics, part->plan, task, &part->solver, before);
}

static void end(TaskRun *run, Arena *arena) {
    const Task *task = run->task;
    RegionSolver *part = &run->common;
    Kernels kernels = part->kernels;
    over_slots(part, kernels.bodies->finish, (IndexRange){task->common.first_slot, task->common.bodies.count});
    over_batches(part, kernels.contacts->store, part->contacts.batch_count);
    over_batches(part, kernels.joints->store, run->joints.batch_count);
    if (task->bounces) rebound(run, arena);
    islands_note_loads(part->physics, part->plan, task);
    part->some_refused = audit_task(part->physics, part->plan, task, &part->solver, run->readings);
    over_members(part, leave_bodies, task->turning, 0, true);
    over_members(part, leave_bodies, task->common.bodies, task->common.first_slot, false);
    in_regions(run, PHASE_END);
    if (part->some_refused) audit_solve_again(part->physics, part->plan, task, run->readings, arena);
}

static void solve_directly(PhysWorld *physics, const StepPlan *plan, const Task *task, Arena *arena) {
    uint32_t *links = arena_take(arena, task->common.links.count, sizeof *links);
    for (uint32_t i = 0; i < task->common.links.count; i++) links[i] = task->common.links.first + i;
    DirectJob job = {plan->bodies + task->common.bodies.first,
                     plan->joints + task->joints.first,
                     links,
                     task->common.bodies.count,
                     task->joints.count,
                     task->common.links.count};
    direct_run(physics, plan, task, &job, arena);
    islands_note_loads(physics, plan, task);
}

static void run_task(PhysWorld *physics, const StepPlan *plan, const Task *task, Jobs *jobs, uint32_t worker) {
    Solver solver = {.links = plan->links,
                     .contacts = physics->contacts.items,
                     .joints = physics->joint_records.items,
                     .has_contacts = task->has_contacts,
                     .cold = task->regions.count};
    TaskRun run = {task, {physics, plan, jobs, solver, *task->kernels}, .worker = worker};
    for (uint32_t i = 0; i < jobs_threads(jobs); i++) arena_reset(&physics->scratches[worker + i].arena);
    Arena *arena = &physics->scratches[worker].arena;
    uint64_t began = plan->task_ns ? physics->def.clock_ns() : 0;
    if (task->direct) {
        solve_directly(physics, plan, task, arena);
    } else {
        begin(&run, arena);
        take_substeps(&run);
        end(&run, arena);
    }
    if (plan->task_ns) plan->task_ns[task - plan->tasks] = physics->def.clock_ns() - began;
}

typedef struct TaskList {
    PhysWorld *physics;
    const StepPlan *plan;
    const uint32_t *tasks;
} TaskList;

static void run_own_tasks(void *context, uint32_t first, uint32_t last, uint32_t worker) {
    const TaskList *list = context;
    for (uint32_t i = first; i < last; i++)
        run_task(list->physics, list->plan, &list->plan->tasks[list->tasks[i]], NULL, worker);
}

static void step_alone(void *context, uint32_t first, uint32_t last, uint32_t worker) {
    (void)worker;
    const TaskList *list = context;
    for (uint32_t i = first; i < last; i++) {
        uint32_t body = list->plan->bodies[list->plan->alone.first + i];
        motion_step_alone(list->physics, body, &list->plan->outcomes[place_of(list->physics, body)]);
    }
}

static uint64_t work_of(const Task *task) { return (uint64_t)task->constraints * level_substeps(task->level); }

void tasks_run(PhysWorld *physics, const StepPlan *plan) {
    Jobs *jobs = physics->def.jobs;
    uint64_t work = 0;
    for (uint32_t i = 0; i < plan->task_count; i++) work += work_of(&plan->tasks[i]);
    uint32_t *own = arena_take(&physics->arena, plan->task_count, sizeof *own), own_count = 0;
    for (uint32_t i = 0; i < plan->task_count; i++) {
        const Task *task = &plan->tasks[i];
        bool shared = jobs_threads(jobs) > 1 && task->constraints >= SHARED_TASK_SIZE &&
                      work_of(task) * jobs_threads(jobs) > work;
        if (shared)
            run_task(physics, plan, task, jobs, 0);
        else
            own[own_count++] = i;
    }
    TaskList list = {physics, plan, own};
    jobs_run(work < SHARED_WORK && own_count < SHARED_TASKS ? NULL : jobs, run_own_tasks, &list, own_count, 1);
    /* Last, since tasks read where moved bodies started from. */
    jobs_run(jobs, step_alone, &list, plan->alone.count, BODIES_PER_JOB);
}
