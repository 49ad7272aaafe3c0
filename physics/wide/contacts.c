/* Contacts: a row for each point, and one friction for the patch, which resists sliding, twisting and rolling.
 * All is worked out about B's centre, so that a point needs only its anchor. */
#include "physics/wide/spatial.h"

#include "base/prefetch.h"

/* Four points hold three freedoms. This much give shares their load evenly. */
#define LEAST_YIELD 1e-3f

enum { BATCHES_AHEAD = 2, BYTES_AHEAD = 4096 };

typedef struct PointLanes {
    Wide3 anchor;
    Wide mass, first_separation, separation, impulse, total;
    Wide arm; /* from the centre of friction */
} PointLanes;

typedef struct FrictionLanes {
    Wide3 center, tangents[2];
    Wide coefficient;
    Wide stick_11, stick_12, stick_22; /* the mass matrix in the tangents */
    Wide slide_mass, twist_mass;
    Wide impulses[2], twist, totals[2], twist_total;
} FrictionLanes;

/* Only for batches with LINK_EXTENDED. */
typedef struct ExtendedLanes {
    Wide slips[2], twist_slip;
    Wide rolling_reach, rolling_mass, rolling[2];
    Wide slip_gains[2]; /* in each sub-step; only for batches with LINK_COROTATES */
} ExtendedLanes;

/* A batch has room only for as much of this as it uses. */
typedef struct ContactLanes {
    Wide3 normal, offset;
    WideMass a, b;
    Wide mobility; /* along the normal, without turning */
    FrictionLanes friction;
    Wide couplings[CONTACT_POINTS * (CONTACT_POINTS - 1) / 2]; /* the speed at one point from an impulse at another */
    PointLanes points[CONTACT_POINTS];
    Mask block_solved; /* only for batches with LINK_BLOCK_SOLVED */
    ExtendedLanes extended;
} ContactLanes;

/* What is known when the code is compiled. */
typedef struct Form {
    int points;
    bool fixed;
} Form;

typedef struct Velocities {
    WideMotion a, b;
} Velocities;

typedef enum ContactPass { LOAD, WARM, SOLVE, RELAX, STORE, REBOUND } ContactPass;

#define EACH_POINT(i)                                                                                                  \
    _Pragma("GCC unroll 4") for (int i = 0; i < form.points; i++) // NOLINT(bugprone-macro-parentheses)

WIDE_INLINE int coupling_index(int later, int earlier) { return later * (later - 1) / 2 + earlier; }
WIDE_INLINE size_t point_offset(int i) { return offsetof(Contact, points) + (size_t)i * sizeof(ContactPoint); }

WIDE_INLINE Addresses records_of(const Solver *solver, const Batch *batch) {
    uint32_t contacts[LANES];
    for (int lane = 0; lane < LANES; lane++) contacts[lane] = solver->links[batch->items[lane]].contact;
    return addresses_of(solver->contacts, sizeof(Contact), contacts);
}

WIDE_INLINE void prefetch_records(const Solver *solver, const Batch *batch) {
    Addresses records = records_of(solver, batch);
    for (int lane = 0; lane < LANES; lane++) prefetch_bytes(records.at[lane], point_offset(batch->variant));
}

WIDE_INLINE size_t size_up_to(int points) {
    return offsetof(ContactLanes, points) + (size_t)points * sizeof(PointLanes);
}

static size_t lanes_size(const Batch *batch) {
    if (batch->features & (LINK_EXTENDED | LINK_BLOCK_SOLVED)) return sizeof(ContactLanes);
    return size_up_to(batch->variant == 1 || batch->variant == 2 ? batch->variant : CONTACT_POINTS);
}

WIDE_INLINE Velocities gather_both(const Solver *solver, const Batch *batch, size_t member, Form form) {
    Velocities both = {.b = gather_motion(solver, batch->b, member)};
    if (!form.fixed) both.a = gather_motion(solver, batch->a, member);
    return both;
}

WIDE_INLINE void scatter_both(const Solver *solver, const Batch *batch, const Velocities *v, Form form) {
    if (!form.fixed) scatter_velocity(solver, batch->a, v->a);
    scatter_velocity(solver, batch->b, v->b);
}

