/* The colliders around a claimed move as the client saw them, and what they did to the character. */
#pragma once

#include "server/game/rewind.h"
#include "world/character/probe.h"

#define CONTACT_GAP 0.25f /* radii, within which it touches a still surface */

typedef struct Scene {
    Mover *mover; /* its obstacles are the scene, until the next probe_begin */
    const Rewind *rewind;
    double tick;
} Scene;

/* What a capsule is in contact with. */
typedef struct Footing {
    const Part *ground; /* the floor or else the ladder; NULL also on another character */
    bool floor, on_edge, ladder, water;
    float steep;       /* the greatest Y of the normals of slopes that are no floor; 0 for none */
    float tilt;        /* the share of a fall's speed that a sloping floor makes level */
    float glance;      /* the share of an upward speed that a slanted ceiling makes level */
    float drift, lift; /* the greatest level and upright speeds of the surfaces */
} Footing;

/* Follows probe_begin. Finds what met `box` at the scene's tick, and has since gone no further than `travel`. */
void scene_gather(const Scene *scene, Aabb box, float travel);
/* `doubt` is how far from `position` it may have been. */
Footing scene_footing(const Scene *scene, Vec3 position, float doubt);
/* How far down a floor is. False if there is none within `reach`. */
bool scene_floor_below(const Scene *scene, Vec3 position, float reach, float *distance);
/* Whether a wall cuts the line through these points. Of moving parts only `ridden`, a root or NULL, has walls, and for
 * those the line begins at `ridden_start`. */
bool scene_blocks(const Scene *scene, const Vec3 *points, uint32_t count, const Part *ridden, Vec3 ridden_start);
/* How far it is out of the parts that it is in, sideways (X) and upward (Y). Unless it was `placed` there, only those
 * count that have moved or are new. */
Vec3 scene_escape(const Scene *scene, Vec3 position, bool placed);
/* Whether a solid part that moves is within `reach` of the capsule. */
bool scene_moves_near(const Scene *scene, Vec3 position, float reach);
/* The top of something in the box that was edited away too lately for the client to know. */
bool scene_lost_floor(const Scene *scene, Aabb box, float *top);
