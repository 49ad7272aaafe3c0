/* Orders, and progress along a route. */
#include "server/game/paths/state.h"

#include "world/assembly.h"
#include "world/character/forces.h"

enum {
    STUCK_TICKS = 45, /* without getting nearer, before it plans again */
    MAX_STRIKES = 4,
    MAX_STRIKES_IN_A_CROWD = 20,
    RETRY_TICKS = TICKS_PER_SECOND, /* of a follower that found no way */
};

/* In radii. */
#define AT_END 0.1f
#define AT_WAYPOINT 0.25f
#define JOSTLED 2.5f
#define JUMPED 3.0f
#define STUCK_AREA 4.0f

static Walk *new_walk(Paths *paths, World *world, Character *character) {
    if (!character->player.generation) seat_leave(world, character);
    uint32_t index = paths->vacant.count ? array_pop(&paths->vacant) : paths->walks.count;
    if (index == paths->walks.count) array_push(&paths->walks, (Walk){0});
    paths->walks.items[index] = (Walk){character->settings.instance.id, .wanted = true, .jumps = character->jumps};
    character->steering = (Steering){STEER_PATH, .nearest = INFINITY, .walk = index};
    return &paths->walks.items[index];
}

/* A script may give an order in every tick. */
static Walk *walk_for(Paths *paths, World *world, Character *character, InstanceId target) {
    uint32_t index = character->steering.walk;
    bool own = index < paths->walks.count &&
               instance_id_equal(paths->walks.items[index].character, character->settings.instance.id);
    if (!own) return new_walk(paths, world, character);
    Walk *walk = &paths->walks.items[index];
    if (character->steering.kind == STEER_PATH && instance_id_equal(walk->target, target)) return walk;
    paths_cancel(paths, walk);
    array_free(&walk->route);
    *walk = (Walk){0};
    array_push(&paths->vacant, index);
    return new_walk(paths, world, character);
}

/* What was planned for a goal that has moved this far is of no more use. */
static bool is_far(const Character *character, Vec3 from, Vec3 to, float share) {
    return vec3_distance(from, to) > walk_radius(character) + share * vec3_distance(character->state.position, to);
}

void paths_walk_to(Paths *paths, World *world, Character *character, Vec3 point) {
    Walk *walk = walk_for(paths, world, character, NO_INSTANCE);
    point = world_flatten(world, point);
    if (vec3_equal(point, walk->goal.point)) return;
    if (is_far(character, walk->goal.point, point, 0.25f)) {
        paths_cancel(paths, walk);
        walk_drop_route(walk);
        walk->slow = false;
        walk->strikes = 0;
    }
    walk->goal.point = point;
    walk->failure = ENDING_NONE;
    walk->wanted = true;
}

void paths_follow(Paths *paths, World *world, Character *character, const Instance *target, float distance) {
    Walk *walk = walk_for(paths, world, character, target->id);
    walk->target = target->id;
    walk->distance = distance;
    walk_find_target(world, walk, character);
}

bool walk_find_target(const World *world, Walk *walk, const Character *character) {
    const Instance *target = world_instance(world, walk->target);
    if (!target || !target->active) return false;
    float own = walk_radius(character), reach;
    if (target->class == &character_class) {
        walk->goal.point = ((const Character *)target)->state.position;
        reach = walk_radius((const Character *)target);
    } else {
        const Part *part = (const Part *)target;
        Pose pose = world_part_pose(world, part);
        PhysShape shape = part_shape(part);
        walk->goal.point = world_flatten(world, pose.position);
        walk->goal.beside = walk->target;
        reach = vec3_length(world_flatten(world, level(aabb_half(phys_shape_bounds(&shape, pose)))));
    }
    walk->goal.within = walk->distance < 0 ? reach + 2 * own : max_f(walk->distance, own / 2);
    return true;
}

