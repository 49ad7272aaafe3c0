/* Joints. The locked rows of each are solved together and exactly; motors, limits and springs then act on the
 * free coordinates with the mass that those really have. The rows are worked out again in every sub-step. */
#include "physics/wide/joint_rows.h"

/* Keeps the matrix invertible when rows repeat each other or a body is locked. */
#define REGULARIZATION 2e-6f

typedef struct CoordinateLanes {
    Wide lower, upper, max_impulse, speed, target, gain, stiffness, damping, rest;
    Wide power, limit, spring; /* impulses */
    Wide mobility, mass;       /* with the locked rows held */
    Wide reactions[MAX_ROWS];  /* the impulses in those rows that hold them against a unit impulse in this one */
} CoordinateLanes;

typedef struct JointLanes {
    Wide3 anchors[2];
    Wide4 frames[2];
    Wide3 offset; /* from A's centre to B's as the step began */
    WideMass a, b;
    Wide3 lever_a, lever_b;
    JointRow rows[MAX_ROWS];
    /* The speed in one row from an impulse in an earlier one. Among locked rows it is factored in place to L·D·Lᵀ,
     * with the inverse of D on the diagonal. */
    Wide matrix[MAX_ROWS][MAX_ROWS];
    Wide impulses[MAX_ROWS];
    WideMotion held, total; /* impulses in world axes: of the locked rows now, and of all rows over the step */
    Wide angle;
    Wide3 drive_velocity, drive_axes;
    Wide responsiveness, drive_max_speed, drive_max_impulse;
    CoordinateLanes coordinates[MAX_FREE_ROWS];
    Wide3 friction; /* an angular impulse */
    Wide max_friction;
} JointLanes;

typedef enum JointPass { PREPARE, SOLVE, RELAX, LOAD, STORE } JointPass;

#define UNROLLED _Pragma("GCC unroll 6")

WIDE_INLINE unsigned acts_on(const Batch *batch, int coordinate) {
    return batch->features >> (ACTS_BITS * coordinate) & ACTS_ALL;
}
WIDE_INLINE bool rubs(const Batch *batch, JointLayout layout) {
    return swings_freely(layout) && layout.free && (batch->features & JOINT_RUBS);
}
WIDE_INLINE size_t coordinate_offset(int coordinate) {
    return offsetof(JointRecord, coordinates) + (size_t)coordinate * sizeof(JointCoordinate);
}

WIDE_INLINE Wide3 gather_centers(const Solver *solver, const uint32_t offsets[LANES]) {
    uint32_t slots[LANES];
    for (int lane = 0; lane < LANES; lane++) slots[lane] = offsets[lane] / SLOT_BYTES;
    Addresses spins = addresses_of(solver->spins, sizeof(SolverSpin), slots);
    return xyz(gather(&spins, offsetof(SolverSpin, center)));
}

static void load(const Solver *solver, const Batch *batch, JointLanes *j, JointLayout layout) {
    Addresses records = addresses_of(solver->joints, sizeof(JointRecord), batch->items);
    Wide h = wide(solver->h);
    for (size_t side = 0; side < 2; side++) {
        j->anchors[side] = xyz(gather(&records, side * sizeof(JointEnd)));
        j->frames[side] = gather(&records, side * sizeof(JointEnd) + offsetof(JointEnd, frame));
    }
    j->offset = sub(gather_centers(solver, batch->b), gather_centers(solver, batch->a));
    j->a.linear = gather_inverse_mass(solver, batch->a);
    j->b.linear = gather_inverse_mass(solver, batch->b);
    Wide4 force = gather(&records, offsetof(JointRecord, held_force));
    j->held = (WideMotion){scale(xyz(force), h), scale(xyz(gather(&records, offsetof(JointRecord, held_torque))), h)};
    j->total = (WideMotion){0};
    j->angle = force.w;
    for (int i = 0; i < layout.free; i++) {
        if (!acts_on(batch, layout.coordinates[i])) continue;
        size_t offset = coordinate_offset(layout.coordinates[i]);
        Wide4 range = gather(&records, offset), aim = gather(&records, offset + offsetof(JointCoordinate, target));
        Wide4 last = gather(&records, offset + offsetof(JointCoordinate, power_force));
        j->coordinates[i] = (CoordinateLanes){range.x, range.y, range.z * h, range.w,    aim.x,      aim.y,
                                              aim.z,   aim.w,   last.w,      last.x * h, last.y * h, last.z * h};
    }
    if (rubs(batch, layout)) {
        Wide4 friction = gather(&records, offsetof(JointRecord, friction_torque));
        j->friction = scale(xyz(friction), h);
        j->max_friction = friction.w * h;
    }
    if (!is_drive(layout)) return;
    Wide4 velocity = gather(&records, offsetof(JointRecord, drive_velocity)),
          axes = gather(&records, offsetof(JointRecord, drive_axes));
    j->drive_velocity = xyz(velocity);
    j->responsiveness = wide_min(velocity.w, wide(0.5f / solver->h));
    j->drive_axes = xyz(axes);
    j->drive_max_speed = axes.w;
    j->drive_max_impulse = gather(&records, offsetof(JointRecord, drive_max_effort)).x * h;
}

