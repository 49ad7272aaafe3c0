/* Solving one task: soft constraints with sub-steps and relaxation, after Catto's "Solver2D" (2024).
 * Rows stand in this order: bodies that turn in every sub-step, rows lent to joints, padding to whole batches,
 * the other bodies, rows lent to contacts. */
#include "physics/solver/solver.h"

#include <string.h>

enum {
    REBOUND_PASSES = 4,
    BODIES_PER_SHARE = 128,
    ROWS_PER_SHARE = 1024,
    BATCHES_PER_SHARE = 12,
    SHARED_TASK_SIZE = 1500, /* constraints from which several threads repay their meetings */
};

typedef struct Run {
    PhysWorld *physics;
    const Plan *plan;
    const Task *task;
    Jobs *jobs; /* NULL if this thread has the task to itself */
    Solver solver;
    uint32_t first_plain_row, row_count;
    Coloring contacts, joints;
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

static void over(const Run *run, Kernel *kernel, Span span, uint32_t grain) {
    jobs_run(span.count >= 2 * grain ? run->jobs : NULL, run_kernel, &(KernelJob){&run->solver, kernel, span.first},
             span.count, grain);
}

static void over_rows(const Run *run, Kernel *kernel, uint32_t count) {
    over(run, kernel, (Span){0, count}, ROWS_PER_SHARE);
}
static void over_batches(const Run *run, Kernel *kernel, uint32_t count) {
    over(run, kernel, (Span){0, count}, BATCHES_PER_SHARE);
}

static void over_colors(const Run *run, Kernel *kernel, const Coloring *coloring) {
    if (!run->jobs) {
        if (coloring->batch_count) kernel(&run->solver, 0, coloring->batch_count);
        return;
    }
    for (const Color *color = coloring->colors; color < coloring->colors + coloring->color_count; color++)
        over(run, kernel, color->batches, color->serial ? color->batches.count : BATCHES_PER_SHARE);
}

static uint32_t body_count(const Task *task) { return task->turning.count + task->plain.count; }

static uint32_t row_of_member(const Run *run, uint32_t member) {
    return member < run->task->turning.count ? member : run->first_plain_row + member - run->task->turning.count;
}

static uint32_t row_of_body(const Run *run, uint32_t body) {
    return run->plan->row_of[run->physics->statuses.items[body].place];
}

static bool joint_borrows(const PhysWorld *physics, const JointStatus *joint, int side) {
    return !body_is_loose(physics, joint->bodies[side]) || (side == 0 && joint->one_sided);
}

static void allocate_rows(Run *run, Arena *arena) {
    const PhysWorld *physics = run->physics;
    const Task *task = run->task;
    uint32_t turning = task->turning.count, lent = 0;
    for (uint32_t i = 0; i < task->joints.count; i++) {
        const JointStatus *joint = &physics->joint_statuses.items[run->plan->joints[task->joints.first + i]];
        turning += joint_borrows(physics, joint, 0) + joint_borrows(physics, joint, 1);
    }
    for (uint32_t i = 0; i < task->links.count; i++) {
        uint32_t a = physics->links.items[run->plan->links[task->links.first + i]].bodies[0];
        lent += a != GROUND && !body_is_loose(physics, a);
    }
    run->first_plain_row = (turning + LANES - 1) / LANES * LANES;
    run->row_count = run->first_plain_row + task->plain.count + lent;
    run->solver.bodies = arena_take(arena, run->row_count, sizeof(SolverBody));
    run->solver.drifts = arena_take(arena, run->row_count, sizeof(SolverDrift));
    run->solver.masses = arena_take(arena, run->row_count, sizeof(SolverMass));
    run->solver.spins = arena_take_zeroed(arena, run->first_plain_row, sizeof(SolverSpin));
    for (uint32_t row = turning; row < run->first_plain_row; row++) motion_lend_row(physics, GROUND, &run->solver, row);
}

static void enter_bodies(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const Run *run = context;
    for (uint32_t member = begin; member < end; member++) {
        uint32_t body = run->plan->bodies[run->task->turning.first + member], row = row_of_member(run, member);
        run->plan->row_of[run->physics->statuses.items[body].place] = row;
        motion_enter_row(run->physics, body, &run->solver, row, row < run->first_plain_row);
    }
}

static void leave_bodies(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const Run *run = context;
    for (uint32_t member = begin; member < end; member++) {
        uint32_t body = run->plan->bodies[run->task->turning.first + member], row = row_of_member(run, member);
        run->plan->outcomes[run->physics->statuses.items[body].place] =
            motion_leave_row(run->physics, body, &run->solver, row, row < run->first_plain_row);
    }
}

static uint32_t lend(const Run *run, uint32_t body, uint32_t *next_row) {
    motion_lend_row(run->physics, body, &run->solver, *next_row);
    return (*next_row)++;
}

static void batch_contacts(Run *run, Arena *arena) {
    const PhysWorld *physics = run->physics;
    Span links = run->task->links;
    Constraint *constraints = arena_take(arena, links.count, sizeof *constraints);
    uint32_t next_row = run->first_plain_row + run->task->plain.count;
    for (uint32_t i = 0; i < links.count; i++) {
        uint32_t item = run->plan->links[links.first + i];
        const Link *link = &physics->links.items[item];
        uint32_t a = link->bodies[0];
        a = a == GROUND ? NO_INDEX : body_is_loose(physics, a) ? row_of_body(run, a) : lend(run, a, &next_row);
        constraints[i] = (Constraint){a, row_of_body(run, link->bodies[1]), item, link->point_count, 0, link->flags};
    }
    colors_assign(arena, constraints, links.count, run->row_count, true, &run->contacts);
    run->solver.contact_batches = run->contacts.batches;
    run->solver.contact_lanes = arena_take(arena, run->contacts.batch_count, physics->kernels.contacts->lanes_size);
}

static void batch_joints(Run *run, Arena *arena) {
    const PhysWorld *physics = run->physics;
    Span joints = run->task->joints;
    Constraint *constraints = arena_take(arena, joints.count, sizeof *constraints);
    uint32_t next_row = run->task->turning.count;
    for (uint32_t i = 0; i < joints.count; i++) {
        uint32_t item = run->plan->joints[joints.first + i], rows[2];
        const JointStatus *joint = &physics->joint_statuses.items[item];
        for (int side = 0; side < 2; side++)
            rows[side] = joint_borrows(physics, joint, side) ? lend(run, joint->bodies[side], &next_row)
                                                             : row_of_body(run, joint->bodies[side]);
        constraints[i] = (Constraint){rows[0], rows[1], item, joint->kind, 0, joint->features};
    }
    colors_assign(arena, constraints, joints.count, run->first_plain_row, false, &run->joints);
    run->solver.joint_batches = run->joints.batches;
    run->solver.joint_lanes = arena_take(arena, run->joints.batch_count, physics->kernels.joints->lanes_size);
}

/* `first` may be NULL. */
static void joint_passes(const Run *run, Kernel *first, Kernel *second) {
    if (!run->joints.batch_count) return;
    const BodyKernels *bodies = run->physics->kernels.bodies;
    if (run->solver.has_contacts) over_rows(run, bodies->before_joints, run->first_plain_row);
    if (first) over_colors(run, first, &run->joints);
    over_colors(run, second, &run->joints);
    if (run->solver.has_contacts) over_rows(run, bodies->after_joints, run->first_plain_row);
}

static void take_substeps(const Run *run) {
    Kernels kernels = run->physics->kernels;
    for (uint32_t substep = 0; substep < run->solver.substeps; substep++) {
        over_rows(run, kernels.bodies->accelerate, run->row_count);
        if (!substep) over_colors(run, kernels.contacts->warm, &run->contacts);
        joint_passes(run, kernels.joints->aim, kernels.joints->solve);
        over_colors(run, kernels.contacts->solve, &run->contacts);
        over_rows(run, kernels.bodies->advance, run->row_count);
        over_batches(run, kernels.bodies->turn, run->first_plain_row / LANES);
        joint_passes(run, NULL, kernels.joints->relax);
        over_colors(run, kernels.contacts->relax, &run->contacts);
    }
}

static void run_task(PhysWorld *physics, const Plan *plan, const Task *task, Jobs *jobs, Arena *arena) {
    Kernels kernels = physics->kernels;
    Run run = {physics,
               plan,
               task,
               jobs,
               {.links = physics->links.items,
                .contacts = physics->contacts.items,
                .joints = physics->joint_records.items,
                .has_contacts = task->links.count > 0}};
    arena_reset(arena);
    level_configure(physics, task->level, &run.solver);
    allocate_rows(&run, arena);
    jobs_run(jobs, enter_bodies, &run, body_count(task), BODIES_PER_SHARE);
    batch_contacts(&run, arena);
    batch_joints(&run, arena);
    over_batches(&run, kernels.contacts->load, run.contacts.batch_count);
    over_batches(&run, kernels.joints->load, run.joints.batch_count);
    take_substeps(&run);
    over(&run, kernels.bodies->land, (Span){run.first_plain_row, task->plain.count}, ROWS_PER_SHARE);
    over_batches(&run, kernels.contacts->store, run.contacts.batch_count);
    over_batches(&run, kernels.joints->store, run.joints.batch_count);
    for (int pass = 0; task->bounces && pass < REBOUND_PASSES; pass++) {
        over_colors(&run, kernels.contacts->rebound, &run.contacts);
        over_colors(&run, kernels.joints->relax, &run.joints);
    }
    jobs_run(jobs, leave_bodies, &run, body_count(task), BODIES_PER_SHARE);
}

typedef struct Round {
    PhysWorld *physics;
    const Plan *plan;
    const uint32_t *tasks;
} Round;

static void run_own_tasks(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const Round *round = context;
    for (uint32_t i = begin; i < end; i++)
        run_task(round->physics, round->plan, &round->plan->tasks[round->tasks[i]], NULL,
                 &round->physics->scratches[worker].arena);
}

static void step_alone(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const Round *round = context;
    for (uint32_t i = begin; i < end; i++) {
        uint32_t body = round->plan->bodies[round->plan->alone.first + i];
        round->plan->outcomes[round->physics->statuses.items[body].place] = motion_step_alone(round->physics, body);
    }
}

static uint64_t work_of(const Task *task) {
    return (uint64_t)(task->links.count + 2 * task->joints.count) * level_substeps(task->level);
}

void tasks_run(PhysWorld *physics, const Plan *plan) {
    Jobs *jobs = physics->def.jobs;
    uint64_t work = 0;
    for (uint32_t i = 0; i < plan->task_count; i++) work += work_of(&plan->tasks[i]);
    uint32_t *own = arena_take(&physics->arena, plan->task_count, sizeof *own), own_count = 0;
    for (uint32_t i = 0; i < plan->task_count; i++) {
        const Task *task = &plan->tasks[i];
        bool shared = jobs_threads(jobs) > 1 && task->links.count + 2 * task->joints.count >= SHARED_TASK_SIZE &&
                      work_of(task) * jobs_threads(jobs) > work;
        if (shared)
            run_task(physics, plan, task, jobs, &physics->scratches[0].arena);
        else
            own[own_count++] = i;
    }
    Round round = {physics, plan, own};
    jobs_run(jobs, run_own_tasks, &round, own_count, 1);
    /* Last, since tasks read where moved bodies started from. */
    jobs_run(jobs, step_alone, &round, plan->alone.count, BODIES_PER_SHARE);
}
