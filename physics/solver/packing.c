/* Packs small islands together into tasks, cuts large ones into regions, and sorts bodies and constraints to match. */
#include "physics/solver/solver.h"

#include <string.h>

enum {
    TASK_SIZE = 480,     /* bodies and constraints: enough to fill the lanes, few enough to stay in the cache */
    LINKS_TO_CUT = 1200, /* fewer do not repay the threads' meetings */
    LINKS_PER_REGION = 3000,
    LEAST_WIDE_TASK = 64, /* constraints */
    MOST_REGIONS = 64,
};

/* Cuts go this share of the spread beside the mean, where a symmetric heap has no bodies to flicker across them. */
#define CUT_OFFSET 0.0137f

typedef struct Located {
    Vec3 center;
    uint32_t place;
} Located;

static uint32_t regions_for(const Island *island) {
    if (island->links < LINKS_TO_CUT) return 0;
    uint32_t regions = 2;
    while (regions < MOST_REGIONS && regions * LINKS_PER_REGION < island->links) regions *= 2;
    return regions;
}

/* Islands share a task only if every pass over it suits them all. */
static void form_tasks(PhysWorld *physics, StepPlan *plan) {
    uint32_t open[LEVEL_COUNT][2][2];
    memset(open, 0xff, sizeof open);
    plan->tasks = arena_take(&physics->arena, plan->island_count, sizeof(Task));
    for (Island *island = plan->islands; island < plan->islands + plan->island_count; island++) {
        island->task = NO_INDEX;
        if (!island->links && !island->joints) {
            plan->alone.count += island->bodies;
            continue;
        }
        island->level = level_before_step(physics, island);
        uint32_t regions = regions_for(island), own = NO_INDEX;
        bool direct = island_goes_direct(physics, island);
        uint32_t *index = regions || direct || island->growth > 0
                              ? &own
                              : &open[island->level][island->bounces > 0][island->links > 0];
        if (*index == NO_INDEX)
            plan->tasks[ *index = plan->task_count++] = (Task){.regions = {plan->region_count, regions},
                                                               .level = island->level,
                                                               .bounces = island->bounces > 0,
                                                               .has_contacts = island->links > 0,
                                                               .direct = direct,
                                                               .growth = island->growth};
        plan->region_count += regions;
        Task *task = &plan->tasks[island->task = *index];
        if (direct) island->turning = island->joint_dummies = 0;
        task->turning.count += island->turning;
        task->common.bodies.count += island->bodies - island->turning;
        task->common.links.count += island->links;
        task->joints.count += island->joints;
        task->joint_dummies += island->joint_dummies;
        task->contact_dummies += island->contact_dummies;
        task->constraints += island->links + 2 * island->joints;
        if (task->turning.count + task->common.bodies.count + task->constraints >= TASK_SIZE) *index = NO_INDEX;
    }
    plan->regions = arena_take_zeroed(&physics->arena, plan->region_count, sizeof(Region));
    uint32_t sums = 0;
    for (Task *task = plan->tasks; task < plan->tasks + plan->task_count; task++) {
        task->first_sum = sums;
        sums += task->regions.count ? 0 : task->common.links.count;
    }
    plan->sums = arena_take(&physics->arena, sums, sizeof(PairImpulse));
}

static void lay_out(IndexRange *span, uint32_t *next) {
    span->first = *next;
    *next += span->count;
    span->count = 0;
}

static uint32_t append(IndexRange *span) { return span->first + span->count++; }

