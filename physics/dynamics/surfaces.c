#include "physics/dynamics/surfaces.h"

/* An impact bounces if it is faster than what presses the pair together gives it in this many steps. A resting contact
 * gains a step's worth. */
#define PRESSING_STEPS 1.07f
#define LEAST_BOUNCE_SPEED 0.05f /* studs/s */

static float combined(float a, float b, float weight_a, float weight_b, uint8_t rule_a, uint8_t rule_b) {
    switch (rule_a > rule_b ? rule_a : rule_b) {
    case PHYS_MIN: return min_f(a, b);
    case PHYS_MULTIPLY: return a * b;
    case PHYS_MAX: return max_f(a, b);
    default: return weight_a == weight_b ? (a + b) / 2 : (a * weight_a + b * weight_b) / (weight_a + weight_b);
    }
}

float surfaces_friction(const PhysSurface *a, const PhysSurface *b) {
    return combined(a->friction, b->friction, a->friction_weight, b->friction_weight, a->friction_combine,
                    b->friction_combine);
}

float pair_restitution(const PhysWorld *physics, const Pair *pair) {
    const PhysSurface *a = &pair_collider(physics, pair, 0)->def.surface,
                      *b = &pair_collider(physics, pair, 1)->def.surface;
    return combined(a->restitution, b->restitution, a->restitution_weight, b->restitution_weight,
                    a->restitution_combine, b->restitution_combine);
}

static PhysVelocity velocity_this_step(const Body *body) {
    return body->def.motion == PHYS_LOOSE || body->has_goal ? body->velocity : (PhysVelocity){0};
}

static Vec3 falling_acceleration(const PhysWorld *physics, const Body *body) {
    if (!body->flying || body->def.motion != PHYS_LOOSE) return VEC3_ZERO;
    return vec3_mul(vec3_scale(physics->def.gravity, body->def.gravity_scale), body->def.linear_factor);
}

static Vec3 belt_velocity(const PhysWorld *physics, const Collider *collider) {
    return quat_rotate(collider_pose(physics, collider).orientation, collider->def.surface.velocity);
}

Vec3 pair_belt_velocity(const PhysWorld *physics, const Pair *pair) {
    return vec3_sub(belt_velocity(physics, pair_collider(physics, pair, 0)),
                    belt_velocity(physics, pair_collider(physics, pair, 1)));
}

static void set_slip(const PhysWorld *physics, const Pair *pair, Vec3 belt, Contact *contact) {
    const Body *a = &physics->bodies.items[pair->bodies[0]];
    contact->slip = belt;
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
    contact->slip = vec3_sub(contact->slip, phys_velocity_at(velocity, middle));
    contact->twist_slip = -vec3_dot(velocity.angular, contact->normal);
}

/* The speed comes from energy, so that a bounce gains and loses nothing by where in a step it falls. */
Approach approach_of(float separation, float closing, float pull) {
    float gap = max_f(separation, 0), squared = closing * closing + 2 * pull * gap, speed = sqrtf(max_f(squared, 0));
    if (squared < 0 || closing + speed <= 0) return (Approach){INFINITY, 0};
    return (Approach){2 * gap / (closing + speed), speed};
}

float pair_strain(const PhysWorld *physics, const Pair *pair, const Contact *contact) {
    float force = 0, mobility = physics->bodies.items[pair->bodies[1]].inverse_mass;
    for (uint32_t i = 0; i < contact->point_count; i++) force += contact->points[i].force;
    if (body_is_loose(physics, pair->bodies[0])) mobility += physics->bodies.items[pair->bodies[0]].inverse_mass;
    return force * mobility;
}

float pair_bounce_speed(const PhysWorld *physics, const Pair *pair, const Contact *contact) {
    float gravity =
        vec3_dot(physics->def.gravity, contact->normal) * physics->bodies.items[pair->bodies[1]].def.gravity_scale;
    float pressing = max_f(fabsf(gravity), pair_strain(physics, pair, contact));
    return clamp_f(PRESSING_STEPS * pressing * physics->def.step_seconds, LEAST_BOUNCE_SPEED * physics->def.length_unit,
                   physics->tolerances.bounce_speed);
}

static bool predict_impacts(const PhysWorld *physics, Pair *pair, Contact *contact, float restitution) {
    const Body *a = &physics->bodies.items[pair->bodies[0]], *b = &physics->bodies.items[pair->bodies[1]];
    PhysVelocity of_a = velocity_this_step(a);
    float pull =
        vec3_dot(contact->normal, vec3_sub(falling_acceleration(physics, a), falling_acceleration(physics, b)));
    float least = restitution > 0 ? pair_bounce_speed(physics, pair, contact) : INFINITY;
    bool bounces = false;
    for (ContactPoint *point = contact->points; point < contact->points + contact->point_count; point++) {
        Vec3 relative = vec3_sub(phys_velocity_at(b->velocity, point->anchor),
                                 phys_velocity_at(of_a, vec3_add(point->anchor, contact->offset)));
        Approach approach = approach_of(point->separation, -vec3_dot(contact->normal, relative), pull);
        pair->impact_time = min_f(pair->impact_time, approach.seconds);
        point->rebound = approach.speed < least ? 0 : restitution * approach.speed;
        point->pull = pull;
        bounces |= point->rebound > 0;
    }
    return bounces;
}

unsigned pair_prepare(PhysWorld *physics, Pair *pair) {
    float restitution = pair_restitution(physics, pair);
    Vec3 belt = pair->flags & PAIR_SLIPS ? pair_belt_velocity(physics, pair) : VEC3_ZERO;
    unsigned flags = vec3_is_zero(belt) ? 0 : LINK_CONVEYS;
    pair->impact_time = physics->def.step_seconds;
    for (uint32_t i = 0; i < pair->contact_count; i++) {
        Contact *contact = &physics->contacts.items[pair->first_contact + i];
        if (pair->flags & (PAIR_SLIPS | PAIR_COROTATES)) set_slip(physics, pair, belt, contact);
        if ((pair->flags & (PAIR_BOUNCES | PAIR_REPORTS)) && predict_impacts(physics, pair, contact, restitution))
            flags |= LINK_BOUNCES;
    }
    return flags;
}
