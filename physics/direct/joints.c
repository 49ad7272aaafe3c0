/* Joints as blocks of the direct solver. joints/layout.h says which rows each kind has. */
#include "physics/direct/island.h"

/* A motor may push with this many times the island's weight at once, and with four times more in each later step. The
 * island is made stiff enough to bear that, so one that is never in use costs no precision. */
#define FIRST_EFFORT 300.0f
#define EFFORT_GROWTH 4.0f
#define LAST_EFFORT 1e7f

/* Both frames, in world axes. */
typedef struct Frames {
    Quat turns[2];
    Vec3 arms[2]; /* from each centre to its frame */
    Vec3 gap;     /* from A's frame to B's */
} Frames;

// NOLINTBEGIN(bugprone-macro-parentheses): a declared name takes no parentheses
#define each_joint(island, joint)                                                                                      \
    for (MemberJoint *joint = (island)->joints; joint < (island)->joints + (island)->joint_count; joint++)
// NOLINTEND(bugprone-macro-parentheses)

static JointLayout layout_at(const MemberJoint *joint) { return layout_of(joint->status->kind); }

static unsigned acts_on(const MemberJoint *joint, int coordinate) {
    return joint->status->features >> (ACTS_BITS * coordinate) & ACTS_ALL;
}

static Frames frames_of(const DirectIsland *island, const MemberJoint *joint, bool next) {
    const Member *a = &island->members[joint->members[0]], *b = &island->members[joint->members[1]];
    const Stance *stances[2] = {next ? &a->next : &a->now, next ? &b->next : &b->now};
    Frames frames;
    for (int side = 0; side < 2; side++) {
        frames.turns[side] = quat_mul(stances[side]->axes, joint->record->ends[side].frame);
        frames.arms[side] = quat_rotate(stances[side]->axes, joint->record->ends[side].anchor);
    }
    Vec3 apart = vec3_add(vec3_sub(b->start, a->start), vec3_sub(b->start_residual, a->start_residual));
    frames.gap = vec3_add(vec3_add(apart, vec3_sub(frames.arms[1], frames.arms[0])),
                          vec3_sub(stances[1]->travel, stances[0]->travel));
    return frames;
}

static Vec3 axis_of(const Mat3 *axes, int i) { return i == 0 ? axes->x : i == 1 ? axes->y : axes->z; }

static float twist_of(const Frames *frames, float expected) {
    return twist_near(quat_mul(quat_inverse(frames->turns[0]), frames->turns[1]), expected);
}

static float length_of(const MemberJoint *joint, const Frames *frames) {
    if (joint->status->kind == PHYS_DISTANCE) return vec3_length(frames->gap);
    Vec3 slide = joint->status->kind == PHYS_WHEEL ? vec3(1, 0, 0) : vec3(0, 0, 1);
    return vec3_dot(frames->gap, quat_rotate(frames->turns[0], slide));
}

/* Sets the locked rows' axes and errors. With `keep_axle`, a hinge's two rows keep the axes that they have. */
static void measure_locked(const Frames *frames, JointLayout layout, const Mat3 ends[2], bool keep_axle, Vec3 *axes,
                           float *errors) {
    const Mat3 world = mat3_diagonal(vec3_splat(1));
    bool own_axes = layout.role == JOINT_DRIVES;
    for (int i = 0; i < layout.linear; i++) {
        axes[i] = axis_of(own_axes || layout.linear < 3 ? &ends[0] : &world, i + (layout.kind == PHYS_WHEEL));
        errors[i] = vec3_dot(axes[i], frames->gap);
    }
    axes += layout.linear, errors += layout.linear;
    if (layout.angular == 1) {
        axes[0] = vec3_unit_or(vec3_cross(ends[1].y, ends[0].x), ends[0].z);
        errors[0] = vec3_dot(ends[0].x, ends[1].y);
    } else if (layout.angular == 2) {
        if (!keep_axle) axes[0] = ends[0].x, axes[1] = ends[0].y;
        for (int i = 0; i < 2; i++) errors[i] = vec3_dot(axes[i], vec3_cross(ends[0].z, ends[1].z));
    } else if (layout.angular == 3) {
        Quat turn = quat_mul(frames->turns[1], quat_inverse(frames->turns[0]));
        Vec3 error = own_axes ? quat_to_rotation_vector(turn) : vec3_scale(quat_vector(turn), turn.w < 0 ? -2 : 2);
        for (int i = 0; i < 3; i++) errors[i] = vec3_dot(axes[i] = axis_of(own_axes ? &ends[0] : &world, i), error);
    }
}

