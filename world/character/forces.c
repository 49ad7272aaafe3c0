#include "world/character/forces.h"

#include "world/assembly_state.h"
#include "world/character/crowd.h"
#include "world/character/proxy.h"
#include "world/classes/containers.h"
#include "world/constraint.h"
#include "world/weld_loads.h"

/* Studs/s at which a part must come nearer to count as hitting; the second for one that is as low as a floor. */
#define LEAST_CLOSING 0.1f
#define LEAST_CLOSING_UNDERFOOT 2.0f
#define UNDERFOOT_Y 0.7f
#define CRUSHING_MASSES 20.0f /* of its own, in a part that it cannot hold up */
#define FLOOR_SPEED 16.0f     /* studs/s that its feet can give a floor in a tick; they slip on a lighter one */
#define OVERSTRETCHED 0.05f   /* studs */

/* In studs. The solver leaves a proxy at rest about this far from its place, and it may fall asleep there. */
#define NEAR_ENOUGH 0.002f

Part *character_floor(const World *world, const Character *character) {
    const MoverState *state = &character->state;
    Part *ground = world_part(world, state->ground);
    if (!ground || !ground->collider.generation) return NULL;
    if (mover_is_supported(state)) return ground;
    PhysShape shape = part_shape(ground);
    Aabb above = phys_shape_bounds(&shape, assembly_part_pose(world, ground));
    above.max.y = INFINITY;
    return state->state <= STATE_FALLING && aabb_overlaps(above, (Aabb){state->position, state->position}) ? ground
                                                                                                           : NULL;
}

static bool are_one(const Part *a, const Part *b) { return a && b && a->assembly && a->assembly == b->assembly; }

static void apply_impulse_over_step(World *world, Part *part, Vec3 impulse, Vec3 at) {
    if (part && (part_is_loose(part) || part->reports_loads) && !vec3_is_zero(impulse))
        world_part_apply_force(world, part, vec3_scale(impulse, TICKS_PER_SECOND), &at);
}

float character_total_mass(const World *world, const Character *character) {
    const Part *proxy = character_active_proxy(character);
    return character->mirrored_load +
           (proxy ? phys_body_mass(world->physics, proxy->body).mass : character->settings.params.mass);
}

/* ---- Weight ---- */

/* The other end of a joint that holds a character or what it carries, or NULL if the link is no such thing. */
static const Part *tied_by(const Part *own, const ConstraintLink *link) {
    const Part *other = link->constraint->ends[link == &link->constraint->links[0]];
    const ConstraintClass *kind = constraint_kind(link->constraint);
    return other && kind->describe && !kind->mover && !are_one(own, other) ? other : NULL;
}

/* Then its proxy has the character's gravity, and rests on the floor itself. */
static bool hangs(const Character *character) {
    const Part *proxy = character_active_proxy(character);
    uint8_t state = character->state.state;
    for (const Part *part = proxy; part && (state <= STATE_FALLING || state > STATE_SEATED);
         part = world_part_next(proxy, part))
        for (const ConstraintLink *link = part->links; link; link = link->next)
            if (tied_by(part, link)) return true;
    return false;
}

const Part *character_weight(const World *world, const Character *character, Vec3 *anchor, float *mass) {
    const MoverParams *params = &character->settings.params;
    const Part *ground = mover_is_supported(&character->state) ? character_floor(world, character) : NULL;
    if (!ground || params->mass <= 0 || !(part_is_loose(ground) || ground->reports_loads) || hangs(character))
        return NULL;
    /* On an edge its centre is beyond the part, but its foot is not. */
    Vec3 half = part_shape(ground).half;
    *anchor = character->seat.generation ? vec3(0, half.y, 0)
                                         : vec3_max(vec3_min(character->state.anchor, half), vec3_neg(half));
    /* Debris that fits under its feet is trodden on, and not toppled. */
    if (!ground->links && vec3_greatest(ground->size) < 2 * params->radius) *anchor = VEC3_ZERO;
    *mass = character_total_mass(world, character);
    return ground;
}

