/* A world's characters. They are not in the physics: queries and other characters find them here. */
#pragma once

#include "world/character/character.h"

typedef struct EndedTouch {
    InstanceId character, part;
} EndedTouch;

enum { ALTERATION_TICKS = TICKS_PER_SECOND };

/* Where a part was or is, that was edited too lately for every client to know. */
typedef struct Alteration {
    InstanceId part;
    Aabb bounds;
    uint64_t tick;
} Alteration;

typedef struct Crowd {
    Array(Character *) members; /* the active ones, in the order that they came in */
    Array(InstanceId) spawns;
    InstanceId starter;
    Array(EndedTouch) ended; /* of characters that left the workspace; whoever tells of these clears them */

    Array(Alteration) alterations; /* the oldest first */
    uint64_t watched_until;        /* the tick from which none are noted */

    bool stale;               /* a member has moved or changed since the rest was worked out */
    Array(PhysPlaced) shapes; /* of the members */
    Array(uint64_t) by_x;     /* their indices, sorted; empty unless one of them blocks others */
    float widest;
} Crowd;

void crowd_add(World *world, Character *character);
void crowd_remove(World *world, Character *character);
/* Brings `shapes` up to date. The world is flushed. */
void crowd_refresh(World *world);
/* Follows one member's step, so that later ones meet it where it now is. */
void crowd_follow(World *world, uint32_t member);
/* As of the last refresh: those near the box that block a character, which may itself be one that `blocks`. */
void crowd_gather(const World *world, Aabb box, PhysFilter filter, bool blocks, PhysPlacedVisit *visit, void *context);
/* Of its collider as that now stands, if it is solid or water; or of `region`, unless that is NULL. */
void crowd_note_alteration(World *world, Part *part, const Aabb *region);
void crowd_forget_alterations(World *world);
void crowd_free(World *world);
