/* The direct solver's step. It is RATTLE (Andersen, 1983): forces act at the borders between sub-steps, and bodies fly
 * freely within them, aimed so that their constraints hold when they arrive. That keeps energy and momentum. */
#include "physics/direct/direct.h"
#include "physics/direct/island.h"

#include <string.h>

enum {
    MOST_SUBSTEPS = 128,
    MOST_QUIVER_SUBSTEPS = 8, /* beyond this, inertia is added */
    MOST_PLACINGS = 4,
    MOST_RETRIES = 4,
    MOST_REVISIONS = 6, /* of friction's bounds and of the curves, in one solve */
    MOST_BOUNCES = 48,
    /* Rounds of Newton's method times rows, in one step. Beyond it, the rest of the step is taken in a few long
       sub-steps. */
    MOST_WORK = 30000,
};

/* Radians in a sub-step: for a surface or a lever, and for a spin that moves neither. */
#define MOST_SWING 0.12f
#define MOST_SPIN 1.0f
#define MOST_PLACING_TURN 0.25f
/* Studs that a constraint yields under the island's whole weight. */
#define SAG 2e-4f
/* The weight is never taken for less than under this acceleration, in studs/s². */
#define LEAST_GRAVITY 200.0f
/* The share of its kinetic energy that constraints may give an island in a sub-step. They take it back in a later one.
 */
#define MOST_GAIN 0.01
#define SPEED_TOLERANCE 1e-3f /* studs/s */
/* Shares of the step: an impact that comes sooner counts as now. */
#define SOON (1.0f / 128)

/* ---- Members ---- */

static Member member_of(Body *body) {
    Stance stance = {VEC3_ZERO, inertia_axes(body)};
    return (Member){body, body->center, body->center_residual, stance, stance};
}

static uint16_t member_for(DirectIsland *island, const StepPlan *plan, uint32_t body) {
    PhysWorld *physics = island->physics;
    if (body_is_loose(physics, body)) return (uint16_t)plan->slot_of[place_of(physics, body)];
    if (body == GROUND) return (uint16_t)island->loose_count;
    island->members[island->member_count] = member_of(&physics->bodies.items[body]);
    return (uint16_t)island->member_count++;
}

static void couple(const DirectIsland *island, BodySet *neighbors, const uint16_t members[2]) {
    if (members[0] >= island->loose_count || members[1] >= island->loose_count) return;
    body_set_add(&neighbors[members[0]], members[1]);
    body_set_add(&neighbors[members[1]], members[0]);
}

/* Returns the most rows that their contacts can have. */
static uint32_t gather_pairs(DirectIsland *island, const StepPlan *plan, const DirectJob *job, Arena *arena) {
    island->pairs = arena_take(arena, job->link_count, sizeof(MemberPair));
    uint32_t rows = 0;
    for (uint32_t i = 0; i < job->link_count; i++) {
        const ContactLink *link = &plan->links[job->links[i]];
        if (i && link->pair == link[-1].pair) {
            island->pairs[island->pair_count - 1].links.count++;
            continue;
        }
        Pair *pair = &island->physics->pairs.items[link->pair];
        uint32_t contacts = pair->flags & PAIR_COMPOUND ? PAIR_MANIFOLDS : 1;
        island->pairs[island->pair_count++] =
            (MemberPair){pair,
                         {job->links[i], 1},
                         {member_for(island, plan, link->bodies[0]), member_for(island, plan, link->bodies[1])},
                         arena_take_zeroed(arena, contacts, sizeof(ContactBlocks)),
                         pair->flags & PAIR_BOUNCES ? pair_restitution(island->physics, pair) : 0};
        rows += contacts * CONTACT_MOST_ROWS;
    }
    return rows;
}

static void gather_joints(DirectIsland *island, const StepPlan *plan, const DirectJob *job, Arena *arena) {
    island->joints = arena_take(arena, job->joint_count, sizeof(MemberJoint));
    island->joint_count = job->joint_count;
    for (uint32_t i = 0; i < job->joint_count; i++) {
        const JointStatus *status = &island->physics->joint_statuses.items[job->joints[i]];
        JointRecord *record = &island->physics->joint_records.items[job->joints[i]];
        float pull = fabsf(record->coordinates[COORDINATE_SLIDE].limit_force);
        island->joints[i] = (MemberJoint){
            record, status, .tension = status->kind == PHYS_DISTANCE ? pull : vec3_length(record->held_force)};
        for (int side = 0; side < 2; side++)
            island->joints[i].members[side] = member_for(island, plan, status->bodies[side]);
    }
}