WIDE_INLINE JointFrames gather_frames(const Solver *solver, const Batch *batch, JointLanes *j) {
    Addresses a = slots_at(solver->masses, batch->a), b = slots_at(solver->masses, batch->b);
    gather_inertia(&a, &j->a);
    gather_inertia(&b, &j->b);
    Wide4 axes_a = gather(&a, offsetof(SolverMass, axes)), axes_b = gather(&b, offsetof(SolverMass, axes));
    JointFrames f = {compose(axes_a, j->frames[0]),
                     compose(axes_b, j->frames[1]),
                     rotate(axes_a, j->anchors[0]),
                     rotate(axes_b, j->anchors[1]),
                     .velocity_a = gather_motion(solver, batch->a, VELOCITY),
                     .velocity_b = gather_motion(solver, batch->b, VELOCITY)};
    Wide3 traveled =
        sub(gather_motion(solver, batch->b, TRAVEL).linear, gather_motion(solver, batch->a, TRAVEL).linear);
    f.gap = add(add(j->offset, sub(f.arm_b, f.arm_a)), traveled);
    return f;
}

WIDE_INLINE WideMotion empty_sum(void) {
    Wide3 empty = wide3(EMPTY_SUM, EMPTY_SUM, EMPTY_SUM);
    return (WideMotion){empty, empty};
}

/* A row along a world axis needs no multiplying. */
WIDE_INLINE int world_axis_of(JointLayout layout, int row) {
    if (is_drive(layout) || row >= locked_rows(layout)) return -1;
    if (row < layout.linear) return layout.linear == 3 ? row : -1;
    return layout.angular == 3 ? row - layout.linear : -1;
}

WIDE_INLINE Wide along_row(const JointLanes *j, int row, WideMotion motion, JointLayout layout) {
    Wide3 v = is_linear_row(layout, row) ? motion.linear : motion.angular;
    int axis = world_axis_of(layout, row);
    return axis < 0 ? dot(j->rows[row].axis, v) : component(v, axis);
}

WIDE_INLINE void add_along_row(const JointLanes *j, int row, WideMotion *sum, Wide amount, JointLayout layout) {
    Wide3 *v = is_linear_row(layout, row) ? &sum->linear : &sum->angular;
    int axis = world_axis_of(layout, row);
    if (axis < 0)
        *v = add_scaled(*v, j->rows[row].axis, amount);
    else if (axis == 0)
        v->x += amount;
    else if (axis == 1)
        v->y += amount;
    else
        v->z += amount;
}

WIDE_INLINE WideMotion relative(const JointLanes *j, WideMotion a, WideMotion b) {
    return (WideMotion){sub(point_velocity(b, j->lever_b), point_velocity(a, j->lever_a)), sub(b.angular, a.angular)};
}

WIDE_INLINE void apply(const JointLanes *j, WideMotion *a, WideMotion *b, WideMotion impulse) {
    pull(a, &j->a, impulse.linear, add(impulse.angular, cross(j->lever_a, impulse.linear)));
    push(b, &j->b, impulse.linear, add(impulse.angular, cross(j->lever_b, impulse.linear)));
}

