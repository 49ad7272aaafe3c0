/* The characters' share of a tick: moving, touching, sitting, living and dying. */
#pragma once

#include "server/game/events.h"
#include "server/game/paths/paths.h"
#include "server/game/rewind.h"
#include "world/character/crowd.h"
#include "world/classes/player.h"

typedef enum CharacterEventKind {
    CHARACTER_SPAWNED, /* these three are a Player's */
    CHARACTER_ACTION_BEGAN,
    CHARACTER_ACTION_ENDED,
    CHARACTER_STATE_CHANGED,
    CHARACTER_DAMAGED,
    CHARACTER_ARRIVED,
    CHARACTER_PULLED_BACK,
    TOOL_EQUIPPED, /* these four are a Tool's; `other` is its character, or the player who uses it */
    TOOL_UNEQUIPPED,
    TOOL_ACTIVATED,
    TOOL_DEACTIVATED,
} CharacterEventKind;

typedef struct CharacterEvent {
    CharacterEventKind kind;
    InstanceId instance;
    uint8_t state, previous;
    bool reached;
    float amount;
    char action[INPUT_MAX_ACTION_BYTES + 1];
    const char *reason; /* a constant, or NULL */
    Vec3 position, aim;
    InstanceId other;
} CharacterEvent;

/* Two characters that touch. */
typedef struct Meeting {
    InstanceId a, b;
} Meeting;

/* The members of the crowd that one touches. */
typedef struct Neighbors {
    uint32_t members[CROWD_MAX_NEAR], count;
} Neighbors;

/* All zero is empty. */
typedef struct Characters {
    Array(CharacterEvent) events; /* whoever tells scripts of these clears them */
    Rewind rewind;
    Paths *paths;       /* NULL until a character is to find its way */
    uint32_t path_work; /* of the last tick */
    uint32_t spawn_turn;
    uint64_t pull_backs; /* since the start */
    Mover mover;
    PasserArray passers;
    IndexArray passer_ends; /* of each member's */
    Array(Meeting) meetings;
    Map met;                   /* holds the two indices of each */
    uint32_t row_pushes;       /* in this tick */
    Array(InstanceId) touched; /* scratch, as is the next */
    Array(Neighbors) neighbors;
} Characters;

/* ---- characters.c ---- */

/* The world is flushed. */
void characters_before_step(Characters *characters, World *world);
/* Follows world_step, and queues their touches in `events`. */
void characters_step(Characters *characters, World *world, GameEvents *events);
/* Queues an event if its state is not the one that was last told of. */
void characters_note_state(Characters *characters, const World *world, Character *character);
void characters_free(Characters *characters);

/* ---- jostling.c ---- */

/* If its last step ran into another character. */
void characters_shove_other(World *world, const Character *character);
/* A part has pushed this member along `way`. */
void characters_push_row(Characters *characters, World *world, uint32_t member, const Push *cause, Vec3 from, Vec3 way);
/* Once all have moved: their touches with each other, and the parting of those that overlap. */
void characters_meet(Characters *characters, World *world, GameEvents *events);

/* ---- life.c ---- */

/* Replaces the player's character. `position` may be NULL for a SpawnLocation. NULL if the world is full. */
Character *characters_spawn(Characters *characters, World *world, Player *player, const Vec3 *position);
void characters_place_at_spawn(Characters *characters, World *world, Character *character, const Player *player);
/* Whether their team lets them appear on that SpawnLocation. */
bool characters_may_spawn_at(const World *world, const Player *player, InstanceId spawn);
/* For those among the children of `players` whose time has come. */
void characters_respawn(Characters *characters, World *world, const Instance *players);
/* It holds until the next. */
void characters_take_input(Characters *characters, const World *world, Player *player, const PlayerInput *input);
/* With its feet there, or above whatever is in the way. */
void characters_place(Characters *characters, World *world, Character *character, Vec3 feet);
/* Regeneration, and death below the world. */
void characters_live(Characters *characters, World *world, Character *character);

/* ---- character_touches.c ---- */

/* `mover` has just taken it from `from`. The passers are its own. */
void characters_find_touches(Characters *characters, World *world, Character *character, Vec3 from,
                             const Passer *passers, uint32_t passer_count, GameEvents *events);
/* Those of characters that have left the workspace. */
void characters_end_touches(World *world, GameEvents *events);
void characters_drop_touches(Character *character, GameEvents *events);