static float measure_free(const Frames *frames, JointLayout layout, const Mat3 ends[2], int coordinate, float angle,
                          Vec3 *axis) {
    if (coordinate == COORDINATE_SLIDE) {
        *axis = layout.kind == PHYS_WHEEL ? ends[0].x : ends[0].z;
        if (layout.kind == PHYS_DISTANCE) *axis = vec3_unit_or(frames->gap, *axis);
        return vec3_dot(*axis, frames->gap);
    }
    float cosine = vec3_dot(ends[0].z, ends[1].z);
    if (coordinate == COORDINATE_TURN) {
        *axis = vec3_scale(vec3_add(ends[0].z, ends[1].z), 1 / max_f(1 + cosine, 0.05f));
        return twist_of(frames, angle);
    }
    Vec3 across = vec3_cross(ends[0].z, ends[1].z);
    *axis = vec3_unit_or(across, ends[0].x);
    return (float)maths_atan2(vec3_length(across), cosine);
}

/* The angle that the joint will have after `seconds`, if its bodies turn as they do now. */
static float expected_angle(const DirectIsland *island, const MemberJoint *joint, Vec3 axis, float seconds) {
    Vec3 spin = vec3_sub(island->members[joint->members[1]].velocity.angular,
                         island->members[joint->members[0]].velocity.angular);
    return joint->record->angle + seconds * vec3_dot(spin, axis);
}

/* Of the locked rows, and of each free one that something acts on. */
static Frames measure(const DirectIsland *island, const MemberJoint *joint, bool next, Vec3 *axes, float *values) {
    JointLayout layout = layout_at(joint);
    Frames frames = frames_of(island, joint, next);
    const Mat3 ends[2] = {mat3_from_quat(frames.turns[0]), mat3_from_quat(frames.turns[1])};
    measure_locked(&frames, layout, ends, next, axes, values);
    float angle = next ? expected_angle(island, joint, ends[0].z, island->h) : joint->record->angle;
    for (int i = 0, row = layout.linear + layout.angular; i < layout.free; i++, row++)
        if (acts_on(joint, layout.coordinates[i]))
            values[row] = measure_free(&frames, layout, ends, layout.coordinates[i], angle, &axes[row]);
    return frames;
}

/* ---- What a step needs ---- */

/* A torque counts as the force that it gives at the rim of the smaller body. */
static float grant(const DirectIsland *island, const MemberJoint *joint, bool linear, float most, float last,
                   float weight, float *sum) {
    float lever = linear ? 1 : min_f(joint->status->lever, island->size);
    float granted =
        min_f(most / lever, clamp_f(EFFORT_GROWTH * last / lever, FIRST_EFFORT * weight, LAST_EFFORT * weight));
    *sum += granted;
    return min_f(most, granted * lever * 1.0001f);
}

float joints_grant_effort(DirectIsland *island, float weight) {
    float sum = 0;
    each_joint(island, joint) {
        JointLayout layout = layout_at(joint);
        const JointRecord *record = joint->record;
        if (layout.role == JOINT_DRIVES)
            joint->most_drive = grant(island, joint, layout.linear, record->drive_max_effort,
                                      vec3_length(layout.linear ? record->force : record->torque), weight, &sum);
        for (int i = 0; i < layout.free; i++) {
            const JointCoordinate *c = &record->coordinates[layout.coordinates[i]];
            joint->coordinates[i].most_effort = grant(island, joint, layout.coordinates[i] == COORDINATE_SLIDE,
                                                      c->max_effort, fabsf(c->power_force), weight, &sum);
        }
    }
    return sum;
}

double joints_spring_energy(const DirectIsland *island) {
    double twice = 0;
    each_joint(island, joint) {
        if (!(acts_on(joint, COORDINATE_SLIDE) & ACTS_SPRING)) continue;
        const JointCoordinate *slide = &joint->record->coordinates[COORDINATE_SLIDE];
        Frames frames = frames_of(island, joint, false);
        double stretch = length_of(joint, &frames) - slide->rest;
        twice += slide->stiffness * stretch * stretch;
    }
    return twice / 2;
}

