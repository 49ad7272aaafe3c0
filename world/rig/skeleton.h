/* A character's limbs. They are no instances: all who share a rig share its shapes, and each is posed only when asked
 * for. */
#pragma once

#include "world/character/character.h"
#include "world/rig/animation.h"

enum { RIG_MAX_LIMBS = 64 };

/* Its pose is parent · c0 · animation · mount. */
typedef struct Limb {
    const char *name;
    const char *joint; /* NULL if it is welded to its parent */
    int32_t parent;    /* an earlier limb; -1 for the first, whose parent is the capsule */
    PartShape shape;
    Vec3 size;
    uint32_t color;
    Pose c0, mount;
    const Part *part; /* in the template; NULL in the default rig */
} Limb;

/* It borrows from the world, and lasts until the next edit. A `count` of 0 is none. */
typedef struct Skeleton {
    uint32_t count;
    const Instance *template;
    float height;
    float reach; /* no limb is farther from the capsule's centre, but for what animations shift */
    Limb limbs[RIG_MAX_LIMBS];
} Skeleton;

/* ---- skeleton.c ---- */

/* Makes it that character's, unless it is so already. Any character has one, if only the default. */
void skeleton_take(Skeleton *skeleton, const World *world, const Character *character);
const Limb *skeleton_find(const Skeleton *skeleton, const char *name);
PhysShape limb_shape(const Limb *limb);
/* Both give poses within the character. */
Pose skeleton_limb_pose(const Skeleton *skeleton, const World *world, const Layers *layers, const Limb *limb);
void skeleton_pose(const Skeleton *skeleton, const World *world, const Layers *layers, Pose poses[RIG_MAX_LIMBS]);

/* ---- character_layers.c ---- */

/* Replaces `layers` with its default tracks and its Animator's, at that tick. */
void character_layers(const World *world, const Character *character, double tick, Layers *layers);

/* ---- default_rig.c ---- */

enum { DEFAULT_RIG_LIMBS = 6, DEFAULT_RIG_HEIGHT = 5 };

extern const Limb default_rig[DEFAULT_RIG_LIMBS];
extern const Clip default_gaits[GAIT_COUNT], default_hold;