/* B's motion as A sees it, at B's centre. */
WIDE_INLINE WideMotion relative(const ContactLanes *c, const Velocities *v, Form form) {
    if (form.fixed) return v->b;
    return (WideMotion){sub(sub(v->b.linear, v->a.linear), cross(v->a.angular, c->offset)),
                        sub(v->b.angular, v->a.angular)};
}

WIDE_INLINE void apply(const ContactLanes *c, Velocities *v, Wide3 impulse, Wide3 about_b, Form form) {
    push(&v->b, &c->b, impulse, about_b);
    if (!form.fixed) pull(&v->a, &c->a, impulse, add(about_b, cross(c->offset, impulse)));
}

/* How a unit impulse changes the relative motion. */
WIDE_INLINE WideMotion response(const ContactLanes *c, Wide3 impulse, Wide3 about_b, Form form) {
    WideMotion result = {mul(c->b.linear, impulse), spin_from(&c->b, about_b)};
    if (form.fixed) return result;
    Wide3 spin = spin_from(&c->a, add(about_b, cross(c->offset, impulse)));
    return (WideMotion){add(add(result.linear, mul(c->a.linear, impulse)), cross(spin, c->offset)),
                        add(result.angular, spin)};
}

WIDE_INLINE Wide spin_mobility(const ContactLanes *c, Wide3 axis, Form form) {
    return dot(axis, form.fixed ? spin_from(&c->b, axis) : add(spin_from(&c->a, axis), spin_from(&c->b, axis)));
}

WIDE_INLINE void along_normal(const ContactLanes *c, WideMotion motion, Wide at_points[CONTACT_POINTS], Form form) {
    Wide common = dot(c->normal, motion.linear);
    Wide3 tilt = cross(c->normal, motion.angular);
    EACH_POINT(i) at_points[i] = common + dot(c->points[i].anchor, tilt);
}

WIDE_INLINE Wide3 in_tangents(const FrictionLanes *f, Wide first, Wide second) {
    return add_scaled(scale(f->tangents[0], first), f->tangents[1], second);
}

WIDE_INLINE void load_points(const Solver *solver, const Addresses *records, ContactLanes *c, Form form) {
    EACH_POINT(i) {
        Wide4 place = gather(records, point_offset(i));
        PointLanes *point = &c->points[i];
        point->anchor = xyz(place);
        point->first_separation = point->separation = place.w;
        point->impulse = solver->h * gather(records, point_offset(i) + offsetof(ContactPoint, force)).x;
        point->total = wide(0);
        Wide speeds[CONTACT_POINTS];
        along_normal(c, response(c, c->normal, cross(point->anchor, c->normal), form), speeds,
                     (Form){i + 1, form.fixed});
        point->mass = inverse_or_zero(speeds[i]);
        for (int earlier = 0; earlier < i; earlier++) c->couplings[coupling_index(i, earlier)] = speeds[earlier];
    }
}

WIDE_INLINE void place_friction(const Solver *solver, ContactLanes *c, Form form) {
    Wide closest = c->points[0].separation, weights = wide(0);
    EACH_POINT(i) closest = wide_min(closest, c->points[i].separation);
    closest = wide_max(closest, wide(0));
    Wide3 sum = wide3(0, 0, 0);
    EACH_POINT(i) {
        Wide weight = wide_clamp(1.0f - (c->points[i].separation - closest) * (1 / (BEARING_DEPTH * solver->stud)),
                                 wide(0), wide(1));
        sum = add_scaled(sum, c->points[i].anchor, weight);
        weights += weight;
    }
    c->friction.center = scale(sum, 1.0f / weights);
    Wide least = (LEAST_PATCH_SHARE * LEAST_PATCH_SHARE) * dot(c->friction.center, c->friction.center);
    EACH_POINT(i) {
        Wide3 arm = sub(c->points[i].anchor, c->friction.center);
        c->points[i].arm = wide_sqrt(wide_max(dot(arm, arm), least));
    }
}

