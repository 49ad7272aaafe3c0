/* Islands: the loose bodies that contacts and joints tie together. */
#include "physics/dynamics/sleep.h"
#include "physics/joints/joint.h"
#include "physics/solver/solver.h"

#define FAR_HEAVIER 8.0f

static uint32_t root_of(uint32_t *parents, uint32_t place) {
    while (parents[place] != place) place = parents[place] = parents[parents[place]];
    return place;
}

/* The earlier place becomes the root, so one forward pass can number the islands. */
static void unite(const PhysWorld *physics, uint32_t *parents, const uint32_t bodies[2]) {
    if (!body_is_loose(physics, bodies[0]) || !body_is_loose(physics, bodies[1])) return;
    uint32_t a = root_of(parents, place_of(physics, bodies[0])), b = root_of(parents, place_of(physics, bodies[1]));
    parents[a > b ? a : b] = a > b ? b : a;
}

static void find_islands(PhysWorld *physics, StepPlan *plan) {
    uint32_t *parents = plan->island_of;
    for (uint32_t place = 0; place < plan->body_count; place++) parents[place] = place;
    array_each(const ContactLink, link, &physics->links) unite(physics, parents, link->bodies);
    array_each(const uint32_t, joint, &physics->active_joints)
        unite(physics, parents, physics->joint_statuses.items[*joint].bodies);
    for (uint32_t place = 0; place < plan->body_count; place++)
        plan->island_of[place] = parents[place] == place ? plan->island_count++ : plan->island_of[parents[place]];
    plan->islands = arena_take_zeroed(&physics->arena, plan->island_count, sizeof(Island));
}

static bool is_being_moved(const PhysWorld *physics, uint32_t body) {
    return !body_is_loose(physics, body) && body_is_awake(physics, body);
}

static void add_to_profile(StackProfile *profile, float height, float inner_radius) {
    profile->lowest = profile->bodies ? min_f(profile->lowest, height) : height;
    profile->height_sum += height;
    profile->inner_radius_sum += inner_radius;
    profile->bodies++;
}

static void add_new_body(const PhysWorld *physics, Island *island, const Body *body) {
    add_to_profile(&island->profile, -vec3_dot(body->center, physics->down), body->inner_radius);
}

/* How many times its own weight a body is about to bear from a far heavier one that comes down on it. */
static float landing_ratio(const PhysWorld *physics, const ContactLink *link) {
    const BodyStatus *a = &physics->statuses.items[link->bodies[0]], *b = &physics->statuses.items[link->bodies[1]];
    if (!a->loose || (a->mass < FAR_HEAVIER * b->mass && b->mass < FAR_HEAVIER * a->mass)) return 0;
    float b_below = vec3_dot(physics->contacts.items[link->contact].normal, physics->down);
    return max_f(b_below * a->mass / b->mass, -b_below * b->mass / a->mass);
}

static void count_members(PhysWorld *physics, StepPlan *plan) {
    array_each(ContactLink, link, &physics->links) {
        Island *island = island_of(physics, plan, link->bodies);
        link->island = (uint32_t)(island - plan->islands);
        island->links++;
        if (!(link->flags & LINK_TOUCHING))
            island->landing_ratio = max_f(island->landing_ratio, landing_ratio(physics, link));
        island->bounces |= (link->flags & LINK_BOUNCES) != 0;
        island->contact_dummies += is_being_moved(physics, link->bodies[0]);
    }
    array_each(const uint32_t, index, &physics->active_joints) {
        const JointStatus *joint = &physics->joint_statuses.items[*index];
        Island *island = island_of(physics, plan, joint->bodies);
        island->joints++;
        island->joint_dummies += joint_needs_dummy(physics, joint, 0) + joint_needs_dummy(physics, joint, 1);
        island->heaviest_jointed = max_f(island->heaviest_jointed, joint->heavier_mass);
        island->joint_softness = max_f(island->joint_softness, joint->mobility / joint->tolerance);
        island->stays_awake |= is_being_moved(physics, joint->bodies[0]) || is_being_moved(physics, joint->bodies[1]);
    }
    for (uint32_t place = 0; place < plan->body_count; place++) {
        const BodyStatus *status = &physics->statuses.items[physics->awake.items[place]];
        Island *island = &plan->islands[plan->island_of[place]];
        island->bodies++;
        island->turning += status->turns;
        island->score_sum += status->level_score;
        if (status->is_new) add_new_body(physics, island, &physics->bodies.items[physics->awake.items[place]]);
        if (status->spin_level > island->least_level) island->least_level = status->spin_level;
    }
}

StepPlan islands_plan(PhysWorld *physics) {
    uint32_t count = physics->awake.count;
    StepPlan plan = {.body_count = count,
                     .island_of = arena_take(&physics->arena, count, sizeof(uint32_t)),
                     .outcomes = arena_take(&physics->arena, count, sizeof(BodyOutcome)),
                     .slot_of = arena_take(&physics->arena, count, sizeof(uint32_t))};
    array_resize(&physics->events.moves, count);
    find_islands(physics, &plan);
    count_members(physics, &plan);
    packing_plan(physics, &plan);
    return plan;
}

static void note_forces(const StepPlan *plan, IndexRange links) {
    for (const ContactLink *link = plan->links + links.first; link < plan->links + links.first + links.count; link++) {
        Island *island = &plan->islands[link->island];
        island->force += link->force;
        island->force_times_strain += link->force * link->strain;
    }
}

void islands_note_loads(const PhysWorld *physics, const StepPlan *plan, const Task *task) {
    note_forces(plan, task->common.links);
    for (uint32_t i = 0; i < task->regions.count; i++) note_forces(plan, plan->regions[task->regions.first + i].links);
    for (uint32_t i = 0; i < task->joints.count; i++) {
        uint32_t index = plan->joints[task->joints.first + i];
        const JointStatus *joint = &physics->joint_statuses.items[index];
        Island *island = island_of(physics, plan, joint->bodies);
        float error = physics->joint_records.items[index].error / joint->tolerance;
        if (error > island->joint_error) island->joint_error = error;
        if (!island->stays_awake) island->stays_awake = joint_is_driving(physics, index);
    }
}

static void gather_results(StepPlan *plan) {
    for (uint32_t i = 0; i < plan->island_count; i++) {
        plan->islands[i].profile = (StackProfile){0};
        plan->islands[i].stays_awake |= plan->islands[i].contact_dummies > 0;
    }
    for (uint32_t place = 0; place < plan->body_count; place++) {
        const BodyOutcome *outcome = &plan->outcomes[place];
        Island *island = &plan->islands[plan->island_of[place]];
        island->stays_awake |= !outcome->rests || outcome->failed;
        add_to_profile(&island->profile, outcome->height, outcome->inner_radius);
    }
}

void islands_conclude(PhysWorld *physics, StepPlan *plan) {
    gather_results(plan);
    for (Island *island = plan->islands; island < plan->islands + plan->island_count; island++) {
        if (island->task == NO_INDEX) continue;
        island->level_score = score_after_step(physics, island);
        island->tall = island_is_tall(island);
    }
    for (uint32_t place = 0; place < plan->body_count; place++) {
        const Island *island = &plan->islands[plan->island_of[place]];
        uint32_t body = physics->awake.items[place];
        BodyStatus *status = &physics->statuses.items[body];
        if (status->is_new || status->level_score != island->level_score || status->stacked != island->tall) {
            status->level_score = island->level_score;
            status->is_new = false;
            status->stacked = island->tall;
        }
        if (island->stays_awake) continue;
        body_sleep(physics, body);
        physics->events.moves.items[place].fell_asleep = true;
    }
}