bool joints_need_weighing(const DirectIsland *island) {
    each_joint(island, joint)
        if (joint_has_servo_on_its_way(island->physics, joint->record)) return true;
    return false;
}

bool joints_need_placing(const DirectIsland *island) {
    float stud = island->physics->def.length_unit;
    each_joint(island, joint) {
        JointLayout layout = layout_at(joint);
        if (layout.role == JOINT_DRIVES) continue;
        Vec3 axes[MAX_ROWS];
        float values[MAX_ROWS] = {0};
        measure(island, joint, false, axes, values);
        int locked = layout.linear + layout.angular;
        for (int row = 0; row < locked; row++)
            if (fabsf(values[row]) > JOINT_GIVE * (row < layout.linear ? stud : 1)) return true;
        for (int i = 0; i < layout.free; i++) {
            const JointCoordinate *c = &joint->record->coordinates[layout.coordinates[i]];
            float give = layout.coordinates[i] == COORDINATE_SLIDE ? CONTACT_GIVE * stud : LIMIT_GIVE;
            if ((acts_on(joint, layout.coordinates[i]) & ACTS_LIMIT) &&
                max_f(c->lower - values[locked + i], values[locked + i] - c->upper) > give)
                return true;
        }
    }
    return false;
}

/* A force f at a lever r turns its body back as a spring of |f|·|r| would. This is the greatest inverse inertia across
 * the lever, or somewhat more. */
static float mobility_across(const Member *member, Vec3 unit) {
    const Mat3 *m = &member->inverse_inertia;
    return max_f(m->x.x + m->y.y + m->z.z - vec3_dot(unit, mat3_apply(*m, unit)), 0);
}

static float linear_mobility(const DirectIsland *island, const MemberJoint *joint) {
    float sum = 0;
    for (int side = 0; side < 2; side++)
        if (joint->members[side] < island->loose_count) sum += island->members[joint->members[side]].body->inverse_mass;
    return sum;
}

/* The square of the rate at which a unit of force makes it quiver. */
static float quiver_per_force(const DirectIsland *island, const MemberJoint *joint) {
    /* A locked turn cannot quiver. */
    if (layout_at(joint).angular == 3 || layout_at(joint).role == JOINT_DRIVES) return 0;
    float most = 0;
    for (int side = 0; side < 2; side++) {
        if (joint->members[side] >= island->loose_count) continue;
        const Member *member = &island->members[joint->members[side]];
        Vec3 arm = quat_rotate(member->now.axes, joint->record->ends[side].anchor);
        most = max_f(most, vec3_length(arm) * mobility_across(member, vec3_unit(arm)));
    }
    if (joint->status->kind == PHYS_DISTANCE && joint->record->length > 0)
        most = max_f(most, linear_mobility(island, joint) / joint->record->length);
    return most;
}

/* A wheel's spin about its own axle turns no lever. */
float joints_lever_rate(const DirectIsland *island) {
    float squared = 0;
    each_joint(island, joint) {
        for (int side = 0; side < 2; side++) {
            const Member *member = &island->members[joint->members[side]];
            if (member->body->symmetry == SYMMETRY_NONE) continue; /* its swing covers this */
            const JointEnd *end = &joint->record->ends[side];
            Vec3 spin = quat_unrotate(member->now.axes, member->velocity.angular);
            Vec3 lever = vec3_scale(end->anchor, 1 / max_f(vec3_length(end->anchor), member->body->reach));
            squared = max_f(squared, vec3_length_squared(vec3_cross(spin, lever)));
        }
    }
    return sqrtf(squared);
}

float joints_quiver(DirectIsland *island) {
    float squared = 0;
    each_joint(island, joint) {
        joint->quiver = quiver_per_force(island, joint);
        squared = max_f(squared, joint->quiver * joint->tension);
        /* A spring that is faster still is stepped implicitly. */
        float spring = joint->record->coordinates[COORDINATE_SLIDE].stiffness * linear_mobility(island, joint);
        float fastest = (float)level_substeps(0) / island->physics->def.step_seconds;
        if (spring < fastest * fastest) squared = max_f(squared, spring);
    }
    return sqrtf(squared);
}

