/* Solving one task: soft constraints with sub-steps and relaxation, after Catto's "Solver2D" (2024).
 * A region relaxes one sub-step and solves the next in one go, while its contacts are in the cache. */
#include "physics/solver/solver.h"

enum {
    REBOUND_PASSES = 4,
    BODIES_AHEAD = 4,
    BODIES_PER_SHARE = 128,
    ROWS_PER_SHARE = 2048,
    BATCHES_PER_SHARE = 48,
    BORDERS_PER_SHARE = 4,
    SHARED_TASK_SIZE = 1200, /* constraints from which several threads repay their meetings */
};

/* A region at work. */
typedef struct Crew {
    PhysWorld *physics;
    const Plan *plan;
    Jobs *jobs; /* NULL if one thread has it to itself */
    Solver solver;
    Span rows;
    Coloring contacts;
} Crew;

typedef enum Phase {
    PHASE_BEGIN,
    PHASE_FIRST_SOLVE,
    PHASE_RELAX_AND_SOLVE,
    PHASE_LAST_RELAX,
    PHASE_REBOUND,
    PHASE_END
} Phase;

typedef struct Run {
    const Task *task;
    Crew common, *regions;
    Coloring joints;
    uint32_t worker; /* the thread that leads it */
    Phase phase;
} Run;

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

static void over(const Crew *crew, Kernel *kernel, Span span, uint32_t grain) {
    jobs_run(span.count >= 2 * grain ? crew->jobs : NULL, run_kernel, &(KernelJob){&crew->solver, kernel, span.first},
             span.count, grain);
}

static void over_rows(const Crew *crew, Kernel *kernel, Span rows) { over(crew, kernel, rows, ROWS_PER_SHARE); }
static void over_batches(const Crew *crew, Kernel *kernel, uint32_t count) {
    over(crew, kernel, (Span){0, count}, BATCHES_PER_SHARE);
}

static void over_colors(const Crew *crew, Kernel *kernel, const Coloring *coloring) {
    if (!crew->jobs) {
        if (coloring->batch_count) kernel(&crew->solver, 0, coloring->batch_count);
        return;
    }
    for (const Color *color = coloring->colors; color < coloring->colors + coloring->color_count; color++)
        over(crew, kernel, color->batches, color->serial ? color->batches.count : BATCHES_PER_SHARE);
}

/* Some bodies with their rows one after the other. */
typedef struct Members {
    const Crew *crew;
    const uint32_t *bodies;
    uint32_t first_row;
    bool turn;
} Members;

static void enter_bodies(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const Members *members = context;
    PhysWorld *physics = members->crew->physics;
    for (uint32_t i = begin; i < end; i++) {
        if (i + BODIES_AHEAD < end)
            prefetch_bytes(&physics->bodies.items[members->bodies[i + BODIES_AHEAD]], offsetof(Body, goal));
        prefetch(&physics->statuses.items[members->bodies[i]]);
        motion_enter_row(physics, members->bodies[i], &members->crew->solver, members->first_row + i, members->turn);
    }
}

static void expect_body(const PhysWorld *physics, uint32_t body) {
    prefetch_bytes(&physics->bodies.items[body], offsetof(Body, previous_pose));
    prefetch(&physics->motions.items[body]);
    prefetch(&physics->statuses.items[body]);
}

static void leave_bodies(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const Members *members = context;
    PhysWorld *physics = members->crew->physics;
    for (uint32_t i = begin; i < end; i++) {
        if (i + BODIES_AHEAD < end) expect_body(physics, members->bodies[i + BODIES_AHEAD]);
        if (i + 1 < end && physics->bodies.items[members->bodies[i + 1]].stretched)
            body_expect_collider(physics, members->bodies[i + 1]);
        motion_leave_row(physics, members->bodies[i], &members->crew->solver, members->first_row + i, members->turn,
                         &members->crew->plan->outcomes[place_of(physics, members->bodies[i])]);
    }
}

static void over_members(const Crew *crew, JobFunction *function, Span bodies, uint32_t first_row, bool turn) {
    jobs_run(crew->jobs, function, &(Members){crew, crew->plan->bodies + bodies.first, first_row, turn}, bodies.count,
             BODIES_PER_SHARE);
}

