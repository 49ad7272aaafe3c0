#include "world/rig/animator.h"

#include "world/classes/containers.h"
#include "world/rig/rigs.h"

#include <string.h>

enum { PLAYBACK_NUMBERS = sizeof(Playback) / sizeof(float) };

#define FASTEST 1000.0f
#define LONGEST 1e5f /* seconds */

static double seconds_since(const Playback *playback, double tick) {
    return (tick - playback_tick(playback)) / TICKS_PER_SECOND;
}

double track_time(const AnimationTrack *track, double tick) {
    const Playback *playback = &track->playback;
    double seconds = seconds_since(playback, tick);
    return playback->time + playback->speed * (track_is_playing(track) ? seconds : fmin(seconds, playback->fade));
}

static float weight_at(const Playback *playback, double tick) {
    double seconds = seconds_since(playback, tick);
    float goal = playback->playing * playback->weight;
    if (seconds >= playback->fade) return goal;
    if (seconds <= 0) return playback->first_weight;
    return playback->first_weight + (goal - playback->first_weight) * (float)(seconds / playback->fade);
}

float track_length(const World *world, const AnimationTrack *track) {
    const Animation *animation = world_instance_of(world, track->animation, &animation_class);
    return animation ? animation_length(world, animation) : 0;
}

/* While a file loads, its animation is not yet known. */
static float time_within(const World *world, const AnimationTrack *track, double tick) {
    double time = track_time(track, tick), length = track_length(world, track);
    if (length <= 0) return (float)fmax(0, fmin(time, LONGEST));
    return (float)(track->looped ? time - length * floor(time / length) : fmax(0, fmin(time, length)));
}

Playback track_now(const World *world, const AnimationTrack *track) {
    Playback playback = track->playback;
    double tick = (double)world->tick;
    uint64_t high = world->tick / TICK_SPLIT;
    playback.time = time_within(world, track, tick);
    playback.first_weight = weight_at(&playback, tick);
    playback.fade = (float)fmax(0, fmin(playback.fade, playback.fade - seconds_since(&playback, tick)));
    playback.tick_high = (float)high;
    playback.tick_low = (float)(world->tick % TICK_SPLIT);
    return playback;
}

Animator *animator_of(const World *world, const Instance *parent) {
    Instance *found = world_at(world, map_get(&world->rigs->animators, parent->id.index));
    bool is_it = found && !found->destroyed && found->class == &animator_class && found->parent == parent->id.index;
    return is_it ? (Animator *)found : NULL;
}

static const AnimationTrack *heard_track(const World *world, const Animator *animator, int place) {
    const Instance *track = world_instance(world, animator->heard[place]);
    return track && track->parent == animator->instance.id.index ? (const AnimationTrack *)track : NULL;
}

void animator_layers(const World *world, const Animator *animator, double tick, Layers *layers) {
    layers->count = 0;
    for (int i = 0; animator && i < ANIMATOR_MAX_HEARD && animator->heard[i].generation; i++) {
        const AnimationTrack *track = heard_track(world, animator, i);
        const Animation *animation = track ? world_instance_of(world, track->animation, &animation_class) : NULL;
        float weight = animation ? weight_at(&track->playback, tick) : 0;
        if (animation && weight > 0)
            layers_add(layers, (Layer){animation->instance.name, animation, NULL, &track->instance,
                                       time_within(world, track, tick), weight, 1, (int32_t)track->priority});
    }
}

static Animator *animator_above(const World *world, const AnimationTrack *track) {
    Instance *parent = world_at(world, track->instance.parent);
    return parent && parent->class == &animator_class ? (Animator *)parent : NULL;
}

/* It takes a free place, or else that of the track that stopped first. */
static void enlist(World *world, Instance *instance) {
    AnimationTrack *track = (AnimationTrack *)instance;
    Animator *animator = animator_above(world, track);
    if (!animator || !(track_is_playing(track) || track->playback.first_weight > 0)) return;
    if (!track->listed && track_is_playing(track)) rigs_list(world, &world->rigs->tracks, instance->id);
    track->listed |= track_is_playing(track);
    int best = -1;
    double longest = -INFINITY;
    for (int i = 0; i < ANIMATOR_MAX_HEARD; i++) {
        const AnimationTrack *other = heard_track(world, animator, i);
        if (other == track) return;
        double idle = other ? seconds_since(&other->playback, (double)world->tick) : INFINITY;
        if (idle > longest && !(other && track_is_playing(other))) longest = idle, best = i;
    }
    if (best >= 0) animator->heard[best] = instance->id;
}

bool track_set(World *world, AnimationTrack *track, Playback playback, Error *err) {
    const Animator *animator = animator_above(world, track);
    uint32_t others = 0;
    for (int i = 0; animator && playback.playing > 0 && i < ANIMATOR_MAX_HEARD; i++) {
        const AnimationTrack *other = heard_track(world, animator, i);
        others += other && other != track && track_is_playing(other);
    }
    if (others >= ANIMATOR_MAX_PLAYING)
        return fail(err, "an Animator plays at most %d tracks at once", ANIMATOR_MAX_PLAYING);
    float numbers[PLAYBACK_NUMBERS];
    memcpy(numbers, &playback, sizeof numbers);
    return world_set_named(world, &track->instance, "playback",
                           (Value){TYPE_NUMBERS, .numbers = {numbers, PLAYBACK_NUMBERS}}, err);
}

static const AnimationTrack *self(const Instance *instance) { return (const AnimationTrack *)instance; }

static Value get_playback(const World *world, const Instance *instance) {
    (void)world;
    return (Value){TYPE_NUMBERS, .numbers = {(const float *)&self(instance)->playback, PLAYBACK_NUMBERS}};
}

