#include "server/game/nearest_owner.h"

#include "world/assembly_state.h"
#include "world/character/character.h"
#include "world/ownership.h"

enum { REVIEW_TICKS = 6 }; /* players take turns */

#define REACH_STUDS 16.0f
#define LOOKAHEAD_SECONDS 0.4f /* the reach grows by what a character covers in this time, */
#define MOST_REACH_STUDS 64.0f /* up to this */
/* The hysteresis: an owner's distance counts as this share, and a rival must be nearer than that by the margin. */
#define OWNER_SHARE (2.0f / 3)
#define MARGIN_STUDS 1.0f

typedef struct Candidate {
    Part *part;
    float distance;
} Candidate;

typedef struct Review {
    World *world;
    Player *player;
    Vec3 center;
    float reach;
    Candidate nearest[PLAYER_MAX_NEAR + 1];
    uint32_t count;
} Review;

/* To its size box. */
static float distance_to(const World *world, const Part *part, Vec3 point) {
    Pose pose = world_flatten_pose(world, world_part_pose(world, part));
    return vec3_length(
        vec3_max(vec3_sub(vec3_abs(pose_unapply(pose, point)), vec3_scale(part->size, 0.5f)), VEC3_ZERO));
}

static float distance_to_all(const World *world, const Mechanism *mechanism, Vec3 point) {
    float least = INFINITY;
    for (uint32_t i = 0; i < mechanism->part_count; i++)
        least = min_f(least, distance_to(world, mechanism->parts[i], point));
    return least;
}

static bool is_held_by(const Part *part, const Player *player) {
    return part_rare(part)->ownership == OWNERSHIP_AUTO &&
           instance_id_equal(part_rare(part)->network_owner, player->instance.id);
}

static bool comes_before(Candidate a, Candidate b) {
    return a.distance < b.distance || (a.distance == b.distance && a.part->instance.age < b.part->instance.age);
}

static void consider(void *context, const PhysPlaced *placed) {
    Review *review = context;
    Part *part = (Part *)world_at(review->world, instance_id_unpack(placed->user).index);
    if (part_rare(part)->ownership != OWNERSHIP_AUTO || !part_is_loose(part)) return;
    Candidate candidate = {part, distance_to(review->world, part, review->center)};
    if (is_held_by(part, review->player)) candidate.distance *= OWNER_SHARE;
    if (candidate.distance > review->reach) return;
    uint32_t place = review->count;
    for (; place && comes_before(candidate, review->nearest[place - 1]); place--)
        review->nearest[place] = review->nearest[place - 1];
    review->nearest[place] = candidate;
    review->count += review->count < PLAYER_MAX_NEAR;
}

/* A driver, a script's choice and the server are never displaced. */
static bool may_take(const Review *review, const Mechanism *mechanism) {
    const World *world = review->world;
    const Player *holder = mechanism_owner(world, mechanism);
    bool held_by_nearness = false;
    for (uint32_t i = 0; i < mechanism->part_count; i++) {
        if (part_rare(mechanism->parts[i])->ownership == OWNERSHIP_SERVER) return false;
        held_by_nearness |= holder && is_held_by(mechanism->parts[i], holder);
    }
    if (!holder) return true;
    if (holder == review->player || !held_by_nearness) return false;
    const Character *rival = world_character(world, holder->character);
    return !rival || distance_to_all(world, mechanism, review->center) + MARGIN_STUDS * world_stud(world) <
                         OWNER_SHARE * distance_to_all(world, mechanism, rival->state.position);
}

static bool is_among_nearest(const Review *review, const Part *part) {
    for (uint32_t i = 0; i < review->count; i++)
        if (review->nearest[i].part == part) return true;
    return false;
}

static void review_player(World *world, Player *player) {
    Review review = {world, player};
    const Character *character = world_character(world, player->character);
    if (character && character->settings.instance.active && !character_is_dead(character)) {
        float stud = world_stud(world), speed = vec3_length(mover_velocity(&character->state));
        review.center = character->state.position;
        review.reach = min_f(REACH_STUDS * stud + LOOKAHEAD_SECONDS * speed, MOST_REACH_STUDS * stud);
        phys_gather(world->physics, aabb_around(review.center, vec3_splat(review.reach / OWNER_SHARE)),
                    (PhysFilter){UINT32_MAX, UINT32_MAX, .flags = PHYS_IN_EVERY_GROUP}, consider, &review);
    }
    for (InstanceId *id = player->nearest; id < player->nearest + PLAYER_MAX_NEAR; *id++ = NO_INSTANCE) {
        Part *part = world_part(world, *id);
        if (part && is_held_by(part, player) && !is_among_nearest(&review, part))
            ownership_choose(world, part, OWNERSHIP_AUTO, NULL);
    }
    Mechanism mechanism;
    for (uint32_t i = 0; i < review.count; i++) {
        Part *part = review.nearest[i].part;
        if (!is_held_by(part, player) && mechanism_find(world, part, &mechanism, NULL) && may_take(&review, &mechanism))
            mechanism_assign(world, &mechanism, part, OWNERSHIP_AUTO, player);
        if (is_held_by(part, player)) player->nearest[i] = part->instance.id;
    }
}

void nearest_owner_step(World *world, const Instance *players) {
    if (!world->assemblies->has_auto_owned) return;
    world_flush(world);
    world_each_child(world, child, players)
        if (child->class == &player_class && (((Player *)child)->session + world->tick) % REVIEW_TICKS == 0)
            review_player(world, (Player *)child);
}