static float impulse_in(const Block *block) { return block ? (float)block->rows->impulse : 0; }

static float tension_of(const DirectIsland *island, const MemberJoint *joint) {
    const CoordinateBlocks *slide = joint->coordinates;
    if (joint->status->kind == PHYS_DISTANCE)
        return fabsf(impulse_in(slide->limits[0]) - impulse_in(slide->limits[1]) + impulse_in(slide->spring) +
                     impulse_in(slide->power)) /
               island->kick;
    double squared = 0;
    for (int i = 0; joint->held[0] && i < joint->held[0]->count; i++)
        squared += joint->held[0]->rows[i].impulse * joint->held[0]->rows[i].impulse;
    return (float)sqrt(squared) / island->kick;
}

bool joints_raise_tension(DirectIsland *island) {
    bool too_low = false;
    each_joint(island, joint) {
        float tension = tension_of(island, joint);
        too_low |= tension > 2 * joint->tension && tension * joint->quiver * island->h * island->h > 2;
    }
    for (uint32_t i = 0; too_low && i < island->joint_count; i++)
        island->joints[i].tension = max_f(island->joints[i].tension, tension_of(island, &island->joints[i]));
    return too_low;
}

/* ---- Blocks ---- */

/* Tension makes a light link quiver faster than any sub-step can follow. Inertia that is added across its lever, as in
 * Newmark's method, slows the quiver until the sub-step can. */
static float added_inertia(const DirectIsland *island, float spring, float mobility) {
    return max_f(0.5f * island->h * island->h * spring - 0.5f / mobility, 0);
}

/* Resists motion across `unit`. With `keeps`, only its change. */
static void add_drag(DirectIsland *island, const uint16_t members[2], Vec3 unit, const Vec3 *arms, float inertia,
                     bool keeps) {
    if (inertia == 0) return;
    Block *block = block_add(island, members);
    block->stiffness = inertia;
    block->idle = true;
    keeps &= !island->cautious && !island->torn;
    Vec3 first = vec3_perpendicular(unit);
    for (int i = 0; i < 2; i++) {
        Row *row = row_add_along(island, block, members, i ? vec3_cross(unit, first) : first, arms);
        for (int side = 0; side < 2 && keeps; side++)
            row->goal += vec6_dot(row->jacobian[side], island->system.velocities[block->bodies[side]]);
        if (keeps) row->goal += row->offset;
    }
}

/* The quiver is also damped, but only between the joint's two bodies, which takes nothing from a swing of the whole. */
static void calm_quiver(DirectIsland *island, const MemberJoint *joint, const Frames *frames) {
    float force = joint->tension, length = vec3_length(frames->gap);
    for (int side = 0; side < 2; side++) {
        if (joint->members[side] >= island->loose_count || vec3_is_zero(frames->arms[side])) continue;
        Vec3 unit = vec3_unit(frames->arms[side]);
        float inertia = added_inertia(island, force * vec3_length(frames->arms[side]),
                                      mobility_across(&island->members[joint->members[side]], unit));
        add_drag(island, (uint16_t[]){(uint16_t)island->loose_count, joint->members[side]}, unit, NULL, inertia, true);
        add_drag(island, joint->members, unit, NULL, inertia, false);
    }
    if (joint->status->kind == PHYS_DISTANCE && length > 0)
        add_drag(island, joint->members, vec3_scale(frames->gap, 1 / length), frames->arms,
                 added_inertia(island, force / length, linear_mobility(island, joint)), true);
}

/* The speed from which `effort`, at half strength, still stops within `distance`. */
static float braking_speed(float distance, float effort, double mobility) {
    return (float)sqrt(effort * mobility * distance);
}