static void limit_friction(void *island) { pairs_limit_friction(island, true); }

static void gather(DirectIsland *island, const StepPlan *plan, const DirectJob *job, Arena *arena) {
    PhysWorld *physics = island->physics;
    uint32_t count = island->loose_count = job->body_count;
    island->members = arena_take(arena, count + 1 + job->link_count + job->joint_count, sizeof(Member));
    for (uint32_t i = 0; i < count; i++) {
        Body *body = &physics->bodies.items[job->bodies[i]];
        motion_begin(body);
        island->members[i] = member_of(body);
        island->members[i].velocity = body->velocity;
        plan->slot_of[place_of(physics, job->bodies[i])] = i;
    }
    island->members[count] = member_of(&physics->bodies.items[GROUND]);
    island->member_count = count + 1;
    uint32_t rows = gather_pairs(island, plan, job, arena) + job->joint_count * JOINT_MOST_ROWS;
    gather_joints(island, plan, job, arena);

    BodySet *neighbors = arena_take_zeroed(arena, count, sizeof *neighbors);
    for (uint32_t i = 0; i < island->pair_count; i++) couple(island, neighbors, island->pairs[i].members);
    for (uint32_t i = 0; i < island->joint_count; i++) couple(island, neighbors, island->joints[i].members);
    Matrix matrix = matrix_create(arena, neighbors, count);
    island->system = (System){matrix,
                              arena_take_zeroed(arena, count, sizeof(Tile)),
                              arena_take(arena, matrix.tile_count, sizeof(Tile)),
                              arena_take_zeroed(arena, count + 1, sizeof(Vec6)),
                              arena_take_zeroed(arena, count + 1, sizeof(Vec6)),
                              arena_take_zeroed(arena, count + 1, sizeof(Vec6)),
                              arena_take(arena, rows, sizeof(Block)),
                              arena_take(arena, rows, sizeof(Row)),
                              .tolerance = SPEED_TOLERANCE * physics->def.length_unit,
                              .limit = limit_friction,
                              .context = island};
}

/* Every constraint is stiff enough to bear all that the island can put on it. */
static void choose_stiffness(DirectIsland *island) {
    float stud = island->physics->def.length_unit, weight = 0;
    Aabb bounds = {island->members->start, island->members->start};
    for (const Member *member = island->members; member < island->members + island->loose_count; member++) {
        const Body *body = member->body;
        weight += body->mass * max_f(vec3_length(acceleration_of(island->physics, body, true)), LEAST_GRAVITY * stud) +
                  vec3_length(body->torque) / body->reach;
        bounds = aabb_union(bounds, aabb_around(member->start, vec3_splat(body->reach)));
    }
    island->size = vec3_greatest(aabb_half(bounds));
    island->stiffness = (weight / SAG + joints_grant_effort(island, weight) / CONTACT_GIVE) / stud;
}

/* A factor of 0 locks an axis. Rows leave such an axis out, so any mass will do for it. */
static void write_mass(Member *member, Tile mass) {
    const Body *body = member->body;
    Mat3 axes = mat3_from_quat(member->now.axes), columns = mat3_transposed(axes);
    const Vec3 rows[3] = {columns.x, columns.y, columns.z};
    for (int i = 0; i < 3; i++) {
        float factor = vec3_at(body->def.linear_factor, i), turning = vec3_at(body->def.angular_factor, i);
        mass[i][i] = factor > 0 ? body->mass / factor : body->mass;
        for (int k = 0; k < 3; k++) {
            double sum = (double)rows[i].x * rows[k].x * body->inertia.x +
                         (double)rows[i].y * rows[k].y * body->inertia.y +
                         (double)rows[i].z * rows[k].z * body->inertia.z;
            float both = turning * vec3_at(body->def.angular_factor, k);
            mass[3 + i][3 + k] = !body->restricted ? sum : both > 0 ? sum / sqrtf(both) : i == k ? sum : 0;
        }
    }
    member->inverse_inertia = body_inverse_inertia(body);
}

static void write_velocity(Vec6 to, PhysVelocity v) {
    memcpy(to, (Vec6){v.linear.x, v.linear.y, v.linear.z, v.angular.x, v.angular.y, v.angular.z}, sizeof(Vec6));
}

static void read_velocities(DirectIsland *island) {
    for (uint32_t i = 0; i < island->loose_count; i++) {
        const double *v = island->system.velocities[i];
        island->members[i].velocity =
            (PhysVelocity){{(float)v[0], (float)v[1], (float)v[2]}, {(float)v[3], (float)v[4], (float)v[5]}};
    }
}

