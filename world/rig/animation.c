#include "world/rig/animation.h"

#include "world/audience.h"
#include "world/classes/containers.h"
#include "world/classes/part.h"

#include <string.h>

#define LONGEST 1e5 /* seconds */

float animation_length(const World *world, const Animation *animation) {
    float length = animation->length;
    if (length > 0) return length;
    uint32_t seen = 0;
    world_each_child(world, child, &animation->instance) {
        if (seen++ == ANIMATION_MAX_CHILDREN) break;
        if (child->class == &animation_marker_class) length = max_f(length, ((const AnimationMarker *)child)->time);
        if (child->class != &animation_channel_class) continue;
        NumberList times = ((const AnimationChannel *)child)->keyframes.times;
        if (times.count) length = max_f(length, times.items[times.count - 1]);
    }
    return length;
}

static bool check_list(const char *name, NumberList list, uint32_t times, Error *err) {
    return !list.count || list.count == 3 * (uint64_t)times ||
           fail(err, "%s has %u numbers, but %u times need 3 each", name, list.count, times);
}

static bool check_channel(const Instance *channel, Error *err) {
    const Keyframes *keyframes = &((const AnimationChannel *)channel)->keyframes;
    return check_list("rotations", keyframes->rotations, keyframes->times.count, err) &&
           check_list("positions", keyframes->positions, keyframes->times.count, err);
}

bool animation_check(const World *world, const Animation *animation, Error *err) {
    const char *name = animation->instance.name;
    uint32_t seen = 0;
    world_each_child(world, child, &animation->instance) {
        if (seen++ == ANIMATION_MAX_CHILDREN)
            return fail(err, "%s has more than %d channels and markers", name, ANIMATION_MAX_CHILDREN);
        if (child->class == &animation_channel_class && !check_channel(child, err))
            return fail_in(err, "%s/%s: ", name, child->name);
    }
    return world_check_sent(world, &animation->instance, err);
}

static const Property animation_properties[] = {
    {FIELD("length", TYPE_NUMBER, Animation, length), RANGE(0, LONGEST),
     .flags = PROPERTY_REPLICATED | PROPERTY_POSITIVE,
     .doc = "In seconds. With 0 it ends at its last keyframe or marker."},
    {FIELD("looped", TYPE_BOOL, Animation, looped), .flags = PROPERTY_REPLICATED, .doc = "What its tracks begin with."},
    {FIELD("priority", TYPE_INTEGER, Animation, priority), RANGE(0, 1000), .flags = PROPERTY_REPLICATED,
     .doc = "What its tracks begin with."},
};

const Class animation_class = {
    .name = "Animation",
    .base = &instance_class,
    .size = sizeof(Animation),
    PROPERTIES(animation_properties),
    .doc = "Holds an AnimationChannel for each joint that it moves, and any AnimationMarkers. Its name is its id.",
};

static bool admit_keyframes(World *world, Instance *instance, const Property *property, Value value, Error *err) {
    (void)world, (void)instance;
    if (value.type != TYPE_NUMBERS) return true;
    bool of_times = strcmp(property->name, "times") == 0;
    const float *numbers = value.numbers.items;
    for (uint32_t i = 0; i < value.numbers.count; i++) {
        if (fabsf(numbers[i]) > PART_MAX_SIZE) return fail(err, "item %u is beyond %g", i + 1, PART_MAX_SIZE);
        if (of_times && numbers[i] < (i ? numbers[i - 1] : 0))
            return fail(err, "times rise from 0, but item %u is %g", i + 1, numbers[i]);
    }
    return true;
}

static bool channel_loaded(World *world, Instance *instance, Error *err) {
    (void)world;
    return check_channel(instance, err);
}

#define KEYS(name, member) FIELD(name, TYPE_NUMBERS, AnimationChannel, keyframes.member), .flags = PROPERTY_REPLICATED

static const Property channel_properties[] = {
    {KEYS("times", times), .doc = "The second of each keyframe, rising."},
    {KEYS("rotations", rotations), .doc = "Degrees about X, Y and Z for each keyframe, as in a Part's `rotation`."},
    {KEYS("positions", positions), .doc = "A shift along X, Y and Z for each keyframe."},
};

const Class animation_channel_class = {
    .name = "AnimationChannel",
    .base = &instance_class,
    .size = sizeof(AnimationChannel),
    PROPERTIES(channel_properties),
    .admit = admit_keyframes,
    .loaded = channel_loaded,
    .doc = "The keyframes of the joint of its name. Between them each number changes evenly.",
};

static const Property marker_properties[] = {
    {FIELD("time", TYPE_NUMBER, AnimationMarker, time), RANGE(0, LONGEST),
     .flags = PROPERTY_REPLICATED | PROPERTY_POSITIVE,
     .doc = "The second at which a track fires `markerReached` with its name."},
};

const Class animation_marker_class = {
    .name = "AnimationMarker",
    .base = &instance_class,
    .size = sizeof(AnimationMarker),
    PROPERTIES(marker_properties),
    .doc = "A named moment of an Animation.",
};