void crowd_add_weight(World *world, const Part *ground, Vec3 anchor, float mass) {
    Crowd *crowd = world->crowd;
    const Part *root = world_part_root(world, ground);
    Vec3 at = world_flatten(world, pose_apply(assembly_part_pose(world, ground), anchor));
    Vec3 weight = world_flatten(world, vec3_scale(world_workspace(world)->gravity, mass));
    if (ground->reports_loads) weld_loads_push(world, (Part *)ground, at, vec3_scale(weight, TICK_SECONDS), VEC3_ZERO);
    if (!part_is_loose(ground) || root->is_character) return;
    /* A payload falls with its body's gravity, and a person with the world's. */
    float unfelt = 1 - part_rare(root)->gravity_scale;
    if (unfelt != 0) {
        Vec3 arm = vec3_sub(at, phys_body_mass(world->physics, root->body).center), force = vec3_scale(weight, unfelt);
        phys_body_apply_force(world->physics, root->body, force, vec3_cross(arm, force));
    }
    uint32_t place = map_get(&crowd->payload_places, root->instance.id.index);
    if (place == NO_INDEX) {
        map_put(&crowd->payload_places, root->instance.id.index, place = crowd->payloads.count);
        array_push(&crowd->payloads, (Payload){root->instance.id});
    }
    /* That of a ball of one stud, so that a pebble underfoot is not left with next to none. */
    Mat3 inertia = mat3_diagonal(vec3_splat(0.4f * mass * world_stud(world) * world_stud(world)));
    Payload *payload = &crowd->payloads.items[place];
    payload->next =
        mass_sum(payload->next, (PhysMass){mass, pose_unapply(assembly_frame(world, root->assembly), at), inertia});
}

void crowd_before_step(World *world) {
    Crowd *crowd = world->crowd;
    uint32_t kept = 0;
    array_each(Payload, payload, &crowd->payloads) {
        const Part *root = world_part(world, payload->root);
        bool stays = root && part_is_loose(root) && world_part_root(world, root) == root;
        if (stays) phys_body_set_payload(world->physics, root->body, &payload->next);
        map_remove(&crowd->payload_places, payload->root.index);
        if (!stays || payload->next.mass <= 0) continue;
        map_put(&crowd->payload_places, payload->root.index, kept);
        crowd->payloads.items[kept++] = (Payload){payload->root};
    }
    crowd->payloads.count = kept;
}

/* The floor and the character go on with their common momentum. */
static void land(World *world, const Character *character, const Part *ground, Vec3 anchor, float mass) {
    Vec3 at = pose_apply(assembly_part_pose(world, ground), anchor);
    float rise = part_is_loose(ground) ? phys_body_velocity(world->physics, ground->body, at).linear.y : 0;
    float speed = character->state.landing_speed + rise;
    if (speed > 0) apply_impulse_over_step(world, (Part *)ground, vec3(0, -mass * speed, 0), at);
}

/* ---- Shoving ---- */

/* The speed that a unit impulse gives a point. It acts level with the centre of mass, so that nothing is tipped. */
static float give_of(const World *world, const Part *part, Vec3 point, Vec3 direction) {
    if (!part || !part_is_loose(part)) return 0;
    PhysMass mass = phys_body_mass(world->physics, part->body);
    float lever = vec3_cross(vec3_sub(point, mass.center), direction).y;
    return 1 / mass.mass + lever * lever / max_f(mass.inertia.y.y, 1e-20f);
}

/* Without its rider, who may be in the air by the time that a push on it acts. */
static float bare_mass(const World *world, const Character *character, const Part *floor) {
    if (!floor || !part_is_loose(floor)) return INFINITY;
    float laden = phys_body_mass(world->physics, floor->body).mass;
    return max_f(laden - character_total_mass(world, character), min_f(part_mass(floor), laden));
}

static float most_on_floor(const World *world, const Character *character, const Part *floor) {
    return bare_mass(world, character, floor) * FLOOR_SPEED * world_stud(world);
}

static Vec3 level_with(const World *world, const Part *part, Vec3 point) {
    if (part && part_is_loose(part)) point.y = phys_body_mass(world->physics, part->body).center.y;
    return point;
}

