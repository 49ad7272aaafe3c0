/* What scripts can do with animators and their tracks. */
#include "script/bindings.h"
#include "world/character/character.h"
#include "world/rig/animator.h"

#include <string.h>

#define DEFAULT_FADE 0.1

static Instance *self(lua_State *lua) {
    sandbox_charge(lua, WORK_WRITE);
    return check_instance(lua, 1, &animator_class);
}

/* Of an Animation with that name, or without a name of that one. */
static Instance *find_track(lua_State *lua, const Instance *animator, const Instance *wanted, const char *name) {
    world_each_child(world_of(lua), child, animator) {
        sandbox_charge(lua, WORK_VISIT);
        const Instance *animation = child->class == &animation_track_class
                                        ? world_instance(world_of(lua), ((AnimationTrack *)child)->animation)
                                        : NULL;
        if (animation && (name ? strcmp(animation->name, name) == 0 : animation == wanted)) return child;
    }
    return NULL;
}

static int get_track(lua_State *lua) {
    const Instance *animator = self(lua);
    if (lua_type(lua, 2) == LUA_TSTRING)
        return push_instance(lua, find_track(lua, animator, NULL, api_check_text(lua, 2)));
    return push_instance(lua, find_track(lua, animator, check_instance(lua, 2, &animation_class), NULL));
}

static int load_animation(lua_State *lua) {
    Instance *animator = self(lua);
    const Animation *animation = check_instance(lua, 2, &animation_class);
    Instance *track = find_track(lua, animator, &animation->instance, NULL);
    if (track) return push_instance(lua, track);
    World *world = world_of(lua);
    Error err;
    sandbox_charge(lua, WORK_VISIT * ANIMATION_MAX_CHILDREN);
    if (!animation_check(world, animation, &err)) sandbox_raise(lua, "%s", err.text);
    track = make_child(lua, animator, &animation_track_class);
    world_set_named(world, track, "name", value_string(animation->instance.name), NULL);
    world_set_named(world, track, "animation", value_reference(animation->instance.id), NULL);
    world_set_named(world, track, "looped", value_bool(animation->looped), NULL);
    world_set_named(world, track, "priority", value_integer(animation->priority), NULL);
    return push_instance(lua, track);
}

static int get_playing_tracks(lua_State *lua) {
    const Instance *animator = self(lua);
    lua_Integer count = 0;
    lua_newtable(lua);
    world_each_child(world_of(lua), child, animator) {
        sandbox_charge(lua, WORK_VISIT);
        if (child->class == &animation_track_class && track_is_playing((const AnimationTrack *)child))
            append_instance(lua, child, &count);
    }
    return 1;
}

static float optional_number(lua_State *lua, int index, double fallback) {
    return (float)(lua_isnoneornil(lua, index) ? fallback : fmax(-1e9, fmin(api_check_finite(lua, index), 1e9)));
}

static Playback playback_of(lua_State *lua) {
    sandbox_charge(lua, WORK_INSTANCE);
    return track_now(world_of(lua), check_instance(lua, 1, &animation_track_class));
}

static int commit(lua_State *lua, Playback playback) {
    AnimationTrack *track = check_instance(lua, 1, &animation_track_class);
    Error err;
    check_may(lua, track, DEED_GOVERN);
    if (!track_set(world_of(lua), track, playback, &err)) sandbox_raise(lua, "%s: %s", track->instance.name, err.text);
    return 0;
}

static int play(lua_State *lua) {
    Playback playback = playback_of(lua);
    playback.fade = optional_number(lua, 2, DEFAULT_FADE);
    playback.weight = optional_number(lua, 3, playback.weight);
    playback.speed = optional_number(lua, 4, playback.speed);
    playback.time =
        playback.speed < 0 ? track_length(world_of(lua), check_instance(lua, 1, &animation_track_class)) : 0;
    playback.playing = 1;
    return commit(lua, playback);
}

static int stop(lua_State *lua) {
    Playback playback = playback_of(lua);
    if (!playback.playing) return 0;
    playback.fade = optional_number(lua, 2, DEFAULT_FADE);
    playback.playing = 0;
    return commit(lua, playback);
}

static int adjust_weight(lua_State *lua) {
    Playback playback = playback_of(lua);
    api_check_finite(lua, 2);
    playback.weight = optional_number(lua, 2, 1);
    if (playback.playing) playback.fade = optional_number(lua, 3, DEFAULT_FADE);
    return commit(lua, playback);
}

int character_get_animator(lua_State *lua) {
    Instance *character = check_instance(lua, 1, &character_class);
    world_each_child(world_of(lua), child, character) {
        sandbox_charge(lua, WORK_VISIT);
        if (child->class == &animator_class) return push_instance(lua, child);
    }
    return push_instance(lua, scripts_of(lua)->server ? make_child(lua, character, &animator_class) : NULL);
}

void animation_deliver(Scripts *scripts, TrackEvents *events) {
    lua_State *lua = scripts->sandbox->main;
    array_each(const TrackEvent, event, events) {
        const Instance *marker = world_remains(scripts->world, event->marker);
        if (push_heard_signal(scripts, world_instance(scripts->world, event->track), event->signal))
            signal_fire(lua, marker ? push_value(lua, value_string(marker->name)) : 0);
    }
    array_free(events);
}

static const ApiMember animator_members[] = {
    METHOD("loadAnimation", load_animation, "animation: Animation", "AnimationTrack",
           "Its track for that Animation, which it makes the first time."),
    METHOD("getTrack", get_track, "animation: Animation|string", "AnimationTrack?",
           "A loaded one, by its Animation or that one's name."),
    METHOD("getPlayingTracks", get_playing_tracks, "", "AnimationTrack[]",
           "Those that play, but for a character's default ones."),
};

static const ApiMember track_members[] = {
    METHOD("play", play, "fade?: number, weight?: number, speed?: number", NULL,
           "Starts it from its beginning, and fades it in over 0.1 s or `fade`."),
    METHOD("stop", stop, "fade?: number", NULL, "Fades it out."),
    METHOD("adjustWeight", adjust_weight, "weight: number, fade?: number", NULL, "Fades it to that weight."),
    SIGNAL("markerReached", "name: string", "It passed an AnimationMarker."),
    SIGNAL("didLoop", "", "It began again."),
    SIGNAL("stopped", "", "It came to its end, or was stopped."),
};

const ClassApi animator_api = {&animator_class, {"Animator", TAG_NONE, MEMBERS(animator_members)}};
const ClassApi animation_track_api = {&animation_track_class, {"AnimationTrack", TAG_NONE, MEMBERS(track_members)}};
