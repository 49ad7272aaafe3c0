#include "server/game/animating.h"

#include "world/rig/animator.h"
#include "world/rig/rigs.h"

#define END_FADE_SECONDS 0.1f

/* The seconds that a track has run through in one tick, the first included. */
typedef struct Stretch {
    double from, to, length;
    bool looped, ends;
} Stretch;

/* A loop that is shorter than a tick passes each marker once. */
static bool passes(Stretch stretch, double time) {
    double sense = stretch.to < stretch.from ? -1 : 1, ahead = sense * (time - stretch.from);
    /* Rounding must not move a marker that lies on a tick into the next one, or leave it out at the start. */
    ahead += 1e-6;
    if (time > stretch.length) return false;
    if (stretch.looped) ahead -= stretch.length * floor(ahead / stretch.length);
    return ahead >= 0 && (stretch.ends || ahead < fabs(stretch.to - stretch.from));
}

static void step_track(Characters *characters, World *world, AnimationTrack *track, const Instance *animation) {
    InstanceId id = track->instance.id;
    Stretch stretch = {track_time(track, (double)world->tick - 1), track_time(track, (double)world->tick),
                       track_length(world, track)};
    if (stretch.from == stretch.to) return;
    stretch.looped = track->looped && stretch.length > 0;
    stretch.ends = !track->looped && (stretch.to > stretch.from ? stretch.to >= stretch.length : stretch.to <= 0);
    uint32_t seen = 0;
    world_each_child(world, child, animation) {
        if (seen++ == ANIMATION_MAX_CHILDREN) break;
        if (child->class == &animation_marker_class && passes(stretch, ((const AnimationMarker *)child)->time))
            array_push(&characters->events, (CharacterEvent){TRACK_MARKER, id, .other = child->id});
    }
    if (stretch.looped && floor(stretch.from / stretch.length) != floor(stretch.to / stretch.length))
        array_push(&characters->events, (CharacterEvent){TRACK_LOOPED, id});
    if (!stretch.ends) return;
    Playback playback = track_now(world, track);
    playback.playing = 0;
    playback.fade = END_FADE_SECONDS;
    track_set(world, track, playback, NULL);
}

static void step_tracks(Characters *characters, World *world) {
    InstanceIds *tracks = &world->rigs->tracks;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < tracks->count; i++) {
        AnimationTrack *track = (AnimationTrack *)world_instance(world, tracks->items[i]);
        if (!track) continue;
        const Instance *animation = world_instance(world, track->animation);
        if (animation && track->instance.active && track_is_playing(track))
            step_track(characters, world, track, animation);
        track->listed = track_is_playing(track) && track->instance.active;
        if (track->listed) tracks->items[kept++] = track->instance.id;
        if (!track_is_playing(track))
            array_push(&characters->events, (CharacterEvent){TRACK_STOPPED, track->instance.id});
    }
    tracks->count = kept;
}

void animating_step(Characters *characters, World *world) {
    array_each(Character *, member, &world->crowd->members) {
        Character *character = *member;
        Gait gait = character->settings.rigged ? gait_of(&character->settings.params, &character->state) : GAIT_IDLE;
        if (gait_note(&character->gaits, gait, world->tick))
            character_notify(world, &character->settings.instance, "gait");
    }
    step_tracks(characters, world);
}