static void sort_bodies(PhysWorld *physics, StepPlan *plan) {
    uint32_t next = 0;
    for (Task *task = plan->tasks; task < plan->tasks + plan->task_count; task++) {
        task->kernels = task->constraints < LEAST_WIDE_TASK ? &physics->kernels.narrow : &physics->kernels.wide;
        uint32_t lanes = task->kernels->lanes;
        task->common.first_slot = (task->turning.count + task->joint_dummies + lanes - 1) / lanes * lanes;
        task->slot_count = task->common.first_slot + task->common.bodies.count + task->contact_dummies;
        lay_out(&task->turning, &next);
        lay_out(&task->common.bodies, &next);
    }
    lay_out(&plan->alone, &next);
    plan->bodies = arena_take(&physics->arena, next, sizeof(uint32_t));
    for (uint32_t place = 0; place < plan->body_count; place++) {
        uint32_t body = physics->awake.items[place], index = plan->islands[plan->island_of[place]].task;
        IndexRange *span = &plan->alone;
        if (index != NO_INDEX) {
            Task *task = &plan->tasks[index];
            bool turns = physics->statuses.items[body].turns && !task->direct;
            span = turns ? &task->turning : &task->common.bodies;
            plan->slot_of[place] = span->count + (turns ? 0 : task->common.first_slot);
        }
        plan->bodies[append(span)] = body;
    }
}

/* Moves the bodies below a cut across their widest spread to the front, in order. Returns how many they are. */
static uint32_t halve(Located *bodies, Located *scratch, uint32_t count) {
    if (!count) return 0;
    Vec3 origin = bodies[0].center, sum = VEC3_ZERO, squares = VEC3_ZERO;
    for (uint32_t i = 0; i < count; i++) {
        Vec3 offset = vec3_sub(bodies[i].center, origin);
        sum = vec3_add(sum, offset);
        squares = vec3_add(squares, vec3_mul(offset, offset));
    }
    Vec3 mean = vec3_scale(sum, 1 / (float)count),
         spread = vec3_sub(vec3_scale(squares, 1 / (float)count), vec3_mul(mean, mean));
    /* Upright cuts cross fewer loads. The uneven weights also settle a square heap. */
    spread = vec3_mul(spread, vec3(1.1f, 0.5f, 1));
    float widest = vec3_greatest(spread);
    Vec3 axis = widest == spread.x ? vec3(1, 0, 0) : widest == spread.z ? vec3(0, 0, 1) : vec3(0, 1, 0);
    float cut = vec3_dot(vec3_add(origin, mean), axis) + CUT_OFFSET * sqrtf(max_f(widest, 0));
    uint32_t below = 0, above = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool low = vec3_dot(bodies[i].center, axis) < cut;
        scratch[above] = bodies[below] = bodies[i];
        below += low;
        above += !low;
    }
    memcpy(bodies + below, scratch, above * sizeof *bodies);
    return below;
}

static void bisect(Located *bodies, Located *scratch, IndexRange span, Region *regions, uint32_t region_count) {
    if (region_count == 1) {
        regions->bodies = span;
        return;
    }
    uint32_t below = halve(bodies + span.first, scratch, span.count), half = region_count / 2;
    bisect(bodies, scratch, (IndexRange){span.first, below}, regions, half);
    bisect(bodies, scratch, (IndexRange){span.first + below, span.count - below}, regions + half, half);
}

/* Hands all of the task's plain bodies to its regions. */
static void cut_task(PhysWorld *physics, StepPlan *plan, Task *task, uint32_t *region_of) {
    IndexRange all = task->common.bodies;
    Located *located = arena_take(&physics->arena, 2 * (size_t)all.count, sizeof *located);
    for (uint32_t i = 0; i < all.count; i++) {
        uint32_t body = plan->bodies[all.first + i];
        located[i] = (Located){physics->centers.items[body], place_of(physics, body)};
    }
    bisect(located, located + all.count, (IndexRange){0, all.count}, &plan->regions[task->regions.first],
           task->regions.count);
    task->common.bodies.count = 0;
    uint32_t first_slot = task->common.first_slot + task->contact_dummies;
    for (uint32_t index = task->regions.first; index < task->regions.first + task->regions.count; index++) {
        Region *region = &plan->regions[index];
        for (uint32_t i = region->bodies.first; i < region->bodies.first + region->bodies.count; i++) {
            plan->bodies[all.first + i] = physics->awake.items[located[i].place];
            region_of[located[i].place] = index;
        }
        region->first_slot = first_slot + region->bodies.first;
        region->bodies.first += all.first;
    }
}

