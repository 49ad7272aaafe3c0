/* Keyframes, and the blending of those that play. */
#pragma once

#include "world/world.h"

enum { ANIMATION_MAX_CHILDREN = 256, MAX_LAYERS = 20 };

typedef struct Animation {
    Instance instance;
    float length; /* 0 for that of its keyframes */
    uint32_t priority;
    bool looped;
} Animation;

/* Three rotations and three positions for each time. Either list may be empty. */
typedef struct Keyframes {
    NumberList times, rotations, positions;
} Keyframes;

/* It is named after its joint. */
typedef struct AnimationChannel {
    Instance instance;
    Keyframes keyframes;
} AnimationChannel;

typedef struct AnimationMarker {
    Instance instance;
    float time;
} AnimationMarker;

extern const Class animation_class, animation_channel_class, animation_marker_class;

/* An animation that is built in. Its positions are for a character of height 5. */
typedef struct Clip {
    float length;
    struct ClipChannel {
        const char *joint; /* NULL after the last */
        Keyframes keyframes;
    } channels[7];
} Clip;

/* One animation at one moment. */
typedef struct Layer {
    const char *name;
    const Animation *animation; /* NULL for a `clip` */
    const Clip *clip;
    const Instance *track; /* NULL for a character's default one */
    float time, weight, scale;
    int32_t priority;
} Layer;

/* By rising priority. */
typedef struct Layers {
    uint32_t count;
    Layer items[MAX_LAYERS];
} Layers;

/* ---- animation.c ---- */

float animation_length(const World *world, const Animation *animation);
/* False, with the reason, if it cannot be played as it was meant. */
bool animation_check(const World *world, const Animation *animation, Error *err);

/* ---- layers.c ---- */

/* One without weight is left out. */
void layers_add(Layers *layers, Layer layer);
/* Layers of one priority are averaged by weight, and cover those below by the sum of their weights, up to 1. */
Pose layers_blend(const World *world, const Layers *layers, const char *joint);
