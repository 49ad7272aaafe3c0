/* One tick of a character: what carries it, which way of moving applies, and the velocity that each gives. */
#include "world/assembly.h"
#include "world/character/probe.h"
#include "world/classes/containers.h"
#include "world/water.h"

enum { LADDER_RELEASE_TICKS = 15 };

/* It turns by 12° a tick. */
#define TURN_COSINE 0.9781476f
#define TURN_SINE 0.2079117f
#define LEAST_GRIP 0.3f     /* the cosine between its way and a ladder that it takes hold of */
#define LEAST_TRAVERSE 0.5f /* the sine of that angle from which it also climbs sideways */
#define FLOATING_UP 0.4f    /* of its swimming speed */
#define ABOARD_HEIGHTS 4.0f /* the reach of a jump */

typedef struct Tick {
    Mover *mover;
    const World *world;
    const MoverParams *params;
    MoverState *state;
    MoverInput input; /* neutral if it has no control */
    Vec3 wish;        /* where it wants to go, as a share of its speed */
    float pace;       /* of sprinting or sneaking */
    Vec3 gravity;
    Vec3 ridden, conveyor; /* how far its ground has moved it this tick, and the velocity of a belt under it */
    Vec3 shift;            /* to add to its own motion, for a blow that came partway through the tick */
    const Part *ground;
} Tick;

/* The anchor is the centre of the lower end, which keeps its distance from a floor that tilts. */
static Vec3 stem_of(const MoverParams *params) { return vec3(0, params->height / 2 - mover_capsule(params).half.x, 0); }

void mover_anchor(const World *world, const MoverParams *params, const Part *ground, MoverState *state) {
    state->ground = ground->instance.id;
    state->ground_pose = probe_pose(world, ground);
    state->anchor = pose_unapply(state->ground_pose, vec3_sub(state->position, stem_of(params)));
}

Vec3 mover_anchored_position(const MoverParams *params, const MoverState *state, Pose ground) {
    return vec3_add(pose_apply(ground, state->anchor), stem_of(params));
}

void mover_seat(const World *world, const MoverParams *params, const Part *seat, MoverState *state) {
    Pose pose = probe_pose(world, seat);
    state->position = world_flatten(world, pose_apply(pose, vec3(0, part_shape(seat).half.y + params->height / 2, 0)));
    state->facing = vec3_unit_or(level(quat_rotate(pose.orientation, vec3(0, 0, -1))), state->facing);
    state->velocity = VEC3_ZERO;
    state->state = STATE_SEATED;
    state->grounded = state->new_ground = state->rising = false;
    state->coyote_ticks = state->buffer_ticks = 0;
    mover_anchor(world, params, seat, state);
}

void mover_let_go(MoverState *state) {
    state->velocity = mover_velocity(state);
    state->carried = VEC3_ZERO;
    state->grounded = state->new_ground = false;
    if (state->state == STATE_CLIMBING) state->state = STATE_FALLING, state->ladder_ticks = LADDER_RELEASE_TICKS;
}

void mover_set_velocity(MoverState *state, Vec3 velocity) {
    state->velocity = vec3_sub(velocity, state->carried);
    if (state->velocity.y <= 1e-3f && state->state != STATE_CLIMBING) return;
    mover_let_go(state);
    state->coyote_ticks = 0;
}

static uint8_t ticks_of(float seconds) { return (uint8_t)roundf(seconds * TICKS_PER_SECOND); }
static bool has_control(const MoverState *state) { return state->state < STATE_SEATED; }
static bool is_pressed(const Tick *tick, unsigned button) { return tick->input.buttons & button; }

static Vec3 approach(Vec3 velocity, Vec3 goal, float acceleration) {
    Vec3 gap = vec3_sub(goal, velocity);
    float most = acceleration * TICK_SECONDS;
    return vec3_length_squared(gap) <= most * most ? goal : vec3_add(velocity, vec3_limit_length(gap, most));
}

/* States that were asked for outlast the moves below. One that is turned off is never entered. */
static void enter(MoverState *state, CharacterState next) {
    if (!has_control(state)) return;
    if (mover_allows(state, next))
        state->state = next;
    else if (next == STATE_STANDING && mover_allows(state, STATE_RUNNING))
        state->state = STATE_RUNNING;
    else if (state->state >= STATE_CLIMBING || !mover_allows(state, state->state))
        state->state = mover_allows(state, STATE_STANDING) ? STATE_STANDING : STATE_FALLING;
}