WIDE_INLINE void load_friction(const Solver *solver, const Addresses *records, ContactLanes *c, Form form) {
    FrictionLanes *f = &c->friction;
    f->tangents[0] = perpendicular(c->normal);
    f->tangents[1] = cross(c->normal, f->tangents[0]);
    Wide4 last = gather(records, offsetof(Contact, friction_force));
    Wide3 slides[2];
    for (int i = 0; i < 2; i++) {
        WideMotion motion = response(c, f->tangents[i], cross(f->center, f->tangents[i]), form);
        slides[i] = add(motion.linear, cross(motion.angular, f->center));
        f->impulses[i] = solver->h * dot(xyz(last), f->tangents[i]);
        f->totals[i] = wide(0);
    }
    Wide k11 = dot(slides[0], f->tangents[0]), k12 = dot(slides[0], f->tangents[1]),
         k22 = dot(slides[1], f->tangents[1]);
    f->slide_mass = inverse_or_zero(wide_max(k11, k22) + wide_abs(k12));
    /* Scaled to about 1, and kept invertible for a body that is locked along one tangent. */
    k11 = k11 * f->slide_mass + 1e-3f;
    k22 = k22 * f->slide_mass + 1e-3f;
    k12 *= f->slide_mass;
    Wide inverse = f->slide_mass / (k11 * k22 - k12 * k12);
    f->stick_11 = k22 * inverse;
    f->stick_12 = -k12 * inverse;
    f->stick_22 = k11 * inverse;
    f->twist_mass = inverse_or_zero(spin_mobility(c, c->normal, form));
    f->twist = solver->h * last.w;
    f->twist_total = wide(0);
}

/* Friction aims at the slip in the middle of the sub-step just taken: warm starting adds one gain for the next. */
static void load_slip_gains(const Solver *solver, const Batch *batch, ExtendedLanes *extended) {
    for (int lane = 0; lane < LANES; lane++) {
        if (!(solver->links[batch->items[lane]].flags & LINK_COROTATES)) continue;
        for (int i = 0; i < 2; i++) {
            extended->slip_gains[i][lane] = extended->slips[i][lane] * 2 / (float)solver->substeps;
            extended->slips[i][lane] = extended->slip_gains[i][lane] / -2;
        }
    }
}

WIDE_INLINE void load(const Solver *solver, const Batch *batch, ContactLanes *c, Form form) {
    Addresses records = records_of(solver, batch);
    Wide4 normal = gather(&records, offsetof(Contact, normal)), offset = gather(&records, offsetof(Contact, offset));
    c->normal = xyz(normal);
    c->offset = xyz(offset);
    c->friction.coefficient = normal.w;
    gather_mass(solver, batch->b, &c->b);
    if (!form.fixed) gather_mass(solver, batch->a, &c->a);
    c->mobility = dot(c->normal, mul(form.fixed ? c->b.linear : add(c->a.linear, c->b.linear), c->normal));
    load_points(solver, &records, c, form);
    place_friction(solver, c, form);
    load_friction(solver, &records, c, form);
    for (int lane = 0; lane < LANES && (batch->features & LINK_BLOCK_SOLVED); lane++)
        c->block_solved[lane] = solver->links[batch->items[lane]].flags & LINK_BLOCK_SOLVED ? -1 : 0;
    if (!(batch->features & LINK_EXTENDED)) return;
    Wide4 slip = gather(&records, offsetof(Contact, slip));
    Wide3 rolling = xyz(gather(&records, offsetof(Contact, rolling_torque))), *tangents = c->friction.tangents;
    c->extended =
        (ExtendedLanes){{dot(xyz(slip), tangents[0]), dot(xyz(slip), tangents[1])},
                        slip.w,
                        offset.w,
                        inverse_or_zero(spin_mobility(c, tangents[0], form) + spin_mobility(c, tangents[1], form)),
                        {solver->h * dot(rolling, tangents[0]), solver->h * dot(rolling, tangents[1])}};
    if (batch->features & LINK_COROTATES) load_slip_gains(solver, batch, &c->extended);
}

WIDE_INLINE void warm_start(const Batch *batch, const ContactLanes *c, Velocities *v, Form form) {
    const FrictionLanes *f = &c->friction;
    Wide sum = wide(0);
    Wide3 moment = wide3(0, 0, 0), sideways = in_tangents(f, f->impulses[0], f->impulses[1]);
    EACH_POINT(i) {
        sum += c->points[i].impulse;
        moment = add_scaled(moment, c->points[i].anchor, c->points[i].impulse);
    }
    Wide3 about_b = add_scaled(add(cross(moment, c->normal), cross(f->center, sideways)), c->normal, f->twist);
    if (batch->features & LINK_EXTENDED)
        about_b = add(about_b, in_tangents(f, c->extended.rolling[0], c->extended.rolling[1]));
    apply(c, v, add_scaled(sideways, c->normal, sum), about_b, form);
}