static bool is_at_waypoint(const World *world, const Walk *walk, const Character *character) {
    const MoverState *state = &character->state;
    const Waypoint *end = &walk->route.items[walk->next];
    Vec3 way = vec3_sub(end->position, state->position);
    float radius = walk_radius(character), height = character->settings.params.height;
    bool last = walk->next + 1 == walk->route.count, footed = state->grounded || state->state == STATE_SWIMMING;
    if (fabsf(way.y) > (end->travel == BY_DIVE ? radius : height / 2)) return false;
    if (end->travel == BY_JUMP) return jump_has_landed(&walk->leap, state) && vec3_length(level(way)) < JUMPED * radius;
    if (end->travel == BY_CLIMB) return footed && vec3_dot(way, end->way) < AT_WAYPOINT * radius;
    if (end->travel == BY_DROP) return footed && vec3_length(level(way)) < radius;
    if (end->travel == BY_DIVE) return vec3_length(level(way)) < radius;
    bool takes_off = !last && end[1].travel == BY_JUMP;
    if (takes_off && !footed) return false;
    float near = last || takes_off ? AT_END * radius
                                   : max_f(AT_WAYPOINT * radius, vec3_length(level(state->velocity)) * TICK_SECONDS);
    if (!last && end[1].travel == BY_WALK && walk_is_jostled(world, character)) near = JOSTLED * radius;
    /* Far from the origin, floats are coarse. */
    return vec3_length(level(way)) <= near + 2e-7f * vec3_greatest(vec3_abs(end->position));
}

/* False once it has tried often enough at one spot. Without speed or control it only waits. */
static bool watch_progress(const World *world, Walk *walk, Character *character) {
    Steering *steering = &character->steering;
    const MoverState *state = &character->state;
    const Waypoint *end = &walk->route.items[walk->next];
    float distance = vec3_distance(end->position, state->position), speed = character->settings.params.walk_speed;
    bool climbs = (end->travel == BY_CLIMB && state->state == STATE_CLIMBING && state->velocity.y > 0) ||
                  (walk->leap.launched && !jump_has_landed(&walk->leap, state) && state->state <= STATE_FALLING);
    bool waits = speed <= 0 || state->state >= STATE_SEATED || !mover_allows(state, STATE_RUNNING);
    if (climbs || waits || distance < steering->nearest - min_f(AT_END * walk_radius(character), speed / 20))
        steering->nearest = distance, steering->stuck_ticks = 0;
    if (++steering->stuck_ticks < STUCK_TICKS) return true;
    if (vec3_distance(walk->stuck_at, state->position) > STUCK_AREA * walk_radius(character))
        walk->strikes = 0, walk->stuck_at = state->position;
    walk_drop_route(walk);
    return ++walk->strikes < (world->crowd->blocker_count ? MAX_STRIKES_IN_A_CROWD : MAX_STRIKES);
}

static Ending go_on(Paths *paths, World *world, Walk *walk, Character *character, MoverInput *input) {
    if (walk->jumps != character->jumps) walk_drop_route(walk);
    walk->jumps = character->jumps;
    while (walk->route.count && is_at_waypoint(world, walk, character)) {
        character->steering.nearest = INFINITY;
        walk->leap = (Leap){0};
        if (++walk->next < walk->route.count) continue;
        walk->route.count = 0;
        return walk->partial ? ENDING_NO_WAY : ENDING_THERE;
    }
    /* A jump that went wrong counts as being stuck. */
    if (walk->route.count && jump_has_landed(&walk->leap, &character->state))
        character->steering.stuck_ticks = STUCK_TICKS, character->steering.nearest = 0;
    if (walk->route.count && !watch_progress(world, walk, character)) return ENDING_STUCK;
    if (walk->route.count) walk_steer(paths, world, walk, character, input);
    return ENDING_NONE;
}

