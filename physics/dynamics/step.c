/* The order of a step. */
#include "physics/dynamics/state.h"
#include "physics/joints/joint.h"
#include "physics/solver/solver.h"

void phys_world_prepare(PhysWorld *physics) {
    arena_reset(&physics->arena);
    boxes_refresh(physics);
    boxes_find_pairs(physics);
}

/* Drops the forces that a body's constraints would start from, once they have led the solver astray. */
static void start_afresh(PhysWorld *physics, uint32_t body) {
    each_collider(physics, i, &physics->bodies.items[body]) {
        each_edge(&physics->pair_edges, edge, physics->colliders.items[i].first_pair)
            physics->pairs.items[edge / 2].contact_count = 0;
        each_edge(&physics->joint_edges, edge, physics->colliders.items[i].first_joint)
            physics->joint_records.items[edge / 2] = (JointRecord){0};
    }
    body_edit(physics, body, EDIT_SHAPE);
}

/* Pairs are found for the next step now, so that a body which left its expected path has them for this one too. */
static void follow_bodies(PhysWorld *physics, const Plan *plan) {
    for (uint32_t place = 0; place < plan->body_count; place++)
        if (plan->outcomes[place].new_boxes) boxes_submit(physics, physics->awake.items[place]);
    uint32_t known = physics->active_pairs.count;
    boxes_find_pairs(physics);
    for (uint32_t i = known; i < physics->active_pairs.count; i++)
        if (!(physics->pairs.items[physics->active_pairs.items[i]].flags & PAIR_SOLID))
            array_push(&physics->sensors, physics->active_pairs.items[i]);
    for (uint32_t place = 0; place < plan->body_count; place++) {
        if (plan->outcomes[place].failed)
            start_afresh(physics, physics->awake.items[place]);
        else if (plan->outcomes[place].strayed)
            continuous_stop(physics, physics->awake.items[place]);
    }
}

void phys_world_step(PhysWorld *physics) {
    physics->impacts.count = physics->loads.count = physics->broken.count = 0;
    phys_world_prepare(physics);
    contacts_update(physics);
    joints_update(physics);
    awake_compact(physics);

    Plan plan = islands_plan(physics);
    tasks_run(physics, &plan);
    events_from_links(physics, plan.links, plan.link_count);
    follow_bodies(physics, &plan);
    events_from_sensors(physics);
    islands_conclude(physics, &plan);
    joints_break(physics);
}