/* The impulses that stop the pushing points, by elimination. The others get none. */
static void solve_pushing(int count, Wide matrix[CONTACT_POINTS][CONTACT_POINTS], const Wide *yield, const Wide *speeds,
                          const Mask *pushing, Wide *answer) {
    Wide m[CONTACT_POINTS][CONTACT_POINTS], inverse[CONTACT_POINTS];
    for (int i = 0; i < count; i++) {
        for (int k = 0; k < i; k++) m[i][k] = matrix[i][k];
        m[i][i] = matrix[i][i] + yield[i];
        answer[i] = -only_if(pushing[i], speeds[i]);
    }
    for (int k = 0; k < count; k++) {
        inverse[k] = only_if(pushing[k], inverse_or_zero(m[k][k]));
        for (int i = k + 1; i < count; i++) {
            Wide ratio = m[i][k] * inverse[k];
            answer[i] -= ratio * answer[k];
            for (int j = k + 1; j <= i; j++) m[i][j] -= ratio * m[j][k];
        }
    }
    for (int k = count - 1; k >= 0; k--) {
        for (int i = k + 1; i < count; i++) answer[k] -= m[i][k] * answer[i];
        answer[k] *= inverse[k];
    }
}

/* Changes the impulses of the struck lanes to the exact answer for all their points together, where that is found.
 * One point after the other would leave a box that lands flat spinning and skidding. */
static void block_solve(const ContactLanes *c, int count, const Softness *soft, Wide speeds[CONTACT_POINTS],
                        Wide impulses[CONTACT_POINTS]) {
    Wide matrix[CONTACT_POINTS][CONTACT_POINTS], unloaded[CONTACT_POINTS], answer[CONTACT_POINTS],
        yield[CONTACT_POINTS];
    for (int i = 0; i < count; i++) {
        matrix[i][i] = inverse_or_zero(c->points[i].mass);
        yield[i] = matrix[i][i] * (LEAST_YIELD + (soft ? only_if(~positive(c->points[i].separation),
                                                                 wide(soft->impulse_scale / soft->mass_scale))
                                                       : wide(0)));
        for (int k = 0; k < i; k++) matrix[i][k] = matrix[k][i] = c->couplings[coupling_index(i, k)];
    }
    Mask pushing[CONTACT_POINTS], pulls = c->block_solved;
    for (int i = 0; i < count; i++) {
        unloaded[i] = speeds[i];
        for (int k = 0; k < count; k++) unloaded[i] -= matrix[i][k] * impulses[k];
        pushing[i] = less(unloaded[i], wide(0));
    }
    for (int round = 0; round < 2; round++) {
        solve_pushing(count, matrix, yield, unloaded, pushing, answer);
        pulls = (Mask){0};
        for (int i = 0; i < count; i++) {
            pulls |= less(answer[i], wide(0));
            pushing[i] &= positive(answer[i]);
        }
    }
    for (int i = 0; i < count; i++) {
        Wide change = only_if(c->block_solved & ~pulls, answer[i] - impulses[i]);
        impulses[i] += change;
        for (int k = 0; k < count; k++) speeds[k] += matrix[k][i] * change;
    }
}

/* `least_speeds` are the speeds apart that the points need. Without `soft` they are rigid. */
WIDE_INLINE void solve_points(const Batch *batch, ContactLanes *c, Velocities *v,
                              const Wide least_speeds[CONTACT_POINTS], const Softness *soft, Form form) {
    Wide speeds[CONTACT_POINTS], impulses[CONTACT_POINTS], sum = wide(EMPTY_SUM);
    Wide3 moment = wide3(EMPTY_SUM, EMPTY_SUM, EMPTY_SUM);
    along_normal(c, relative(c, v, form), speeds, form);
    EACH_POINT(i) {
        speeds[i] -= least_speeds[i];
        impulses[i] = c->points[i].impulse;
    }
    if (batch->features & LINK_BLOCK_SOLVED) {
        /* Copies, so that the usual way keeps its values in registers. */
        Wide block_speeds[CONTACT_POINTS], block_impulses[CONTACT_POINTS];
        EACH_POINT(i) block_speeds[i] = speeds[i], block_impulses[i] = impulses[i];
        block_solve(c, form.points, soft, block_speeds, block_impulses);
        EACH_POINT(i) speeds[i] = block_speeds[i], impulses[i] = block_impulses[i];
    }
    EACH_POINT(i) {
        PointLanes *point = &c->points[i];
        Wide mass = point->mass, kept = impulses[i];
        if (soft) {
            Mask apart = positive(point->separation);
            mass *= choose(apart, wide(1), wide(soft->mass_scale));
            kept -= only_if(~apart, kept * soft->impulse_scale);
        }
        Wide impulse = wide_max(kept - mass * speeds[i], wide(0)), change = impulse - point->impulse;
        for (int later = i + 1; later < form.points; later++)
            speeds[later] += c->couplings[coupling_index(later, i)] * (impulse - impulses[i]);
        point->impulse = impulse;
        sum += change;
        moment = add_scaled(moment, point->anchor, change);
    }
    apply(c, v, scale(c->normal, sum), cross(moment, c->normal), form);
}