static void add_drive(DirectIsland *island, MemberJoint *joint, const Vec3 *arms) {
    const JointRecord *record = joint->record;
    Block *block = joint->held[!arms] = block_add(island, joint->members);
    if (joint->status->one_sided) block->bodies[0] = (uint16_t)island->loose_count;
    Vec3 way = vec3_mul(vec3(joint->values[0], joint->values[1], joint->values[2]), record->drive_axes);
    float forces[3], distance = vec3_length(way);
    for (int i = 0; i < 3; i++) {
        Vec3 axis = vec3_scale(joint->axes[i], vec3_at(record->drive_axes, i));
        row_add_along(island, block, joint->members, axis, arms);
        forces[i] = vec3_dot(axis, arms ? record->held_force : record->held_torque);
    }
    Vec3 toward = VEC3_ZERO;
    for (int i = 0; i < 3; i++) toward = vec3_add_scaled(toward, joint->axes[i], vec3_at(vec3_unit(way), i));
    float mobility = 0, rate = min_f(record->responsiveness, 0.5f / island->h);
    for (int side = 0; side < 2; side++) {
        const Member *member = &island->members[joint->members[side]];
        if (block->bodies[side] == island->loose_count) continue;
        mobility += arms ? member->body->inverse_mass : vec3_dot(toward, mat3_apply(member->inverse_inertia, toward));
    }
    /* Over a sub-step, the mean speed of an exponential approach is less than its first. */
    if (island->purpose == TO_MOVE) rate /= 1 + rate * island->h / 2;
    float speed =
        min_f(min_f(distance * rate, record->drive_max_speed), braking_speed(distance, joint->most_drive, mobility));
    Vec3 goal = vec3_add_scaled(vec3_mul(record->drive_velocity, record->drive_axes), vec3_unit(way), -speed);
    for (int i = 0; i < 3; i++) block->rows[i].goal = vec3_at(goal, i);
    block->mobility = mobility > 0 ? mobility : block->mobility;
    block_resist(island, block, arms, joint->most_drive, forces);
}

static void add_locked(DirectIsland *island, MemberJoint *joint, int first, int count, const Vec3 *arms) {
    if (!count) return;
    Block *block = joint->held[!arms] = block_add(island, joint->members);
    float forces[3];
    for (int i = 0; i < count; i++) {
        row_add_along(island, block, joint->members, joint->axes[first + i], arms);
        forces[i] = vec3_dot(joint->axes[first + i], arms ? joint->record->held_force : joint->record->held_torque);
    }
    block_hold(island, block, arms, joint->values + first, forces);
}

static Block *add_single(DirectIsland *island, const MemberJoint *joint, Vec3 axis, const Vec3 *arms) {
    Block *block = block_add(island, joint->members);
    row_add_along(island, block, joint->members, axis, arms);
    return block;
}

static void aim_power(const DirectIsland *island, CoordinateBlocks *blocks, const JointCoordinate *c, bool linear) {
    float way = c->target - blocks->value, goal = c->speed;
    if (c->gain > 0) {
        double mobility = blocks->mobility > 0 ? blocks->mobility : blocks->power->mobility;
        float most = min_f(c->speed, braking_speed(fabsf(way), blocks->most_effort, mobility));
        goal = clamp_f(way * c->gain, -most, most);
    }
    /* It stops at a limit rather than pressing on it. */
    blocks->power->rows->goal =
        clamp_f(goal, min_f(c->lower - blocks->value, 0) / island->h, max_f(c->upper - blocks->value, 0) / island->h);
    block_resist(island, blocks->power, linear, blocks->most_effort, &c->power_force);
}

/* A real force, which loses no energy, unless it is too stiff for the sub-step. */
static void aim_spring(const DirectIsland *island, Block *block, const JointCoordinate *c, float value) {
    bool too_stiff = island->h * island->h * c->stiffness * block->mobility > 1;
    block->stiffness = island->kick * (c->damping + (too_stiff ? island->h * c->stiffness : 0));
    block->rows->start = -island->kick * c->stiffness * (value - c->rest);
}

static void add_limits(DirectIsland *island, MemberJoint *joint, CoordinateBlocks *blocks, const JointCoordinate *c,
                       Vec3 axis, const Vec3 *arms) {
    float stud = island->physics->def.length_unit, touching = arms ? CONTACT_GIVE * stud / 4 : LIMIT_GIVE / 4;
    bool moves = island->purpose == TO_MOVE || island->purpose == TO_PLACE;
    for (int end = 0; end < 2; end++) {
        float room = end ? c->upper - blocks->value : blocks->value - c->lower, sign = end ? -1 : 1;
        if (room > (moves ? FAR_APART / 2 : touching)) continue;
        blocks->limits[end] = add_single(island, joint, vec3_scale(axis, sign), arms);
        block_stop(island, blocks->limits[end], arms, room, max_f(sign * c->limit_force, 0),
                   arms ? MAX_JOINT_SPEED * stud : MAX_CORRECTION_SPIN);
    }
}

