/* What happens to bodies in each sub-step. A body's six velocities are one vector, so most of this needs no gather. */
#include "physics/wide/spatial.h"

typedef float Slot __attribute__((vector_size(sizeof(Spatial))));
typedef int32_t SlotBits __attribute__((vector_size(sizeof(Spatial))));

WIDE_INLINE Slot slot_abs(Slot a) { return (Slot)((SlotBits)a & INT32_MAX); }

WIDE_INLINE Slot read_slot(const Spatial *slot) {
    Slot values;
    memcpy(&values, slot, sizeof values);
    return values;
}

WIDE_INLINE void write_slot(Spatial *slot, Slot values) { memcpy(slot, &values, sizeof values); }

/* Contacts keep their directions for the whole step, so starting them from their last impulses is the same as
 * adding again what they last added to each body. That saves a pass over all contacts in every sub-step. */
static void integrate_velocities(const Solver *solver, uint32_t begin, uint32_t end) {
    SolverBody *bodies = solver->bodies;
    SolverForces *forces = solver->forces;
    bool has_contacts = solver->has_contacts;
    for (uint32_t i = begin; i < end; i++) {
        Slot velocity = read_slot(&bodies[i].velocity), base = velocity + read_slot(&forces[i].gain);
        Slot added = has_contacts ? velocity - read_slot(&forces[i].base) : (Slot){0};
        if (has_contacts) write_slot(&forces[i].contact_sum, read_slot(&forces[i].contact_sum) + slot_abs(added));
        write_slot(&forces[i].base, base);
        write_slot(&bodies[i].velocity, base + added);
    }
}

/* Around a pass over joints, these two move what it adds into `base`, which keeps it out of the contacts' share. */
static void before_joints(const Solver *solver, uint32_t begin, uint32_t end) {
    for (uint32_t i = begin; i < end; i++)
        write_slot(&solver->forces[i].base,
                   read_slot(&solver->forces[i].base) - read_slot(&solver->bodies[i].velocity));
}

static void after_joints(const Solver *solver, uint32_t begin, uint32_t end) {
    for (uint32_t i = begin; i < end; i++)
        write_slot(&solver->forces[i].base,
                   read_slot(&solver->forces[i].base) + read_slot(&solver->bodies[i].velocity));
}

static void integrate_positions(const Solver *solver, uint32_t begin, uint32_t end) {
    SolverBody *bodies = solver->bodies;
    float h = solver->h;
    for (uint32_t i = begin; i < end; i++)
        write_slot(&bodies[i].travel, read_slot(&bodies[i].travel) + h * read_slot(&bodies[i].velocity));
}

/* A body that no contact pushed is put on the exact parabola, as if it had flown alone. */
static void finish(const Solver *solver, uint32_t begin, uint32_t end) {
    float overshoot = 0.5f * solver->h * (float)solver->substeps;
    for (uint32_t i = begin; i < end; i++) {
        SolverBody *body = &solver->bodies[i];
        SolverForces *forces = &solver->forces[i];
        write_slot(&forces->contact_sum,
                   read_slot(&forces->contact_sum) + slot_abs(read_slot(&body->velocity) - read_slot(&forces->base)));
        if (vec3_is_zero(forces->contact_sum.linear) && vec3_is_zero(forces->contact_sum.angular))
            write_slot(&body->travel, read_slot(&body->travel) - overshoot * read_slot(&forces->gain));
    }
}

WIDE_INLINE Wide4 turned_by(Wide4 q, Wide3 turn) {
    /* tan(angle / 2) / angle, by its series */
    Wide s = wide_min(dot(turn, turn), wide(4));
    Wide ratio = 0.5f + s * (1.0f / 24 + s * (1.0f / 240 + s * (17.0f / 40320)));
    Wide4 result = compose(with_w(scale(turn, ratio), wide(1)), q);
    Wide size = 1.0f / wide_sqrt(dot(xyz(result), xyz(result)) + result.w * result.w);
    return with_w(scale(xyz(result), size), result.w * size);
}