static void ride(Tick *tick) {
    MoverState *state = tick->state;
    if (!state->grounded && state->state != STATE_CLIMBING) return;
    const Part *ground = tick->ground;
    if (ground && !pose_equal(probe_pose(tick->world, ground), state->ground_pose)) {
        Pose pose = probe_pose(tick->world, ground);
        Vec3 position = world_flatten(tick->world, mover_anchored_position(tick->params, state, pose));
        Vec3 facing = quat_rotate(pose.orientation, quat_unrotate(state->ground_pose.orientation, state->facing));
        tick->ridden = vec3_sub(position, state->position);
        state->position = position;
        state->facing = vec3_unit_or(level(facing), state->facing);
        state->ground_pose = pose;
    }
    if (ground && state->grounded && !vec3_is_zero(part_rare(ground)->surface_velocity)) {
        Vec3 belt = quat_rotate(state->ground_pose.orientation, part_rare(ground)->surface_velocity);
        tick->conveyor = world_flatten(tick->world, level(belt));
    }
    Vec3 carried = vec3_add_scaled(tick->conveyor, tick->ridden, TICKS_PER_SECOND);
    if (state->new_ground || !ground)
        state->velocity = vec3_sub(state->velocity, level(vec3_sub(carried, state->carried)));
    state->carried = carried;
    state->new_ground = false;
}

/* Over the moving assembly that it jumped from, it is moved from where that has taken it, and `fall` takes the
 * difference back. It flies as it would have, but meets the walls of a train at its speed within the train. */
static void keep_aboard(Tick *tick) {
    MoverState *state = tick->state;
    const MoverParams *params = tick->params;
    if (!tick->ground || state->grounded || (state->state != STATE_JUMPING && state->state != STATE_FALLING)) return;
    Pose pose = probe_pose(tick->world, tick->ground);
    if (pose_equal(pose, state->ground_pose)) return;
    Vec3 to = mover_anchored_position(params, state, pose), drift = level(state->velocity);
    Vec3 shift = world_flatten(tick->world, level(vec3_sub(to, state->position)));
    float keeping_up = vec3_length(drift) + params->air_speed * params->sprint_multiplier;
    if (vec3_distance(drift, vec3_scale(shift, TICKS_PER_SECOND)) > keeping_up) return;
    /* Near the axis of a turntable the floor has no one velocity over a jump, and steering by it would gain speed. */
    float reach = ABOARD_HEIGHTS * params->height;
    Quat turn = quat_mul(pose.orientation, quat_inverse(state->ground_pose.orientation));
    if (2 * fabsf(turn.y) * reach >= vec3_length(shift)) return;
    Bump below;
    to = vec3_add(state->position, shift);
    if (!probe_ray(tick->mover, to, vec3(0, -reach, 0), &below) || !below.part ||
        world_part_root(tick->world, below.part) != world_part_root(tick->world, tick->ground))
        return;
    tick->ridden = shift;
    state->position = to;
}

/* A part that has pushed it has already taken it some of the way that it was going. */
static Vec3 motion_left(const Tick *tick, Vec3 motion) {
    Vec3 pushed = tick->mover->pushed;
    if (!vec3_is_zero(tick->shift)) motion = vec3_add(motion, tick->shift);
    if (vec3_length_squared(pushed) < 1e-12f) return motion;
    return vec3_add_scaled(motion, pushed, -clamp_f(vec3_dot(motion, pushed) / vec3_length_squared(pushed), 0, 1));
}

static void hold(Tick *tick, const Part *part) {
    tick->state->new_ground |= part != tick->ground || !(tick->state->grounded || tick->state->state == STATE_CLIMBING);
    tick->ground = part;
}

static void take_floor(Tick *tick, const Slide *slide) {
    MoverState *state = tick->state;
    hold(tick, slide->floor.part);
    if (!state->grounded) state->landing_speed = max_f(tick->gravity.y * TICK_SECONDS - state->velocity.y, 0);
    state->grounded = true;
    state->velocity.y = 0;
    state->foothold = max_f(slide->floor.point.y - (slide->position.y - tick->mover->capsule.half.y), 0);
    state->coyote_ticks = ticks_of(tick->params->coyote_time);
    enter(state, vec3_is_zero(state->velocity) ? STATE_STANDING : STATE_RUNNING);
}

