#include "server/game/paths/jumps.h"

#include "world/classes/containers.h"

enum { MAX_RADII = 32, LEDGE_RADII = 3, MAX_TICKS = 4 * TICKS_PER_SECOND, WORK_STEP = 8 };

#define DROP_HEIGHTS 4.0f
#define PERCH 0.6f       /* radii above its feet that its round end may still get it onto an edge */
#define NEAR_ENOUGH 2.0f /* radii from where it aimed */

static float pull_of(const World *world, const MoverParams *params) {
    return -world_workspace(world)->gravity.y * params->gravity_scale;
}

float jump_height(const World *world, const MoverParams *params, uint16_t disabled) {
    float pull = pull_of(world, params);
    return pull > 0 && !(disabled >> STATE_JUMPING & 1) ? params->jump_power * params->jump_power / (2 * pull) : 0;
}

/* Until one that rises at `speed` comes down at `rise` above where it is: the later root of v·t - g·t²/2 = rise. */
static float flight_seconds(float pull, float speed, float rise) {
    return max_f((speed + sqrtf(max_f(speed * speed - 2 * pull * rise, 0))) / max_f(pull, 1e-6f), 2 * TICK_SECONDS);
}

/* It runs for as long as it takes to reach the speed that the jump needs. In the air it keeps that speed right. */
MoverInput jump_steer(const World *world, const MoverParams *params, const MoverState *state, Vec3 to, Leap *leap) {
    MoverInput input = {0};
    Vec3 way = level(vec3_sub(to, state->position)), move;
    float pull = pull_of(world, params), rise = to.y - state->position.y;
    leap->launched |= state->state == STATE_JUMPING;
    if (!leap->launched) {
        float top = max_f(params->walk_speed, 1e-6f);
        float speed = min_f(vec3_length(way) / flight_seconds(pull, params->jump_power, rise), top);
        move = vec3_scale(vec3_unit(way), speed / top);
        if ((float)leap->ticks * TICK_SECONDS * params->ground_acceleration >= speed || !state->grounded)
            input.buttons = BUTTON_JUMP;
    } else {
        Vec3 wanted = vec3_scale(way, 1 / flight_seconds(pull, state->velocity.y, rise));
        Vec3 excess = vec3_sub(level(state->velocity), wanted);
        bool under_ledge = rise > 0 && state->velocity.y > 0 && vec3_length(way) < LEDGE_RADII * params->radius;
        move = vec3_scale(wanted, 1 / max_f(params->air_speed, 1e-6f));
        if (vec3_dot(excess, way) > params->air_acceleration * TICK_SECONDS * vec3_length(way))
            move = vec3_unit(vec3_neg(excess));
        if (under_ledge) move = vec3_unit(way);
    }
    leap->ticks++;
    input_set_move(&input, move);
    input_set_look(&input, way);
    return input;
}

static bool floor_under(Surveyor *surveyor, Vec3 point, float reach, Vec3 *position) {
    Bump floor;
    if (!probe_ray(&surveyor->mover, point, vec3(0, -reach, 0), &floor) || !is_floor(&surveyor->mover, floor.normal))
        return false;
    *position =
        vec3_add_scaled(floor.point, UP, surveyor->params.height / 2 + surveyor->radius * (1 / floor.normal.y - 1));
    return true;
}

bool jump_find_landing(Surveyor *surveyor, const Stand *from, Vec3 way, bool brink, Vec3 *landing) {
    const MoverParams *params = &surveyor->params;
    const World *world = surveyor->mover.world;
    float height = jump_height(world, params, surveyor->disabled), radius = surveyor->radius;
    float drop = brink ? DROP_HEIGHTS * params->height : 0;
    if (height <= (brink ? 0 : params->step_height)) return false;
    float flight = flight_seconds(pull_of(world, params), params->jump_power, -drop);
    float range = brink ? min_f(max_f(params->walk_speed, params->air_speed) * flight + 3 * radius, MAX_RADII * radius)
                        : (LEDGE_RADII + 0.5f) * radius;
    Vec3 apex = vec3_add_scaled(from->position, UP, height - params->height / 2 + PERCH * radius), found;
    Bump wall;
    if (probe_ray(&surveyor->mover, apex, vec3_scale(way, range), &wall)) range = wall.distance - radius;
    bool crossed = false, lower = false;
    for (int radii = brink ? 1 : 2; (float)radii * radius <= range; radii++) {
        Vec3 over = vec3_add_scaled(apex, way, (float)radii * radius);
        bool floor = floor_under(surveyor, over, height + drop, &found);
        float rise = floor ? found.y - from->position.y : -INFINITY;
        if (brink ? crossed && rise > -params->height : rise > params->step_height) {
            /* Well onto it, if it goes on. */
            *landing = found;
            if (floor_under(surveyor, vec3_add_scaled(over, way, radius / 2), height + drop, &found) &&
                fabsf(found.y - landing->y) < radius)
                *landing = found;
            return true;
        }
        /* What lies far below is for a drop, unless that would miss it. */
        if (floor && crossed && !lower && radii > LEDGE_RADII) *landing = found;
        if (floor && crossed && !lower && radii > LEDGE_RADII) return true;
        lower |= floor && rise < -params->step_height;
        crossed |= rise < -params->step_height;
    }
    return false;
}

bool jump_succeeds(Surveyor *surveyor, Vec3 from, Vec3 to) {
    Mover *mover = &surveyor->mover;
    Stand stand;
    if (!survey_stand(surveyor, from, surveyor->radius, &stand)) return false;
    bool afloat = survey_is_afloat(&stand), swims = mover->swims;
    MoverState state = {stand.position, .facing = {0, 0, -1}, .disabled = surveyor->disabled, .grounded = !afloat,
                        .state = afloat ? STATE_SWIMMING : STATE_STANDING};
    Leap leap = {0};
    mover->swims = false;
    while (leap.ticks < MAX_TICKS && !jump_has_landed(&leap, &state) && state.state != STATE_CLIMBING &&
           (state.velocity.y >= 0 || state.position.y > min_f(to.y, from.y) - surveyor->params.height)) {
        MoverInput input = jump_steer(mover->world, &surveyor->params, &state, to, &leap);
        mover_step(mover, NO_INSTANCE, &surveyor->params, &input, NULL, &state);
        mover->work += WORK_STEP;
    }
    mover->swims = swims;
    probe_begin(mover, NO_INSTANCE, &surveyor->params, to);
    return jump_has_landed(&leap, &state) && fabsf(state.position.y - to.y) < surveyor->radius / 2 &&
           vec3_length(level(vec3_sub(state.position, to))) < NEAR_ENOUGH * surveyor->radius;
}
