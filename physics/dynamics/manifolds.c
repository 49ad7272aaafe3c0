/* From the narrow phase's manifolds to the solver's contacts. */
#include "physics/dynamics/contacts.h"
#include "physics/dynamics/world.h"

/* Small parts keep their contacts for less: this share of their inner radius. */
#define KEEP_SHARE 0.05f
/* The cosine down to which an old contact's forces still suit a new one. */
#define ALIKE_NORMALS 0.9f
#define SNAP_COSINE 0.99995f   /* a cosine too: 0.01 radians */
#define LEAST_SHARED_SPIN 0.1f /* rad/s */
#define ALIKE_SPINS 0.1f       /* as a share of one of them */

static float combined(float a, float b, uint8_t rule_a, uint8_t rule_b) {
    switch (rule_a > rule_b ? rule_a : rule_b) {
    case PHYS_MIN: return min_f(a, b);
    case PHYS_MULTIPLY: return a * b;
    case PHYS_MAX: return max_f(a, b);
    default: return (a + b) / 2;
    }
}

/* Of the one that rolls: the smaller, if both are loose. */
static float rolling_radius(const PhysWorld *physics, const Pair *pair) {
    float radius = pair_collider(physics, pair, 1)->def.shape.half.x;
    return body_is_loose(physics, pair->bodies[0]) ? min_f(radius, pair_collider(physics, pair, 0)->def.shape.half.x)
                                                   : radius;
}

/* A body that overhangs a tile has sunk into it by a hair, which tilts the normal at its edge. On a row of tiles
 * that would be a hill at every seam. */
static bool snap_to_face(const PairFrame *frame, Manifold *manifold) {
    const ShapePair *shapes = &frame->shapes;
    float closest = FAR_APART;
    for (uint32_t i = 0; i < manifold->count; i++) closest = min_f(closest, manifold->separations[i]);
    if (closest > 2 * shapes->slop) return false;
    Vec3 face = frame->swapped
                    ? vec3_neg(quat_rotate(shapes->pose.orientation,
                                           collide_face_normal(shapes->b, quat_unrotate(shapes->pose.orientation,
                                                                                        vec3_neg(manifold->normal)))))
                    : collide_face_normal(shapes->a, manifold->normal);
    if (vec3_dot(face, manifold->normal) <= SNAP_COSINE) return false;
    manifold->normal = face;
    return true;
}

/* A round body is pushed through its axis. On a large floor rounding misses that by enough to set it rolling. */
static void aim_at_axis(const Body *body, Contact *contact, float slop) {
    Vec3 *first = &contact->points[0].anchor;
    if (body->symmetry == SYMMETRY_BALL && contact->point_count == 1) {
        Vec3 aimed = vec3_scale(contact->normal, vec3_dot(*first, contact->normal));
        *first = aimed;
    }
    if (body->symmetry != SYMMETRY_AXIS) return;
    Vec3 across = vec3_cross(contact->normal, quat_rotate(body->pose.orientation, body->symmetry_axis));
    for (uint32_t i = 0; i < contact->point_count; i++) {
        float miss = vec3_dot(contact->points[i].anchor, across);
        if (fabsf(miss) < slop) contact->points[i].anchor = vec3_add_scaled(contact->points[i].anchor, across, -miss);
    }
}

static void write_contact(const PhysWorld *physics, const Pair *pair, const PairFrame *frame, const Manifold *manifold,
                          Vec3 shift, Contact *contact) {
    const Body *a = &physics->bodies.items[pair->bodies[0]], *b = &physics->bodies.items[pair->bodies[1]];
    const PhysSurface *on_a = &pair_collider(physics, pair, 0)->def.surface,
                      *on_b = &pair_collider(physics, pair, 1)->def.surface;
    Mat3 axes = mat3_from_quat(frame->frame.orientation);
    Vec3 normal = mat3_apply(axes, manifold->normal), until_met = vec3_scale(shift, manifold->time);
    Vec3 origin = vec3_sub(frame->frame.position, b->center);
    if (!frame->swapped)
        origin = vec3_add(vec3_sub(origin, until_met), vec3_sub(a->center_residual, b->center_residual));
    contact->normal = frame->swapped ? vec3_neg(normal) : normal;
    contact->friction = combined(on_a->friction, on_b->friction, on_a->friction_combine, on_b->friction_combine);
    contact->offset = vec3_add(vec3_sub(b->center, a->center), until_met);
    contact->rolling_reach = pair->flags & PAIR_ROLLS
                                 ? max_f(on_a->rolling_friction, on_b->rolling_friction) * rolling_radius(physics, pair)
                                 : 0;
    contact->friction_force = contact->friction_impulse = contact->rolling_torque = contact->slip = VEC3_ZERO;
    contact->twist_torque = contact->twist_impulse = contact->twist_slip = 0;
    contact->point_count = manifold->count;
    for (uint32_t i = 0; i < CONTACT_POINTS; i++) {
        contact->points[i] = (ContactPoint){.separation = FAR_APART};
        if (i >= manifold->count) continue;
        contact->points[i].anchor = vec3_add(origin, mat3_apply(axes, manifold->points[i]));
        contact->points[i].separation = manifold->separations[i];
    }
    if (!body_is_loose(physics, pair->bodies[0])) aim_at_axis(b, contact, physics->tolerances.slop);
}