/* One that walks off a ledge over a ladder turns round and takes hold of that, and so goes on down it. */
static bool mount_ladder_below(Tick *tick) {
    MoverState *state = tick->state;
    Mover *mover = tick->mover;
    float radius = mover->capsule.half.x;
    Vec3 lower = vec3_add_scaled(state->position, UP, -2 * radius);
    Bump ladder;
    if (!has_control(state) || !mover_allows(state, STATE_CLIMBING) ||
        !probe_ladder_within(mover, lower, radius, &ladder))
        return false;
    Vec3 outward = vec3_unit(level(ladder.normal)), position = state->position;
    if (vec3_dot(tick->wish, outward) <= LEAST_GRIP * vec3_length(tick->wish)) return false;
    for (int tries = 0; tries < 4 && !probe_ladder(mover, position, &(Bump){0}); tries++) {
        Vec3 way = vec3_add_scaled(vec3(0, -radius / 2, 0), outward, -max_f(ladder.distance, 0) / 2);
        position = slide_freely(mover, position, VEC3_ZERO, way, false).position;
    }
    if (!probe_ladder(mover, position, &ladder)) return false;
    state->position = position;
    state->velocity = VEC3_ZERO;
    state->state = STATE_CLIMBING;
    state->grounded = false;
    state->coyote_ticks = 0;
    tick->ground = ladder.part;
    return true;
}

static void go_on_foot(Tick *tick, Vec3 motion) {
    MoverState *state = tick->state;
    Slide slide = slide_on_foot(tick->mover, state->position, state->foothold, state->velocity, motion);
    state->position = slide.position;
    state->velocity = slide.velocity;
    if (slide.grounded) {
        take_floor(tick, &slide);
        return;
    }
    if (mount_ladder_below(tick)) return;
    mover_let_go(state);
    enter(state, STATE_FALLING);
}

static void walk(Tick *tick) {
    const MoverParams *params = tick->params;
    MoverState *state = tick->state;
    Vec3 goal = vec3_scale(tick->wish, mover_allows(state, STATE_RUNNING) ? params->walk_speed * tick->pace : 0);
    bool slowing = vec3_is_zero(goal) || vec3_dot(vec3_sub(goal, state->velocity), goal) < 0;
    state->velocity =
        approach(level(state->velocity), goal, slowing ? params->ground_deceleration : params->ground_acceleration);
    go_on_foot(tick, level(motion_left(tick, vec3_scale(vec3_add(state->velocity, tick->conveyor), TICK_SECONDS))));
}

static float kept_each_tick(float kept_each_second) {
    return kept_each_second < 1 ? (float)maths_pow(kept_each_second, TICK_SECONDS) : 1;
}

/* Steering adds no speed beyond airSpeed, and takes none that it had, unless it steers against that. */
static Vec3 steer_in_air(const Tick *tick, Vec3 drift) {
    const MoverParams *params = tick->params;
    Vec3 goal = vec3_scale(tick->wish, params->air_speed * tick->pace);
    if (params->air_drag < 1) drift = vec3_lerp(goal, drift, kept_each_tick(params->air_drag));
    if (vec3_is_zero(goal)) return drift;
    float fastest = max_f(vec3_length(drift), vec3_length(goal));
    return vec3_limit_length(vec3_add_scaled(drift, vec3_unit(goal), params->air_acceleration * TICK_SECONDS), fastest);
}

static void fall(Tick *tick) {
    MoverState *state = tick->state;
    mover_let_go(state);
    Vec3 frame = vec3_scale(level(tick->ridden), TICKS_PER_SECOND);
    Vec3 before = steer_in_air(tick, vec3_sub(level(state->velocity), frame));
    before.y = state->velocity.y * (state->velocity.y < 0 ? kept_each_tick(tick->params->fall_drag) : 1);
    Vec3 after = vec3_limit_length(vec3_add_scaled(before, tick->gravity, TICK_SECONDS),
                                   PHYS_MAX_SPEED * world_stud(tick->world));
    /* The mean of the two velocities makes the parabola exact. */
    Vec3 motion = vec3_sub(vec3_scale(vec3_add(before, after), TICK_SECONDS / 2), vec3(0, tick->ridden.y, 0));
    Slide slide = slide_freely(tick->mover, state->position, after, motion_left(tick, motion), tick->gravity.y < 0);
    state->position = slide.position;
    state->velocity = slide.velocity;
    state->carried = frame;
    if (slide.grounded) {
        take_floor(tick, &slide);
        if (!vec3_is_zero(level(slide.left))) go_on_foot(tick, level(slide.left));
        return;
    }
    mover_let_go(state);
    if (state->state != STATE_JUMPING || state->velocity.y <= 0) enter(state, STATE_FALLING);
}