/* The spin that a unit impulse in a row gives a body. */
WIDE_INLINE Wide3 spin_by_row(const JointLanes *j, int row, const WideMass *m, Wide3 lever, JointLayout layout) {
    int axis = world_axis_of(layout, row);
    bool linear = is_linear_row(layout, row);
    if (axis < 0) return spin_from(m, linear ? cross(lever, j->rows[row].axis) : j->rows[row].axis);
    const Wide3 about[3] = {{m->xx, m->xy, m->xz}, {m->xy, m->yy, m->yz}, {m->xz, m->yz, m->zz}};
    int next = (axis + 1) % 3, last = (axis + 2) % 3;
    return linear ? sub(scale(about[next], component(lever, last)), scale(about[last], component(lever, next)))
                  : about[axis];
}

/* How a unit impulse in a row changes the relative motion. */
WIDE_INLINE WideMotion response(const JointLanes *j, int row, JointLayout layout) {
    Wide3 spin_a = spin_by_row(j, row, &j->a, j->lever_a, layout);
    Wide3 spin_b = spin_by_row(j, row, &j->b, j->lever_b, layout);
    WideMotion motion = {add(cross(spin_a, j->lever_a), cross(spin_b, j->lever_b)), add(spin_a, spin_b)};
    if (!is_linear_row(layout, row)) return motion;
    Wide3 mobility = add(j->a.linear, j->b.linear);
    int axis = world_axis_of(layout, row);
    if (axis < 0)
        motion.linear = add(motion.linear, mul(mobility, j->rows[row].axis));
    else
        add_along_row(j, row, &motion, component(mobility, axis), layout);
    return motion;
}

WIDE_INLINE void factor(JointLanes *j, JointLayout layout) {
    int count = locked_rows(layout);
    Wide m[MAX_ROWS][MAX_ROWS];
    UNROLLED for (int column = 0; column < count; column++) {
        WideMotion motion = response(j, column, layout);
        UNROLLED for (int row = column; row < count; row++) m[row][column] = along_row(j, row, motion, layout);
        m[column][column] *= 1 + REGULARIZATION;
    }
    UNROLLED for (int column = 0; column < count; column++) {
        Wide inverse = j->matrix[column][column] = inverse_or_zero(m[column][column]);
        UNROLLED for (int row = column + 1; row < count; row++) {
            Wide ratio = j->matrix[row][column] = m[row][column] * inverse;
            UNROLLED for (int k = column + 1; k <= row; k++) m[row][k] -= ratio * m[k][column];
        }
    }
}

/* Turns speeds in the locked rows into the impulses that give them. */
WIDE_INLINE void divide_by_matrix(const JointLanes *j, Wide x[MAX_ROWS], JointLayout layout) {
    int count = locked_rows(layout);
    UNROLLED for (int row = 1; row < count; row++) {
        UNROLLED for (int k = 0; k < row; k++) x[row] -= j->matrix[row][k] * x[k];
    }
    UNROLLED for (int row = count - 1; row >= 0; row--) {
        x[row] *= j->matrix[row][row];
        UNROLLED for (int k = count - 1; k > row; k--) x[row] -= j->matrix[k][row] * x[k];
    }
}

WIDE_INLINE void weigh_free_row(JointLanes *j, int i, const Batch *batch, JointLayout layout) {
    int locked = locked_rows(layout), row = locked + i;
    CoordinateLanes *c = &j->coordinates[i];
    WideMotion motion = response(j, row, layout);
    UNROLLED for (int k = 0; k < locked; k++) c->reactions[k] = -(j->matrix[row][k] = along_row(j, k, motion, layout));
    if (i && acts_on(batch, layout.coordinates[0])) j->matrix[row][locked] = along_row(j, locked, motion, layout);
    divide_by_matrix(j, c->reactions, layout);
    Wide own = along_row(j, row, motion, layout), mobility = own;
    UNROLLED for (int k = 0; k < locked; k++) mobility += j->matrix[row][k] * c->reactions[k];
    c->mobility = wide_max(mobility, own * REGULARIZATION);
    c->mass = inverse_or_zero(c->mobility);
}

/* The speed from which `impulse` in each sub-step, at half strength, still stops within `distance`. */
WIDE_INLINE Wide braking_speed(const Solver *solver, Wide distance, Wide impulse, Wide mobility) {
    return wide_sqrt(wide_min(impulse * mobility * (1 / solver->h), wide(1e20f)) * distance);
}