WIDE_INLINE Wide3 resist_rolling(ContactLanes *c, Wide3 spin, Wide pressure) {
    ExtendedLanes *r = &c->extended;
    Wide first = r->rolling[0] - r->rolling_mass * dot(spin, c->friction.tangents[0]);
    Wide second = r->rolling[1] - r->rolling_mass * dot(spin, c->friction.tangents[1]);
    Wide share = share_within(first * first + second * second, r->rolling_reach * pressure);
    Wide3 change = in_tangents(&c->friction, first * share - r->rolling[0], second * share - r->rolling[1]);
    r->rolling[0] = first * share;
    r->rolling[1] = second * share;
    return change;
}

WIDE_INLINE void solve_friction(const Batch *batch, ContactLanes *c, Velocities *v, Form form) {
    FrictionLanes *f = &c->friction;
    Wide pressure = wide(EMPTY_SUM), twist_limit = wide(EMPTY_SUM);
    EACH_POINT(i) {
        pressure += c->points[i].impulse;
        twist_limit += c->points[i].impulse * c->points[i].arm;
    }
    WideMotion motion = relative(c, v, form);
    Wide3 slide = add(motion.linear, cross(motion.angular, f->center));
    Wide u = dot(slide, f->tangents[0]), w = dot(slide, f->tangents[1]), twisting = dot(motion.angular, c->normal);
    Wide limit = f->coefficient * pressure;
    twist_limit *= f->coefficient;
    bool extended = batch->features & LINK_EXTENDED;
    if (extended) {
        u -= c->extended.slips[0];
        w -= c->extended.slips[1];
        twisting -= c->extended.twist_slip;
        twist_limit += c->extended.rolling_reach * pressure;
    }
    /* Sticking takes the true mass matrix. Sliding takes one mass for both tangents, so that friction comes to
     * oppose the motion whatever the body's shape. */
    Wide stick_u = f->impulses[0] - (f->stick_11 * u + f->stick_12 * w),
         stick_w = f->impulses[1] - (f->stick_12 * u + f->stick_22 * w);
    Wide slide_u = f->impulses[0] - f->slide_mass * u, slide_w = f->impulses[1] - f->slide_mass * w;
    Mask sticks = less(stick_u * stick_u + stick_w * stick_w, limit * limit);
    Wide share = share_within(slide_u * slide_u + slide_w * slide_w, limit);
    Wide first = choose(sticks, stick_u, slide_u * share), second = choose(sticks, stick_w, slide_w * share);
    Wide twist = wide_clamp(f->twist - f->twist_mass * twisting, -twist_limit, twist_limit);

    Wide3 impulse = in_tangents(f, first - f->impulses[0], second - f->impulses[1]);
    Wide3 about_b = add_scaled(cross(f->center, impulse), c->normal, twist - f->twist);
    if (extended) about_b = add(about_b, resist_rolling(c, motion.angular, pressure));
    f->impulses[0] = first;
    f->impulses[1] = second;
    f->twist = twist;
    apply(c, v, impulse, about_b, form);
}

WIDE_INLINE void update_separations(const Solver *solver, const Batch *batch, ContactLanes *c, Form form) {
    Velocities travel = gather_both(solver, batch, TRAVEL, form);
    Wide gained[CONTACT_POINTS];
    along_normal(c, relative(c, &travel, form), gained, form);
    EACH_POINT(i) c->points[i].separation = c->points[i].first_separation + gained[i];
}

/* A point that is still apart may close just its gap. */
WIDE_INLINE Wide closing_speed(const Solver *solver, Wide separation) {
    return wide_max(separation, wide(0)) * (-1 / solver->h);
}

