/* The time that a bounce would lose in iteration. */
#include "physics/solver/solver.h"

/* Gravity may take at most this share of a rebound. A shorter hop would be over within the step. */
#define MOST_SLOWING 0.75f

static bool loses_time(const StepPlan *plan, const ContactLink *link) {
    const Island *island = &plan->islands[link->island];
    /* Large islands and those with joints are rare here, and their slots are not the plain ones. */
    return (link->flags & LINK_BOUNCES) && !(link->flags & LINK_INTERNAL_EDGE) && !island->joints &&
           !plan->tasks[island->task].regions.count;
}

void bounces_plan(PhysWorld *physics, StepPlan *plan) {
    float step = physics->def.step_seconds;
    array_each(const ContactLink, link, &physics->links) {
        if (!loses_time(plan, link) || physics->pairs.items[link->pair].impact_time >= step) continue;
        Island *island = &plan->islands[link->island];
        float left = step - physics->pairs.items[link->pair].impact_time;
        const Contact *contact = &physics->contacts.items[link->contact];
        for (const ContactPoint *point = contact->points; point < contact->points + contact->point_count; point++)
            if (point->rebound > 0 && point->pull > 0) left = min_f(left, MOST_SLOWING * point->rebound / point->pull);
        island->bounced_for = island->bounced_for > 0 ? min_f(island->bounced_for, left) : left;
    }
    array_each(const ContactLink, link, &physics->links) {
        if (!loses_time(plan, link)) continue;
        Island *island = &plan->islands[link->island];
        Contact *contact = &physics->contacts.items[link->contact];
        float left = island->bounced_for, stretch = 1;
        for (ContactPoint *point = contact->points; point < contact->points + contact->point_count; point++) {
            if (point->rebound == 0) continue;
            point->rebound = max_f(point->rebound - point->pull * left, (1 - MOST_SLOWING) * point->rebound);
            /* It was faster before, and went v·t + pull·t²/2 by the speed that it ends with. */
            stretch = 1 + point->pull * left / (2 * point->rebound);
        }
        if (island->bounces == 1) island->bounced_for *= stretch;
    }
}

void bounces_catch_up(const PhysWorld *physics, const StepPlan *plan, const Task *task, const Solver *solver,
                      const Spatial *before) {
    for (uint32_t i = 0; i < task->common.bodies.count; i++) {
        uint32_t place = place_of(physics, plan->bodies[task->common.bodies.first + i]);
        float seconds = plan->islands[plan->island_of[place]].bounced_for;
        SolverBody *body = &solver->bodies[task->common.first_slot + i];
        body->travel.linear =
            vec3_add_scaled(body->travel.linear, vec3_sub(body->velocity.linear, before[i].linear), seconds);
        body->travel.angular =
            vec3_add_scaled(body->travel.angular, vec3_sub(body->velocity.angular, before[i].angular), seconds);
    }
}
