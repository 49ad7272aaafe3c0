/* Characters, and the classes that have to do with them. The game steps them; here is what a write does at once. */
#pragma once

#include "world/character/mover.h"
#include "world/rig/gait.h"

enum { SEAT_COOLDOWN_TICKS = TICKS_PER_SECOND };

/* The default capsule filled with water, whose density is 1 in studs; and a person's kilograms. */
#define HUMAN_MASS_STUDS 14
#define HUMAN_MASS_METERS 70

typedef enum Movement { MOVEMENT_SERVER, MOVEMENT_CLIENT } Movement;

/* What StarterPlayer and Character share. */
typedef struct CharacterSettings {
    Instance instance;
    MoverParams params;
    float health, max_health, health_regen, respawn_time;
    uint8_t movement;
    bool rigged;
    InstanceId rig_template;
} CharacterSettings;

typedef struct StarterPlayer {
    CharacterSettings settings;
    bool auto_spawn;
    InstanceId starter_pack;
} StarterPlayer;

typedef enum SteeringKind { STEER_NONE, STEER_WORLD, STEER_LOOK, STEER_GOAL, STEER_PATH } SteeringKind;

/* What a script has told it to do, in place of a player's move. */
typedef struct Steering {
    SteeringKind kind;
    Vec3 vector;
    float nearest;        /* that it has been to a goal, */
    uint32_t stuck_ticks; /* and for how long it has got no nearer */
    uint32_t walk;        /* the game's number for its way along a path */
} Steering;

/* What acts on it in one step of the physics. */
typedef struct Blows {
    Vec3 velocity;   /* that its proxy began with */
    Vec3 impulse;    /* of loose parts, */
    Vec3 from_floor; /* but for those of the assembly that it is on */
    Vec3 regained;   /* the velocity that is left to it after flying into a loose part */
} Blows;

typedef struct Character {
    CharacterSettings settings;
    MoverState state;
    float depth; /* its z in a flat world */
    InstanceId player, seat;
    Steering steering;
    MoverInput used; /* by the last step */
    Part *proxy;     /* NULL until it has needed one */
    Blows blow;
    Vec3 sliding;          /* the momentum of blows that its feet have yet to give to the floor */
    Vec3 passed, advanced; /* what they gave it for the last step, and for the next */
    float mirrored_load;   /* in a client's copy, where nothing is welded to it: the mass of what is, in the original */
    Vec3 slip;             /* what it really moved at, beyond its mover's velocity, while it shoved or was jostled */
    InstanceId struck_by;  /* the root of what hit it last, */
    uint64_t struck_tick;  /* and when */
    Vec3 jostled;          /* how far other characters move it in its next step */
    Array(InstanceId) touches;
    bool pushing_row; /* those ahead of it are being moved out of its way */
    uint8_t meetings; /* the characters that it touches */
    uint64_t died_tick, may_sit_tick;
    InstanceId left_seat;        /* which does not take it again until it has stood clear of it */
    uint8_t jumps, ground_jumps; /* count teleports, its own and its ground's, and wrap */
    uint8_t told_state;
    bool jump; /* asked for by a script */

    GaitLog gaits;
    InstanceId tool;
    InstanceId ragdoll;             /* the Model of its loose limbs */
    uint8_t ragdoll_jumps;          /* `jumps`, as that last followed it */
    bool mirrored_dead;             /* in a client's copy: the original is dead, */
    bool gait_seen, gait_predicted; /* its gait has come, or is worked out here, */
    double lead;                    /* and it is drawn so many ticks ahead of the rest */

    bool client_moved;       /* its client moves it at present */
    uint8_t launches;        /* counts the velocities that it was given meanwhile, and wraps */
    Vec3 launch;             /* the last of them */
    struct Referee *referee; /* plain data of the game's; NULL unless its movement has been the client's */
} Character;

typedef struct Seat {
    Part part;
    InstanceId occupant;
    bool disabled;
} Seat;

typedef struct VehicleSeat {
    Seat seat;
    float throttle, steer, max_speed, torque, turn_speed;
} VehicleSeat;

typedef struct SpawnLocation {
    Part part;
    bool enabled;
    InstanceId team;
} SpawnLocation;

extern const Class character_settings_class, starter_player_class, character_class, force_field_class, ragdoll_class;
extern const Class seat_class, vehicle_seat_class, spawn_location_class;
/* In the order of CharacterState; ends with NULL. */
extern const char *const character_state_names[];
/* In the order of Gait; ends with NULL. */
extern const char *const gait_names[];

static inline Character *world_character(const World *world, InstanceId id) {
    Instance *instance = world_instance(world, id);
    return instance && (instance->class->flags & CLASS_CHARACTER) ? (Character *)instance : NULL;
}
static inline bool character_is_dead(const Character *character) { return character->state.state == STATE_DEAD; }

/* Casts meet its limbs, or nothing. */
static inline bool character_is_no_capsule(const Character *character) {
    return character->settings.rigged || character->ragdoll.generation || character_is_dead(character) ||
           character->mirrored_dead;
}

static inline Vec3 character_velocity(const Character *character) {
    return vec3_add(mover_velocity(&character->state), character->slip);
}
/* The mass that ties and blasts act on. One without mass has a person's for that. */
static inline float character_inertia(const World *world, const MoverParams *params) {
    return params->mass > 0 ? params->mass : world->def.metric ? HUMAN_MASS_METERS : HUMAN_MASS_STUDS;
}
static inline Pose character_pose(const World *world, const Character *character) {
    Pose pose = {character->state.position, mover_orientation(&character->state)};
    if (world->def.flat) pose.position.z = character->depth;
    return pose;
}

/* ---- settings.c ---- */

/* Made when it is first asked for. NULL only if the world is full then. */
StarterPlayer *world_starter_player(World *world);
/* Gives a new character the StarterPlayer's properties. */
void character_take_settings(World *world, Character *character);

/* ---- character.c ---- */

void character_teleport(World *world, Character *character, Vec3 position);
/* Only the level part of `direction` counts. */
void character_face(World *world, Character *character, Vec3 direction);
void character_set_velocity(World *world, Character *character, Vec3 velocity);
/* The dead stay at 0, and at 0 the living die if they may. */
void character_set_health(World *world, Character *character, float health);
/* False if it was dead, or a ForceField kept it from harm. */
bool character_take_damage(World *world, Character *character, float amount);
/* False if the state is turned off, or it is dead. Those that the surroundings decide last only while those do. */
bool character_change_state(World *world, Character *character, CharacterState next);
void character_enable_state(World *world, Character *character, CharacterState which, bool enabled);
/* Tells observers of a property that the engine has changed. */
void character_notify(const World *world, const Instance *instance, const char *property);

/* ---- seat.c ---- */

/* False unless the seat is free and enabled, and the character alive and allowed to sit. */
bool seat_take(World *world, Seat *seat, Character *character);
/* Frees its seat, if it has one, and stands it up. */
void seat_leave(World *world, Character *character);
void seat_drive(World *world, Seat *seat, float throttle, float steer);
/* Gives the throttle and steer of an input to the seat of a character, which may have none or be gone. */
void seat_take_input(World *world, InstanceId character, const PlayerInput *input);