/* Friction waits for the relaxing: solved in both passes, it makes deep stacks flutter. */
WIDE_INLINE void solve(const Solver *solver, const Batch *batch, ContactLanes *c, Velocities *v, Form form) {
    const Softness *soft = form.fixed ? &solver->ground_softness : &solver->contact_softness;
    Wide least_speeds[CONTACT_POINTS] = {0};
    EACH_POINT(i) {
        Wide separation = c->points[i].separation;
        least_speeds[i] = closing_speed(solver, separation) +
                          wide_clamp(separation * -soft->bias_rate, wide(0), wide(solver->max_push_speed));
    }
    solve_points(batch, c, v, least_speeds, soft, form);
}

/* Batches lie in a row. A whole one is more than a processor will prefetch at once. */
WIDE_INLINE void prefetch_third(const Solver *solver, const ContactLanes *c, size_t which, Form form) {
    size_t third = size_up_to(form.points) / 3;
    if (solver->cold) prefetch_bytes((const char *)c + BYTES_AHEAD + which * third, third);
}

WIDE_INLINE void relax(const Solver *solver, const Batch *batch, ContactLanes *c, Velocities *v, Form form) {
    prefetch_third(solver, c, 0, form);
    update_separations(solver, batch, c, form);
    Wide least_speeds[CONTACT_POINTS] = {0};
    EACH_POINT(i) {
        /* Counted before relaxing too: a push that the relaxing takes back has still been a touch. */
        c->points[i].total += wide_min(c->points[i].impulse, wide(1e-30f));
        least_speeds[i] = closing_speed(solver, c->points[i].separation);
    }
    prefetch_third(solver, c, 1, form);
    solve_points(batch, c, v, least_speeds, NULL, form);
    prefetch_third(solver, c, 2, form);
    for (int i = 0; i < 2 && (batch->features & LINK_COROTATES); i++) c->extended.slips[i] += c->extended.slip_gains[i];
    solve_friction(batch, c, v, form);
    EACH_POINT(i) c->points[i].total += c->points[i].impulse;
    for (int i = 0; i < 2; i++) c->friction.totals[i] += c->friction.impulses[i];
    c->friction.twist_total += c->friction.twist;
}

WIDE_INLINE void store(const Solver *solver, const Batch *batch, ContactLanes *c, Form form) {
    update_separations(solver, batch, c, form);
    Addresses records = records_of(solver, batch);
    const FrictionLanes *f = &c->friction;
    Wide rebounds[CONTACT_POINTS], closest = wide(FAR_APART), force = wide(0), to_force = wide(1 / solver->h);
    EACH_POINT(i) {
        rebounds[i] = wide(0);
        if (batch->features & LINK_BOUNCES)
            rebounds[i] = only_if(positive(c->points[i].total),
                                  gather(&records, point_offset(i) + offsetof(ContactPoint, force)).z);
        /* What bounces, or was struck at the last moment, starts the next step from nothing. */
        Mask over = positive(rebounds[i]);
        if (batch->features & LINK_BLOCK_SOLVED)
            over |= c->block_solved & less(c->points[i].total, 2.0f * c->points[i].impulse);
        to_force = only_if(~over, to_force);
    }
    EACH_POINT(i) {
        PointLanes *point = &c->points[i];
        scatter_result(&records, point_offset(i), with_w(point->anchor, point->separation));
        scatter_result(&records, point_offset(i) + offsetof(ContactPoint, force),
                       (Wide4){point->impulse * to_force, point->total, wide(0), wide(0)});
        closest = wide_min(closest, only_if(~positive(point->total), point->separation));
        force += point->impulse * to_force;
        /* From here on this is the speed that a rebound pass aims at. */
        point->first_separation = choose(positive(rebounds[i]), rebounds[i], closing_speed(solver, point->separation));
    }
    scatter_result(&records, offsetof(Contact, friction_force),
                   with_w(in_tangents(f, f->impulses[0] * to_force, f->impulses[1] * to_force), f->twist * to_force));
    scatter_result(&records, offsetof(Contact, friction_impulse),
                   with_w(in_tangents(f, f->totals[0], f->totals[1]), f->twist_total));
    Wide strain = force * c->mobility;
    for (int lane = 0; lane < LANES; lane++) {
        ContactLink *link = &solver->links[batch->items[lane]];
        link->closest = closest[lane] + 0.0f;
        link->force = force[lane] + 0.0f;
        link->strain = strain[lane] + 0.0f;
    }
    if (!(batch->features & LINK_EXTENDED)) return;
    Wide3 rolling = in_tangents(f, c->extended.rolling[0] * to_force, c->extended.rolling[1] * to_force);
    for (int lane = 0; lane < LANES; lane++)
        ((Contact *)records.at[lane])->rolling_torque =
            vec3_add(vec3(rolling.x[lane], rolling.y[lane], rolling.z[lane]), VEC3_ZERO);
}

