/* The order of a step. */
#include "physics/dynamics/contacts.h"
#include "physics/dynamics/continuous.h"
#include "physics/dynamics/sleep.h"
#include "physics/dynamics/validate.h"
#include "physics/dynamics/world.h"
#include "physics/solver/solver.h"

#include <string.h>

void phys_world_prepare(PhysWorld *physics) {
    boxes_refresh(physics);
    array_free(&physics->broadphase.edited_colliders); /* it was as long as the whole map */
}
uint64_t phys_world_phase_ns(const PhysWorld *physics, PhysPhase phase) { return physics->phase_ns[phase]; }

static uint64_t now_ns(const PhysWorld *physics) { return physics->def.clock_ns ? physics->def.clock_ns() : 0; }

static void end_phase(PhysWorld *physics, PhysPhase phase) {
    uint64_t now = now_ns(physics);
    physics->phase_ns[phase] += now - physics->phase_began_ns;
    physics->phase_began_ns = now;
}

/* Drops the forces that a body's constraints would start from, once they have made the solver fail. */
static void drop_warm_start(PhysWorld *physics, uint32_t body) {
    each_collider(physics, i, &physics->bodies.items[body]) {
        each_edge(&physics->pair_index.edges, edge, physics->colliders.items[i].first_pair)
            physics->pairs.items[edge / 2].contact_count = 0;
        each_edge(&physics->joint_edges, edge, physics->colliders.items[i].first_joint)
            physics->joint_records.items[edge / 2] = (JointRecord){0};
    }
    body_edit(physics, body, CHANGED_SHAPE);
}

/* Pairs are found for the next step now, so that a body which left its expected path has them for this one too. */
static void follow_bodies(PhysWorld *physics, const StepPlan *plan) {
    uint32_t *moved = arena_take(&physics->arena, plan->body_count, sizeof *moved), count = 0;
    for (uint32_t place = 0; place < plan->body_count; place++) {
        moved[count] = physics->awake.items[place];
        count += plan->outcomes[place].new_boxes;
    }
    boxes_submit(physics, moved, count);
    uint32_t known = physics->pair_index.active.count;
    boxes_find_pairs(physics);
    for (uint32_t i = known; i < physics->pair_index.active.count; i++)
        if (!(physics->pairs.items[physics->pair_index.active.items[i]].flags & PAIR_SOLID))
            array_push(&physics->sensors, physics->pair_index.active.items[i]);
    uint32_t *deviated = arena_take(&physics->arena, plan->body_count, sizeof *deviated), deviated_count = 0;
    for (uint32_t place = 0; place < plan->body_count; place++) {
        const BodyOutcome *outcome = &plan->outcomes[place];
        if (outcome->failed) drop_warm_start(physics, physics->awake.items[place]);
        deviated[deviated_count] = physics->awake.items[place];
        deviated_count += outcome->deviated && !outcome->failed;
    }
    continuous_collide(physics, deviated, deviated_count);
}

void phys_world_settle(PhysWorld *physics) { boxes_refresh(physics); }

void phys_world_step(PhysWorld *physics) {
    memset(physics->phase_ns, 0, sizeof physics->phase_ns);
    physics->phase_began_ns = now_ns(physics);
    physics->events.impacts.count = physics->events.loads.count = physics->events.broken.count = 0;
    arena_reset(&physics->arena);

    boxes_refresh(physics);
    boxes_find_pairs(physics);
    end_phase(physics, PHYS_PAIRS);
    contacts_update(physics);
    end_phase(physics, PHYS_CONTACTS);
    joints_update(physics);
    awake_compact(physics);
    StepPlan plan = islands_plan(physics);
    if (VALIDATE_STEPS) step_validate(physics, &plan);
    end_phase(physics, PHYS_ISLANDS);
    if (physics->times_islands) plan.task_ns = arena_take(&physics->arena, plan.task_count, sizeof *plan.task_ns);
    tasks_run(physics, &plan);
    if (plan.task_ns) island_costs_note(physics, &plan);
    end_phase(physics, PHYS_SOLVING);
    events_from_links(physics, plan.links, plan.link_count, plan.sums);
    end_phase(physics, PHYS_EVENTS);
    follow_bodies(physics, &plan);
    end_phase(physics, PHYS_PAIRS);
    events_from_sensors(physics);
    end_phase(physics, PHYS_EVENTS);
    islands_conclude(physics, &plan);
    joints_break(physics);
    end_phase(physics, PHYS_ISLANDS);
}
