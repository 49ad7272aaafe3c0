/* A world's characters. Queries and other characters find them here. */
#pragma once

#include "world/character/character.h"
#include "world/character/crowd_grid.h"

typedef struct EndedTouch {
    InstanceId character, part;
} EndedTouch;

enum { ALTERATION_TICKS = TICKS_PER_SECOND };
/* The most others that one character is compared with. Twice as many as can stand around it. */
enum { CROWD_MAX_NEAR = 16 };

/* The characters that stand on a loose assembly. */
typedef struct Payload {
    InstanceId root;
    PhysMass next; /* as added up for the next step */
} Payload;

/* Where a part was or is, that was edited too lately for every client to know. */
typedef struct Alteration {
    InstanceId part;
    Aabb bounds;
    uint64_t tick;
} Alteration;

typedef struct Crowd {
    Array(Character *) members; /* the active ones, in the order that they came in */
    InstanceIds spawns, teams;
    InstanceId starter;
    Array(EndedTouch) ended; /* of characters that left the workspace; whoever tells of these clears them */

    Array(InstanceId) proxies;
    Array(Payload) payloads;
    Map payload_places; /* by the index of the root */

    Array(Alteration) alterations; /* the oldest first */
    uint64_t watched_until;        /* the tick from which none are noted */

    bool stale;               /* a member has moved or changed since the rest was worked out */
    Array(PhysPlaced) shapes; /* of the members */
    bool has_other_shapes;    /* casts do not meet each as its capsule */
    CrowdGrid grid;
    Array(bool) blocks;     /* of each: it has `collideWithCharacters`, */
    uint32_t blocker_count; /* as so many have */
    CrowdGrid blocker_grid; /* of those, unless they are none or all */
} Crowd;

void crowd_add(World *world, Character *character);
void crowd_remove(World *world, Character *character);
/* Brings `shapes` up to date. The world is flushed. */
void crowd_refresh(World *world);
/* Follows one member's step, so that later ones meet it where it now is. */
void crowd_follow(World *world, uint32_t member);
/* As of the last refresh: those near the box that block a character, which may itself be one that `blocks`.
 * Returns how many members it has listed. `turn` is as for crowd_grid_find. */
uint32_t crowd_find_blockers(const World *world, Aabb box, PhysFilter filter, bool blocks, uint32_t turn,
                             uint32_t found[CROWD_MAX_NEAR]);
/* Of its collider as that now stands, if it is solid or water; or of `region`, unless that is NULL. */
void crowd_note_alteration(World *world, Part *part, const Aabb *region);
void crowd_forget_alterations(World *world);
void crowd_free(World *world);