/* The point is brought within the floor's reach, where it has no more leverage than the floor's own rim. */
static void push_floor(World *world, Part *floor, Vec3 impulse, Vec3 at) {
    if (floor && part_is_loose(floor)) {
        Aabb bounds = phys_body_bounds(world->physics, floor->body);
        at = vec3_add(aabb_center(bounds), vec3_limit_length(vec3_sub(at, aabb_center(bounds)), aabb_half(bounds).x));
    }
    apply_impulse_over_step(world, floor, impulse, at);
}

/* No harder than brings the part up to its own speed. On foot the floor takes the reaction. In the air it has only its
 * momentum to share. Returns how fast it is going that way, beyond what the part lets it. */
static float shove(World *world, Character *character) {
    const Shove *push = &character->state.shove;
    const MoverParams *params = &character->settings.params;
    MoverState *state = &character->state;
    Part *part = world_part(world, push->other), *floor = params->mass > 0 ? character_floor(world, character) : NULL;
    if (!part || !part_is_loose(part) || world_part_root(world, part)->is_character) return 0;
    Vec3 point = level_with(world, part, push->point);
    float ahead = vec3_dot(phys_body_velocity(world->physics, part->body, point).linear, push->direction);
    float speed = push->speed + vec3_dot(state->carried, push->direction), lag = max_f(speed - ahead, 0);
    bool flies = params->mass > 0 && !mover_is_supported(state);
    float own_give = flies ? 1 / character_total_mass(world, character) : give_of(world, floor, point, push->direction);
    float impulse = lag / (give_of(world, part, point, push->direction) + own_give), left = speed - impulse * own_give;
    float most = most_on_floor(world, character, floor);
    if (!flies) impulse = min_f(impulse, min_f(params->push_force * TICK_SECONDS, most));
    if (lag > 0 && params->push_force > 0 && !are_one(part, character_floor(world, character))) {
        apply_impulse_over_step(world, part, vec3_scale(push->direction, impulse), point);
        push_floor(world, floor, vec3_scale(push->direction, -min_f(impulse, most)), level_with(world, floor, point));
    } else {
        left = speed - lag;
    }
    /* The mover took all its speed that way, as a wall would. */
    if (flies)
        character->blow.regained =
            vec3_scale(push->direction, max_f(left - vec3_dot(mover_velocity(state), push->direction), 0));
    return max_f(vec3_dot(mover_velocity(state), push->direction) - ahead, 0);
}

/* ---- Being hit ---- */

typedef struct Lookout {
    World *world;
    const Character *character;
    PasserArray *passers;
    bool threatened, crushed;
} Lookout;

static bool is_foreign(const World *world, const Character *character, const Part *part) {
    return part_is_loose(part) && !are_one(part, character->proxy) &&
           !(mover_is_supported(&character->state) && are_one(part, world_part(world, character->state.ground)));
}

/* It stops such a part for a moment, so that the blow is felt, and then gives way. */
static bool is_crushing(const World *world, const Character *character, const Part *part, Vec3 normal) {
    return normal.y < -UNDERFOOT_Y &&
           phys_body_mass(world->physics, part->body).mass > CRUSHING_MASSES * character->settings.params.mass;
}

/* Whether a loose part comes at it and may arrive within the step. Walking into one is no such thing. `depth` is how
 * far it already reaches into the capsule. */
static bool threatens(Lookout *lookout, const Part *part, const PhysPlaced *placed, float *depth) {
    const World *world = lookout->world;
    const MoverState *state = &lookout->character->state;
    PhysShape capsule = mover_capsule(&lookout->character->settings.params);
    PhysVelocity motion = phys_body_velocity(world->physics, part->body, state->position);
    float speed = vec3_distance(motion.linear, mover_velocity(state)) + vec3_length(motion.angular) * capsule.half.y;
    PhysGap gaps[PHYS_MAX_GAPS];
    uint32_t count = phys_placed_gaps(world->physics, placed, &capsule, (Pose){state->position, QUAT_IDENTITY},
                                      1.5f * speed * TICK_SECONDS + capsule.half.x / 4, gaps);
    bool comes = false;
    for (const PhysGap *gap = gaps; gap < gaps + count; gap++) {
        Vec3 velocity = phys_velocity_at(motion, vec3_sub(gap->point, state->position));
        float closing = vec3_dot(vec3_sub(velocity, state->carried), gap->normal) / world_stud(world);
        *depth = max_f(*depth, -gap->distance);
        lookout->crushed |=
            gap->distance < capsule.half.x / 20 && is_crushing(world, lookout->character, part, gap->normal);
        if (gap->normal.y > UNDERFOOT_Y)
            comes |= state->grounded && closing > LEAST_CLOSING_UNDERFOOT;
        else
            comes |= closing > LEAST_CLOSING || gap->normal.y < -UNDERFOOT_Y;
    }
    return comes;
}