/* A drive's rows have no error to correct, only a speed to reach, which stands in for their curve. */
WIDE_INLINE void prepare_drive(const Solver *solver, JointLanes *j, JointLayout layout) {
    const Wide used[3] = {j->drive_axes.x, j->drive_axes.y, j->drive_axes.z};
    const Wide speeds[3] = {j->drive_velocity.x, j->drive_velocity.y, j->drive_velocity.z};
    Wide3 way = wide3(0, 0, 0);
    for (int i = 0; i < 3; i++) {
        j->rows[i].axis = scale(j->rows[i].axis, used[i]);
        way = add_scaled(way, j->rows[i].axis, j->rows[i].value);
    }
    Wide distance = length(way);
    Wide3 toward = scale(way, inverse_or_zero(distance));
    Wide mobility = layout.linear ? dot(toward, mul(add(j->a.linear, j->b.linear), toward))
                                  : dot(toward, add(spin_from(&j->a, toward), spin_from(&j->b, toward)));
    Wide speed = wide_min(wide_min(distance * j->responsiveness, j->drive_max_speed),
                          braking_speed(solver, distance, j->drive_max_impulse, mobility));
    for (int i = 0; i < 3; i++) {
        j->rows[i].curve = speed * dot(toward, j->rows[i].axis) - speeds[i] * used[i];
        j->rows[i].value = wide(0);
    }
}

/* Works out the rows, and starts them from the last impulses. */
WIDE_INLINE void prepare(const Solver *solver, const Batch *batch, JointLanes *j, JointLayout layout) {
    JointFrames f = gather_frames(solver, batch, j);
    Wide half_h = wide(solver->h / 2);
    j->lever_a = lever_of_a(&f, layout);
    j->lever_b = f.arm_b;
    locked_rows_of(j->rows, &f, half_h, layout);
    if (is_drive(layout)) prepare_drive(solver, j, layout);
    factor(j, layout);
    WideMotion impulse = empty_sum();
    UNROLLED for (int row = 0; row < locked_rows(layout); row++) {
        j->impulses[row] = along_row(j, row, j->held, layout);
        add_along_row(j, row, &impulse, j->impulses[row], layout);
    }
    UNROLLED for (int i = 0; i < layout.free; i++) {
        if (!acts_on(batch, layout.coordinates[i])) continue;
        int row = locked_rows(layout) + i;
        const CoordinateLanes *c = &j->coordinates[i];
        j->rows[row] = free_row_of(&f, layout.coordinates[i], j->angle, half_h, layout);
        if (layout.coordinates[i] == COORDINATE_TURN) j->angle = j->rows[row].value;
        weigh_free_row(j, i, batch, layout);
        add_along_row(j, row, &impulse, c->power + c->limit + c->spring, layout);
    }
    if (rubs(batch, layout)) impulse.angular = add(impulse.angular, j->friction);
    apply(j, &f.velocity_a, &f.velocity_b, impulse);
    scatter_velocity(solver, batch->a, f.velocity_a);
    scatter_velocity(solver, batch->b, f.velocity_b);
}

WIDE_INLINE Wide correction_speed(const Solver *solver, Wide error, bool linear) {
    Wide most = wide(linear ? solver->max_joint_speed : MAX_CORRECTION_SPIN);
    return wide_clamp(error * solver->joint_softness.bias_rate, -most, most);
}

/* A real force, stepped symplectically so that it loses no energy, unless it is too stiff for that. */
WIDE_INLINE Wide spring_impulse(const Solver *solver, const CoordinateLanes *c, Wide value, Wide speed) {
    Wide h = wide(solver->h), per_stretch = h * c->stiffness;
    Wide per_speed = h * (c->damping + only_if(less(wide(1), h * per_stretch * c->mobility), per_stretch));
    return c->spring -
           (per_stretch * (value - c->rest) + per_speed * speed + c->spring) / (1.0f + per_speed * c->mobility);
}

WIDE_INLINE Wide power_impulse(const Solver *solver, const CoordinateLanes *c, Wide value, Wide speed) {
    Wide way = c->target - value,
         most = wide_min(c->speed, braking_speed(solver, wide_abs(way), c->max_impulse, c->mobility));
    Wide goal = choose(positive(c->gain), wide_clamp(way * c->gain, -most, most), c->speed);
    /* It stops at a limit rather than pressing on it. */
    goal = wide_clamp(goal, wide_min(c->lower - value, wide(0)) * (1 / solver->h),
                      wide_max(c->upper - value, wide(0)) * (1 / solver->h));
    return wide_clamp(c->power + c->mass * (goal - speed), -c->max_impulse, c->max_impulse);
}