static void add_coordinate(DirectIsland *island, MemberJoint *joint, int i, const Vec3 *arms) {
    JointLayout layout = layout_at(joint);
    int row = layout.linear + layout.angular + i, coordinate = layout.coordinates[i];
    unsigned acts = acts_on(joint, coordinate);
    if (island->purpose == TO_PLACE) acts &= ACTS_LIMIT;
    if (island->purpose == TO_WEIGH) acts &= ACTS_POWER;
    const JointCoordinate *c = &joint->record->coordinates[coordinate];
    CoordinateBlocks *blocks = &joint->coordinates[i];
    blocks->power = blocks->spring = blocks->limits[0] = blocks->limits[1] = NULL;
    blocks->value = joint->values[row];
    if (coordinate != COORDINATE_SLIDE) arms = NULL;
    if (acts & ACTS_POWER) {
        blocks->power = add_single(island, joint, joint->axes[row], arms);
        aim_power(island, blocks, c, arms);
        if (island->purpose == TO_WEIGH) blocks->power->lower = -INFINITY, blocks->power->upper = INFINITY;
    }
    if (acts & ACTS_LIMIT) add_limits(island, joint, blocks, c, joint->axes[row], arms);
    if ((acts & ACTS_SPRING) && island->kick > 0)
        aim_spring(island, blocks->spring = add_single(island, joint, joint->axes[row], arms), c, blocks->value);
}

static void add_friction(DirectIsland *island, MemberJoint *joint) {
    const JointRecord *record = joint->record;
    joint->friction = block_add(island, joint->members);
    const Mat3 world = mat3_diagonal(vec3_splat(1));
    for (int i = 0; i < 3; i++) row_add_along(island, joint->friction, joint->members, axis_of(&world, i), NULL);
    Vec3 last = record->friction_torque;
    block_resist(island, joint->friction, false, record->max_friction_torque, (float[]){last.x, last.y, last.z});
}

void joints_add_blocks(DirectIsland *island) {
    bool timed = island->kick > 0;
    each_joint(island, joint) {
        JointLayout layout = layout_at(joint);
        Frames frames = measure(island, joint, false, joint->axes, joint->values);
        /* A joint that holds a point acts on each body at its own frame. The others act on both at B's. */
        bool at_own_frame = layout.kind == PHYS_DISTANCE || (layout.linear == 3 && layout.role == JOINT_LOCKS);
        const Vec3 arms[2] = {at_own_frame ? frames.arms[0] : vec3_add(frames.arms[0], frames.gap), frames.arms[1]};
        joint->held[0] = joint->held[1] = joint->friction = NULL;
        if (layout.role == JOINT_DRIVES) {
            if (island->purpose != TO_PLACE && island->purpose != TO_WEIGH)
                add_drive(island, joint, layout.linear ? arms : NULL);
            continue;
        }
        add_locked(island, joint, 0, layout.linear, arms);
        add_locked(island, joint, layout.linear, layout.angular, NULL);
        for (int i = 0; i < layout.free; i++) add_coordinate(island, joint, i, arms);
        if (timed && (joint->status->features & JOINT_RUBS)) add_friction(island, joint);
        if ((island->purpose == TO_MOVE || (timed && island->torn)) && layout.angular < 3)
            calm_quiver(island, joint, &frames);
    }
}

bool joints_follow(DirectIsland *island) {
    bool off = false;
    each_joint(island, joint) {
        JointLayout layout = layout_at(joint);
        if (layout.role == JOINT_DRIVES) continue;
        Vec3 axes[MAX_ROWS];
        float values[MAX_ROWS];
        int locked = layout.linear + layout.angular;
        for (int row = 0; row < locked; row++) axes[row] = joint->axes[row];
        measure(island, joint, true, axes, values);
        for (int row = 0; row < locked; row++) {
            bool linear = row < layout.linear;
            off |= row_follow(island, &joint->held[!linear]->rows[linear ? row : row - layout.linear],
                              values[row] - joint->values[row], linear);
        }
        for (int i = 0; i < layout.free; i++) {
            CoordinateBlocks *blocks = &joint->coordinates[i];
            bool linear = layout.coordinates[i] == COORDINATE_SLIDE;
            for (int end = 0; end < 2; end++) {
                Block *limit = blocks->limits[end];
                if (!limit) continue;
                float change = values[locked + i] - blocks->value;
                off |= row_follow(island, limit->rows, end ? -change : change, linear) && block_is_near(limit);
            }
            if (blocks->power && linear)
                off |= row_follow(island, blocks->power->rows, values[locked + i] - blocks->value, true);
        }
    }
    return off;
}

