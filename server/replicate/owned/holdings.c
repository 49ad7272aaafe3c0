#include "server/replicate/owned/holdings.h"

#include "base/hash.h"
#include "world/assembly_state.h"
#include "world/character/crowd.h"
#include "world/character/forces.h"
#include "world/character/proxy.h"
#include "world/classes/containers.h"

#include <string.h>

enum { RUN_BYTES = 12, MAX_NEAR = 8 };

#define LOOKAHEAD_SECONDS 0.4f /* a round trip, and the time that it takes to tell of a part */
#define KEPT_RADII 1.5f
#define SMALL_MASSES 5.0f /* of what may hit it */
#define RESTING_Y 0.3f    /* of the normal on what lies on top */

typedef struct Choice {
    Holdings *held;
    const HeldBefore *before;
    const World *world;
    const Player *player;
    const Character *character; /* may be NULL */
    const Viewer *viewer;
} Choice;

/* Why a mechanism is wanted, which says whose it may be. */
typedef enum Claimed { AS_OWNED, AS_UNOWNED, AS_FORCED } Claimed;

OwnedMember holdings_member(const World *world, const Instance *instance) {
    OwnedMember member = {instance->id, MEMBER_OTHER};
    if (class_is(instance->class, &part_class)) {
        const Part *part = (const Part *)instance;
        member.kind = world_part_root(world, part) == part ? MEMBER_ROOT : MEMBER_WELDED;
        /* The client's own motor takes it from there to its place. */
        member.frames[0] = part_is_driven(part) ? part_rare(part)->mount : world_part_offset(world, part);
    } else if (constraint_as_joint((const Constraint *)instance)) {
        member.kind = MEMBER_JOINT;
        memcpy(member.frames, ((const Jointed *)instance)->frames, sizeof member.frames);
    }
    return member;
}

static bool is_held(const Holdings *held, const Part *root) {
    for (uint32_t i = 0; i < held->body_count; i++)
        if (held->roots[i] == root) return true;
    return false;
}

static bool was_held(const Choice *choice, const Part *root) {
    for (uint32_t i = 0; i < choice->before->count; i++)
        if (instance_id_equal(choice->before->roots[i], root->instance.id)) return true;
    return false;
}

static bool fits(const Holdings *held, const Mechanism *found, float bytes) {
    return bytes <= held->room && held->count < MECHANISM_MAX_BODIES &&
           held->body_count + found->body_count <= MECHANISM_MAX_BODIES &&
           held->joint_count + found->joint_count <= MECHANISM_MAX_JOINTS &&
           held->part_count + found->part_count <= MECHANISM_MAX_PARTS &&
           held->member_count + found->part_count + found->constraint_count <= OWNED_MAX_MEMBERS;
}

/* A mechanism with a member that is hidden from the player is not told of at all. */
static bool add_mechanism(const Choice *choice, const Mechanism *found) {
    Holdings *held = choice->held;
    float bytes = (float)(RUN_BYTES + OWNED_BODY_BYTES * found->body_count + OWNED_JOINT_BYTES * found->joint_count);
    if (!fits(held, found, bytes)) return false;
    FedMechanism mechanism = {HASH_START, .member_count = found->part_count + found->constraint_count};
    for (uint32_t i = 0; i < mechanism.member_count; i++) {
        const Instance *instance =
            i < found->part_count ? &found->parts[i]->instance : &found->constraints[i - found->part_count]->instance;
        if (!viewer_may_see(choice->viewer, instance->id)) return false;
        OwnedMember member = holdings_member(choice->world, instance);
        /* In a flat world an offset is worked out from poses, and so wavers in its last bits. */
        bool wavers = choice->world->def.flat && member.kind == MEMBER_WELDED;
        mechanism.shape = hash_bytes(mechanism.shape, &member, wavers ? offsetof(OwnedMember, frames) : sizeof member);
        held->members[held->member_count + i] = instance;
    }
    memcpy(held->roots + held->body_count, found->roots, found->body_count * sizeof(const Part *));
    held->mechanisms[held->count++] = mechanism;
    held->member_count += mechanism.member_count;
    held->body_count += found->body_count;
    held->joint_count += found->joint_count;
    held->part_count += found->part_count;
    held->room -= bytes;
    return true;
}

/* True if it is held afterwards. */
static bool hold(const Choice *choice, const Part *part, Claimed claimed) {
    Mechanism found;
    if (!part) return false;
    if (is_held(choice->held, world_part_root(choice->world, part))) return true;
    if (choice->held->room < RUN_BYTES + OWNED_BODY_BYTES || !mechanism_find(choice->world, part, &found, NULL))
        return false;
    for (uint32_t i = 0; i < found.part_count; i++) {
        const PartRare *rare = part_rare(found.parts[i]);
        if (rare->prediction == PREDICTION_OFF || (rare->ownership == OWNERSHIP_SERVER && claimed != AS_FORCED))
            return false;
    }
    const Player *owner = mechanism_owner(choice->world, &found);
    return (claimed == AS_FORCED || owner == choice->player || (claimed == AS_UNOWNED && !owner)) &&
           add_mechanism(choice, &found);
}

