#include "server/game/referee.h"

#include "server/game/move_bounds.h"
#include "world/assembly.h"
#include "world/classes/containers.h"

enum {
    SILENCE_TICKS = TICKS_PER_SECOND,    /* without a claim, before the server moves it */
    GRACE_TICKS = TICKS_PER_SECOND,      /* in which a client hears of a lower limit */
    LAUNCH_TICKS = 2 * TICKS_PER_SECOND, /* and acts on a new velocity */
    RESUME_TICKS = 3,                    /* that the first move after a foul may have taken */
    USUAL_CREDIT = 4,
    MOST_CREDIT = 20,
};

/* Ticks of credit in each tick. The first makes up for the pace of inputs, which varies by 3%. */
#define CREDIT_REFILL 0.04f
#define CREDIT_DECAY 0.01f

/* Studs. A foul is judged again among parts that have gone further. */
#define USUAL_TRAVEL 6.0f
#define LONGEST_TRAVEL 100.0f
#define LONGEST_DROP 100.0f

#define EASING 0.85f /* what is left after a tick of the step from one ground's view to another's */

typedef struct Referee {
    MoveBounds bounds;
    uint64_t limit_ticks[LIMIT_COUNT]; /* when each was last the character's own */

    uint16_t clock;      /* of the last claim */
    uint64_t heard_tick; /* of that claim, or of the placing */
    float credit;        /* ticks that the client's clock may yet use */
    uint8_t jumps;
    bool placed, fouled; /* it waits for the client to go on from where it was put; and that was for a foul */

    uint8_t launches, launches_taken;
    Vec3 launch; /* the fastest along each axis of those that the client has yet to take */
    uint64_t launch_tick;

    /* A client sees its ground in the past, so the character stands where that place on the ground is now. */
    InstanceId ground;
    uint8_t ground_jumps;
    Vec3 anchor, shift, easing;
} Referee;

typedef struct Turn {
    Characters *characters;
    World *world;
    Character *character;
    Referee *referee;
    const PlayerInput *input;
} Turn;

static void update_limits(const Turn *turn) {
    const MoverParams *params = &turn->character->settings.params;
    const MoverState *state = &turn->character->state;
    float pace = max_f(1, max_f(params->sprint_multiplier, params->sneak_multiplier));
    float limits[LIMIT_COUNT] = {
        [LIMIT_WALK] = mover_allows(state, STATE_RUNNING) ? params->walk_speed * pace : 0,
        [LIMIT_AIR] = params->air_speed * pace,
        [LIMIT_JUMP] = mover_allows(state, STATE_JUMPING) ? params->jump_power : 0,
        [LIMIT_CLIMB] = mover_allows(state, STATE_CLIMBING) ? params->climb_speed : 0,
        [LIMIT_SWIM] = mover_allows(state, STATE_SWIMMING) ? params->swim_speed * pace : 0,
        [LIMIT_FLY] = state->state == STATE_FLYING ? params->fly_speed * pace : 0,
        [LIMIT_GRAVITY] = world_workspace(turn->world)->gravity.y * params->gravity_scale,
    };
    Referee *referee = turn->referee;
    for (int i = 0; i < LIMIT_COUNT; i++) {
        bool hearing = referee->limit_ticks[i] && turn->world->tick - referee->limit_ticks[i] < GRACE_TICKS;
        if (limits[i] < referee->bounds.limits[i] && hearing) continue;
        referee->bounds.limits[i] = limits[i];
        referee->limit_ticks[i] = turn->world->tick;
    }
}

static Scene begin_scene(const Turn *turn, double tick, Vec3 position) {
    Mover *mover = &turn->characters->mover;
    probe_begin(mover, turn->character->settings.instance.id, &turn->character->settings.params, position);
    return (Scene){mover, &turn->characters->rewind, tick};
}

static Pose pose_then(const Turn *turn, const Part *part, double tick) {
    Pose pose;
    return rewind_part(&turn->characters->rewind, turn->world, part, tick, &pose) ? pose
                                                                                  : probe_pose(turn->world, part);
}