/* Sets what follows from the poses and from the time. */
static void take_stances(DirectIsland *island) {
    for (uint32_t i = 0; i < island->loose_count; i++) write_mass(&island->members[i], island->system.masses[i]);
    for (Member *member = island->members + island->loose_count; member < island->members + island->member_count;
         member++)
        if (member->body->has_goal)
            member->velocity = body_velocity_on_way(member->body, island->elapsed, island->physics->def.step_seconds);
}

/* Where each member will be after `h`. Placing moves nothing else, and takes no time. */
static void drift(DirectIsland *island) {
    bool placing = island->purpose == TO_PLACE;
    for (Member *member = island->members; member < island->members + island->loose_count; member++) {
        const Body *body = member->body;
        member->next =
            (Stance){vec3_add_scaled(member->now.travel, member->velocity.linear, island->h), member->now.axes};
        member->next_spin = member->velocity.angular;
        if (has_gyroscope(body) && !placing)
            spin_freely(body->inertia, &member->next.axes, &member->next_spin, island->h);
        else
            member->next.axes =
                quat_unit(quat_mul(turn_by(vec3_scale(member->next_spin, island->h)), member->now.axes));
    }
    for (Member *member = island->members + island->loose_count; member < island->members + island->member_count;
         member++) {
        const Body *body = member->body;
        if (!body->has_goal || placing) continue;
        Pose pose = body_pose_at(body, island->elapsed + island->h / island->physics->def.step_seconds);
        member->next = (Stance){vec3_sub(pose_apply(pose, body->local_center), member->start),
                                quat_mul(pose.orientation, body->principal)};
    }
}

static void arrive(DirectIsland *island) {
    for (uint32_t i = 0; i < island->member_count; i++) {
        Member *member = &island->members[i];
        Vec3 moved = vec3_scale(member->velocity.linear, island->h);
        member->now = member->next;
        if (i >= island->loose_count) continue;
        member->turned = vec3_add_scaled(member->turned, member->velocity.angular, island->h);
        member->velocity.angular = member->next_spin;
        member->body->pose.orientation = quat_mul(member->now.axes, quat_inverse(member->body->principal));
        body_shift_center(member->body, moved);
    }
    take_stances(island);
}

/* ---- Solving ---- */

/* Forces act for `kick` seconds. */
static void set_up(DirectIsland *island, Purpose purpose, float kick) {
    System *system = &island->system;
    island->purpose = purpose;
    island->kick = kick;
    for (uint32_t i = 0; i < island->loose_count; i++) {
        const Member *member = &island->members[i];
        PhysVelocity v = member->velocity;
        write_velocity(system->velocities[i], v);
        v.linear = vec3_add_scaled(v.linear, acceleration_of(island->physics, member->body, true), kick);
        v.angular = vec3_add_scaled(v.angular, mat3_apply(member->inverse_inertia, member->body->torque), kick);
        write_velocity(system->free_velocities[i], v);
    }
    system_clear(system);
    joints_add_blocks(island);
    pairs_add_blocks(island);
    system_measure(system);
}

static void solve(DirectIsland *island) {
    uint32_t rounds = island->system.rounds;
    system_solve(&island->system);
    rounds = island->system.rounds - rounds;
    island->work += rounds * (island->system.row_count + island->loose_count);
    read_velocities(island);
}

static bool follow(DirectIsland *island) {
    drift(island);
    bool off = joints_follow(island);
    return pairs_follow(island) || off;
}

static void take_impulses(DirectIsland *island) {
    joints_take_impulses(island);
    pairs_take_impulses(island);
}

static bool may_revise(const DirectIsland *island, int solves) {
    return !island->system.was_hard && solves < (island->work < MOST_WORK ? MOST_REVISIONS : 2);
}

static void solve_with_friction(DirectIsland *island) {
    int revisions = 0;
    do solve(island);
    while (may_revise(island, ++revisions) && pairs_limit_friction(island, false));
}

static void solve_speeds(DirectIsland *island, Purpose purpose, float kick) {
    set_up(island, purpose, kick);
    solve_with_friction(island);
    take_impulses(island);
}

static void settle(DirectIsland *island) {
    if (island->owed > 0) solve_speeds(island, TO_SETTLE, island->owed);
    island->owed = 0;
}

/* In rounds, each for just the points that come together, after Smith and others' "Reflections on Simultaneous Impact"
 * (2012). What is left after the last is stopped like any contact. */