/* The joints on its own character are a mechanism without parts. */
static void hold_ties(const Choice *choice) {
    const Part *proxy = character_active_proxy(choice->character);
    Mechanism ties;
    ties.body_count = ties.part_count = ties.constraint_count = 0;
    for (const ConstraintLink *link = proxy ? proxy->links : NULL; link; link = link->next) {
        const Part *other = link->constraint->ends[link == &link->constraint->links[0]];
        if (!other || !constraint_as_joint(link->constraint) || world_part_root(choice->world, other)->is_character ||
            ties.constraint_count == MECHANISM_MAX_JOINTS || !viewer_may_see(choice->viewer, other->instance.id))
            continue;
        hold(choice, other, AS_UNOWNED);
        ties.constraints[ties.constraint_count++] = link->constraint;
    }
    ties.joint_count = ties.constraint_count;
    if (ties.constraint_count) add_mechanism(choice, &ties);
}

/* ---- What rides on them ---- */

/* `anchor` is in the frame of `ground`. */
static void add_rider(const Choice *choice, InstanceId id, const Part *ground, Vec3 anchor, float mass) {
    Holdings *held = choice->held;
    OwnedRiders *riders = &held->riders;
    for (uint32_t i = 0; i < riders->count; i++)
        if (instance_id_equal(riders->items[i].id, id)) return;
    if (riders->count == OWNED_MAX_RIDERS || held->room < OWNED_RIDER_BYTES || !viewer_may_see(choice->viewer, id))
        return;
    held->room -= OWNED_RIDER_BYTES;
    riders->items[riders->count++] = (OwnedRider){id, world_part_root(choice->world, ground)->instance.id,
                                                  pose_apply(world_part_offset(choice->world, ground), anchor), mass};
}

static void add_passengers(const Choice *choice, const Part *root) {
    const World *world = choice->world;
    const Crowd *crowd = world->crowd;
    Aabb box = phys_body_bounds(world->physics, root->body);
    box.max.y += aabb_half(box).y + 10 * world_stud(world);
    uint32_t near[2 * OWNED_MAX_RIDERS];
    uint32_t count = crowd_grid_find(&crowd->grid, crowd->shapes.items, box, 0, 0, near, COUNT_OF(near));
    for (uint32_t i = 0; i < count; i++) {
        const Character *rider = world_character(world, instance_id_unpack(crowd->shapes.items[near[i]].user));
        const Part *ground = rider && rider != choice->character ? character_floor(world, rider) : NULL;
        if (!ground || world_part_root(world, ground) != root) continue;
        Vec3 anchor = VEC3_ZERO;
        float mass = 0;
        character_weight(world, rider, &anchor, &mass);
        add_rider(choice, rider->settings.instance.id, ground, anchor, mass);
    }
}

typedef struct Deck {
    const Choice *choice;
    const Part *part;
} Deck;

/* What cannot be simulated is still drawn aboard, and weighs. A part under which the deck lies is no cargo. */
static void hold_cargo(void *context, const PhysContact *contact) {
    const Deck *deck = context;
    const World *world = deck->choice->world;
    const Part *other = world_part(world, instance_id_unpack(contact->other));
    if (contact->normal.y > -RESTING_Y || !part_is_loose(other)) return;
    const Part *root = world_part_root(world, other);
    if (root->is_character) return;
    /* Room is kept for those. */
    bool roomy = deck->choice->held->room >= RUN_BYTES + OWNED_BODY_BYTES + OWNED_MAX_RIDERS / 2.0f * OWNED_RIDER_BYTES;
    if (is_held(deck->choice->held, root) || (roomy && hold(deck->choice, other, AS_UNOWNED))) return;
    PhysMass mass = phys_body_mass(world->physics, root->body);
    add_rider(deck->choice, root->instance.id, deck->part,
              pose_unapply(assembly_part_pose(world, deck->part), mass.center), mass.mass);
}

/* Cargo is added to the list as that is read, so what lies on cargo is found too. */
static void hold_loads(const Choice *choice, uint32_t first) {
    for (uint32_t i = first; i < choice->held->body_count; i++) {
        const Part *root = choice->held->roots[i];
        add_passengers(choice, root);
        for (const Part *part = root; part; part = world_part_next(root, part))
            phys_collider_contacts(choice->world->physics, part->collider, hold_cargo, &(Deck){choice, part});
    }
}

/* ---- What they may hit ---- */

typedef struct Near {
    const Part *root;
    float distance;
} Near;

typedef struct Lookout {
    const Choice *choice;
    Aabb own, way; /* the second holds where it is going */
    float mass, radius;
    Near nearest[MAX_NEAR + 1];
    uint32_t count;
} Lookout;

static float gap_between(Aabb a, Aabb b) {
    return vec3_length(vec3_max(vec3_max(vec3_sub(a.min, b.max), vec3_sub(b.min, a.max)), VEC3_ZERO));
}