static bool wants_jump(const Tick *tick) {
    const MoverState *state = tick->state;
    return (is_pressed(tick, BUTTON_JUMP) || state->buffer_ticks) && has_control(state) &&
           mover_allows(state, STATE_JUMPING) && tick->params->jump_power > 0;
}

static void take_off(Tick *tick) {
    MoverState *state = tick->state;
    state->velocity.y = tick->params->jump_power;
    mover_let_go(state);
    state->coyote_ticks = state->buffer_ticks = 0;
    state->state = STATE_JUMPING;
}

/* Flying and swimming: jump rises, sneak sinks, and going the way it looks follows the look up or down. `drift` is
 * its velocity when it does nothing. */
static void float_about(Tick *tick, float speed, bool may_rise, Vec3 drift) {
    MoverState *state = tick->state;
    mover_let_go(state);
    Vec3 look = input_look(&tick->input), ahead = vec3_unit(level(look));
    Vec3 way = vec3_add_scaled(tick->wish, vec3_sub(look, ahead), vec3_dot(tick->wish, ahead));
    way.y += (float)is_pressed(tick, BUTTON_JUMP) - (float)is_pressed(tick, BUTTON_SNEAK);
    if (!may_rise) way.y = min_f(way.y, 0);
    speed *= is_pressed(tick, BUTTON_SPRINT) ? tick->params->sprint_multiplier : 1;
    Vec3 goal = vec3_scale(vec3_limit_length(world_flatten(tick->world, way), 1), speed);
    Vec3 velocity = approach(state->velocity, vec3_add(goal, drift), tick->params->ground_acceleration);
    Slide slide = slide_freely(tick->mover, state->position, velocity,
                               motion_left(tick, vec3_scale(velocity, TICK_SECONDS)), false);
    state->position = slide.position;
    state->velocity = slide.velocity;
    state->coyote_ticks = 0;
}

/* It swims once its centre is under water, and until its hips are out. At the surface it can jump. */
static bool swim(Tick *tick) {
    MoverState *state = tick->state;
    if (!has_control(state) || !mover_allows(state, STATE_SWIMMING)) return false;
    const Part *water = probe_water(tick->mover, state->position);
    bool under = water;
    if (!under && state->state == STATE_SWIMMING)
        water = probe_water(tick->mover, vec3_add_scaled(state->position, UP, -tick->params->height / 4));
    if (!water) return false;
    if (!under && wants_jump(tick)) {
        take_off(tick);
        return false;
    }
    Vec3 drift = world_flatten(tick->world, water_current(water, probe_pose(tick->world, water).orientation));
    if (under && vec3_is_zero(tick->wish) && !is_pressed(tick, BUTTON_JUMP | BUTTON_SNEAK))
        drift.y += FLOATING_UP * tick->params->swim_speed;
    float_about(tick, tick->params->swim_speed, under, drift);
    state->state = STATE_SWIMMING;
    return true;
}

