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
    float height, radius, mass, step_height, slope_limit;
    float walk_speed, air_speed, climb_speed, swim_speed, fly_speed, sprint_multiplier, sneak_multiplier;
    float ground_acceleration, ground_deceleration, air_acceleration, air_drag, fall_drag;
    float jump_power, gravity_scale, coyote_time, jump_buffer, push_force;
    const char *collision_group;
    uint32_t collision_layers, collision_mask;
    bool follow_slopes, auto_rotate, collide_with_characters;
} MoverParams;

/* A loose part or another character that was in its way. */
typedef struct Shove {
    InstanceId other;
    Vec3 point, direction;
    float speed; /* at which it wanted to go that way; 0 for no shove */
} Shove;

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
    float foothold; /* how far above its feet it touches the floor, as on an edge or a slope */
    /* What its last step leaves for the physics to act on. The mover does not read these two. */
    Shove shove;
    float landing_speed;
    uint16_t disabled; /* a bit for each CharacterState */
    uint8_t state;
    uint8_t coyote_ticks, buffer_ticks, ladder_ticks; /* left of: a late jump, an early jump, not gripping again */
    bool grounded, jump_held;
    bool new_ground; /* `velocity` is still relative to what carried it before */
    bool rising;     /* it has just left the seat that is its `ground` */
} MoverState;

/* A part that was moving near the capsule when the physics' step began. */
typedef struct Passer {
    InstanceId part;
    Pose before;
    bool pushes; /* it moves the character out of its way */
} Passer;

typedef Array(Passer) PasserArray;

/* What the world did to it during a tick. All zero is nothing. */
typedef struct Push {
    Vec3 velocity; /* that blows and ties gave it, */
    Vec3 shift;    /* and how far that has taken it by the end of the tick */
    Vec3 aside;    /* by other characters */
    const Passer *passers;
    uint32_t passer_count;
} Push;

/* Radii that a loose part may reach into it. The solver's contacts are soft, so this is more than for an anchored one.
 */
#define CRUSHED_BY_LOOSE 0.5f

/* A collider near the capsule. */
typedef struct Obstacle {
    PhysPlaced placed;
    Aabb bounds;
    const Part *part; /* NULL for another character */
    uint32_t key;
    bool solid, loose, pushes;
    bool surface; /* water, lowered to where a swimmer has its feet; only its top is solid */
} Obstacle;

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
    bool swims;    /* for a survey: the surface of water counts as a floor */
    uint32_t work; /* grows with the cost of its questions, alike on every machine */

    /* Of the last step. */
    Array(Obstacle) obstacles; /* by key */
    Shove shove;
    Vec3 pushed; /* how far parts moved it */

    InstanceId self;
    const Part *proxy; /* its own, if it has one */
    const Passer *passers;
    uint32_t passer_count;
    float rewound; /* the share of the tick that those are taken back by, */
    Vec3 ridden;   /* as seen from a floor that has carried it this far */
    bool ignores_characters, ignores_pushers, ignores_loose;
    const MoverParams *params;
    PhysFilter filter;
    Aabb region; /* that `obstacles` covers */
    PhysShape capsule, core;
    float skin;          /* `core` is thinner by this, so that casts begin outside what the capsule touches */
    float least_floor_y; /* of the normal of a slope that it can stand on */
    Planes holds;        /* of what it overlaps and could not get out of */
} Mover;

/* The world is flushed. `self` is the Character that is moved, if the world holds it. `push` may be NULL. */
void mover_step(Mover *mover, InstanceId self, const MoverParams *params, const MoverInput *input, const Push *push,
                MoverState *state);
/* Between steps: moves it as far along a level way as parts let it. The passers of `cause` are coming up behind, and
 * are left out. */
void mover_displace(Mover *mover, InstanceId self, const MoverParams *params, Vec3 way, const Push *cause,
                    MoverState *state);
void mover_free(Mover *mover);

static inline bool mover_allows(const MoverState *state, CharacterState which) {
    return !(state->disabled >> which & 1);
}
static inline bool mover_is_supported(const MoverState *state) {
    return state->grounded || state->state == STATE_CLIMBING || state->state == STATE_SEATED;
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
static inline Quat mover_orientation(const MoverState *state) {
    Vec3 f = state->facing;
    return quat_unit(f.z < 0 ? (Quat){0, -f.x, 0, 1 - f.z} : (Quat){0, 1 + f.z, 0, -f.x});
}
static inline PhysShape mover_capsule(const MoverParams *params) {
    float radius = min_f(params->radius, params->height / 2);
    return (PhysShape){PHYS_CAPSULE, {radius, params->height / 2, radius}};
}
PhysFilter mover_filter(const World *world, const MoverParams *params);
