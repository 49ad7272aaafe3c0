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

/* Unites the bodies that joints hold together. Returns how many places it put in `looped`: one on each loop, which may
 * go through the ground. */
static uint32_t unite_jointed(PhysWorld *physics, uint32_t *parents, uint32_t *looped) {
    if (!physics->active_joints.count) return 0;
    bool *grounded = arena_take_zeroed(&physics->arena, physics->awake.count, sizeof *grounded);
    uint32_t count = 0;
    array_each(const uint32_t, index, &physics->active_joints) {
        const JointStatus *joint = &physics->joint_statuses.items[*index];
        if (joint->mobility == 0) continue;
        uint32_t roots[2];
        for (int side = 0; side < 2; side++)
            roots[side] = body_is_loose(physics, joint->bodies[side])
                              ? root_of(parents, place_of(physics, joint->bodies[side]))
                              : NO_INDEX;
        uint32_t first = roots[roots[1] < roots[0]], second = roots[roots[1] >= roots[0]];
        bool to_ground = second == NO_INDEX || grounded[second];
        if (first == second || (grounded[first] && to_ground)) looped[count++] = first;
        grounded[first] |= to_ground;
        if (second != NO_INDEX) parents[second] = first;
    }
    return count;
}

static void find_islands(PhysWorld *physics, StepPlan *plan) {
    uint32_t *parents = plan->island_of;
    for (uint32_t place = 0; place < plan->body_count; place++) parents[place] = place;
    uint32_t *looped = arena_take(&physics->arena, physics->active_joints.count, sizeof *looped);
    uint32_t loops = unite_jointed(physics, parents, looped);
    array_each(const ContactLink, link, &physics->links) unite(physics, parents, link->bodies);
    array_each(const uint32_t, index, &physics->active_joints) {
        const JointStatus *joint = &physics->joint_statuses.items[*index];
        if (joint->mobility == 0) unite(physics, parents, joint->bodies);
    }
    for (uint32_t place = 0; place < plan->body_count; place++)
        plan->island_of[place] = parents[place] == place ? plan->island_count++ : plan->island_of[parents[place]];
    plan->islands = arena_take_zeroed(&physics->arena, plan->island_count, sizeof(Island));
    for (uint32_t i = 0; i < loops; i++) plan->islands[plan->island_of[looped[i]]].looped = true;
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

static void add_growths(PhysWorld *physics, StepPlan *plan) {
    array_each(const Growth, growth, &physics->growths) {
        if (!ids_in_use(&physics->collider_ids, growth->collider)) continue;
        each_edge(&physics->pair_index.edges, edge, physics->colliders.items[growth->collider].first_pair) {
            const Pair *pair = &physics->pairs.items[edge / 2];
            if (!pair->contact_count || !body_is_awake(physics, pair->bodies[1])) continue;
            Island *island = island_of(physics, plan, pair->bodies);
            island->growth = max_f(island->growth, growth->length);
        }
    }
    physics->growths.count = 0;
}

/* Iteration cannot pass a load along a row of servos, nor stop a motor's frame from flexing against the ground. It does
 * well by a car, whose servos all sit on its heaviest body. */
static void find_machines(PhysWorld *physics, StepPlan *plan) {
    uint8_t *servos = NULL;
    array_each(const uint32_t, index, &physics->active_joints) {
        const JointStatus *joint = &physics->joint_statuses.items[*index];
        Island *island = island_of(physics, plan, joint->bodies);
        if (!island->powered || island->joints < 2) continue;
        if (!servos) servos = arena_take_zeroed(&physics->arena, plan->body_count, 1);
        for (int side = 0; side < 2; side++) {
            uint32_t body = joint->bodies[side];
            if (!body_is_loose(physics, body))
                island->machine |= joint->mobility > 0;
            else if (joint->positions && physics->bodies.items[body].mass < island->heaviest_jointed)
                island->machine |= servos[place_of(physics, body)]++ > 0;
        }
    }
}

/* Returns whether anything may bounce. */
static bool count_members(PhysWorld *physics, StepPlan *plan) {
    bool bounces = false;
    array_each(ContactLink, link, &physics->links) {
        Island *island = island_of(physics, plan, link->bodies);
        link->island = (uint32_t)(island - plan->islands);
        island->links++;
        if (!(link->flags & LINK_TOUCHING))
            island->landing_ratio = max_f(island->landing_ratio, landing_ratio(physics, link));
        island->bounces += (link->flags & LINK_BOUNCES) != 0;
        bounces |= link->flags & LINK_BOUNCES;
        if (!island->strikes)
            island->strikes =
                !physics->statuses.items[link->bodies[0]].jointed || !physics->statuses.items[link->bodies[1]].jointed;
        if (link->flags & LINK_CONVEYS) island->driven = true;
        if (!is_being_moved(physics, link->bodies[0])) continue;
        island->contact_dummies++;
        island->haste |= physics->statuses.items[link->bodies[0]].haste;
    }
    array_each(const uint32_t, index, &physics->active_joints) {
        const JointStatus *joint = &physics->joint_statuses.items[*index];
        Island *island = island_of(physics, plan, joint->bodies);
        island->joints++;
        island->powered |= joint->thrust > 0;
        island->thrust = max_f(island->thrust, joint->thrust);
        island->joint_dummies += joint_needs_dummy(physics, joint, 0) + joint_needs_dummy(physics, joint, 1);
        island->heaviest_jointed = max_f(island->heaviest_jointed, joint->heavier_mass);
        island->joint_softness = max_f(island->joint_softness, joint->mobility / joint->tolerance);
        bool moved = is_being_moved(physics, joint->bodies[0]) || is_being_moved(physics, joint->bodies[1]);
        island->stays_awake |= moved;
        island->driven |= moved || joint->thrust > 0;
    }
    for (uint32_t place = 0; place < plan->body_count; place++) {
        const BodyStatus *status = &physics->statuses.items[physics->awake.items[place]];
        Island *island = &plan->islands[plan->island_of[place]];
        island->bodies++;
        island->turning += status->turns;
        island->score_sum += status->level_score;
        if (status->is_new) add_new_body(physics, island, &physics->bodies.items[physics->awake.items[place]]);
        if (status->spin_level > island->least_level) island->least_level = status->spin_level;
        island->haste |= status->haste;
    }
    return bounces;
}

StepPlan islands_plan(PhysWorld *physics) {
    uint32_t count = physics->awake.count;
    StepPlan plan = {.body_count = count,
                     .island_of = arena_take(&physics->arena, count, sizeof(uint32_t)),
                     .outcomes = arena_take(&physics->arena, count, sizeof(BodyOutcome)),
                     .slot_of = arena_take(&physics->arena, count, sizeof(uint32_t))};
    array_resize(&physics->events.moves, count);
    find_islands(physics, &plan);
    bool bounces = count_members(physics, &plan);
    find_machines(physics, &plan);
    add_growths(physics, &plan);
    packing_plan(physics, &plan);
    if (bounces) bounces_plan(physics, &plan);
    return plan;
}

static void note_forces(const StepPlan *plan, IndexRange links) {
    for (const ContactLink *link = plan->links + links.first; link < plan->links + links.first + links.count; link++) {
        Island *island = &plan->islands[link->island];
        island->force += link->force;
        island->force_times_strain += link->force * link->strain;
        if ((link->flags & LINK_CONVEYS) && link->force > 0) island->stays_awake = true;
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