/* NULL in the air, and once it has jumped away. */
static const Part *ground_of(const Turn *turn) {
    const Part *ground = world_part(turn->world, turn->referee->ground);
    return ground && ground->instance.active && ground->jumps == turn->referee->ground_jumps ? ground : NULL;
}

static void follow_ground(const Turn *turn) {
    Referee *referee = turn->referee;
    const Part *ground = ground_of(turn);
    if (!ground) return;
    Vec3 present = pose_apply(probe_pose(turn->world, ground), referee->anchor);
    bool moves = ground->body.generation;
    referee->shift = moves ? world_flatten(turn->world, vec3_sub(present, referee->bounds.position)) : VEC3_ZERO;
}

static CharacterState state_in(const Turn *turn, const Footing *footing) {
    const MoverState *state = &turn->character->state;
    if (state->state == STATE_FLYING) return STATE_FLYING;
    if (footing->water && mover_allows(state, STATE_SWIMMING) &&
        (state->state == STATE_SWIMMING || probe_water(&turn->characters->mover, turn->referee->bounds.position)))
        return STATE_SWIMMING;
    if (footing->floor)
        return vec3_length(level(state->velocity)) > turn->character->settings.params.walk_speed / 50 ? STATE_RUNNING
                                                                                                      : STATE_STANDING;
    if (footing->ladder && mover_allows(state, STATE_CLIMBING)) return STATE_CLIMBING;
    return state->velocity.y > 0 && state->state != STATE_FALLING ? STATE_JUMPING : STATE_FALLING;
}

/* The mover still holds the scene. */
static void stand(const Turn *turn, const Footing *footing, double tick) {
    Referee *referee = turn->referee;
    MoverState *state = &turn->character->state;
    const Part *ground = footing->ground;
    bool same = ground == ground_of(turn);
    referee->ground = state->ground = ground ? ground->instance.id : NO_INSTANCE;
    if (ground) {
        Vec3 shift = referee->shift;
        referee->ground_jumps = ground->jumps;
        referee->anchor = pose_unapply(pose_then(turn, ground, tick), referee->bounds.position);
        follow_ground(turn);
        if (!same) referee->easing = vec3_add(referee->easing, vec3_sub(shift, referee->shift));
    }
    CharacterState next = state_in(turn, footing);
    if (mover_allows(state, next)) state->state = next;
    state->grounded = footing->floor && next <= STATE_RUNNING;
}

/* The client is to go on from where the character now is. */
static void place(const Turn *turn) {
    Referee *referee = turn->referee;
    MoverState *state = &turn->character->state;
    double now = (double)turn->world->tick;
    Scene scene = begin_scene(turn, now, state->position);
    scene_gather(&scene, aabb_around(state->position, vec3_scale(scene.mover->capsule.half, 2)), 0);
    Footing footing = scene_footing(&scene, state->position, 0);
    move_bounds_begin(&referee->bounds, scene.mover, state->position, mover_velocity(state), &footing);
    stand(turn, &footing, now);
    referee->shift = referee->easing = VEC3_ZERO;
    referee->jumps = turn->character->jumps;
    referee->heard_tick = turn->world->tick;
    referee->placed = true;
    referee->fouled = false;
}

/* Left in the air, it could fly from one foul to the next. */
static void pull_back(const Turn *turn, Foul foul, Vec3 claimed) {
    static const char *const names[] = {[FOUL_SPEED] = "speed", [FOUL_FLIGHT] = "flight", [FOUL_WALL] = "wall"};
    Character *character = turn->character;
    const MoveBounds *bounds = &turn->referee->bounds;
    Vec3 position = vec3_add(bounds->position, turn->referee->shift);
    Mover *mover = begin_scene(turn, 0, position).mover;
    position = slide_out(mover, position, true).position;
    if (!bounds->on_floor && !bounds->afloat && bounds->limits[LIMIT_GRAVITY] < 0)
        position = slide_freely(mover, position, VEC3_ZERO, vec3(0, -LONGEST_DROP * world_stud(turn->world), 0), true)
                       .position;
    if (turn->world->def.flat) position.z = character->depth;
    character_teleport(turn->world, character, position);
    character->state.velocity = VEC3_ZERO;
    place(turn);
    turn->referee->fouled = true;
    turn->characters->pull_backs++;
    array_push(&turn->characters->events, (CharacterEvent){CHARACTER_PULLED_BACK, character->settings.instance.id,
                                                           .reason = names[foul], .position = claimed});
}