/* Euler's equations in the axes of inertia, by the midpoint rule, with the energy put back to what it was. */
WIDE_INLINE Wide3 gyroscopic_change(Wide3 spin, Wide3 inertia, Wide3 inverse, Wide h) {
    Wide3 rates = scale(mul((Wide3){inertia.y - inertia.z, inertia.z - inertia.x, inertia.x - inertia.y}, inverse), h);
    Wide3 mid = add_scaled(spin, mul(rates, (Wide3){spin.y * spin.z, spin.z * spin.x, spin.x * spin.y}), wide(0.5f));
    Wide3 next = add(spin, mul(rates, (Wide3){mid.y * mid.z, mid.z * mid.x, mid.x * mid.y}));
    Wide before = dot(spin, mul(inertia, spin)), after = dot(next, mul(inertia, next));
    /* The square root of before / after to second order, and never more. */
    Wide share = only_if(less(wide(1e-30f), after), (before - after) / wide_max(before + after, wide(1e-30f)));
    return sub(add_scaled(next, next, share), spin);
}

static const uint32_t CONSECUTIVE[MAX_LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

static void turn_axes(const Solver *solver, uint32_t begin, uint32_t end) {
    Wide h = wide(solver->h);
    for (uint32_t first = begin * LANES; first < end * LANES; first += LANES) {
        Addresses bodies = addresses_of(solver->bodies + first, sizeof(SolverBody), CONSECUTIVE);
        Addresses masses = addresses_of(solver->masses + first, sizeof(SolverMass), CONSECUTIVE);
        Wide3 spin = xyz(gather(&bodies, VELOCITY + offsetof(Spatial, angular)));
        scatter_result(&masses, offsetof(SolverMass, axes),
                       turned_by(gather(&masses, offsetof(SolverMass, axes)), scale(spin, h)));
    }
}

WIDE_INLINE void scatter_where(const Addresses *to, size_t offset, Mask where, Wide4 values) {
    if (any(~where)) {
        Wide4 old = gather(to, offset);
        values = with_w(choose3(where, xyz(values), xyz(old)), choose(where, values.w, old.w));
    }
    scatter(to, offset, values);
}

static void turn_inertia(const Solver *solver, uint32_t begin, uint32_t end) {
    Wide h = wide(solver->h);
    for (uint32_t first = begin * LANES; first < end * LANES; first += LANES) {
        Addresses bodies = addresses_of(solver->bodies + first, sizeof(SolverBody), CONSECUTIVE);
        Addresses masses = addresses_of(solver->masses + first, sizeof(SolverMass), CONSECUTIVE);
        Addresses spins = addresses_of(solver->spins + first, sizeof(SolverSpin), CONSECUTIVE);
        Wide3 inertia = xyz(gather(&spins, 0));
        if (!any(positive(inertia.x))) continue;

        Wide3 spin = xyz(gather(&bodies, VELOCITY + offsetof(Spatial, angular)));
        Wide4 axes = gather(&masses, offsetof(SolverMass, axes));
        Wide3 x = x_axis(axes), y = y_axis(axes), z = z_axis(axes);
        Wide3 inverse = xyz(gather(&spins, offsetof(SolverSpin, inverse)));
        Wide3 change = gyroscopic_change((Wide3){dot(x, spin), dot(y, spin), dot(z, spin)}, inertia, inverse, h);
        change = add_scaled(add_scaled(scale(x, change.x), y, change.y), z, change.z);
        scatter(&bodies, VELOCITY + offsetof(Spatial, angular), with_w(add(spin, change), wide(0)));
        if (solver->has_contacts) {
            Addresses forces = addresses_of(solver->forces + first, sizeof(SolverForces), CONSECUTIVE);
            size_t base = offsetof(SolverForces, base.angular);
            scatter(&forces, base, with_w(add(xyz(gather(&forces, base)), change), wide(0)));
        }

        Wide3 xs = {x.x, y.x, z.x}, ys = {x.y, y.y, z.y}, zs = {x.z, y.z, z.z};
        Wide3 by_x = mul(xs, inverse), by_y = mul(ys, inverse);
        Mask changes = positive(inertia.x);
        scatter_where(&masses, offsetof(SolverMass, xx), changes,
                      (Wide4){dot(by_x, xs), dot(by_y, ys), dot(mul(zs, inverse), zs), dot(by_x, ys)});
        scatter_where(&masses, offsetof(SolverMass, xz), changes, (Wide4){dot(by_x, zs), dot(by_y, zs)});
    }
}

/* Each is one long chain of results. Apart, the processor can overlap one group's with the next's. */
static void turn(const Solver *solver, uint32_t begin, uint32_t end) {
    turn_axes(solver, begin, end);
    turn_inertia(solver, begin, end);
}

const BodyKernels FOR_TARGET(body_kernels) = {integrate_velocities, integrate_positions, turn,
                                              before_joints,        after_joints,        finish};