/* Each old force goes to the nearest new point, so their sum is kept however the points were renumbered. */
static void carry_forces_over(const Contact *old, Contact *contacts, uint32_t count) {
    Contact *match = NULL;
    float best = ALIKE_NORMALS;
    for (Contact *contact = contacts; contact < contacts + count; contact++) {
        float alike = vec3_dot(contact->normal, old->normal);
        if (alike > best) match = contact;
        best = max_f(best, alike);
    }
    if (!match) return;
    match->friction_force = vec3_add(match->friction_force, old->friction_force);
    match->rolling_torque = vec3_add(match->rolling_torque, old->rolling_torque);
    match->twist_torque += old->twist_torque;
    for (const ContactPoint *point = old->points; point < old->points + old->point_count; point++) {
        if (point->force == 0) continue;
        uint32_t nearest = 0;
        float least = INFINITY;
        for (uint32_t i = 0; i < match->point_count; i++) {
            float squared = vec3_length_squared(vec3_sub(match->points[i].anchor, point->anchor));
            nearest = squared < least ? i : nearest;
            least = min_f(least, squared);
        }
        match->points[nearest].force += point->force;
    }
}

static bool turn_as_one(const PhysWorld *physics, const Pair *pair) {
    if ((pair->flags & PAIR_SLIPS) || !body_is_loose(physics, pair->bodies[0])) return false;
    Vec3 a = physics->bodies.items[pair->bodies[0]].velocity.angular,
         b = physics->bodies.items[pair->bodies[1]].velocity.angular;
    float squared = vec3_length_squared(a);
    return squared > LEAST_SHARED_SPIN * LEAST_SHARED_SPIN &&
           vec3_length_squared(vec3_sub(a, b)) < squared * (ALIKE_SPINS * ALIKE_SPINS);
}

bool pair_collide(PhysWorld *physics, Pair *pair, Vec3 shift, float swing, IndexArray *spares) {
    const Tolerances *tolerances = &physics->tolerances;
    PairFrame frame = pair_frame(physics, pair);
    Vec3 sweep = quat_unrotate(frame.frame.orientation, frame.swapped ? vec3_neg(shift) : shift);
    Manifold manifolds[PAIR_MANIFOLDS];
    float gap = 0;
    uint32_t old_count = pair->contact_count;
    CollideCache cache = pair->cache;
    uint32_t count = collide_shapes(&frame.shapes, sweep, tolerances->margin + swing, &cache, manifolds, &gap);
    if (count && pair->first_contact == NO_INDEX) {
        if (!spares->count) return false;
        pair->first_contact = array_pop(spares);
    }
    pair->cache = cache;
    pair->contact_count = (uint8_t)count;
    pair->internal_edges = 0;
    pair->flags &= (uint16_t) ~(PAIR_FACE_NORMAL | PAIR_COROTATES);
    pair->slack = gap - tolerances->margin;
    if (!count) return true;

    if (turn_as_one(physics, pair)) pair->flags |= PAIR_COROTATES;
    pair->point_count = (uint8_t)manifolds[0].count;
    Contact *contacts = &physics->contacts.items[pair->first_contact], old[PAIR_MANIFOLDS];
    for (uint32_t i = 0; i < old_count; i++) old[i] = contacts[i];
    pair->slack = min_f(tolerances->keep, KEEP_SHARE * physics->bodies.items[pair->bodies[1]].inner_radius);
    for (uint32_t i = 0; i < count; i++) {
        if (!body_is_loose(physics, pair->bodies[0]) && snap_to_face(&frame, &manifolds[i]))
            pair->flags |= PAIR_FACE_NORMAL;
        write_contact(physics, pair, &frame, &manifolds[i], shift, &contacts[i]);
        if (manifolds[i].count > 1 && vec3_dot(shift, contacts[i].normal) < -tolerances->keep)
            pair->flags |= PAIR_BLOCK_SOLVED;
        if (manifolds[i].time > 0) pair->slack = 0;
    }
    for (uint32_t i = 0; i < old_count; i++) carry_forces_over(&old[i], contacts, count);
    return true;
}