static void note_passer(void *context, const PhysPlaced *placed) {
    Lookout *lookout = context;
    const Character *character = lookout->character;
    const MoverParams *params = &character->settings.params;
    const Part *part = world_part(lookout->world, instance_id_unpack(placed->user));
    if (are_one(part, character->proxy)) return;
    bool solid = placed->filter.flags & PHYS_SOLID, pushes = solid && !part_is_loose(part) && !part->mirrors_loose;
    float depth = 0;
    /* What was made inside it, as a thrown ball may be, leaves without a blow. */
    if (solid && params->mass > 0 && is_foreign(lookout->world, character, part) &&
        threatens(lookout, part, placed, &depth) && depth < CRUSHED_BY_LOOSE * mover_capsule(params).half.x)
        pushes = lookout->threatened = true;
    if (pushes || (placed->filter.flags & PHYS_TOUCHES))
        array_push(lookout->passers, (Passer){part->instance.id, placed->pose, pushes});
}

static void note_contact(void *context, const PhysContact *contact) {
    Lookout *lookout = context;
    const Part *other = world_part(lookout->world, instance_id_unpack(contact->other));
    lookout->threatened |= contact->normal.y <= UNDERFOOT_Y && is_foreign(lookout->world, lookout->character, other);
}

static bool is_joined(const Part *proxy) {
    const ConstraintLink *link = proxy ? proxy->links : NULL;
    while (link && !link->constraint->ends[0]) link = link->next;
    return link;
}

void proxy_follow(World *world, const Character *character, Vec3 velocity) {
    Part *part = character_active_proxy(character);
    if (!part) return;
    Pose goal = {character->state.position, mover_orientation(&character->state)};
    Pose now = phys_body_pose(world->physics, part->body);
    float near = NEAR_ENOUGH * world_stud(world);
    if (world->def.flat && !quat_equal(goal.orientation, now.orientation))
        world_part_teleport(world, part, character_pose(world, character));
    else if (vec3_distance(goal.position, now.position) > near ||
             quat_dot(goal.orientation, now.orientation) < 1 - 1e-7f)
        phys_body_teleport(world->physics, part->body, goal);
    if (vec3_distance(velocity, phys_body_velocity(world->physics, part->body, goal.position).linear) >
        near * TICKS_PER_SECOND)
        phys_body_set_velocity(world->physics, part->body, (PhysVelocity){velocity}, goal.position);
}

static void arm_proxy(World *world, Character *character, bool threatened, Vec3 velocity) {
    if (!threatened && !is_joined(character->proxy)) {
        proxy_deactivate(world, character);
        return;
    }
    Part *proxy = proxy_of(world, character);
    if (!proxy) return;
    proxy_activate(world, character);
    bool hanging = hangs(character), solid = (threatened || hanging) && character->settings.params.mass > 0;
    float gravity_scale = hanging ? character->settings.params.gravity_scale : 0;
    if (proxy->can_collide != solid) world_mark(world, &proxy->instance, EFFECT_COLLIDER);
    if (part_rare(proxy)->gravity_scale != gravity_scale) world_mark(world, &proxy->instance, EFFECT_BODY);
    proxy->can_collide = solid;
    ((PartRare *)world_own_rare(&proxy->instance))->gravity_scale = gravity_scale;
    world_flush(world);
    proxy_follow(world, character, velocity);
    if (character_active_proxy(character)) character->blow.velocity = world_part_velocity(world, proxy).linear;
}