WIDE_INLINE void rebound(const Solver *solver, const Batch *batch, ContactLanes *c, Velocities *v, Form form) {
    Wide least_speeds[CONTACT_POINTS] = {0};
    EACH_POINT(i) {
        least_speeds[i] = c->points[i].first_separation;
        c->points[i].total -= c->points[i].impulse;
    }
    solve_points(batch, c, v, least_speeds, NULL, form);
    solve_friction(batch, c, v, form);
    Addresses records = records_of(solver, batch);
    EACH_POINT(i) {
        c->points[i].total += c->points[i].impulse;
        for (int lane = 0; lane < LANES; lane++)
            ((Contact *)records.at[lane])->points[i].impulse = c->points[i].total[lane] + 0.0f;
    }
}

WIDE_INLINE void run_batch(const Solver *solver, const Batch *batch, ContactLanes *c, ContactPass pass, Form form) {
    if (pass == LOAD) load(solver, batch, c, form);
    if (pass == STORE) store(solver, batch, c, form);
    if (pass == LOAD || pass == STORE) return;
    Velocities v = gather_both(solver, batch, VELOCITY, form);
    if (pass == WARM) warm_start(batch, c, &v, form);
    if (pass == SOLVE) solve(solver, batch, c, &v, form);
    if (pass == RELAX) relax(solver, batch, c, &v, form);
    if (pass == REBOUND) rebound(solver, batch, c, &v, form);
    scatter_both(solver, batch, &v, form);
}

WIDE_INLINE void run_sized(const Solver *solver, const Batch *batch, ContactLanes *c, ContactPass pass, bool fixed) {
    if (batch->variant == 1)
        run_batch(solver, batch, c, pass, (Form){1, fixed});
    else if (batch->variant == 2)
        run_batch(solver, batch, c, pass, (Form){2, fixed});
    else
        run_batch(solver, batch, c, pass, (Form){CONTACT_POINTS, fixed});
}

WIDE_INLINE void run(const Solver *shared, uint32_t begin, uint32_t end, ContactPass pass) {
    const Solver solver = *shared; /* a copy, which no store can be taken to change */
    for (uint32_t i = begin; i < end; i++) {
        const Batch *batch = &solver.contact_batches[i], *soon = batch + (i + BATCHES_AHEAD < end ? BATCHES_AHEAD : 0);
        ContactLanes *lanes = (ContactLanes *)(solver.contact_lanes + batch->lanes);
        if (pass == LOAD || pass == STORE) prefetch_records(&solver, soon);
        if (solver.cold && pass != RELAX) prefetch_bytes(solver.contact_lanes + soon->lanes, lanes_size(soon));
        if (batch->fixed)
            run_sized(&solver, batch, lanes, pass, true);
        else
            run_sized(&solver, batch, lanes, pass, false);
    }
}

static void load_all(const Solver *solver, uint32_t begin, uint32_t end) { run(solver, begin, end, LOAD); }
static void warm_start_all(const Solver *solver, uint32_t begin, uint32_t end) { run(solver, begin, end, WARM); }
static void solve_all(const Solver *solver, uint32_t begin, uint32_t end) { run(solver, begin, end, SOLVE); }
static void relax_all(const Solver *solver, uint32_t begin, uint32_t end) { run(solver, begin, end, RELAX); }
static void store_all(const Solver *solver, uint32_t begin, uint32_t end) { run(solver, begin, end, STORE); }
static void rebound_all(const Solver *solver, uint32_t begin, uint32_t end) { run(solver, begin, end, REBOUND); }

const ContactKernels FOR_TARGET(contact_kernels) = {lanes_size, load_all,  warm_start_all, solve_all,
                                                    relax_all,  store_all, rebound_all};
