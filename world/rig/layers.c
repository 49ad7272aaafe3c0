/* Samples keyframes and blends them. It is a function of its arguments alone, so that every end gets the same pose. */
#include "base/rotation.h"
#include "world/rig/animation.h"

#include <assert.h>
#include <string.h>

void layers_add(Layers *layers, Layer layer) {
    if (!(layer.weight > 0)) return;
    assert(layers->count < MAX_LAYERS);
    uint32_t place = layers->count++;
    for (; place && layers->items[place - 1].priority > layer.priority; place--)
        layers->items[place] = layers->items[place - 1];
    layers->items[place] = layer;
}

static const Keyframes *keyframes_of(const World *world, const Layer *layer, const char *joint) {
    if (layer->animation) {
        const Instance *channel = world_find_child(world, &layer->animation->instance, joint, strlen(joint));
        return channel && channel->class == &animation_channel_class ? &((const AnimationChannel *)channel)->keyframes
                                                                     : NULL;
    }
    for (const struct ClipChannel *channel = layer->clip->channels; channel->joint; channel++)
        if (strcmp(channel->joint, joint) == 0) return &channel->keyframes;
    return NULL;
}

/* A list that is too short, as between two writes of a script, counts as zeros. */
static Vec3 between(NumberList list, uint32_t from, uint32_t to, float share) {
    if (to >= list.count / 3) return VEC3_ZERO;
    const float *a = list.items + 3 * (size_t)from, *b = list.items + 3 * (size_t)to;
    return vec3_lerp(vec3(a[0], a[1], a[2]), vec3(b[0], b[1], b[2]), share);
}

static Pose sample(const Keyframes *keyframes, const Layer *layer) {
    const float *times = keyframes->times.items;
    uint32_t from = 0, to = keyframes->times.count - 1;
    while (to - from > 1) {
        uint32_t middle = (from + to) / 2;
        *(times[middle] <= layer->time ? &from : &to) = middle;
    }
    float share = layer->time >= times[to]     ? 1
                  : layer->time <= times[from] ? 0
                                               : (layer->time - times[from]) / (times[to] - times[from]);
    return (Pose){vec3_scale(between(keyframes->positions, from, to, share), layer->scale),
                  quat_from_degrees(between(keyframes->rotations, from, to, share))};
}

static Pose mix(Pose from, Pose to, float share) {
    if (share >= 1) return to;
    if (share <= 0) return from;
    return (Pose){vec3_lerp(from.position, to.position, share), quat_slerp(from.orientation, to.orientation, share)};
}

Pose layers_blend(const World *world, const Layers *layers, const char *joint) {
    Pose pose = POSE_IDENTITY;
    /* What a higher priority covers is not sampled, so they are taken from the top and then mixed from below. */
    Pose means[MAX_LAYERS];
    float weights[MAX_LAYERS];
    uint32_t count = 0;
    for (uint32_t i = layers->count; i && !(count && weights[count - 1] >= 1); count++) {
        means[count] = POSE_IDENTITY, weights[count] = 0;
        for (int32_t priority = layers->items[i - 1].priority; i && layers->items[i - 1].priority == priority; i--) {
            const Layer *layer = &layers->items[i - 1];
            const Keyframes *keyframes = keyframes_of(world, layer, joint);
            if (!keyframes || !keyframes->times.count) continue;
            weights[count] += layer->weight;
            means[count] = mix(means[count], sample(keyframes, layer), layer->weight / weights[count]);
        }
    }
    while (count--) pose = mix(pose, means[count], weights[count]);
    return pose;
}