void character_before_step(World *world, Character *character, PasserArray *passers) {
    const MoverParams *params = &character->settings.params;
    const MoverState *state = &character->state;
    Vec3 velocity = mover_velocity(state), anchor;
    character->blow = (Blows){0};
    Lookout lookout = {world, character, passers};
    if (phys_any_awake(world->physics)) {
        Aabb box =
            aabb_swept(aabb_around(state->position, mover_capsule(params).half), vec3_scale(velocity, TICK_SECONDS));
        phys_gather_moving(world->physics, box, mover_filter(world, params), note_passer, &lookout);
    }
    if (state->shove.speed > 0) velocity = vec3_add_scaled(velocity, state->shove.direction, -shove(world, character));
    const Part *proxy = character->proxy;
    if (proxy && proxy->collider.generation && params->mass > 0)
        phys_collider_contacts(world->physics, proxy->collider, note_contact, &lookout);
    if (proxy || lookout.threatened) arm_proxy(world, character, lookout.threatened && !lookout.crushed, velocity);
    float mass;
    const Part *ground = character_weight(world, character, &anchor, &mass);
    if (ground) crowd_add_weight(world, ground, anchor, mass);
    if (ground && state->landing_speed > 0) land(world, character, ground, anchor, mass);
}

static void take_load(World *world, const Part *own, const Part *other, Vec3 impulse, Vec3 normal) {
    const Part *root = own && other ? world_part_root(world, own) : NULL;
    Character *character = root && root->is_character ? world_character(world, ((const Proxy *)root)->character) : NULL;
    if (!character || !part_is_loose(other)) return;
    /* It is for the mover to land on a floor. Held up by its proxy, it would hover there. */
    if (own == root && normal.y > UNDERFOOT_Y && !mover_is_supported(&character->state)) return;
    if (is_foreign(world, character, other))
        character->blow.impulse = vec3_add(character->blow.impulse, impulse);
    else if (own != root || character->state.state == STATE_SEATED)
        character->blow.from_floor = vec3_add(character->blow.from_floor, impulse);
}

void crowd_after_step(World *world) {
    if (!world->crowd->proxies.count) return;
    PhysEvents events = phys_world_events(world->physics);
    for (uint32_t i = 0; i < events.load_count; i++) {
        const PhysLoad *load = &events.loads[i];
        const Part *a = world_part(world, instance_id_unpack(load->a)),
                   *b = world_part(world, instance_id_unpack(load->b));
        take_load(world, a, b, vec3_neg(load->impulse), vec3_neg(load->normal));
        take_load(world, b, a, load->impulse, load->normal);
    }
}

/* Without mass, only what is tied to something fixed holds it. The solver draws an overstretched tie in without
 * force, so the direction of one is put in `stretched`. */
static Vec3 pull_of_ties(const World *world, const Character *character, Vec3 *stretched) {
    Vec3 force = VEC3_ZERO;
    for (const Part *part = character->proxy; part; part = world_part_next(character->proxy, part)) {
        for (const ConstraintLink *link = part->links; link; link = link->next) {
            const Part *other = tied_by(part, link);
            if (!other || (character->settings.params.mass <= 0 && part_is_loose(other))) continue;
            const Pivoted *tie = (const Pivoted *)link->constraint;
            PhysJointState joint = jointed_state(world, &tie->constraint.instance);
            force = vec3_add_scaled(force, joint.force, link == &tie->constraint.links[1] ? 1 : -1);
            if (fabsf(joint.excess) > OVERSTRETCHED * world_stud(world))
                *stretched =
                    vec3_sub(pivoted_world_frame(world, tie, 0).position, pivoted_world_frame(world, tie, 1).position);
        }
    }
    return vec3_scale(force, TICK_SECONDS);
}

/* The mover slows it after a blow, and that momentum has to go somewhere: its feet give it to the floor, no faster than
 * they brake. What only stops its own walking is given at once, as is all to a seat. A proxy that stands has already
 * pressed on the floor. `drawn` is how far ties moved it beyond what their impulse explains, or NULL unless they
 * pulled. */