static PhysVelocity velocity_this_step(const Body *body) {
    return body->def.motion == PHYS_LOOSE || body->has_goal ? body->velocity : (PhysVelocity){0};
}

static Vec3 velocity_at(PhysVelocity velocity, Vec3 arm) {
    return vec3_add(velocity.linear, vec3_cross(velocity.angular, arm));
}

static Vec3 falling_acceleration(const PhysWorld *physics, const Body *body) {
    if (!body->flying || body->def.motion != PHYS_LOOSE) return VEC3_ZERO;
    return vec3_mul(vec3_scale(physics->def.gravity, body->def.gravity_scale), body->def.linear_factor);
}

static Vec3 belt_velocity(const PhysWorld *physics, const Collider *collider) {
    return quat_rotate(collider_pose(physics, collider).orientation, collider->def.surface.velocity);
}

static void set_slip(const PhysWorld *physics, const Pair *pair, Contact *contact) {
    const Body *a = &physics->bodies.items[pair->bodies[0]];
    contact->slip = vec3_sub(belt_velocity(physics, pair_collider(physics, pair, 0)),
                             belt_velocity(physics, pair_collider(physics, pair, 1)));
    if (a->def.motion == PHYS_KINEMATIC || (pair->flags & PAIR_COROTATES)) {
        /* Along the step's chord. Along the tangent, what rides a turntable would spiral off it. */
        Vec3 spin = velocity_this_step(a).angular, inward = vec3_cross(spin, vec3_cross(spin, contact->offset));
        contact->slip = vec3_add_scaled(contact->slip, inward, physics->def.step_seconds / 2);
    }
    if (a->def.motion != PHYS_PUSHING) return;
    Vec3 middle = contact->offset;
    for (uint32_t i = 0; i < contact->point_count; i++)
        middle = vec3_add_scaled(middle, contact->points[i].anchor, 1.0f / (float)contact->point_count);
    PhysVelocity velocity = velocity_this_step(a);
    contact->slip = vec3_sub(contact->slip, velocity_at(velocity, middle));
    contact->twist_slip = -vec3_dot(velocity.angular, contact->normal);
}

/* The speed at the moment of impact comes from energy, so that a bounce gains and loses nothing by where in a step
 * it falls. */
static bool predict_impacts(const PhysWorld *physics, Pair *pair, Contact *contact, float restitution) {
    const Body *a = &physics->bodies.items[pair->bodies[0]], *b = &physics->bodies.items[pair->bodies[1]];
    PhysVelocity of_a = velocity_this_step(a);
    float pull =
        vec3_dot(contact->normal, vec3_sub(falling_acceleration(physics, a), falling_acceleration(physics, b)));
    bool bounces = false;
    for (ContactPoint *point = contact->points; point < contact->points + contact->point_count; point++) {
        Vec3 relative = vec3_sub(velocity_at(b->velocity, point->anchor),
                                 velocity_at(of_a, vec3_add(point->anchor, contact->offset)));
        float closing = -vec3_dot(contact->normal, relative), gap = max_f(point->separation, 0);
        float impact = sqrtf(max_f(closing * closing + 2 * pull * gap, 0));
        if (closing + impact <= 0) continue;
        pair->impact_time = min_f(pair->impact_time, 2 * gap / (closing + impact));
        if (impact < physics->tolerances.bounce_speed || restitution == 0) continue;
        point->rebound = restitution * impact;
        bounces = true;
    }
    return bounces;
}

bool pair_prepare(PhysWorld *physics, Pair *pair) {
    const PhysSurface *a = &pair_collider(physics, pair, 0)->def.surface,
                      *b = &pair_collider(physics, pair, 1)->def.surface;
    float restitution = combined(a->restitution, b->restitution, a->restitution_combine, b->restitution_combine);
    bool bounces = false;
    pair->impact_time = physics->def.step_seconds;
    for (uint32_t i = 0; i < pair->contact_count; i++) {
        Contact *contact = &physics->contacts.items[pair->first_contact + i];
        if (pair->flags & (PAIR_SLIPS | PAIR_COROTATES)) set_slip(physics, pair, contact);
        if (pair->flags & (PAIR_BOUNCES | PAIR_REPORTS))
            bounces |= predict_impacts(physics, pair, contact, restitution);
    }
    return bounces;
}
