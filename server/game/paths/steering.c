/* The input that takes a character along one leg of its route, and past other characters. */
#include "server/game/paths/state.h"

#include "base/random.h"
#include "world/assembly.h"
#include "world/character/crowd.h"
#include "world/water.h"

enum { LEAP_OUT_TICKS = 8 /* for which a swimmer is held up by a bank */ };

#define CAREFUL 0.35f      /* of its speed, at a brink, a ladder or a sharp turn */
#define AVOID_SECONDS 0.4f /* that it looks ahead for others */
#define BERTH 1.25f        /* of the two radii, that it tries to pass at */

static float corner_speed(const Walk *walk, Vec3 way) {
    const Waypoint *end = &walk->route.items[walk->next];
    if (walk->next + 1 == walk->route.count || end[1].travel == BY_JUMP) return 0;
    if (end->travel != BY_WALK || end[1].travel != BY_WALK) return CAREFUL;
    return max_f(vec3_dot(vec3_unit(way), vec3_unit(level(vec3_sub(end[1].position, end->position)))), CAREFUL);
}

static Outcome try_step(Paths *paths, World *world, const Character *character, Vec3 way, bool slides) {
    Surveyor *checker = paths_checker(paths, world, character);
    Vec3 position = character->state.position;
    Stand stand;
    if (!survey_stand(checker, position, checker->radius, &stand)) return OUTCOME_BRINK;
    return survey_walk(checker, &stand, vec3_add_scaled(position, vec3_unit(way), checker->radius), slides).outcome;
}

/* Mostly to the right, so that two who meet pass each other; and now and then back, which loosens a jam. */
static Vec3 sidestep(Paths *paths, World *world, const Character *character, Vec3 move) {
    static const float turns[][2] = {{0.5f, 1}, {0.5f, 1}, {0, 1}, {-1, 0.5f}, {0.5f, -1}};
    Random random = {map_key(character->steering.walk, (uint32_t)(world->tick / JOSTLED_TICKS))};
    const float *turn = turns[random_below(&random, COUNT_OF(turns))];
    Vec3 ahead = vec3_unit(move),
         way = vec3_unit(vec3_add_scaled(vec3_scale(ahead, turn[0]), vec3_cross(ahead, UP), turn[1]));
    return try_step(paths, world, character, way, true) != OUTCOME_BRINK ? way : move;
}

/* The speed to its right at which it would clear another by the time that they are nearest. */
static float speed_to_miss(const Character *own, const Character *other, Vec3 velocity, Vec3 right, float distance) {
    Vec3 offset = level(vec3_sub(other->state.position, own->state.position));
    Vec3 closing = vec3_sub(velocity, level(other->state.velocity));
    float berth = BERTH * (walk_radius(own) + walk_radius(other));
    float seconds = clamp_f(vec3_dot(offset, closing) / max_f(vec3_length_squared(closing), 1e-6f), 0, AVOID_SECONDS);
    Vec3 miss = vec3_add_scaled(offset, closing, -seconds);
    float ahead = vec3_dot(offset, vec3_unit(velocity)), lacking = berth - vec3_length(miss);
    if (lacking <= 0 || ahead < -berth / 2 || (ahead > distance && vec3_is_zero(other->state.velocity))) return 0;
    /* Head on, both keep right. */
    return (vec3_dot(miss, right) > berth / 50 ? -lacking : lacking) / max_f(seconds, AVOID_SECONDS / 8);
}

/* It gives way less as it nears the end of its leg, so that it still gets there. */
static Vec3 avoid_others(Paths *paths, World *world, const Walk *walk, const Character *character, Vec3 move,
                         float distance) {
    const Crowd *crowd = world->crowd;
    const MoverParams *params = &character->settings.params;
    Vec3 velocity = vec3_scale(move, params->walk_speed), right = vec3_unit(vec3_cross(move, UP));
    Aabb box =
        aabb_grown(aabb_around(character->state.position, vec3(0, params->height / 4, 0)), walk_radius(character));
    box = aabb_swept(box, vec3_scale(velocity, 2 * AVOID_SECONDS));
    Vec3 sides = vec3_scale(vec3(1, 0, 1), AVOID_SECONDS * params->walk_speed / 2);
    box = (Aabb){vec3_sub(box.min, sides), vec3_add(box.max, sides)};
    uint32_t near[CROWD_MAX_NEAR],
        count = crowd_grid_find(&crowd->grid, crowd->shapes.items, box, 0, 0, near, CROWD_MAX_NEAR);
    float aside = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Character *other = crowd->members.items[near[i]];
        if (other != character && !character_is_dead(other) &&
            !instance_id_equal(other->settings.instance.id, walk->target))
            aside += speed_to_miss(character, other, velocity, right, distance);
    }
    float share = clamp_f(distance / (2 * walk_radius(character)) - 0.5f, 0, 1), speed = vec3_length(velocity);
    if (aside * share == 0 || speed <= 0) return move;
    Vec3 way = vec3_unit(vec3_add_scaled(velocity, right, share * clamp_f(aside, -1.5f * speed, 1.5f * speed)));
    return try_step(paths, world, character, way, false) == OUTCOME_THERE ? vec3_scale(way, vec3_length(move)) : move;
}