static void bounce(DirectIsland *island) {
    float soon = SOON * island->physics->def.step_seconds;
    if (island->bounces >= MOST_BOUNCES || !pairs_mark_bounces(island, soon)) return;
    settle(island);
    while (island->work < MOST_WORK && island->bounces++ < MOST_BOUNCES && pairs_mark_bounces(island, soon)) {
        solve_speeds(island, TO_STRIKE, 0);
        solve_speeds(island, TO_REBOUND, 0);
    }
}

static void place(DirectIsland *island) {
    PhysVelocity kept[2 * MATRIX_MOST_BODIES + 2 * DIRECT_MOST_LOOPS];
    for (uint32_t i = 0; i < island->member_count; i++) {
        kept[i] = island->members[i].velocity;
        island->members[i].velocity = (PhysVelocity){0};
    }
    island->h = island->physics->def.step_seconds / MOST_PLACINGS;
    set_up(island, TO_PLACE, 0);
    solve(island);
    float fastest = 0;
    for (uint32_t i = 0; i < island->loose_count; i++)
        fastest = max_f(fastest, vec3_length(island->members[i].velocity.angular));
    if (fastest * island->h > MOST_PLACING_TURN) island->h = MOST_PLACING_TURN / fastest;
    follow(island);
    pairs_take_impulses(island);
    for (uint32_t i = 0; i < island->loose_count; i++) {
        const Member *member = &island->members[i];
        kept[i].angular = body_spin_turned(member->body, kept[i].angular, member->now.axes, member->next.axes);
    }
    arrive(island);
    for (uint32_t i = 0; i < island->member_count; i++) island->members[i].velocity = kept[i];
}

/* The longest sub-step in which nothing turns too far. */
static float longest_turn(const DirectIsland *island) {
    float rate = 0;
    for (const Member *member = island->members; member < island->members + island->member_count; member++) {
        const Body *body = member->body;
        Vec3 spin = member->velocity.angular;
        if (vec3_is_zero(spin)) continue;
        /* A millisecond's turn, since the swing of a large one is capped. */
        rate = max_f(rate, swing_of(body, vec3_scale(spin, 1e-3f)) * 1e3f / (body->reach * MOST_SWING));
        if (!has_gyroscope(body) || body->def.motion != PHYS_LOOSE) continue;
        /* Its axis goes round its angular momentum at about this rate. */
        Vec3 momentum = vec3_mul(quat_unrotate(member->now.axes, spin), body->inertia);
        rate = max_f(rate, vec3_length(momentum) / (middle_of(body->inertia) * MOST_SPIN));
    }
    float step = island->physics->def.step_seconds;
    rate = max_f(rate, joints_lever_rate(island) / MOST_SWING);
    return island->work > MOST_WORK ? step : step / clamp_f(rate * step, 1, MOST_SUBSTEPS);
}

/* The rest of the step, in equal parts of at most `longest`. */
static float evenly(const DirectIsland *island, float longest) {
    float left = (1 - island->elapsed) * island->physics->def.step_seconds;
    return left / max_f(ceilf(left / longest - 0.01f), 1);
}

static float planned_substep(DirectIsland *island) {
    float step = island->physics->def.step_seconds;
    float count = clamp_f(joints_quiver(island) * step, 1, island->work > MOST_WORK ? 1 : MOST_QUIVER_SUBSTEPS);
    return evenly(island, min_f(step / count, longest_turn(island)));
}

static void restore(DirectIsland *island, const PhysVelocity *velocities) {
    for (uint32_t i = 0; i < island->loose_count; i++) island->members[i].velocity = velocities[i];
}

/* Constraints do no work while bodies move smoothly. In a blow, curves and added inertia can give what no body had. */
static bool makes_energy(const DirectIsland *island) {
    double slight =
        island->stiffness * SAG * CONTACT_GIVE * island->physics->def.length_unit * island->physics->def.length_unit;
    return system_idle_work(&island->system) > MOST_GAIN * system_energy(&island->system) + slight;
}

/* With no curves and with drag in place of inertia, a solve can only take energy. It misses by a little, which the
 * springs or placing make up. */
static void solve_cautiously(DirectIsland *island) {
    island->cautious = true;
    set_up(island, TO_MOVE, island->owed + island->h / 2);
    solve_with_friction(island);
    follow(island);
    island->cautious = false;
}

/* With `may_retry`, it is false if a blow calls for a far shorter sub-step or far more inertia. It has then set those,
 * and changed nothing else. */