static bool set_playback(World *world, Instance *instance, Value value, Error *err) {
    if (value.numbers.count != PLAYBACK_NUMBERS) return fail(err, "expected %d numbers", PLAYBACK_NUMBERS);
    Playback given;
    memcpy(&given, value.numbers.items, sizeof given);
    ((AnimationTrack *)instance)->playback =
        (Playback){clamp_f(given.tick_high, 0, 1 << 24), clamp_f(given.tick_low, 0, TICK_SPLIT),
                   clamp_f(given.time, 0, LONGEST),      clamp_f(given.speed, -FASTEST, FASTEST),
                   clamp_f(given.first_weight, 0, 1),    clamp_f(given.weight, 0, 1),
                   clamp_f(given.fade, 0, LONGEST),      given.playing > 0};
    enlist(world, instance);
    return true;
}

static Value get_speed(const World *world, const Instance *instance) {
    (void)world;
    return value_number(self(instance)->playback.speed);
}
static Value get_weight(const World *world, const Instance *instance) {
    (void)world;
    return value_number(self(instance)->playback.weight);
}
static Value get_is_playing(const World *world, const Instance *instance) {
    (void)world;
    return value_bool(track_is_playing(self(instance)));
}
static Value get_time_position(const World *world, const Instance *instance) {
    return value_number(time_within(world, self(instance), (double)world->tick));
}
static Value get_length(const World *world, const Instance *instance) {
    return value_number(track_length(world, self(instance)));
}

static bool set_speed(World *world, Instance *instance, Value value, Error *err) {
    Playback playback = track_now(world, self(instance));
    playback.speed = (float)value.number;
    return track_set(world, (AnimationTrack *)instance, playback, err);
}
static bool set_weight(World *world, Instance *instance, Value value, Error *err) {
    Playback playback = track_now(world, self(instance));
    playback.weight = (float)value.number;
    return track_set(world, (AnimationTrack *)instance, playback, err);
}
static bool set_time_position(World *world, Instance *instance, Value value, Error *err) {
    Playback playback = track_now(world, self(instance));
    playback.time = (float)value.number;
    return track_set(world, (AnimationTrack *)instance, playback, err);
}
static bool set_is_playing(World *world, Instance *instance, Value value, Error *err) {
    Playback playback = track_now(world, self(instance));
    playback.playing = value.boolean;
    playback.fade = 0;
    return track_set(world, (AnimationTrack *)instance, playback, err);
}

/* The time that it has run up counts as within the length, and must not come to count as beyond it. */
static bool set_looped(World *world, Instance *instance, Value value, Error *err) {
    AnimationTrack *track = (AnimationTrack *)instance;
    if (track->looped && !value.boolean && !track_set(world, track, track_now(world, track), err)) return false;
    track->looped = value.boolean;
    return true;
}

static const Property track_properties[] = {
    {FIELD("animation", TYPE_REFERENCE, AnimationTrack, animation), .target = &animation_class,
     .flags = PROPERTY_REPLICATED, .doc = "What it plays."},
    {FIELD("looped", TYPE_BOOL, AnimationTrack, looped), .set = set_looped, .flags = PROPERTY_REPLICATED,
     .doc = "It begins again at its end, instead of stopping."},
    {FIELD("priority", TYPE_INTEGER, AnimationTrack, priority), RANGE(0, 1000), .flags = PROPERTY_REPLICATED,
     .doc = "On the joints that it moves, it covers tracks with a lower one."},
    {COMPUTED("speed", TYPE_NUMBER, get_speed, set_speed), .initial.number = 1, RANGE(-FASTEST, FASTEST),
     .doc = "0 holds its pose, and below that it runs backward."},
    {COMPUTED("weight", TYPE_NUMBER, get_weight, set_weight), .initial.number = 1, RANGE(0, 1),
     .doc = "Its share in the pose, once it has faded in."},
    {COMPUTED("timePosition", TYPE_NUMBER, get_time_position, set_time_position), RANGE(0, LONGEST),
     .doc = "Seconds into the animation."},
    {COMPUTED("isPlaying", TYPE_BOOL, get_is_playing, set_is_playing),
     .doc = "A write starts or stops it where it is, without a fade."},
    {COMPUTED("length", TYPE_NUMBER, get_length, NULL), .flags = PROPERTY_DERIVED | PROPERTY_READ_ONLY,
     .doc = "Its animation's, in seconds."},
    {COMPUTED("playback", TYPE_NUMBERS, get_playback, set_playback), .flags = PROPERTY_DERIVED | PROPERTY_REPLICATED,
     .effects = 1, .doc = "Its time, speed and weight as clients are sent them. Scripts use the other members."},
};

static void create_track(World *world, Instance *instance) {
    (void)world;
    ((AnimationTrack *)instance)->playback = (Playback){.speed = 1, .weight = 1};
}

static void flush_track(World *world, Instance *instance, uint32_t effects) {
    (void)effects;
    enlist(world, instance);
}

const Class animation_track_class = {
    .name = "AnimationTrack",
    .base = &instance_class,
    .size = sizeof(AnimationTrack),
    PROPERTIES(track_properties),
    .create = create_track,
    .activate = enlist,
    .flush = flush_track,
    .doc = "Plays an Animation on the Animator that is its parent.",
};

static void take_over(World *world, Instance *animator) {
    map_put(&world->rigs->animators, animator->parent, animator->id.index);
}

static void flush_animator(World *world, Instance *animator, uint32_t effects) {
    if (effects & EFFECT_REPARENTED) take_over(world, animator);
}

const Class animator_class = {
    .name = "Animator",
    .base = &instance_class,
    .size = sizeof(Animator),
    .activate = take_over,
    .flush = flush_animator,
    .doc = "Plays tracks on the Motor6Ds below its parent, and on the rig of a Character that is its parent.",
};