/* Jump rises, and at the surface leaps out. */
static void swim(Paths *paths, World *world, const Character *character, Vec3 to, MoverInput *input) {
    float radius = walk_radius(character);
    input_set_look(input, level(to));
    if (to.y < -radius / 4 && vec3_length(level(to)) < -2 * to.y) input->buttons |= BUTTON_SNEAK;
    if (to.y <= radius / 4) return;
    Surveyor *checker = paths_checker(paths, world, character);
    probe_begin(&checker->mover, NO_INSTANCE, &checker->params, character->state.position);
    if (character->steering.stuck_ticks > LEAP_OUT_TICKS ||
        probe_water(&checker->mover, vec3_add_scaled(character->state.position, UP, radius / 2)))
        input->buttons |= BUTTON_JUMP;
}

/* The velocity of the belt, floor or current that takes it along. */
static Vec3 drift_of(Paths *paths, World *world, const Character *character) {
    const MoverState *state = &character->state;
    if (state->state != STATE_SWIMMING) return state->grounded ? level(state->carried) : VEC3_ZERO;
    Surveyor *checker = paths_checker(paths, world, character);
    probe_begin(&checker->mover, NO_INSTANCE, &checker->params, state->position);
    const Part *water = probe_water(&checker->mover, vec3_add_scaled(state->position, UP, -checker->params.height / 4));
    return water ? world_flatten(world, level(water_current(water, probe_pose(world, water).orientation))) : VEC3_ZERO;
}

/* It cancels the drift first, and goes on with what speed it has left, which is the t of |t·way - drift| = 1. Both are
 * shares of its top speed. */
static Vec3 against_drift(Vec3 move, Vec3 drift) {
    Vec3 way = vec3_unit(move);
    float along = vec3_dot(drift, way), room = 1 - vec3_length_squared(drift) + along * along;
    if (vec3_is_zero(drift) || room <= 0 || along + sqrtf(room) <= 0) return move;
    float most = along + sqrtf(room), wanted = vec3_length(move);
    return vec3_add_scaled(vec3_neg(drift), way, wanted > 0.99f ? most : min_f(wanted, most));
}

static Vec3 move_to_drop(const Character *character, const Waypoint *end, Vec3 move, float speed) {
    const MoverState *state = &character->state;
    Vec3 to = vec3_sub(end->position, state->position),
         out = vec3_unit(level(vec3_sub(end->position, end[-1].position)));
    /* It has taken hold of a ladder on its way over the edge. */
    if (state->state == STATE_CLIMBING) return vec3_neg(state->facing);
    if (state->grounded && to.y < -walk_radius(character) / 2) return vec3_scale(out, CAREFUL);
    if (state->state != STATE_FALLING) return move;
    /* In the air a move only accelerates, so it steers against what it has too much of. */
    return vec3_scale(vec3_sub(vec3_limit_length(vec3_scale(level(to), 4), speed), level(state->velocity)),
                      1 / max_f(character->settings.params.walk_speed, 1e-6f));
}

void walk_steer(Paths *paths, World *world, Walk *walk, const Character *character, MoverInput *input) {
    const MoverParams *params = &character->settings.params;
    const MoverState *state = &character->state;
    const Waypoint *end = &walk->route.items[walk->next];
    Vec3 to = vec3_sub(end->position, state->position), way = level(to);
    if (end->travel == BY_JUMP) {
        *input = jump_steer(world, params, state, end->position, &walk->leap);
        return;
    }
    if (end->travel == BY_CLIMB) {
        input_set_move(input,
                       survey_climbing_move(end[-1].position, end->way, state->position, walk_radius(character)));
        return;
    }
    float distance = vec3_length(way), top = max_f(params->walk_speed, 1e-6f), corner = corner_speed(walk, way) * top;
    float speed = min_f(sqrtf(corner * corner + params->ground_deceleration * distance),
                        distance * TICKS_PER_SECOND / (corner > 0 ? 1 : 2));
    if (end->travel == BY_DROP) speed = min_f(speed, CAREFUL * top);
    if (state->state == STATE_SWIMMING) top = max_f(params->swim_speed, 1e-6f);
    Vec3 move = vec3_scale(vec3_unit(way), min_f(speed / top, 1));
    if (end->travel == BY_DROP) move = move_to_drop(character, end, move, speed);
    if (walk_is_jostled(world, character))
        move = sidestep(paths, world, character, move);
    else if (end->travel == BY_WALK && state->grounded && !world->def.flat && world->crowd->members.count > 1)
        move = avoid_others(paths, world, walk, character, move, distance);
    if (end->travel != BY_DROP) move = against_drift(move, vec3_scale(drift_of(paths, world, character), 1 / top));
    input_set_move(input, move);
    if (state->state == STATE_SWIMMING) swim(paths, world, character, to, input);
}