/* Toward the ladder is up, and away from it is down. */
static bool climb(Tick *tick) {
    MoverState *state = tick->state;
    bool climbing = state->state == STATE_CLIMBING;
    Bump ladder;
    if (!has_control(state) || !mover_allows(state, STATE_CLIMBING) || state->ladder_ticks ||
        (!climbing && vec3_is_zero(tick->wish)) || !probe_ladder(tick->mover, state->position, &ladder))
        return false;
    Vec3 inward = vec3_unit(level(vec3_neg(ladder.normal)));
    float toward = vec3_dot(tick->wish, inward), speed = tick->params->climb_speed;
    if (!climbing && toward < LEAST_GRIP * vec3_length(tick->wish)) return false;
    if (climbing && state->buffer_ticks && wants_jump(tick)) {
        state->velocity = vec3_scale(inward, -speed);
        take_off(tick);
        return false;
    }
    Vec3 aside = vec3_add_scaled(tick->wish, inward, -toward);
    if (vec3_length(aside) < LEAST_TRAVERSE * vec3_length(tick->wish)) aside = VEC3_ZERO;
    Vec3 velocity = vec3_scale(vec3_add_scaled(aside, UP, toward), speed);
    /* It closes in on the rungs, and leans over their top. */
    float closing = ladder.normal.y > 0.1f ? max_f(toward, 0) * speed : 0;
    if (ladder.distance > tick->mover->skin) closing = max_f(closing, min_f(ladder.distance * TICKS_PER_SECOND, speed));
    velocity = vec3_add_scaled(velocity, inward, closing);
    Slide slide = slide_freely(tick->mover, state->position, velocity, vec3_scale(velocity, TICK_SECONDS), toward < 0);
    state->position = slide.position;
    state->velocity = slide.velocity;
    if (slide.grounded) {
        take_floor(tick, &slide);
        return true;
    }
    tick->ground = ladder.part;
    state->state = STATE_CLIMBING;
    state->grounded = false;
    state->coyote_ticks = 0;
    if (tick->params->auto_rotate) state->facing = inward;
    return true;
}

/* False once it has stood up, and for one that sits on no seat. */
static bool stay_seated(Tick *tick, bool jump_began) {
    MoverState *state = tick->state;
    const Part *seat = state->grounded ? NULL : tick->ground;
    if (seat) {
        Vec3 before = state->position;
        mover_seat(tick->world, tick->params, seat, state);
        tick->ridden = vec3_sub(state->position, before);
        state->carried = vec3_scale(tick->ridden, TICKS_PER_SECOND);
    }
    if (!jump_began) return seat;
    state->state = STATE_FALLING;
    state->rising = seat;
    state->buffer_ticks = 1;
    if (wants_jump(tick)) take_off(tick);
    return false;
}

static void turn(Tick *tick) {
    MoverState *state = tick->state;
    if (!tick->params->auto_rotate || vec3_is_zero(tick->wish) || state->state == STATE_CLIMBING) return;
    Vec3 goal = vec3_unit(tick->wish), left = vec3_cross(UP, state->facing);
    if (vec3_dot(goal, state->facing) < TURN_COSINE && !tick->world->def.flat)
        goal = vec3_unit(vec3_add_scaled(vec3_scale(state->facing, TURN_COSINE), left,
                                         vec3_dot(goal, left) < 0 ? -TURN_SINE : TURN_SINE));
    state->facing = goal;
}

static void read_input(Tick *tick, const MoverInput *input, bool jump_began) {
    if (!has_control(tick->state)) return;
    tick->input = *input;
    tick->wish = world_flatten(tick->world, input_move(input));
    tick->pace = is_pressed(tick, BUTTON_SNEAK)    ? tick->params->sneak_multiplier
                 : is_pressed(tick, BUTTON_SPRINT) ? tick->params->sprint_multiplier
                                                   : 1;
    if (jump_began && tick->state->state != STATE_JUMPING)
        tick->state->buffer_ticks = (uint8_t)(ticks_of(tick->params->jump_buffer) + 1);
}

/* Gathers at once what an ordinary tick will ask about. */
static void look_around(const Tick *tick) {
    Mover *mover = tick->mover;
    float travel = vec3_length(tick->state->velocity) * TICK_SECONDS + mover->capsule.half.x / 3;
    Aabb box = aabb_grown(aabb_around(tick->state->position, mover->capsule.half), travel);
    box.min.y -= tick->params->step_height + mover->capsule.half.x;
    box.max.y += tick->params->step_height;
    probe_cover(mover, box);
}

/* A blow lifts it off its feet if it outweighs gravity, and off a ladder if it is faster than climbing. */
static void take_blow(Tick *tick, const Push *push) {
    MoverState *state = tick->state;
    Vec3 kick = push->velocity;
    if ((vec3_is_zero(kick) && vec3_is_zero(push->shift)) ||
        (state->state == STATE_CLIMBING && vec3_length(kick) < tick->params->climb_speed))
        return;
    float lift = push->shift.y + tick->gravity.y * TICK_SECONDS * TICK_SECONDS / 2;
    if (state->state == STATE_CLIMBING || (state->grounded && kick.y >= 0 && lift > tick->mover->skin / 2)) {
        mover_let_go(state);
        state->coyote_ticks = 0;
    }
    tick->shift = vec3_add_scaled(push->shift, kick, -TICK_SECONDS);
    state->velocity = vec3_add(state->velocity, state->grounded ? level(kick) : kick);
}