static bool try_substep(DirectIsland *island, bool may_retry) {
    PhysVelocity before[MATRIX_MOST_BODIES];
    for (uint32_t i = 0; i < island->loose_count; i++) before[i] = island->members[i].velocity;
    bool bounces = island->bounces < MOST_BOUNCES && island->work < MOST_WORK;
    pairs_mark_bounces(island, bounces ? island->h + SOON * island->physics->def.step_seconds : -1);
    set_up(island, TO_MOVE, island->owed + island->h / 2);
    follow(island);
    for (int revisions = 1;; revisions++) {
        solve(island);
        bool gains = makes_energy(island);
        if (may_retry && !gains && (joints_raise_tension(island) || island->h > 2 * longest_turn(island))) {
            island->h = min_f(island->h, evenly(island, max_f(planned_substep(island), island->h / 4)));
            restore(island, before);
            return false;
        }
        if (gains) {
            if (may_retry) island->h = min_f(island->h, evenly(island, max_f(planned_substep(island), island->h / 4)));
            restore(island, before);
            solve_cautiously(island);
            return true;
        }
        bool off = follow(island);
        if (!may_revise(island, revisions) || !(pairs_limit_friction(island, false) || off)) return true;
    }
}

static void take_substep(DirectIsland *island) {
    float step = island->physics->def.step_seconds, planned = planned_substep(island);
    pairs_collide(island, planned);
    uint32_t bounces = island->bounces;
    bounce(island);
    if (island->bounces != bounces) pairs_collide(island, planned = planned_substep(island));
    island->h = island->work < MOST_WORK ? pairs_find_impact(island, planned, SOON * step) : planned;
    for (int retries = 0; !try_substep(island, retries < MOST_RETRIES);) retries++;
    take_impulses(island);
    island->owed = island->h / 2;
    island->elapsed += island->h / step;
    arrive(island);
}

/* The forces of a last solve that stopped something are no guess for the next step. */
static bool ends_with_blow(const DirectIsland *island) {
    const System *system = &island->system;
    for (const Block *block = system->blocks; block < system->blocks + system->block_count; block++)
        if (block->lower == 0 && block->idle && block->rows->impulse > 0 &&
            block->rows->first_speed < -island->physics->tolerances.bounce_speed)
            return true;
    return false;
}

static void forget_forces(const DirectIsland *island) {
    for (uint32_t i = 0; i < island->joint_count; i++) joint_forget_forces(island->joints[i].record);
    for (uint32_t i = 0; i < island->pair_count; i++) pair_forget_forces(island->physics, island->pairs[i].pair);
}

void direct_run(PhysWorld *physics, const StepPlan *plan, const Task *task, const DirectJob *job, Arena *arena) {
    float step = physics->def.step_seconds;
    DirectIsland island = {physics, .max_push_speed = push_speed(physics, task->growth), .h = step};
    gather(&island, plan, job, arena);
    choose_stiffness(&island);
    take_stances(&island);
    pairs_collide(&island, island.h);
    if (joints_need_weighing(&island)) {
        set_up(&island, TO_WEIGH, 0);
        system_solve(&island.system);
        joints_take_mobilities(&island);
    }
    const Island *whole = &plan->islands[plan->island_of[place_of(physics, job->bodies[0])]];
    bool passive = !whole->driven && whole->growth == 0;
    double energy = passive ? island_energy(&island) : 0;
    int placings = 0;
    for (; placings < MOST_PLACINGS && (pairs_need_placing(&island) || joints_need_placing(&island)); placings++)
        place(&island);
    island.torn = placings == MOST_PLACINGS && joints_need_placing(&island);
    while (island.elapsed < 1 - SOON / 16) take_substep(&island);
    island.elapsed = 1;
    pairs_collide(&island, 0);
    pairs_mark_bounces(&island, island.bounces < MOST_BOUNCES ? SOON * step : -1);
    settle(&island);
    if (passive) island_give_up_gain(&island, energy);
    if (island.torn) island_calm_fight(&island);
    bool struck = ends_with_blow(&island);

    joints_finish(&island, level_joint_omega(physics, task->level));
    pairs_finish(&island, plan, task);
    if (struck) forget_forces(&island);
    for (uint32_t i = 0; i < island.loose_count; i++) {
        const Member *member = &island.members[i];
        uint32_t body = job->bodies[i];
        member->body->velocity = member->velocity;
        member->body->followed = true;
        member->body->flying = !member->pushed && !member->body->joint_count;
        motion_end(physics, body, member->now.travel, member->turned, &plan->outcomes[place_of(physics, body)]);
    }
}
