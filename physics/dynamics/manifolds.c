/* From the narrow phase's manifolds to the solver's contacts. */
#include "base/rotation.h"
#include "physics/dynamics/contacts.h"
#include "physics/dynamics/surfaces.h"
#include "physics/dynamics/world.h"

/* Small parts keep their contacts for less: this share of their inner radius. */
#define KEEP_SHARE 0.05f
/* The cosine down to which an old contact's forces still suit a new one. */
#define ALIKE_NORMALS 0.9f
#define SNAP_COSINE 0.99995f   /* a cosine too: 0.01 radians */
#define LEAST_SHARED_SPIN 0.1f /* rad/s */
#define ALIKE_SPINS 0.1f       /* as a share of one of them */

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
                          const Sweep *sweep, Contact *contact) {
    const Body *a = &physics->bodies.items[pair->bodies[0]], *b = &physics->bodies.items[pair->bodies[1]];
    const PhysSurface *on_a = &pair_collider(physics, pair, 0)->def.surface,
                      *on_b = &pair_collider(physics, pair, 1)->def.surface;
    Mat3 axes = mat3_from_quat(frame->frame.orientation);
    Vec3 normal = mat3_apply(axes, manifold->normal), until_met = vec3_scale(sweep->shift, manifold->time);
    Vec3 origin = vec3_sub(frame->frame.position, b->center);
    if (!frame->swapped)
        origin = vec3_add(vec3_sub(origin, until_met), vec3_sub(a->center_residual, b->center_residual));
    contact->normal = frame->swapped ? vec3_neg(normal) : normal;
    contact->friction = surfaces_friction(on_a, on_b);
    contact->offset = vec3_add(vec3_sub(b->center, body_center_at(a, sweep->elapsed)), until_met);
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

static uint32_t find_manifolds(const PhysWorld *physics, const PairFrame *frame, const Sweep *sweep,
                               CollideCache *cache, Manifold manifolds[PAIR_MANIFOLDS], float *gap) {
    Vec3 way = quat_unrotate(frame->frame.orientation, frame->swapped ? vec3_neg(sweep->shift) : sweep->shift);
    return collide_shapes(&frame->shapes, way, physics->tolerances.margin + sweep->swing, cache, manifolds, gap);
}

bool pair_collide_plane(const PhysWorld *physics, const Pair *pair, int side, Plane plane, const Sweep *sweep,
                        Contact *contact) {
    const Collider *mover = pair_collider(physics, pair, !side);
    if (shape_has_pieces(&mover->def.shape)) return false;
    float size = 2 * (shape_outer_radius(&mover->def.shape) + vec3_length(sweep->shift));
    const PhysShape slab = {PHYS_BOX, vec3_splat(size)};
    const PhysShape *shapes[2] = {&slab, &mover->def.shape};
    Pose poses[2] = {{vec3_add_scaled(plane.point, plane.normal, -size), quat_between(vec3(0, 1, 0), plane.normal)},
                     collider_pose_at(physics, mover, sweep->elapsed)};
    int first = mover->def.shape.kind > PHYS_BOX;
    PairFrame frame = {
        {shapes[first], shapes[!first], pose_within(poses[first], poses[!first]), physics->tolerances.slop},
        poses[first],
        first != side};
    Manifold manifolds[PAIR_MANIFOLDS];
    float gap = 0;
    if (!find_manifolds(physics, &frame, sweep, &(CollideCache){0}, manifolds, &gap)) return false;
    write_contact(physics, pair, &frame, manifolds, sweep, contact);
    return true;
}

bool pair_collide(PhysWorld *physics, Pair *pair, const Sweep *sweep, IndexArray *spares) {
    const Tolerances *tolerances = &physics->tolerances;
    PairFrame frame = pair_frame(physics, pair, sweep->elapsed);
    Manifold manifolds[PAIR_MANIFOLDS];
    float gap = 0;
    uint32_t old_count = pair->contact_count;
    CollideCache cache = pair->cache;
    uint32_t count = find_manifolds(physics, &frame, sweep, &cache, manifolds, &gap);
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
        write_contact(physics, pair, &frame, &manifolds[i], sweep, &contacts[i]);
        if (manifolds[i].count > 1 && vec3_dot(sweep->shift, contacts[i].normal) < -tolerances->keep)
            pair->flags |= PAIR_BLOCK_SOLVED;
        if (manifolds[i].time > 0) pair->slack = 0;
    }
    for (uint32_t i = 0; i < old_count; i++) carry_forces_over(&old[i], contacts, count);
    return true;
}