static void note_launches(const Turn *turn) {
    Referee *referee = turn->referee;
    Character *character = turn->character;
    if (character->jump && character->state.grounded) character_change_state(turn->world, character, STATE_JUMPING);
    character->jump = false;
    if (referee->launches == character->launches) return;
    if (referee->launches == referee->launches_taken || turn->world->tick - referee->launch_tick > LAUNCH_TICKS)
        referee->launch = VEC3_ZERO;
    referee->launches = character->launches;
    referee->launch_tick = turn->world->tick;
    Vec3 launch = character->launch;
    referee->launch = vec3(max_f(referee->launch.x, vec3_length(level(launch))), max_f(referee->launch.y, launch.y),
                           max_f(referee->launch.z, -launch.y));
}

static void grant_launches(const Turn *turn) {
    Referee *referee = turn->referee;
    uint8_t taken = (uint8_t)(turn->input->claim.launches - referee->launches_taken);
    if (!taken || taken > (uint8_t)(referee->launches - referee->launches_taken)) return;
    referee->launches_taken = turn->input->claim.launches;
    if (turn->world->tick - referee->launch_tick > LAUNCH_TICKS) return;
    move_bounds_launch(&referee->bounds, vec3(referee->launch.x, referee->launch.y, 0));
    move_bounds_launch(&referee->bounds, vec3(0, -referee->launch.z, 0));
}

/* The client's clock says how long a move took, but over time it can run no faster or slower than the server's. */
static void time_stretch(const Turn *turn, Stretch *stretch) {
    Referee *referee = turn->referee;
    if (referee->placed) {
        uint64_t waited = referee->fouled ? 0 : turn->world->tick - referee->heard_tick;
        stretch->seconds = (float)(waited + RESUME_TICKS) * TICK_SECONDS;
        stretch->placed = true;
        referee->credit = USUAL_CREDIT;
        return;
    }
    float ticks = (float)(uint16_t)(turn->input->claim.clock - referee->clock) / CLAIM_STEPS;
    ticks = clamp_f(ticks, referee->credit - MOST_CREDIT, referee->credit);
    referee->credit -= ticks;
    stretch->seconds = stretch->air_seconds = ticks * TICK_SECONDS;
}

static Foul try_stretch(const Turn *turn, const Stretch *stretch, double tick, Footing *footing) {
    MoveBounds bounds = turn->referee->bounds;
    Scene scene = begin_scene(turn, tick, stretch->to);
    Foul foul = move_bounds_check(&bounds, &scene, stretch, footing);
    if (!foul) turn->referee->bounds = bounds;
    return foul;
}

static void judge(const Turn *turn) {
    Referee *referee = turn->referee;
    MoverState *state = &turn->character->state;
    const Claim *claim = &turn->input->claim;
    double tick = turn->input->seen_tick > 0 ? turn->input->seen_tick : (double)turn->world->tick;
    const Part *ground = ground_of(turn);
    float stud = world_stud(turn->world);
    Stretch stretch = {world_flatten(turn->world, claim->position), .ridden_start = referee->bounds.position,
                       .travel = USUAL_TRAVEL * stud + vec3_length(referee->shift)};
    if (ground && ground->body.generation) {
        stretch.ridden = world_part_root(turn->world, ground);
        stretch.ridden_start = world_flatten(turn->world, pose_apply(pose_then(turn, ground, tick), referee->anchor));
    }
    if (referee->placed && stretch.ridden) {
        MoveBounds *bounds = &referee->bounds;
        float drop = bounds->position.y - stretch.ridden_start.y;
        bounds->ceiling -= drop, bounds->apex -= drop, bounds->floor -= drop;
        bounds->position = stretch.ridden_start;
        follow_ground(turn);
    }
    time_stretch(turn, &stretch);
    grant_launches(turn);
    Vec3 from = referee->bounds.position;
    Footing footing = {0};
    Foul foul = try_stretch(turn, &stretch, tick, &footing);
    stretch.travel += LONGEST_TRAVEL * stud;
    if (foul && try_stretch(turn, &stretch, tick, &footing)) {
        pull_back(turn, foul, claim->position);
        return;
    }
    float rate = 1 / max_f(stretch.seconds, TICK_SECONDS / CLAIM_STEPS);
    state->carried = vec3_scale(vec3_sub(stretch.ridden_start, from), rate);
    state->velocity = vec3_scale(vec3_sub(stretch.to, stretch.ridden_start), rate);
    character_face(turn->world, turn->character, vec3(claim->facing[0], 0, claim->facing[1]));
    stand(turn, &footing, tick);
    referee->placed = false;
    referee->heard_tick = turn->world->tick;
}