/* Off the seat that it has left, away from other characters, and out of the way of parts. */
static void get_clear(Tick *tick, const Push *push) {
    MoverState *state = tick->state;
    Mover *mover = tick->mover;
    bool left_seat = state->rising && tick->ground;
    if (left_seat) state->position = pushed_off_seat(mover, state->position, tick->ground, tick->wish);
    state->rising = false;
    bool jostled = !vec3_is_zero(push->aside) && state->state != STATE_CLIMBING;
    if (jostled) state->position = pushed_aside(mover, state->position, push->aside);
    mover->passers = push->passers, mover->passer_count = push->passer_count;
    if (!left_seat) state->position = pushed_by_still_parts(mover, state->position, tick->ridden);
    Vec3 before = state->position;
    if (push->passer_count) {
        probe_rewind(mover, 0);
        state->position = pushed_by_passers(mover, state->position, tick->ridden, !state->grounded);
    }
    Slide slide = slide_out(mover, state->position, !state->grounded);
    mover->pushed = vec3_sub(slide.position, before);
    state->position = mover->holds.count ? pushed_free(mover, slide.position) : slide.position;
    if (jostled) planes_add(&mover->holds, vec3_unit(push->aside));
    if (slide.grounded && !state->grounded && state->velocity.y <= 0 && state->state <= STATE_FALLING)
        take_floor(tick, &slide);
}

static void move(Tick *tick) {
    MoverState *state = tick->state;
    if (state->state == STATE_FLYING) {
        float_about(tick, tick->params->fly_speed, true, VEC3_ZERO);
        return;
    }
    if (climb(tick) || swim(tick)) return;
    if (wants_jump(tick) && (state->grounded || state->coyote_ticks)) take_off(tick);
    if (!state->grounded && state->coyote_ticks) state->coyote_ticks--;
    if (state->grounded && tick->gravity.y <= 0)
        walk(tick);
    else
        fall(tick);
}

void mover_step(Mover *mover, InstanceId self, const MoverParams *params, const MoverInput *input, const Push *push,
                MoverState *state) {
    const World *world = mover->world;
    static const Push nothing = {0};
    if (!push) push = &nothing;
    state->shove.speed = state->landing_speed = 0;
    Tick tick = {mover, world, params, state, .pace = 1, .ground = world_part(world, state->ground)};
    if (tick.ground && !tick.ground->instance.active) tick.ground = NULL;
    tick.gravity = world_flatten(world, vec3_scale(world_workspace(world)->gravity, params->gravity_scale));
    bool jump_began = (input->buttons & BUTTON_JUMP) && !state->jump_held;
    state->jump_held = input->buttons & BUTTON_JUMP;
    ride(&tick);
    bool seated = state->state == STATE_SEATED && stay_seated(&tick, jump_began);
    probe_begin(mover, self, params, state->position);
    keep_aboard(&tick);
    look_around(&tick);
    if (seated) return;

    const Part *ridden_on = state->grounded ? tick.ground : NULL;
    Vec3 ridden_to = state->position, bound = vec3_splat(PART_MAX_COORDINATE);
    read_input(&tick, input, jump_began);
    take_blow(&tick, push);
    get_clear(&tick, push);
    move(&tick);
    state->shove = mover->shove;
    mover->passer_count = 0;
    turn(&tick);
    state->position = vec3_max(vec3_min(state->position, bound), vec3_neg(bound));
    state->buffer_ticks -= state->buffer_ticks > 0;
    state->ladder_ticks -= state->ladder_ticks > 0;
    /* One that sits on no seat is told by having no ground in the air. Standing still, the anchor stays as it is, so
     * that rounding does not add up. */
    if (!tick.ground || (state->state == STATE_SEATED && !state->grounded))
        state->ground = NO_INSTANCE;
    else if (tick.ground != ridden_on || !vec3_equal(ridden_to, state->position))
        mover_anchor(world, params, tick.ground, state);
}