static void pass_to_floor(World *world, Character *character, Vec3 impulse, const Vec3 *drawn) {
    const MoverState *state = &character->state;
    const Blows *blow = &character->blow;
    if (vec3_is_zero(impulse) && vec3_is_zero(character->sliding) && vec3_is_zero(character->passed) &&
        vec3_is_zero(blow->from_floor) && vec3_is_zero(character->advanced) && !drawn)
        return;
    Part *floor = character_floor(world, character);
    float mass = character_total_mass(world, character), most = INFINITY;
    Vec3 sliding = vec3_add(character->sliding, state->state == STATE_SEATED ? impulse : level(impulse));
    if (floor && state->state != STATE_SEATED) {
        Vec3 own = vec3_sub(blow->velocity, world_part_velocity(world, floor).linear);
        most = min_f(mass * max_f(-vec3_dot(own, vec3_unit(level(impulse))), 0), vec3_length(impulse));
        if (mover_is_supported(state)) most += mass * character->settings.params.ground_deceleration * TICK_SECONDS;
    }
    Vec3 passed = vec3_limit_length(sliding, min_f(most, most_on_floor(world, character, floor)));
    character->sliding = vec3_sub(sliding, passed);
    /* The floor gets it a step late, and would keep that step's speed for as long as a steady pull lasts. So while one
     * does, the next step's is given in advance. */
    Vec3 advance =
        vec3_dot(passed, character->passed) > 0 ? vec3_limit_length(passed, vec3_length(character->passed)) : VEC3_ZERO;
    /* A tie also draws both ends in without force. Were the floor not shifted back, a rider could winch it along. */
    if (drawn)
        advance = vec3_limit_length(vec3_add_scaled(passed, level(*drawn), mass * TICKS_PER_SECOND),
                                    most_on_floor(world, character, floor));
    character->passed = passed;
    passed = vec3_add(passed, vec3_sub(advance, character->advanced));
    character->advanced = advance;
    push_floor(world, floor, vec3_add(passed, blow->from_floor), state->position);
}

/* The proxy also met walls and floors, which the mover meets in its own way. So only the impulse of loose parts and
 * ties counts, and on foot, of the proxy's way only that along the impulse. */
Push character_push(World *world, Character *character) {
    const Blows *blow = &character->blow;
    const MoverState *state = &character->state;
    Push push = {blow->regained, vec3_scale(blow->regained, TICK_SECONDS), character->jostled};
    character->jostled = VEC3_ZERO;
    const Part *proxy = character_active_proxy(character);
    if (!proxy) {
        pass_to_floor(world, character, VEC3_ZERO, NULL);
        return push;
    }
    bool massive = character->settings.params.mass > 0;
    Vec3 stretched = VEC3_ZERO;
    Vec3 pull = pull_of_ties(world, character, &stretched),
         impulse = vec3_add(pull, massive ? blow->impulse : VEC3_ZERO);
    Vec3 gravity = world_flatten(world, vec3_scale(world_workspace(world)->gravity, part_rare(proxy)->gravity_scale));
    if (world_part_sleeping(world, proxy) && !mover_is_supported(state) && hangs(character))
        impulse = vec3_scale(gravity, -TICK_SECONDS * character_total_mass(world, character));
    Vec3 after = world_part_velocity(world, proxy).linear;
    Vec3 moved = vec3_sub(assembly_part_pose(world, proxy).position, state->position);
    /* What it went beyond its mean velocity: the blow came early or late, or a joint was being set right. */
    Vec3 beyond = vec3_add_scaled(moved, vec3_add(blow->velocity, after), -TICK_SECONDS / 2);
    bool acts = massive && !world_part_sleeping(world, proxy), pulled = !vec3_is_zero(pull) || !vec3_is_zero(stretched);
    pass_to_floor(world, character, acts ? impulse : VEC3_ZERO, acts && pulled ? &beyond : NULL);
    if (vec3_is_zero(impulse) && vec3_is_zero(stretched)) return push;
    Vec3 fallen = vec3_scale(gravity, TICK_SECONDS);
    /* Pinned against a wall, it takes any impulse and gains no speed. */
    float most = vec3_distance(after, vec3_add(blow->velocity, fallen)) + 2 * vec3_length(fallen);
    Vec3 kick = vec3_limit_length(vec3_scale(impulse, 1 / character_total_mass(world, character)), most),
         way = vec3_unit(vec3_is_zero(stretched) ? kick : stretched);
    if (mover_is_supported(state)) beyond = vec3_scale(way, vec3_dot(beyond, way));
    push.velocity = vec3_add(push.velocity, kick);
    push.shift = vec3_add(push.shift, vec3_add_scaled(beyond, kick, TICK_SECONDS / 2));
    return push;
}