/* Its own controller stops it at a loose part, so the server pushes that on its behalf. */
static void lean(const Turn *turn) {
    const Character *character = turn->character;
    const MoverParams *params = &character->settings.params;
    Mover *mover = begin_scene(turn, 0, character->state.position).mover;
    Vec3 wish = vec3_scale(world_flatten(turn->world, input_move(&character->used)), params->walk_speed);
    if (vec3_is_zero(wish)) wish = level(character->state.velocity);
    Vec3 way = vec3_scale(vec3_unit(wish), mover->capsule.half.x);
    Vec3 from = vec3_add_scaled(character->state.position, way, -0.5f);
    /* The client sees the part where it was, and so follows it at a distance. */
    slide_freely(mover, from, wish, way, false);
    turn->character->state.shove = mover->shove;
    turn->character->state.landing_speed = 0;
}

static void present(const Turn *turn) {
    Referee *referee = turn->referee;
    MoverState *state = &turn->character->state;
    follow_ground(turn);
    referee->easing = vec3_scale(referee->easing, EASING);
    if (vec3_length_squared(referee->easing) < 1e-8f) referee->easing = VEC3_ZERO;
    state->position = vec3_add(referee->bounds.position, vec3_add(referee->shift, referee->easing));
    state->jump_held = turn->character->used.buttons & BUTTON_JUMP;
    const Part *ground = ground_of(turn);
    if (ground) mover_anchor(turn->world, &turn->character->settings.params, ground, state);
}

/* Not in mid-fall, where waiting for the client would hold it up. */
static bool may_hand_over(const Turn *turn, bool news) {
    const MoverState *state = &turn->character->state;
    bool falls = turn->referee->bounds.limits[LIMIT_GRAVITY] < 0 && !state->grounded && state->state <= STATE_FALLING;
    return news && !falls;
}

bool referee_step(Characters *characters, World *world, Character *character, const Player *player) {
    if (!player || character->settings.movement != MOVEMENT_CLIENT) return character->client_moved = false;
    const Claim *claim = &player->input.claim;
    bool newborn = !character->referee;
    if (newborn) character->referee = memory_new(1, sizeof(Referee));
    Referee *referee = character->referee;
    Turn turn = {characters, world, character, referee, &player->input};
    bool news = claim->character.generation && (newborn || claim->clock != referee->clock);
    world->crowd->watched_until = world->tick + ALTERATION_TICKS;
    update_limits(&turn);

    bool free = character->state.state < STATE_SEATED && character->steering.kind == STEER_NONE;
    bool was_led = character->client_moved;
    character->client_moved =
        free && (was_led   ? referee->jumps != character->jumps || world->tick - referee->heard_tick <= SILENCE_TICKS
                 : newborn ? news
                           : may_hand_over(&turn, news));
    if (character->client_moved) {
        character->jumps += !was_led;
        character->used = player->input.mover;
        note_launches(&turn);
        referee->credit += 1 + (referee->credit < USUAL_CREDIT ? CREDIT_REFILL : -CREDIT_DECAY);
        if (!was_led || referee->jumps != character->jumps)
            place(&turn);
        else if (news && instance_id_equal(claim->character, character->settings.instance.id) &&
                 claim->jumps == character->jumps)
            judge(&turn);
        present(&turn);
        lean(&turn);
    }
    referee->clock = claim->clock;
    return character->client_moved;
}
