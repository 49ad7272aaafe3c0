#include "world/rig/track_events.h"

#include "world/rig/rigs.h"

#define END_FADE_SECONDS 0.1f
#define ROUNDING 1e-6 /* seconds. It must not move a marker that lies on a tick into the next one. */

/* The seconds that a track has run through, the first included. One that runs backward is mirrored to run forward. */
typedef struct Stretch {
    double from, to, length;
    bool looped;
} Stretch;

static bool laps(Stretch stretch) {
    return stretch.looped &&
           floor(stretch.from / stretch.length + ROUNDING) != floor(stretch.to / stretch.length + ROUNDING);
}

static bool ends(Stretch stretch) { return !stretch.looped && stretch.to + ROUNDING >= stretch.length; }

/* A loop that is shorter than the stretch passes each marker once. */
static bool passes(Stretch stretch, double time) {
    if (time < 0 || time > stretch.length) return false;
    if (stretch.looped && time == stretch.length) return laps(stretch);
    double ahead = time - stretch.from + ROUNDING;
    if (stretch.looped) ahead -= stretch.length * floor(ahead / stretch.length);
    return ahead >= 0 && (ends(stretch) || ahead < stretch.to - stretch.from);
}

/* A client hears of a start or a stop before it draws that tick, and so has tracks whose course has yet to begin. */
static bool advance(World *world, AnimationTrack *track, const Instance *animation, double from_tick,
                    TrackEvents *events) {
    double now = (double)world->tick, length = track_length(world, track);
    double to_tick = track_is_playing(track) ? now : fmin(now, playback_tick(&track->playback));
    if (to_tick <= from_tick || track->playback.speed == 0) return false;
    Stretch stretch = {track_time(track, from_tick), track_time(track, to_tick), length, track->looped && length > 0};
    bool backward = track->playback.speed < 0;
    if (backward) stretch.from = length - stretch.from, stretch.to = length - stretch.to;
    stretch.from = fmax(stretch.from, 0);
    if (stretch.to <= stretch.from) return false;
    uint32_t seen = 0;
    world_each_child(world, child, animation) {
        if (seen++ == ANIMATION_MAX_CHILDREN) break;
        double time = child->class == &animation_marker_class ? ((const AnimationMarker *)child)->time : -1;
        if (time >= 0 && passes(stretch, backward ? length - time : time))
            array_push(events, (TrackEvent){"markerReached", track->instance.id, child->id});
    }
    if (laps(stretch)) array_push(events, (TrackEvent){"didLoop", track->instance.id});
    return ends(stretch);
}

static void stop(World *world, AnimationTrack *track) {
    Playback playback = track_now(world, track);
    playback.playing = 0;
    playback.fade = END_FADE_SECONDS;
    track_set(world, track, playback, NULL);
}

void tracks_advance(World *world, uint64_t from_tick, TrackEvents *events) {
    InstanceIds *tracks = &world->rigs->tracks;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < tracks->count; i++) {
        AnimationTrack *track = (AnimationTrack *)world_instance(world, tracks->items[i]);
        if (!track || !(track->listed = track->instance.active)) continue;
        const Instance *animation = world_instance(world, track->animation);
        bool is_over =
            animation ? advance(world, track, animation, (double)from_tick, events) : track->animation.generation != 0;
        if (is_over && track_is_playing(track)) stop(world, track);
        track->listed = track_is_playing(track) || playback_tick(&track->playback) > (double)world->tick;
        if (track->listed)
            tracks->items[kept++] = track->instance.id;
        else
            array_push(events, (TrackEvent){"stopped", track->instance.id});
    }
    tracks->count = kept;
}
