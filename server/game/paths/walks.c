/* Orders, and steering along a route. */
#include "server/game/paths/state.h"

#include "base/random.h"
#include "world/assembly.h"
#include "world/character/crowd.h"

enum {
    JOSTLED_TICKS = 10, /* without getting nearer, before it tries to get past other characters, */
    STUCK_TICKS = 45,   /* and before it plans again */
    MAX_STRIKES = 4,
    MAX_STRIKES_IN_A_CROWD = 20,
    RETRY_TICKS = TICKS_PER_SECOND, /* of a follower that found no way */
};

/* In radii. */
#define AT_END 0.1f
#define AT_WAYPOINT 0.25f
#define JOSTLED 2.5f
#define STUCK_AREA 4.0f

#define CAREFUL 0.35f /* of its speed, at a brink, a ladder or a sharp turn */

static float radius_of(const Character *character) { return mover_capsule(&character->settings.params).half.x; }

static Walk *new_walk(Paths *paths, Character *character) {
    uint32_t index = paths->vacant.count ? array_pop(&paths->vacant) : paths->walks.count;
    if (index == paths->walks.count) array_push(&paths->walks, (Walk){0});
    paths->walks.items[index] = (Walk){character->settings.instance.id, .wanted = true, .jumps = character->jumps};
    character->steering = (Steering){STEER_PATH, .nearest = INFINITY, .walk = index};
    return &paths->walks.items[index];
}

/* A script may give an order in every tick. */
static Walk *walk_for(Paths *paths, Character *character, InstanceId target) {
    uint32_t index = character->steering.walk;
    bool own = index < paths->walks.count &&
               instance_id_equal(paths->walks.items[index].character, character->settings.instance.id);
    if (!own) return new_walk(paths, character);
    Walk *walk = &paths->walks.items[index];
    if (character->steering.kind == STEER_PATH && instance_id_equal(walk->target, target)) return walk;
    paths_cancel(paths, walk);
    array_free(&walk->route);
    *walk = (Walk){0};
    array_push(&paths->vacant, index);
    return new_walk(paths, character);
}

/* What was planned for a goal that has moved this far is of no more use. */
static bool is_far(const Character *character, Vec3 from, Vec3 to, float share) {
    return vec3_distance(from, to) > radius_of(character) + share * vec3_distance(character->state.position, to);
}

void paths_walk_to(Paths *paths, World *world, Character *character, Vec3 point) {
    Walk *walk = walk_for(paths, character, NO_INSTANCE);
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
    Walk *walk = walk_for(paths, character, target->id);
    walk->target = target->id;
    walk->distance = distance;
    walk_find_target(world, walk, character);
}

