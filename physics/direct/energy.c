/* Added inertia, friction that is a little off its law, and steps that are cut short can each leave a little energy
 * behind. An island that nothing drives gives that up as its step ends. */
#include "physics/direct/island.h"

/* A step may gain this share of the kinetic energy, and the work of lifting the island by its contacts' give. */
#define MOST_GAIN 0.005

/* Kinetic energy, as seen from something that moves at `mean`. */
static double inner_energy(const DirectIsland *island, Vec3 mean) {
    double twice = 0;
    for (const Member *member = island->members; member < island->members + island->loose_count; member++) {
        Vec3 spin = quat_unrotate(member->now.axes, member->velocity.angular);
        twice += (double)member->body->mass * vec3_length_squared(vec3_sub(member->velocity.linear, mean)) +
                 vec3_dot(spin, vec3_mul(spin, member->body->inertia));
    }
    return twice / 2;
}

double island_energy(const DirectIsland *island) {
    double energy = inner_energy(island, VEC3_ZERO) + joints_spring_energy(island);
    for (const Member *member = island->members; member < island->members + island->loose_count; member++) {
        const Body *body = member->body;
        energy -= (double)body->mass * vec3_dot(acceleration_of(island->physics, body, true), member->now.travel) +
                  vec3_dot(body->torque, member->turned);
    }
    return energy;
}

void island_give_up_gain(DirectIsland *island, double before) {
    float mass = 0, lift = 0;
    Vec3 momentum = VEC3_ZERO;
    for (const Member *member = island->members; member < island->members + island->loose_count; member++) {
        mass += member->body->mass;
        lift += member->body->mass * vec3_length(acceleration_of(island->physics, member->body, true));
        momentum = vec3_add_scaled(momentum, member->velocity.linear, member->body->mass);
    }
    double gain = island_energy(island) - before - MOST_GAIN * inner_energy(island, VEC3_ZERO) -
                  lift * CONTACT_GIVE * island->physics->def.length_unit;
    if (!(gain > 0)) return;
    /* A free island keeps its momentum. One that the ground holds is slowed as a whole, which keeps its joints whole.
     */
    bool free = true;
    for (uint32_t i = 0; i < island->joint_count; i++)
        for (int side = 0; side < 2; side++) free &= island->joints[i].members[side] < island->loose_count;
    Vec3 mean = vec3_scale(momentum, free ? 1 / mass : 0);
    double inner = inner_energy(island, mean);
    float share = inner > gain ? (float)sqrt(1 - gain / inner) : 0;
    for (Member *member = island->members; member < island->members + island->loose_count; member++)
        member->velocity = (PhysVelocity){vec3_lerp(mean, member->velocity.linear, share),
                                          vec3_scale(member->velocity.angular, share)};
}

void island_calm_fight(DirectIsland *island) {
    float speed = MAX_JOINT_SPEED * island->physics->def.length_unit, spin = MAX_CORRECTION_SPIN;
    for (uint32_t i = 0; i < island->member_count; i++) {
        speed = max_f(speed, vec3_length(island->members[i].body->velocity.linear));
        spin = max_f(spin, vec3_length(island->members[i].body->velocity.angular));
    }
    for (Member *member = island->members; member < island->members + island->loose_count; member++)
        member->velocity = (PhysVelocity){vec3_limit_length(member->velocity.linear, speed),
                                          vec3_limit_length(member->velocity.angular, spin)};
}