static uint32_t row_of_body(const Crew *crew, uint32_t body) {
    return crew->plan->row_of[place_of(crew->physics, body)];
}

static uint32_t lend(const Crew *crew, uint32_t body, uint32_t *next_row) {
    motion_lend_row(crew->physics, body, &crew->solver, *next_row);
    return (*next_row)++;
}

/* `reach` are the rows that its links can name. */
static void load_contacts(Crew *crew, const Region *region, Span reach, Arena *arena) {
    const PhysWorld *physics = crew->physics;
    Constraint *constraints = arena_take(arena, region->links.count, sizeof *constraints);
    uint32_t next_row = region->first_row + region->bodies.count, count = 0;
    for (uint32_t item = region->links.first; item < region->links.first + region->links.count; item++) {
        const Link *link = &crew->plan->links[item];
        uint32_t a = link->bodies[0];
        a = a == GROUND ? NO_INDEX : body_is_loose(physics, a) ? row_of_body(crew, a) : lend(crew, a, &next_row);
        if (!(link->flags & LINK_GHOST))
            constraints[count++] =
                (Constraint){a, row_of_body(crew, link->bodies[1]), item, link->point_count, 0, link->flags};
    }
    colors_assign(arena, constraints, count, reach, true, &crew->contacts);
    crew->solver.contact_batches = crew->contacts.batches;
    size_t bytes = 0;
    for (uint32_t i = 0; i < crew->contacts.batch_count; i++) {
        crew->contacts.batches[i].lanes = bytes;
        bytes += physics->kernels.contacts->lanes_size(&crew->contacts.batches[i]);
    }
    crew->solver.contact_lanes = arena_take(arena, bytes, 1);
    over_batches(crew, physics->kernels.contacts->load, crew->contacts.batch_count);
}

static uint32_t lend_to_joint(const Crew *crew, uint32_t body, uint32_t *next_row) {
    crew->solver.spins[*next_row].center = crew->physics->bodies.items[body].center;
    return lend(crew, body, next_row);
}

static void load_joints(Run *run, Arena *arena) {
    Crew *crew = &run->common;
    const PhysWorld *physics = crew->physics;
    Span joints = run->task->joints;
    Constraint *constraints = arena_take(arena, joints.count, sizeof *constraints);
    uint32_t next_row = run->task->turning.count, turning_rows = run->task->common.first_row;
    for (uint32_t i = 0; i < joints.count; i++) {
        uint32_t item = crew->plan->joints[joints.first + i], rows[2];
        const JointStatus *joint = &physics->joint_statuses.items[item];
        prefetch_bytes(&physics->joint_records.items[item], offsetof(JointRecord, coordinates));
        for (int side = 0; side < 2; side++)
            rows[side] = joint_borrows(physics, joint, side) ? lend_to_joint(crew, joint->bodies[side], &next_row)
                                                             : row_of_body(crew, joint->bodies[side]);
        constraints[i] = (Constraint){rows[0], rows[1], item, joint->kind, 0, joint->features};
    }
    while (next_row < turning_rows) lend(crew, GROUND, &next_row);
    colors_assign(arena, constraints, joints.count, (Span){0, turning_rows}, false, &run->joints);
    crew->solver.joint_batches = run->joints.batches;
    crew->solver.joint_lanes = arena_take(arena, run->joints.batch_count, physics->kernels.joints->lanes_size);
    over_batches(crew, physics->kernels.joints->load, run->joints.batch_count);
}