/* One end of a range. `room` is negative beyond it, and `speed` and `impulse` point away from it. */
WIDE_INLINE Wide stop_impulse(const Solver *solver, Wide room, Wide speed, Wide impulse, Wide mass, bool linear,
                              JointPass pass) {
    Wide rigid = impulse - mass * (speed + wide_max(room, wide(0)) * (1 / solver->h));
    if (pass == RELAX) return wide_max(rigid, wide(0));
    const Softness *soft = &solver->joint_softness;
    Wide yielding = impulse * (1 - soft->impulse_scale) -
                    mass * soft->mass_scale * (speed + correction_speed(solver, room, linear));
    return wide_max(choose(positive(room), rigid, yielding), wide(0));
}

WIDE_INLINE void replace_impulse(Wide *impulse, Wide next, Wide mobility, Wide *speed, Wide *change) {
    *speed += (next - *impulse) * mobility;
    *change += next - *impulse;
    *impulse = next;
}

/* Returns the change of the row's impulse. */
WIDE_INLINE Wide act(const Solver *solver, CoordinateLanes *c, const JointRow *row, Wide speed, unsigned acts,
                     bool linear, JointPass pass) {
    Wide change = wide(0);
    if (acts & ACTS_SPRING)
        replace_impulse(&c->spring, spring_impulse(solver, c, row->value, speed), c->mobility, &speed, &change);
    speed += row->curve;
    if (acts & ACTS_POWER)
        replace_impulse(&c->power, power_impulse(solver, c, row->value, speed), c->mobility, &speed, &change);
    if (!(acts & ACTS_LIMIT)) return change;
    Wide next = stop_impulse(solver, row->value - c->lower, speed, c->limit, c->mass, linear, pass) -
                stop_impulse(solver, c->upper - row->value, -speed, -c->limit, c->mass, linear, pass);
    replace_impulse(&c->limit, next, c->mobility, &speed, &change);
    return change;
}

WIDE_INLINE void solve_locked(const Solver *solver, JointLanes *j, WideMotion motion, Wide changes[MAX_ROWS],
                              JointPass pass, JointLayout layout) {
    bool soft = pass == SOLVE && !is_drive(layout);
    int count = locked_rows(layout);
    UNROLLED for (int row = 0; row < count; row++) {
        Wide speed = along_row(j, row, motion, layout) + j->rows[row].curve;
        if (soft) speed += correction_speed(solver, j->rows[row].value, row < layout.linear);
        changes[row] = speed * (soft ? -solver->joint_softness.mass_scale : -1.0f);
    }
    divide_by_matrix(j, changes, layout);
    UNROLLED for (int row = 0; row < count; row++) if (soft) changes[row] -=
        j->impulses[row] * solver->joint_softness.impulse_scale;
    if (!is_drive(layout)) return;
    Wide3 wanted = {j->impulses[0] + changes[0], j->impulses[1] + changes[1], j->impulses[2] + changes[2]};
    Wide share = share_within(dot(wanted, wanted), j->drive_max_impulse);
    for (int row = 0; row < 3; row++) changes[row] = (j->impulses[row] + changes[row]) * share - j->impulses[row];
}

/* One mass serves every axis, and is no more than the least, so that friction never overshoots. */
WIDE_INLINE void rub(JointLanes *j, WideMotion *a, WideMotion *b) {
    Wide mass = inverse_or_zero(j->a.xx + j->a.yy + j->a.zz + j->b.xx + j->b.yy + j->b.zz);
    Wide3 wanted = add_scaled(j->friction, sub(a->angular, b->angular), mass);
    wanted = scale(wanted, share_within(dot(wanted, wanted), j->max_friction));
    Wide3 change = sub(wanted, j->friction);
    a->angular = sub(a->angular, spin_from(&j->a, change));
    b->angular = add(b->angular, spin_from(&j->b, change));
    j->friction = wanted;
}