/* Also finds the bodies on the regions' borders. */
static void sort_links(PhysWorld *physics, StepPlan *plan, const uint32_t *region_of, bool *on_border) {
    plan->link_count = physics->links.count;
    IndexRange **homes = arena_take(&physics->arena, plan->link_count, sizeof *homes);
    for (uint32_t i = 0; i < plan->link_count; i++) {
        const ContactLink *link = &physics->links.items[i];
        Task *task = &plan->tasks[plan->islands[link->island].task];
        homes[i] = &task->common.links;
        if (!task->regions.count) continue;
        uint32_t b = place_of(physics, link->bodies[1]), region = region_of[b];
        uint32_t a = link->bodies[0] == GROUND ? b : place_of(physics, link->bodies[0]);
        if (region == NO_INDEX || region_of[a] != region) {
            on_border[a] = on_border[b] = true;
            continue;
        }
        homes[i]->count--;
        homes[i] = &plan->regions[region].links;
        homes[i]->count++;
    }
    uint32_t next = 0;
    for (uint32_t i = 0; i < plan->task_count; i++) lay_out(&plan->tasks[i].common.links, &next);
    for (uint32_t i = 0; i < plan->region_count; i++) lay_out(&plan->regions[i].links, &next);
    plan->links = arena_take(&physics->arena, plan->link_count, sizeof(ContactLink));
    for (uint32_t i = 0; i < plan->link_count; i++) plan->links[append(homes[i])] = physics->links.items[i];
}

static void assign_slots(PhysWorld *physics, StepPlan *plan, Region *region, const bool *on_border) {
    uint32_t *bodies = plan->bodies + region->bodies.first, inner_count = 0;
    uint32_t *inner = arena_take(&physics->arena, region->bodies.count, sizeof *inner);
    for (uint32_t i = 0; i < region->bodies.count; i++) {
        bool border = on_border[place_of(physics, bodies[i])];
        inner[inner_count] = bodies[region->border] = bodies[i];
        region->border += border;
        inner_count += !border;
    }
    for (uint32_t i = 0; i < inner_count; i++) bodies[region->border + i] = inner[i];
    for (uint32_t i = 0; i < region->bodies.count; i++)
        plan->slot_of[place_of(physics, bodies[i])] = region->first_slot + i;
}

static void sort_joints(PhysWorld *physics, StepPlan *plan) {
    uint32_t next = 0;
    for (uint32_t i = 0; i < plan->task_count; i++) lay_out(&plan->tasks[i].joints, &next);
    plan->joints = arena_take(&physics->arena, next, sizeof(uint32_t));
    array_each(const uint32_t, joint, &physics->active_joints)
        plan->joints[append(
            &plan->tasks[island_of(physics, plan, physics->joint_statuses.items[*joint].bodies)->task].joints)] =
            *joint;
}

void packing_plan(PhysWorld *physics, StepPlan *plan) {
    form_tasks(physics, plan);
    sort_bodies(physics, plan);
    uint32_t *region_of = arena_take(&physics->arena, plan->body_count, sizeof *region_of);
    memset(region_of, 0xff, plan->body_count * sizeof *region_of);
    for (Task *task = plan->tasks; task < plan->tasks + plan->task_count; task++)
        if (task->regions.count) cut_task(physics, plan, task, region_of);
    bool *on_border = arena_take_zeroed(&physics->arena, plan->body_count, sizeof *on_border);
    sort_links(physics, plan, region_of, on_border);
    for (uint32_t i = 0; i < plan->region_count; i++) assign_slots(physics, plan, &plan->regions[i], on_border);
    sort_joints(physics, plan);
}