static void work_in_region(const Run *run, Crew *crew, const Region *region, Arena *arena) {
    Kernels kernels = crew->physics->kernels;
    Span inner_rows = {crew->rows.first + region->border, crew->rows.count - region->border};
    crew->solver.cold = true; /* the other regions have had the cache since its last turn */
    if (run->phase != PHASE_BEGIN)
        preload_bytes(crew->solver.bodies + crew->rows.first, crew->rows.count * sizeof(SolverBody));
    switch (run->phase) {
    case PHASE_BEGIN:
        over_members(crew, enter_bodies, region->bodies, region->first_row, false);
        load_contacts(crew, region, crew->rows, arena);
        over_rows(crew, kernels.bodies->accelerate, crew->rows);
        crew->solver.cold = false;
        over_colors(crew, kernels.contacts->warm, &crew->contacts);
        break;
    case PHASE_FIRST_SOLVE: over_colors(crew, kernels.contacts->solve, &crew->contacts); break;
    case PHASE_RELAX_AND_SOLVE:
        over_rows(crew, kernels.bodies->advance, inner_rows);
        over_colors(crew, kernels.contacts->relax, &crew->contacts);
        crew->solver.cold = false;
        over_rows(crew, kernels.bodies->accelerate, crew->rows);
        over_colors(crew, kernels.contacts->solve, &crew->contacts);
        break;
    case PHASE_LAST_RELAX:
        over_rows(crew, kernels.bodies->advance, inner_rows);
        over_colors(crew, kernels.contacts->relax, &crew->contacts);
        preload_bytes(crew->plan->links + region->links.first, region->links.count * sizeof(Link));
        over_rows(crew, kernels.bodies->land, crew->rows);
        over_batches(crew, kernels.contacts->store, crew->contacts.batch_count);
        break;
    case PHASE_REBOUND: over_colors(crew, kernels.contacts->rebound, &crew->contacts); break;
    case PHASE_END: over_members(crew, leave_bodies, region->bodies, region->first_row, false); break;
    }
}

static void work_in_regions(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const Run *run = context;
    Arena *arena = &run->common.physics->scratches[run->common.jobs ? worker : run->worker].arena;
    for (uint32_t i = begin; i < end; i++)
        work_in_region(run, &run->regions[i], &run->common.plan->regions[run->task->regions.first + i], arena);
}

static void in_regions(Run *run, Phase phase) {
    run->phase = phase;
    jobs_run(run->common.jobs, work_in_regions, run, run->task->regions.count, 1);
}

static void advance_some_borders(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const Run *run = context;
    const Region *regions = run->common.plan->regions + run->task->regions.first;
    for (const Region *region = regions + begin; region < regions + end; region++)
        run->common.physics->kernels.bodies->advance(&run->common.solver, region->first_row,
                                                     region->first_row + region->border);
}

/* The regions advance their other bodies when they next have a turn, which saves the threads a meeting. */
static void advance_borders(Run *run) {
    jobs_run(run->common.jobs, advance_some_borders, run, run->task->regions.count, BORDERS_PER_SHARE);
}

/* `first` may be NULL. */
static void joint_passes(const Run *run, Kernel *first, Kernel *second) {
    if (!run->joints.batch_count) return;
    const Crew *crew = &run->common;
    const BodyKernels *bodies = crew->physics->kernels.bodies;
    Span turning = {0, crew->solver.has_contacts ? run->task->common.first_row : 0};
    over_rows(crew, bodies->before_joints, turning);
    if (first) over_colors(crew, first, &run->joints);
    over_colors(crew, second, &run->joints);
    over_rows(crew, bodies->after_joints, turning);
}

static void take_substeps(Run *run) {
    const Crew *crew = &run->common;
    Kernels kernels = crew->physics->kernels;
    for (uint32_t substep = 0; substep < crew->solver.substeps; substep++) {
        over_rows(crew, kernels.bodies->accelerate, crew->rows);
        if (!substep) {
            over_colors(crew, kernels.contacts->warm, &crew->contacts);
            in_regions(run, PHASE_FIRST_SOLVE);
        }
        joint_passes(run, kernels.joints->aim, kernels.joints->solve);
        over_colors(crew, kernels.contacts->solve, &crew->contacts);
        advance_borders(run);
        over_rows(crew, kernels.bodies->advance, crew->rows);
        over_batches(crew, kernels.bodies->turn, run->task->common.first_row / LANES);
        joint_passes(run, NULL, kernels.joints->relax);
        over_colors(crew, kernels.contacts->relax, &crew->contacts);
        in_regions(run, substep + 1 < crew->solver.substeps ? PHASE_RELAX_AND_SOLVE : PHASE_LAST_RELAX);
    }
}