/* Where servos hold each other in a loop the matrix has them move nothing, so the whole island is the most they get. */
void joints_take_mobilities(DirectIsland *island) {
    float mass = 0;
    for (uint32_t i = 0; i < island->loose_count; i++) mass += island->members[i].body->mass;
    each_joint(island, joint) {
        JointLayout layout = layout_at(joint);
        for (int i = 0; i < layout.free; i++) {
            CoordinateBlocks *blocks = &joint->coordinates[i];
            if (!blocks->power || joint->record->coordinates[layout.coordinates[i]].gain == 0) continue;
            float inertia = layout.coordinates[i] == COORDINATE_SLIDE ? mass : mass * island->size * island->size;
            blocks->mobility = max_f((float)system_mobility(&island->system, blocks->power), 1 / inertia);
        }
    }
}

static Vec3 sum_along(const Block *block, const Vec3 *axes) {
    Vec3 sum = VEC3_ZERO;
    for (int i = 0; block && i < block->count; i++) sum = vec3_add_scaled(sum, axes[i], (float)block->rows[i].impulse);
    return sum;
}

void joints_take_impulses(DirectIsland *island) {
    const Vec3 world[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    float to_force = island->kick > 0 ? 1 / island->kick : 0;
    each_joint(island, joint) {
        JointLayout layout = layout_at(joint);
        JointRecord *record = joint->record;
        Vec3 linear = sum_along(joint->held[0], joint->axes),
             angular = sum_along(joint->held[1], joint->axes + layout.linear);
        Vec3 rubbed = sum_along(joint->friction, world);
        if (to_force > 0) {
            record->held_force = vec3_scale(linear, to_force);
            record->held_torque = vec3_scale(angular, to_force);
            record->friction_torque = vec3_scale(rubbed, to_force);
        }
        for (int i = 0; i < layout.free; i++) {
            if (!acts_on(joint, layout.coordinates[i])) continue;
            const CoordinateBlocks *blocks = &joint->coordinates[i];
            JointCoordinate *c = &record->coordinates[layout.coordinates[i]];
            float power = impulse_in(blocks->power), spring = impulse_in(blocks->spring);
            float limit = impulse_in(blocks->limits[0]) - impulse_in(blocks->limits[1]);
            Vec3 *sum = layout.coordinates[i] == COORDINATE_SLIDE ? &linear : &angular;
            *sum = vec3_add_scaled(*sum, joint->axes[layout.linear + layout.angular + i], power + limit + spring);
            if (to_force > 0)
                c->power_force = power * to_force, c->limit_force = limit * to_force,
                c->spring_force = spring * to_force;
        }
        if (to_force > 0) joint->tension = tension_of(island, joint);
        joint->impulse = vec3_add(joint->impulse, linear);
        joint->angular_impulse = vec3_add(joint->angular_impulse, vec3_add(angular, rubbed));
        if (island->purpose != TO_MOVE) continue;
        Frames frames = frames_of(island, joint, true);
        Vec3 axle = quat_rotate(frames.turns[0], vec3(0, 0, 1));
        record->angle = expected_angle(island, joint, axle, island->h);
        if (acts_on(joint, COORDINATE_TURN)) record->angle = twist_of(&frames, record->angle);
    }
}

void joints_finish(DirectIsland *island, float omega) {
    float to_mean = 1 / island->physics->def.step_seconds;
    each_joint(island, joint) {
        JointRecord *record = joint->record;
        Frames frames = frames_of(island, joint, false);

        record->angle = twist_of(&frames, record->angle);
        record->length = length_of(joint, &frames);
        record->force = vec3_scale(joint->impulse, to_mean);
        record->torque = vec3_scale(joint->angular_impulse, to_mean);
        /* What iteration would have left, so that the island goes back to it once that is enough. */
        record->error = joint->tension * joint->status->mobility / (omega * omega);
    }
}