bool walk_find_target(const World *world, Walk *walk, const Character *character) {
    const Instance *target = world_instance(world, walk->target);
    if (!target || !target->active) return false;
    float own = radius_of(character), reach;
    if (target->class == &character_class) {
        walk->goal.point = ((const Character *)target)->state.position;
        reach = radius_of((const Character *)target);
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

static float corner_speed(const Walk *walk, Vec3 way) {
    if (walk->next + 1 == walk->route.count) return 0;
    const Waypoint *end = &walk->route.items[walk->next];
    if (end->gait != GAIT_WALK || end[1].gait != GAIT_WALK) return CAREFUL;
    return max_f(vec3_dot(vec3_unit(way), vec3_unit(level(vec3_sub(end[1].position, end->position)))), CAREFUL);
}

static bool is_jostled(const World *world, const Character *character) {
    return world->crowd->by_x.count && !world->def.flat && character->steering.stuck_ticks > JOSTLED_TICKS;
}

static bool is_at_waypoint(const World *world, const Walk *walk, const Character *character) {
    const MoverState *state = &character->state;
    const Waypoint *end = &walk->route.items[walk->next];
    Vec3 way = vec3_sub(end->position, state->position);
    float radius = radius_of(character), height = character->settings.params.height;
    bool last = walk->next + 1 == walk->route.count, footed = state->grounded || state->state == STATE_SWIMMING;
    if (fabsf(way.y) > height / 2 && state->state != STATE_SWIMMING) return false;
    if (end->gait == GAIT_CLIMB) return footed && vec3_dot(way, end->way) < AT_WAYPOINT * radius;
    if (end->gait == GAIT_DROP) return footed && vec3_length(level(way)) < radius;
    float near =
        last ? AT_END * radius : max_f(AT_WAYPOINT * radius, vec3_length(level(state->velocity)) * TICK_SECONDS);
    if (!last && end[1].gait == GAIT_WALK && is_jostled(world, character)) near = JOSTLED * radius;
    /* Far from the origin, floats are coarse. */
    return vec3_length(level(way)) <= near + 2e-7f * vec3_greatest(vec3_abs(end->position));
}

/* Mostly to the right, so that two who meet pass each other; and now and then back, which loosens a jam. */
static Vec3 sidestep(Paths *paths, World *world, const Character *character, Vec3 move) {
    static const float turns[][2] = {{0.5f, 1}, {0.5f, 1}, {0, 1}, {-1, 0.5f}, {0.5f, -1}};
    Random random = {map_key(character->steering.walk, (uint32_t)(world->tick / JOSTLED_TICKS))};
    const float *turn = turns[random_below(&random, COUNT_OF(turns))];
    Vec3 ahead = vec3_unit(move),
         way = vec3_unit(vec3_add_scaled(vec3_scale(ahead, turn[0]), vec3_cross(ahead, UP), turn[1]));
    Surveyor *checker = paths_checker(paths, world, character);
    Vec3 position = character->state.position;
    Stand stand;
    bool safe =
        survey_stand(checker, position, checker->radius, &stand) &&
        survey_walk(checker, &stand, vec3_add_scaled(position, way, checker->radius), true).outcome != OUTCOME_BRINK;
    return safe ? way : move;
}

static void steer(Paths *paths, World *world, const Walk *walk, const Character *character, MoverInput *input) {
    const MoverParams *params = &character->settings.params;
    const Waypoint *end = &walk->route.items[walk->next];
    Vec3 to = vec3_sub(end->position, character->state.position), way = level(to);
    if (end->gait == GAIT_CLIMB) {
        input_set_move(
            input, survey_climbing_move(end[-1].position, end->way, character->state.position, radius_of(character)));
        return;
    }
    float distance = vec3_length(way), top = max_f(params->walk_speed, 1e-6f), corner = corner_speed(walk, way) * top;
    float speed = min_f(sqrtf(corner * corner + params->ground_deceleration * distance),
                        distance * TICKS_PER_SECOND / (corner > 0 ? 1 : 2));
    if (end->gait == GAIT_DROP) speed = min_f(speed, CAREFUL * top);
    Vec3 move = vec3_scale(vec3_unit(way), min_f(speed / top, 1));
    if (end->gait == GAIT_DROP && character->state.grounded && to.y < -radius_of(character) / 2)
        move = vec3_scale(vec3_unit(level(vec3_sub(end->position, end[-1].position))), CAREFUL);
    /* In the air a move only accelerates, so it steers against what it has too much of. */
    if (character->state.state == STATE_FALLING && end->gait == GAIT_DROP)
        move = vec3_scale(vec3_sub(vec3_limit_length(vec3_scale(way, 4), speed), level(character->state.velocity)),
                          1 / top);
    if (is_jostled(world, character)) move = sidestep(paths, world, character, move);
    input_set_move(input, move);
    if (character->state.state == STATE_SWIMMING) input_set_look(input, way);
    if (character->state.state == STATE_SWIMMING && fabsf(to.y) > radius_of(character) / 4)
        input->buttons |= to.y > 0 ? BUTTON_JUMP : distance < fabsf(to.y) ? BUTTON_SNEAK : 0;
}

/* False once it has tried often enough at one spot. Without speed or control it only waits. */
static bool watch_progress(const World *world, Walk *walk, Character *character) {
    Steering *steering = &character->steering;
    const MoverState *state = &character->state;
    const Waypoint *end = &walk->route.items[walk->next];
    float distance = vec3_distance(end->position, state->position), speed = character->settings.params.walk_speed;
    bool climbs = end->gait == GAIT_CLIMB && state->state == STATE_CLIMBING && state->velocity.y > 0;
    bool waits = speed <= 0 || state->state >= STATE_SEATED || !mover_allows(state, STATE_RUNNING);
    if (climbs || waits || distance < steering->nearest - min_f(AT_END * radius_of(character), speed / 20))
        steering->nearest = distance, steering->stuck_ticks = 0;
    if (++steering->stuck_ticks < STUCK_TICKS) return true;
    if (vec3_distance(walk->stuck_at, state->position) > STUCK_AREA * radius_of(character))
        walk->strikes = 0, walk->stuck_at = state->position;
    walk_drop_route(walk);
    return ++walk->strikes < (world->crowd->by_x.count ? MAX_STRIKES_IN_A_CROWD : MAX_STRIKES);
}

static Ending go_on(Paths *paths, World *world, Walk *walk, Character *character, MoverInput *input) {
    if (walk->jumps != character->jumps) walk_drop_route(walk);
    walk->jumps = character->jumps;
    while (walk->route.count && is_at_waypoint(world, walk, character)) {
        character->steering.nearest = INFINITY;
        if (++walk->next < walk->route.count) continue;
        walk->route.count = 0;
        return ENDING_THERE;
    }
    if (walk->route.count && !watch_progress(world, walk, character)) return ENDING_STUCK;
    if (walk->route.count) steer(paths, world, walk, character, input);
    return ENDING_NONE;
}

/* It tells of each change once: having caught up, or having no way. */
static Ending keep_following(const World *world, Walk *walk, const Character *character, Ending ending) {
    Vec3 way = vec3_sub(walk->goal.point, character->state.position);
    float radius = radius_of(character), gap = vec3_length(level(way)) - walk->goal.within;
    bool level_with = fabsf(way.y) < 2 * character->settings.params.height + walk->goal.within;
    bool last_leg = walk->route.count && walk->next + 1 == walk->route.count;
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
    if (walk->route.count && walk->told == ENDING_NO_WAY) walk->told = ENDING_NONE;
    if (walk->route.count) walk->wanted |= is_far(character, walk->planned.point, walk->goal.point, 0.1f);
    if (walk->retry_tick == world->tick) walk->wanted = true;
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
    else if (!ending)
        ending = go_on(paths, world, walk, character, input);
    if (follows && ending < ENDING_LOST) return keep_following(world, walk, character, ending);
    /* That was of the point which it had before its last order. */
    if (ending < ENDING_STUCK &&
        vec3_distance(walk->planned.point, walk->goal.point) > AT_WAYPOINT * radius_of(character))
        return ENDING_NONE;
    if (ending) character->steering.kind = STEER_NONE;
    return ending;
}
