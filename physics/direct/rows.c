/* The three laws that the direct solver's constraints follow: hold, stop and resist. */
#include "physics/direct/island.h"

/* A rigid constraint is a spring with a damper of this many steps, so that it does not ring when sub-steps are short.
 */
#define DAMPING_STEPS 0.5f
/* Where only speeds are solved, the impulse for a unit of speed is stiffness · step² times this. */
#define SPEED_STIFFNESS 4.0
/* How far a sub-step may end from where it was aimed, in studs or radians. */
#define FOLLOWING_ERROR 2e-4f

Block *block_add(DirectIsland *island, const uint16_t members[2]) {
    System *system = &island->system;
    Block *block = &system->blocks[system->block_count++];
    *block = (Block){&system->rows[system->row_count], .lower = -INFINITY, .upper = INFINITY};
    for (int side = 0; side < 2; side++)
        block->bodies[side] = (uint16_t)(members[side] < island->loose_count ? members[side] : island->loose_count);
    return block;
}

static Vec3 unlocked(Vec3 v, Vec3 factors) { return vec3_mul(v, vec3(factors.x > 0, factors.y > 0, factors.z > 0)); }

Row *row_add(DirectIsland *island, Block *block, const uint16_t members[2], Vec3 linear, const Vec3 angular[2]) {
    Row *row = &island->system.rows[island->system.row_count++];
    *row = (Row){0};
    for (int side = 0; side < 2; side++) {
        const Member *member = &island->members[members[side]];
        Vec3 push = side ? linear : vec3_neg(linear), turn = side ? angular[1] : vec3_neg(angular[0]);
        if (block->bodies[side] == island->loose_count) {
            row->offset += vec3_dot(push, member->velocity.linear) + vec3_dot(turn, member->velocity.angular);
            continue;
        }
        const Body *body = member->body;
        push = unlocked(push, body->def.linear_factor);
        if (body->restricted) turn = unlocked(turn, body->def.angular_factor);
        double *j = row->jacobian[side];
        j[0] = push.x, j[1] = push.y, j[2] = push.z, j[3] = turn.x, j[4] = turn.y, j[5] = turn.z;
        if (!block->count)
            block->mobility += vec3_length_squared(push) * body->inverse_mass +
                               vec3_dot(turn, mat3_apply(member->inverse_inertia, turn));
    }
    block->count++;
    return row;
}

Row *row_add_along(DirectIsland *island, Block *block, const uint16_t members[2], Vec3 axis, const Vec3 *arms) {
    block->only_turns = !arms;
    if (!arms) return row_add(island, block, members, VEC3_ZERO, (Vec3[]){axis, axis});
    return row_add(island, block, members, axis, (Vec3[]){vec3_cross(arms[0], axis), vec3_cross(arms[1], axis)});
}

/* An angle is as stiff as the gap that it would open across the island. */
static double spring_of(const DirectIsland *island, bool linear) {
    return linear ? island->stiffness : (double)island->stiffness * island->size * island->size;
}

static double speed_stiffness(const DirectIsland *island, bool linear) {
    double step = island->physics->def.step_seconds;
    return spring_of(island, linear) * step * step * SPEED_STIFFNESS;
}

static float closing_seconds(const DirectIsland *island) {
    return island->h + DAMPING_STEPS * island->physics->def.step_seconds;
}

static float unit_of(const DirectIsland *island, bool linear) { return linear ? island->physics->def.length_unit : 1; }

static void make_rigid(const DirectIsland *island, Block *block, bool linear, const float *forces) {
    bool moves = island->purpose == TO_MOVE;
    block->idle = true;
    block->stiffness =
        moves ? spring_of(island, linear) * closing_seconds(island) * island->kick : speed_stiffness(island, linear);
    /* Without the spring, the last force stands in for it. */
    for (int i = 0; i < block->count && !moves; i++) block->rows[i].start = forces[i] * island->kick;
}

/* The speed that undoes what is beyond half the give. */
static float placing_speed(const DirectIsland *island, float error, float give, float most_speed) {
    return clamp_f((clamp_f(error, -give / 2, give / 2) - error) / island->h, -most_speed, most_speed);
}

void block_hold(const DirectIsland *island, Block *block, bool linear, const float *errors, const float *forces) {
    make_rigid(island, block, linear, forces);
    float give = JOINT_GIVE * unit_of(island, linear);
    float most_speed = linear ? MAX_JOINT_SPEED * island->physics->def.length_unit : MAX_CORRECTION_SPIN;
    for (int i = 0; i < block->count; i++) {
        if (island->purpose == TO_MOVE)
            block->rows[i].goal = -clamp_f(errors[i], -give, give) / closing_seconds(island);
        if (island->purpose == TO_PLACE) block->rows[i].goal = placing_speed(island, errors[i], give / 4, most_speed);
    }
}

void block_stop(const DirectIsland *island, Block *block, bool linear, float room, float force, float most_speed) {
    make_rigid(island, block, linear, &force);
    block->lower = 0;
    block->expects_to_hold = force > 0;
    float give = linear ? CONTACT_GIVE * island->physics->def.length_unit : LIMIT_GIVE;
    if (island->purpose == TO_MOVE)
        block->rows->goal = room > 0 ? -room / island->h : min_f(-room, give) / closing_seconds(island);
    if (island->purpose == TO_PLACE)
        block->rows->goal = room > 0 ? -room / island->h : placing_speed(island, room, give, most_speed);
}

/* A blow is taken to last as long as a sub-step of iteration. */
float effort_seconds(const DirectIsland *island) {
    return island->kick > 0 ? island->kick : island->physics->def.step_seconds / (float)level_substeps(0);
}

void block_resist(const DirectIsland *island, Block *block, bool linear, float most_force, const float *forces) {
    block->stiffness = speed_stiffness(island, linear) / SPEED_STIFFNESS;
    block->upper = most_force * effort_seconds(island);
    block->lower = -block->upper;
    double squared = 0;
    for (int i = 0; i < block->count; i++) {
        block->rows[i].start = forces[i] * island->kick;
        squared += block->rows[i].start * block->rows[i].start;
    }
    block->expects_to_hold = squared < 0.9 * block->upper * block->upper;
}

bool row_follow(const DirectIsland *island, Row *row, float change, bool linear) {
    double before = row->curve;
    row->curve = change / island->h - row->speed;
    return fabs(row->curve - before) * island->h > FOLLOWING_ERROR * unit_of(island, linear);
}