WIDE_INLINE void solve(const Solver *solver, const Batch *batch, JointLanes *j, JointPass pass, JointLayout layout) {
    WideMotion a = gather_motion(solver, batch->a, VELOCITY), b = gather_motion(solver, batch->b, VELOCITY);
    if (rubs(batch, layout)) rub(j, &a, &b);
    WideMotion motion = relative(j, a, b), impulse = empty_sum(), held = empty_sum();
    Wide changes[MAX_ROWS];
    int locked = locked_rows(layout);
    solve_locked(solver, j, motion, changes, pass, layout);
    UNROLLED for (int i = 0; i < layout.free; i++) {
        unsigned acts = acts_on(batch, layout.coordinates[i]);
        if (!acts) continue;
        int row = locked + i;
        CoordinateLanes *c = &j->coordinates[i];
        Wide speed = along_row(j, row, motion, layout);
        UNROLLED for (int k = 0; k < locked; k++) speed += j->matrix[row][k] * changes[k];
        if (i && acts_on(batch, layout.coordinates[0])) speed += j->matrix[row][locked] * changes[locked];
        changes[row] = act(solver, c, &j->rows[row], speed, acts, is_linear_row(layout, row), pass);
        UNROLLED for (int k = 0; k < locked; k++) changes[k] += c->reactions[k] * changes[row];
        add_along_row(j, row, &impulse, changes[row], layout);
        if (pass == RELAX) add_along_row(j, row, &j->total, c->power + c->limit + c->spring, layout);
    }
    UNROLLED for (int row = 0; row < locked; row++) {
        j->impulses[row] += changes[row];
        add_along_row(j, row, &impulse, changes[row], layout);
        add_along_row(j, row, &held, j->impulses[row], layout);
    }
    apply(j, &a, &b, impulse);
    scatter_velocity(solver, batch->a, a);
    scatter_velocity(solver, batch->b, b);
    if (pass != RELAX) return;
    j->held = held;
    if (rubs(batch, layout)) held.angular = add(held.angular, j->friction);
    j->total = (WideMotion){add(j->total.linear, held.linear), add(j->total.angular, held.angular)};
}

static void store(const Solver *solver, const Batch *batch, JointLanes *j, JointLayout layout) {
    Addresses records = addresses_of(solver->joints, sizeof(JointRecord), batch->items);
    JointFrames f = gather_frames(solver, batch, j);
    Wide to_force = wide(1 / solver->h), to_mean = wide(1 / (solver->h * (float)solver->substeps)), error = wide(0);
    /* An angle counts as the gap that it opens one stud away. */
    for (int row = 0; row < locked_rows(layout); row++) {
        Wide gap = j->rows[row].value * (row < layout.linear ? 1 : solver->stud);
        error += only_if(positive(j->matrix[row][row]), gap * gap);
    }
    for (int i = 0; i < layout.free; i++) {
        if (!acts_on(batch, layout.coordinates[i])) continue;
        const CoordinateLanes *c = &j->coordinates[i];
        Wide value = j->rows[locked_rows(layout) + i].value;
        Wide gap = (value - wide_clamp(value, c->lower, c->upper)) *
                   (layout.coordinates[i] == COORDINATE_SLIDE ? 1 : solver->stud);
        error += gap * gap;
        scatter_result(&records, coordinate_offset(layout.coordinates[i]) + offsetof(JointCoordinate, power_force),
                       (Wide4){c->power * to_force, c->limit * to_force, c->spring * to_force, c->rest});
    }
    if (rubs(batch, layout))
        scatter_result(
            &records, offsetof(JointRecord, friction_torque),
            with_w(scale(j->friction, to_force), gather(&records, offsetof(JointRecord, friction_torque)).w));
    Wide3 turned =
        sub(gather_motion(solver, batch->b, TRAVEL).angular, gather_motion(solver, batch->a, TRAVEL).angular);
    Wide angle = counted_angle(&f, gather(&records, offsetof(JointRecord, held_force)).w + dot(turned, z_axis(f.a)));
    Wide span = layout.kind == PHYS_DISTANCE ? length(f.gap) : dot(f.gap, slide_axis(&f, layout));
    scatter_result(&records, offsetof(JointRecord, held_force), with_w(scale(j->held.linear, to_force), angle));
    scatter_result(&records, offsetof(JointRecord, held_torque),
                   with_w(scale(j->held.angular, to_force), wide_sqrt(error)));
    scatter_result(&records, offsetof(JointRecord, force), with_w(scale(j->total.linear, to_mean), span));
    scatter_result(&records, offsetof(JointRecord, torque), with_w(scale(j->total.angular, to_mean), wide(0)));
}

