/* The character mover: the next state is a function of the state, the input, the parameters and the colliders nearby,
 * and nothing else, so a client that holds the same gets the same bits. It changes nothing in the world. */
#pragma once

#include "world/character/input.h"
#include "world/classes/part.h"

#define UP ((Vec3){0, 1, 0})

typedef enum CharacterState {
    STATE_STANDING,
    STATE_RUNNING,
    STATE_JUMPING,
    STATE_FALLING,
    STATE_CLIMBING,
    STATE_SWIMMING,
    STATE_FLYING,
    STATE_SEATED,
    STATE_PLATFORM_STANDING,
    STATE_DEAD,
    STATE_COUNT,
} CharacterState;

/* The properties of the same names in world/character/settings.c say what each means. */
typedef struct MoverParams {
    float height, radius, step_height, slope_limit;
    float walk_speed, air_speed, climb_speed, swim_speed, fly_speed, sprint_multiplier, sneak_multiplier;
    float ground_acceleration, ground_deceleration, air_acceleration, air_drag, fall_drag;
    float jump_power, gravity_scale, coyote_time, jump_buffer, push_force;
    const char *collision_group;
    uint32_t collision_layers, collision_mask;
    bool follow_slopes, auto_rotate, collide_with_characters;
} MoverParams;

/* In a flat world every z is 0. */
typedef struct MoverState {
    Vec3 position;
    Vec3 velocity; /* relative to what carries it */
    Vec3 carried;  /* the velocity of that; zero in the air */
    Vec3 facing;   /* a level unit vector */
    /* The floor, ladder or seat that it is on or was last on, that part's pose then, and where on it it was. */
    InstanceId ground;
    Pose ground_pose;
    Vec3 anchor;
    float foothold;    /* how far above its feet it touches the floor, as on an edge or a slope */
    uint16_t disabled; /* a bit for each CharacterState */
    uint8_t state;
    uint8_t coyote_ticks, buffer_ticks, ladder_ticks; /* left of: a late jump, an early jump, not gripping again */
    bool grounded, jump_held;
    bool new_ground; /* `velocity` is still relative to what carried it before */
} MoverState;

/* A collider near the capsule. */
typedef struct Obstacle {
    PhysPlaced placed;
    Aabb bounds;
    const Part *part; /* NULL for another character */
    uint32_t key;
    bool solid, loose;
} Obstacle;

/* A loose part that was in its way. */
typedef struct Shove {
    InstanceId part;
    Vec3 point, direction;
    float speed; /* at which it wanted to go that way */
} Shove;

enum { MOVER_MAX_PLANES = 8 };

/* Directions that it cannot move against. */
typedef struct Planes {
    Vec3 normals[MOVER_MAX_PLANES];
    uint32_t count;
} Planes;

/* The work of looking at one obstacle's bounds is a sixteenth. */
enum { MOVER_WORK_GATHER = 8, MOVER_WORK_TEST = 4, MOVER_WORK_SURFACE_TEST = 16 };

/* Room for stepping characters one after another. Set the first two members, and leave the rest zero. */
typedef struct Mover {
    World *world;
    /* For a copy of a world: each instance's index in the original, which breaks ties. NULL in the original. */
    const IndexArray *keys;

    bool surveys;  /* it meets no characters, and no parts that move */
    uint32_t work; /* grows with the cost of its questions, alike on every machine */

    /* Of the last step. */
    Array(Obstacle) obstacles; /* by key */
    Shove shove;

    InstanceId self;
    const MoverParams *params;
    PhysFilter filter;
    Aabb region; /* that `obstacles` covers */
    PhysShape capsule, core;
    float skin;          /* `core` is thinner by this, so that casts begin outside what the capsule touches */
    float least_floor_y; /* of the normal of a slope that it can stand on */
    Planes holds;        /* of what it overlaps and could not get out of */
} Mover;

/* The world is flushed. `self` is the Character that is moved, if the world holds it. */
void mover_step(Mover *mover, InstanceId self, const MoverParams *params, const MoverInput *input, MoverState *state);
void mover_free(Mover *mover);

static inline bool mover_allows(const MoverState *state, CharacterState which) {
    return !(state->disabled >> which & 1);
}
static inline Vec3 mover_velocity(const MoverState *state) { return vec3_add(state->velocity, state->carried); }
static inline Vec3 level(Vec3 v) { return vec3(v.x, 0, v.z); }
/* In world space. An upward one lifts it off the ground. */
void mover_set_velocity(MoverState *state, Vec3 velocity);
/* Lets go of what carries it, and keeps its velocity. */
void mover_let_go(MoverState *state);
/* Makes its present position one on this part. */
void mover_anchor(const World *world, const MoverParams *params, const Part *ground, MoverState *state);
/* Where its anchor is when its ground has this pose. */
Vec3 mover_anchored_position(const MoverParams *params, const MoverState *state, Pose ground);
/* Puts it on a seat. */
void mover_seat(const World *world, const MoverParams *params, const Part *seat, MoverState *state);
Quat mover_orientation(const MoverState *state);
PhysShape mover_capsule(const MoverParams *params);
PhysFilter mover_filter(const World *world, const MoverParams *params);