static float mass_of(const World *world, const Part *const *roots, uint32_t count) {
    float mass = 0;
    for (uint32_t i = 0; i < count; i++) mass += phys_body_mass(world->physics, roots[i]->body).mass;
    return mass;
}

static void consider(void *context, const PhysPlaced *placed) {
    Lookout *lookout = context;
    const Choice *choice = lookout->choice;
    const Part *part = world_part(choice->world, instance_id_unpack(placed->user));
    if (!(placed->filter.flags & PHYS_SOLID) || !part_is_loose(part)) return;
    const Part *root = world_part_root(choice->world, part);
    bool kept = was_held(choice, root);
    Aabb bounds = phys_shape_bounds(&placed->shape, placed->pose);
    /* A floor that something unknown moves is better carried on at its velocity. */
    const Part *floor = choice->character && !kept ? character_floor(choice->world, choice->character) : NULL;
    if (root->is_character || is_held(choice->held, root) || (floor && floor->assembly == part->assembly) ||
        gap_between(bounds, lookout->way) > lookout->radius * (kept ? KEPT_RADII : 1) ||
        phys_body_mass(choice->world->physics, root->body).mass > SMALL_MASSES * lookout->mass)
        return;
    for (uint32_t i = 0; i < lookout->count; i++)
        if (lookout->nearest[i].root == root) return;
    Near near = {root, gap_between(bounds, lookout->own) / (kept ? KEPT_RADII : 1)};
    uint32_t place = lookout->count;
    for (; place && near.distance < lookout->nearest[place - 1].distance; place--)
        lookout->nearest[place] = lookout->nearest[place - 1];
    lookout->nearest[place] = near;
    lookout->count += lookout->count < MAX_NEAR;
}

static void hold_near(const Choice *choice, Aabb bounds, Vec3 velocity, float mass, PhysFilter filter) {
    Lookout lookout = {choice, bounds, aabb_swept(bounds, vec3_scale(velocity, LOOKAHEAD_SECONDS)), mass,
                       world_workspace(choice->world)->prediction_radius};
    if (lookout.radius <= 0) return;
    phys_gather(choice->world->physics, aabb_grown(lookout.way, KEPT_RADII * lookout.radius), filter, consider,
                &lookout);
    Mechanism found;
    for (uint32_t i = 0; i < lookout.count; i++)
        if (mechanism_find(choice->world, lookout.nearest[i].root, &found, NULL) &&
            mass_of(choice->world, found.roots, found.body_count) <= SMALL_MASSES * mass)
            hold(choice, lookout.nearest[i].root, AS_UNOWNED);
}

/* The first so many roots, which are one mechanism. */
static void hold_near_vehicle(const Choice *choice, uint32_t count) {
    PhysWorld *physics = choice->world->physics;
    const Part *first = choice->held->roots[0];
    Aabb bounds = phys_body_bounds(physics, first->body);
    for (uint32_t i = 1; i < count; i++)
        bounds = aabb_union(bounds, phys_body_bounds(physics, choice->held->roots[i]->body));
    hold_near(choice, bounds, world_part_velocity(choice->world, first).linear,
              mass_of(choice->world, choice->held->roots, count),
              phys_collider_placed(physics, first->collider).filter);
}

void holdings_choose(Holdings *held, HeldBefore *before, const World *world, const Player *player, const Viewer *viewer,
                     float room) {
    held->count = held->member_count = held->body_count = held->joint_count = held->part_count = held->riders.count = 0;
    held->room = room;
    const Character *character = world_character(world, player->character);
    if (character && !character->settings.instance.active) character = NULL;
    Choice choice = {held, before, world, player, character, viewer};
    if (character) hold(&choice, world_part(world, character->seat), AS_OWNED);
    uint32_t driven = held->body_count;
    if (character) hold_ties(&choice);
    hold_loads(&choice, 0);
    uint32_t loaded = held->body_count;
    for (uint32_t i = 0; i < PLAYER_MAX_CHOSEN; i++) {
        hold(&choice, world_part(world, player->chosen[i]), AS_OWNED);
        if (!driven && !loaded) driven = held->body_count;
    }
    array_each(const InstanceId, id, &world->assemblies->always_predicted) {
        const Part *part = world_part(world, *id);
        if (part && part_rare(part)->prediction == PREDICTION_ON && viewer_may_see(viewer, *id))
            hold(&choice, part, AS_FORCED);
    }
    for (uint32_t i = 0; i < PLAYER_MAX_NEAR; i++) hold(&choice, world_part(world, player->nearest[i]), AS_OWNED);
    if (driven) hold_near_vehicle(&choice, driven);
    if (character && !character->seat.generation && !character->client_moved) {
        const MoverParams *params = &character->settings.params;
        hold_near(&choice, aabb_around(character->state.position, mover_capsule(params).half),
                  level(mover_velocity(&character->state)), character_inertia(world, params),
                  mover_filter(world, params));
    }
    hold_loads(&choice, loaded);
    before->count = held->body_count;
    for (uint32_t i = 0; i < held->body_count; i++) before->roots[i] = held->roots[i]->instance.id;
}
