/* Which islands a step spent its time on. */
#include "physics/solver/solver.h"

void phys_world_time_islands(PhysWorld *physics, bool on) {
    physics->times_islands = on;
    physics->costliest_count = 0;
}

uint32_t phys_world_costliest_islands(const PhysWorld *physics, const PhysIslandCost **costs) {
    *costs = physics->costliest;
    return physics->costliest_count;
}

static void rank(PhysWorld *physics, PhysIslandCost cost) {
    PhysIslandCost *list = physics->costliest;
    uint32_t at = physics->costliest_count;
    physics->costliest_count += at < PHYS_COSTLIEST_ISLANDS;
    for (; at && list[at - 1].ns < cost.ns; at--)
        if (at < PHYS_COSTLIEST_ISLANDS) list[at] = list[at - 1];
    if (at < PHYS_COSTLIEST_ISLANDS) list[at] = cost;
}

void island_costs_note(PhysWorld *physics, const StepPlan *plan) {
    uint64_t *users = arena_take(&physics->arena, plan->island_count, sizeof *users);
    for (uint32_t i = 0; i < plan->island_count; i++) users[i] = UINT64_MAX;
    for (uint32_t place = 0; place < plan->body_count; place++) {
        uint64_t user = physics->bodies.items[physics->awake.items[place]].def.user;
        if (user < users[plan->island_of[place]]) users[plan->island_of[place]] = user;
    }
    physics->costliest_count = 0;
    for (uint32_t i = 0; i < plan->island_count; i++) {
        const Island *island = &plan->islands[i];
        if (island->task == NO_INDEX) continue;
        const Task *task = &plan->tasks[island->task];
        uint64_t ns = plan->task_ns[island->task] * (island->links + 2 * island->joints) / task->constraints;
        rank(physics, (PhysIslandCost){users[i], ns, island->bodies, island->links, island->joints,
                                       level_substeps(task->level), task->direct});
    }
}