static void begin(Run *run, Arena *arena) {
    const Task *task = run->task;
    Crew *crew = &run->common;
    Solver *solver = &crew->solver;
    level_configure(crew->physics, task->level, solver);
    solver->bodies = arena_take(arena, task->row_count, sizeof(SolverBody));
    solver->drifts = arena_take(arena, task->row_count, sizeof(SolverDrift));
    solver->masses = arena_take(arena, task->row_count, sizeof(SolverMass));
    solver->spins = arena_take_zeroed(arena, task->common.first_row, sizeof(SolverSpin));
    crew->rows = (Span){0, task->common.first_row + task->common.bodies.count + task->lent_to_contacts};
    run->regions = arena_take(arena, task->regions.count, sizeof(Crew));
    for (uint32_t i = 0; i < task->regions.count; i++) {
        const Region *region = &crew->plan->regions[task->regions.first + i];
        run->regions[i] = (Crew){crew->physics, crew->plan, NULL, *solver, {region->first_row, region->bodies.count}};
    }
    in_regions(run, PHASE_BEGIN);
    over_members(crew, enter_bodies, task->turning, 0, true);
    over_members(crew, enter_bodies, task->common.bodies, task->common.first_row, false);
    load_contacts(crew, &task->common, (Span){0, task->row_count}, arena);
    load_joints(run, arena);
}

static void end(Run *run) {
    const Task *task = run->task;
    const Crew *crew = &run->common;
    Kernels kernels = crew->physics->kernels;
    over_rows(crew, kernels.bodies->land, (Span){task->common.first_row, task->common.bodies.count});
    over_batches(crew, kernels.contacts->store, crew->contacts.batch_count);
    over_batches(crew, kernels.joints->store, run->joints.batch_count);
    for (int pass = 0; task->bounces && pass < REBOUND_PASSES; pass++) {
        over_colors(crew, kernels.contacts->rebound, &crew->contacts);
        in_regions(run, PHASE_REBOUND);
        over_colors(crew, kernels.joints->relax, &run->joints);
    }
    over_members(crew, leave_bodies, task->turning, 0, true);
    over_members(crew, leave_bodies, task->common.bodies, task->common.first_row, false);
    in_regions(run, PHASE_END);
}

static void run_task(PhysWorld *physics, const Plan *plan, const Task *task, Jobs *jobs, uint32_t worker) {
    Solver solver = {.links = plan->links,
                     .contacts = physics->contacts.items,
                     .joints = physics->joint_records.items,
                     .has_contacts = task->has_contacts,
                     .cold = task->regions.count};
    Run run = {task, {physics, plan, jobs, solver}, .worker = worker};
    for (uint32_t i = 0; i < jobs_threads(jobs); i++) arena_reset(&physics->scratches[worker + i].arena);
    begin(&run, &physics->scratches[worker].arena);
    take_substeps(&run);
    end(&run);
    islands_note_loads(physics, plan, task);
}

typedef struct Round {
    PhysWorld *physics;
    const Plan *plan;
    const uint32_t *tasks;
} Round;

static void run_own_tasks(void *context, uint32_t first, uint32_t last, uint32_t worker) {
    const Round *round = context;
    for (uint32_t i = first; i < last; i++)
        run_task(round->physics, round->plan, &round->plan->tasks[round->tasks[i]], NULL, worker);
}

static void step_alone(void *context, uint32_t first, uint32_t last, uint32_t worker) {
    (void)worker;
    const Round *round = context;
    for (uint32_t i = first; i < last; i++) {
        uint32_t body = round->plan->bodies[round->plan->alone.first + i];
        motion_step_alone(round->physics, body, &round->plan->outcomes[place_of(round->physics, body)]);
    }
}

static uint64_t work_of(const Task *task) { return (uint64_t)task->constraints * level_substeps(task->level); }

void tasks_run(PhysWorld *physics, const Plan *plan) {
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
    Round round = {physics, plan, own};
    jobs_run(jobs, run_own_tasks, &round, own_count, 1);
    /* Last, since tasks read where moved bodies started from. */
    jobs_run(jobs, step_alone, &round, plan->alone.count, BODIES_PER_SHARE);
}