/* It tells of each change once: having caught up, or having no way. */
static Ending keep_following(const World *world, Walk *walk, const Character *character, Ending ending) {
    Vec3 way = vec3_sub(walk->goal.point, character->state.position);
    float radius = walk_radius(character), gap = vec3_length(level(way)) - walk->goal.within;
    float height = character->settings.params.height;
    bool level_with =
        fabsf(way.y) < (character->state.state == STATE_SWIMMING ? height / 2 : 2 * height) + walk->goal.within;
    bool last_leg = walk->route.count && walk->next + 1 == walk->route.count && !walk->partial &&
                    walk->route.items[walk->next].travel == BY_WALK;
    if (last_leg && gap <= 0 && level_with) walk->route.count = 0, ending = ENDING_THERE;
    if (ending == ENDING_THERE && gap > radius) walk->wanted = true, ending = ENDING_NONE;
    if (ending > ENDING_THERE) walk->wanted = false, walk->strikes = 0, walk->retry_tick = world->tick + RETRY_TICKS;
    Ending news = ending == walk->told ? ENDING_NONE : ending;
    if (ending) walk->told = ending;
    if (walk->told == ENDING_THERE &&
        (gap > radius || (!level_with && is_far(character, walk->planned.point, walk->goal.point, 0)))) {
        walk->wanted = true;
        walk->told = ENDING_NONE;
    }
    if (walk->route.count && !walk->partial && walk->told == ENDING_NO_WAY) walk->told = ENDING_NONE;
    if (walk->route.count) walk->wanted |= is_far(character, walk->planned.point, walk->goal.point, 0.1f);
    if (walk->retry_tick == world->tick) walk->wanted = true;
    return news;
}

/* Ways are not planned on a deck that is under way. */
static bool is_aboard_with_target(const World *world, const Walk *walk, const Character *character) {
    const Character *other = world_character(world, walk->target);
    const Part *deck = character->state.grounded ? world_part(world, character->state.ground) : NULL;
    const Part *theirs = other ? character_floor(world, other) : world_part(world, walk->target);
    return deck && theirs && world_part_root(world, deck) == world_part_root(world, theirs) &&
           probe_is_moving(world, deck);
}

/* It plans again as soon as that no longer holds. */
static Ending go_straight(Paths *paths, const World *world, Walk *walk, const Character *character, MoverInput *input) {
    Vec3 way = level(vec3_sub(walk->goal.point, character->state.position));
    float gap = vec3_length(way) - walk->goal.within;
    paths_cancel(paths, walk);
    walk_drop_route(walk);
    walk->wanted = false;
    walk->retry_tick = world->tick + 1;
    if (gap > (walk->told == ENDING_THERE ? walk_radius(character) : 0)) {
        input_set_move(input, vec3_unit(way));
        walk->told = ENDING_NONE;
        return ENDING_NONE;
    }
    Ending news = walk->told == ENDING_THERE ? ENDING_NONE : ENDING_THERE;
    walk->told = ENDING_THERE;
    return news;
}

Ending paths_steer(Paths *paths, World *world, Character *character, MoverInput *input) {
    Walk *walk = &paths->walks.items[character->steering.walk];
    bool follows = walk->target.generation;
    Ending ending = walk->failure;
    walk->failure = ENDING_NONE;
    *input = (MoverInput){0};
    if (character_is_dead(character))
        ending = ENDING_DEAD;
    else if (follows && !walk_find_target(world, walk, character))
        ending = ENDING_LOST;
    else if (follows && is_aboard_with_target(world, walk, character))
        return go_straight(paths, world, walk, character, input);
    else if (!ending)
        ending = go_on(paths, world, walk, character, input);
    if (follows && ending < ENDING_LOST) return keep_following(world, walk, character, ending);
    /* That was of the point which it had before its last order. */
    if (ending < ENDING_STUCK &&
        vec3_distance(walk->planned.point, walk->goal.point) > AT_WAYPOINT * walk_radius(character))
        return ENDING_NONE;
    if (ending) character->steering.kind = STEER_NONE;
    return ending;
}
