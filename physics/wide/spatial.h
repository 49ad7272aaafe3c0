/* Vectors, rotations and bodies, one in each lane. */
#pragma once

#include "physics/wide/lanes.h"

typedef struct Wide3 {
    Wide x, y, z;
} Wide3;
typedef struct WideMotion {
    Wide3 linear, angular;
} WideMotion;
typedef struct WideMass {
    Wide3 linear;
    Wide xx, yy, zz, xy, xz, yz; /* inverses */
} WideMass;

WIDE_INLINE Wide3 wide3(float x, float y, float z) { return (Wide3){wide(x), wide(y), wide(z)}; }
WIDE_INLINE Wide3 xyz(Wide4 v) { return (Wide3){v.x, v.y, v.z}; }
WIDE_INLINE Wide4 with_w(Wide3 v, Wide w) { return (Wide4){v.x, v.y, v.z, w}; }
WIDE_INLINE Wide component(Wide3 v, int axis) { return axis == 0 ? v.x : axis == 1 ? v.y : v.z; }
WIDE_INLINE Wide3 add(Wide3 a, Wide3 b) { return (Wide3){a.x + b.x, a.y + b.y, a.z + b.z}; }
WIDE_INLINE Wide3 sub(Wide3 a, Wide3 b) { return (Wide3){a.x - b.x, a.y - b.y, a.z - b.z}; }
WIDE_INLINE Wide3 mul(Wide3 a, Wide3 b) { return (Wide3){a.x * b.x, a.y * b.y, a.z * b.z}; }
WIDE_INLINE Wide3 scale(Wide3 a, Wide s) { return (Wide3){a.x * s, a.y * s, a.z * s}; }
WIDE_INLINE Wide3 add_scaled(Wide3 a, Wide3 b, Wide s) { return add(a, scale(b, s)); }
WIDE_INLINE Wide dot(Wide3 a, Wide3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
WIDE_INLINE Wide length(Wide3 a) { return wide_sqrt(dot(a, a)); }
WIDE_INLINE Wide3 cross(Wide3 a, Wide3 b) {
    return (Wide3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
WIDE_INLINE Wide3 choose3(Mask where, Wide3 yes, Wide3 no) {
    return (Wide3){choose(where, yes.x, no.x), choose(where, yes.y, no.y), choose(where, yes.z, no.z)};
}
WIDE_INLINE Wide3 unit_or(Wide3 v, Wide size, Wide3 fallback) {
    return choose3(less(wide(1e-9f), size), scale(v, inverse_or_zero(size)), fallback);
}
WIDE_INLINE Wide3 perpendicular(Wide3 unit) {
    Wide3 v = choose3(less(wide(0.5f), wide_abs(unit.x)), (Wide3){unit.y, -unit.x, wide(0)},
                      (Wide3){wide(0), unit.z, -unit.y});
    return scale(v, 1.0f / length(v));
}

WIDE_INLINE Wide4 conjugate(Wide4 q) { return (Wide4){-q.x, -q.y, -q.z, q.w}; }
WIDE_INLINE Wide4 compose(Wide4 a, Wide4 b) {
    return with_w(add(add(scale(xyz(b), a.w), scale(xyz(a), b.w)), cross(xyz(a), xyz(b))),
                  a.w * b.w - dot(xyz(a), xyz(b)));
}
WIDE_INLINE Wide3 rotate(Wide4 q, Wide3 v) {
    Wide3 twice = cross(xyz(q), add(v, v));
    return add(add_scaled(v, twice, q.w), cross(xyz(q), twice));
}
WIDE_INLINE Wide3 x_axis(Wide4 q) {
    return (Wide3){1.0f - 2.0f * (q.y * q.y + q.z * q.z), 2.0f * (q.x * q.y + q.w * q.z),
                   2.0f * (q.x * q.z - q.w * q.y)};
}
WIDE_INLINE Wide3 y_axis(Wide4 q) {
    return (Wide3){2.0f * (q.x * q.y - q.w * q.z), 1.0f - 2.0f * (q.x * q.x + q.z * q.z),
                   2.0f * (q.y * q.z + q.w * q.x)};
}
WIDE_INLINE Wide3 z_axis(Wide4 q) {
    return (Wide3){2.0f * (q.x * q.z + q.w * q.y), 2.0f * (q.y * q.z - q.w * q.x),
                   1.0f - 2.0f * (q.x * q.x + q.y * q.y)};
}

/* The spin that an angular impulse gives. */
WIDE_INLINE Wide3 spin_from(const WideMass *m, Wide3 t) {
    return (Wide3){m->xx * t.x + m->xy * t.y + m->xz * t.z, m->xy * t.x + m->yy * t.y + m->yz * t.z,
                   m->xz * t.x + m->yz * t.y + m->zz * t.z};
}

WIDE_INLINE void push(WideMotion *body, const WideMass *mass, Wide3 impulse, Wide3 angular_impulse) {
    body->linear = add(body->linear, mul(mass->linear, impulse));
    body->angular = add(body->angular, spin_from(mass, angular_impulse));
}

WIDE_INLINE void pull(WideMotion *body, const WideMass *mass, Wide3 impulse, Wide3 angular_impulse) {
    body->linear = sub(body->linear, mul(mass->linear, impulse));
    body->angular = sub(body->angular, spin_from(mass, angular_impulse));
}

WIDE_INLINE Addresses slots_at(void *table, const uint32_t offsets[LANES]) { return addresses_of(table, 1, offsets); }

enum { VELOCITY = offsetof(SolverBody, velocity), TRAVEL = offsetof(SolverBody, travel) };

WIDE_INLINE WideMotion gather_motion(const Solver *solver, const uint32_t slots[LANES], size_t member) {
    Addresses bodies = slots_at(solver->bodies, slots);
    Wide8 both = gather_two(&bodies, member);
    return (WideMotion){xyz(both.first), xyz(both.second)};
}

WIDE_INLINE void scatter_velocity(const Solver *solver, const uint32_t slots[LANES], WideMotion velocity) {
    Addresses bodies = slots_at(solver->bodies, slots);
    scatter_two(&bodies, VELOCITY, (Wide8){with_w(velocity.linear, wide(0)), with_w(velocity.angular, wide(0))});
}

WIDE_INLINE void gather_inertia(const Addresses *masses, WideMass *m) {
    Wide8 both = gather_two(masses, offsetof(SolverMass, xx));
    Wide4 first = both.first, second = both.second;
    m->xx = first.x, m->yy = first.y, m->zz = first.z, m->xy = first.w, m->xz = second.x, m->yz = second.y;
}

WIDE_INLINE Wide3 gather_inverse_mass(const Solver *solver, const uint32_t slots[LANES]) {
    Addresses masses = slots_at(solver->masses, slots);
    return xyz(gather(&masses, offsetof(SolverMass, inverse_mass)));
}

WIDE_INLINE void gather_mass(const Solver *solver, const uint32_t slots[LANES], WideMass *m) {
    Addresses masses = slots_at(solver->masses, slots);
    m->linear = gather_inverse_mass(solver, slots);
    gather_inertia(&masses, m);
}
