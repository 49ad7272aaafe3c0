/* Animators and their tracks. A track's time and weight are functions of the tick, so nothing is sent while it plays.
 */
#pragma once

#include "world/rig/animation.h"

enum { ANIMATOR_MAX_PLAYING = 8, ANIMATOR_MAX_HEARD = 16, TICK_SPLIT = 1 << 16 };

/* A track's course from one tick on. Only floats, since it is sent as a list of them. */
typedef struct Playback {
    float tick_high, tick_low; /* that tick, split at 16 bits */
    float time, speed;
    float first_weight, weight, fade; /* it goes evenly to `weight`, or to 0 unless it plays, in `fade` seconds */
    float playing;                    /* 0 or 1 */
} Playback;

static inline double playback_tick(const Playback *playback) {
    return (double)playback->tick_high * TICK_SPLIT + playback->tick_low;
}

typedef struct AnimationTrack {
    Instance instance;
    InstanceId animation;
    uint32_t priority;
    bool looped, listed;
    Playback playback;
} AnimationTrack;

typedef struct Animator {
    Instance instance;
    InstanceId heard[ANIMATOR_MAX_HEARD]; /* the tracks that play or lately did */
} Animator;

extern const Class animator_class, animation_track_class;

/* The child that animates it, or NULL. */
Animator *animator_of(const World *world, const Instance *parent);
/* Replaces `layers` with its tracks at that tick. `animator` may be NULL. */
void animator_layers(const World *world, const Animator *animator, double tick, Layers *layers);

static inline bool track_is_playing(const AnimationTrack *track) { return track->playback.playing > 0; }
/* Seconds, not yet brought within the animation's length. */
double track_time(const AnimationTrack *track, double tick);
float track_length(const World *world, const AnimationTrack *track);
/* Its present course, as from this tick, with what is left of its fade. Change it, and give it to track_set. */
Playback track_now(const World *world, const AnimationTrack *track);
/* False if that would make too many play. */
bool track_set(World *world, AnimationTrack *track, Playback playback, Error *err);