typedef void BatchPass(const Solver *solver, const Batch *batch, JointLanes *j);

/* Each is a function of its own. In a shared one, the compiler hoists their common parts and runs out of registers. */
#define DEFINE_PASSES(name, layout)                                                                                    \
    static void prepare_##name(const Solver *solver, const Batch *batch, JointLanes *j) {                              \
        prepare(solver, batch, j, layout);                                                                             \
    }                                                                                                                  \
    static void solve_##name(const Solver *solver, const Batch *batch, JointLanes *j) {                                \
        solve(solver, batch, j, SOLVE, layout);                                                                        \
    }                                                                                                                  \
    static void relax_##name(const Solver *solver, const Batch *batch, JointLanes *j) {                                \
        solve(solver, batch, j, RELAX, layout);                                                                        \
    }                                                                                                                  \
    static BatchPass *const name##_passes[] = {                                                                        \
        [PREPARE] = prepare_##name, [SOLVE] = solve_##name, [RELAX] = relax_##name}

DEFINE_PASSES(ball, layout_of(PHYS_BALL));
DEFINE_PASSES(idle_ball, locked_only(layout_of(PHYS_BALL)));
DEFINE_PASSES(hinge, layout_of(PHYS_HINGE));
DEFINE_PASSES(idle_hinge, locked_only(layout_of(PHYS_HINGE)));
DEFINE_PASSES(prismatic, layout_of(PHYS_PRISMATIC));
DEFINE_PASSES(cylindrical, layout_of(PHYS_CYLINDRICAL));
DEFINE_PASSES(wheel, layout_of(PHYS_WHEEL));
DEFINE_PASSES(universal, layout_of(PHYS_UNIVERSAL));
DEFINE_PASSES(rigid, layout_of(PHYS_RIGID));
DEFINE_PASSES(distance, layout_of(PHYS_DISTANCE));
DEFINE_PASSES(linear_drive, layout_of(PHYS_LINEAR_DRIVE));
DEFINE_PASSES(angular_drive, layout_of(PHYS_ANGULAR_DRIVE));

static BatchPass *const *passes_for(const Batch *batch) {
    switch ((PhysJointKind)batch->variant) {
    case PHYS_BALL: return batch->features ? ball_passes : idle_ball_passes;
    case PHYS_HINGE: return batch->features ? hinge_passes : idle_hinge_passes;
    case PHYS_PRISMATIC: return prismatic_passes;
    case PHYS_CYLINDRICAL: return cylindrical_passes;
    case PHYS_WHEEL: return wheel_passes;
    case PHYS_UNIVERSAL: return universal_passes;
    case PHYS_RIGID: return rigid_passes;
    case PHYS_DISTANCE: return distance_passes;
    case PHYS_LINEAR_DRIVE: return linear_drive_passes;
    case PHYS_ANGULAR_DRIVE: return angular_drive_passes;
    }
    __builtin_unreachable();
}

WIDE_INLINE void run(const Solver *solver, uint32_t begin, uint32_t end, JointPass pass) {
    for (uint32_t i = begin; i < end; i++) {
        const Batch *batch = &solver->joint_batches[i];
        JointLanes *j = (JointLanes *)solver->joint_lanes + i;
        if (pass == LOAD)
            load(solver, batch, j, layout_of(batch->variant));
        else if (pass == STORE)
            store(solver, batch, j, layout_of(batch->variant));
        else
            passes_for(batch)[pass](solver, batch, j);
    }
}

static void load_all(const Solver *solver, uint32_t begin, uint32_t end) { run(solver, begin, end, LOAD); }
static void prepare_all(const Solver *solver, uint32_t begin, uint32_t end) { run(solver, begin, end, PREPARE); }
static void solve_all(const Solver *solver, uint32_t begin, uint32_t end) { run(solver, begin, end, SOLVE); }
static void relax_all(const Solver *solver, uint32_t begin, uint32_t end) { run(solver, begin, end, RELAX); }
static void store_all(const Solver *solver, uint32_t begin, uint32_t end) { run(solver, begin, end, STORE); }

const JointKernels FOR_TARGET(joint_kernels) = {sizeof(JointLanes), load_all,  prepare_all,
                                                solve_all,          relax_all, store_all};
