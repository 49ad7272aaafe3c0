#include "script/tweens.h"

#include "base/rotation.h"
#include "script/easing.h"
#include "world/assembly.h"

#include <string.h>

typedef struct Leg {
    TweenKey goal;
    Value from;
    double from_at;
    uint64_t driver; /* its key in `drivers` */
} Leg;

typedef struct Tween {
    TweenDef def;
    uint64_t elapsed;
    Leg legs[];
} Tween;

bool tween_can_move(const Property *property) {
    ValueType type = property->type;
    return !(property->flags & (PROPERTY_READ_ONLY | PROPERTY_FILE_ONLY)) &&
           (type == TYPE_NUMBER || type == TYPE_VECTOR || type == TYPE_QUAT || type == TYPE_POSE || type == TYPE_COLOR);
}

size_t tween_bytes(uint32_t key_count) { return sizeof(Tween) + key_count * sizeof(Leg); }

static void end_tween(Tweens *tweens, uint32_t place, bool arrived) {
    Tween *tween = tweens->playing.items[place];
    for (uint32_t i = 0; i < tween->def.key_count; i++) map_remove(&tweens->drivers, tween->legs[i].driver);
    map_remove(&tweens->places, tween->def.user);
    array_push(&tweens->ended, (TweenEnd){tween->def.user, arrived});
    tweens->playing.items[place] = NULL;
    memory_free(tween);
}

bool tweens_is_playing(const Tweens *tweens, uint32_t user) { return map_get(&tweens->places, user) != NO_INDEX; }

void tweens_cancel(Tweens *tweens, uint32_t user) {
    if (tweens_is_playing(tweens, user)) end_tween(tweens, map_get(&tweens->places, user), false);
}

void tweens_cancel_if(Tweens *tweens, bool (*chosen)(void *context, uint32_t user), void *context) {
    for (uint32_t place = 0; place < tweens->playing.count; place++) {
        const Tween *tween = tweens->playing.items[place];
        if (tween && chosen(context, tween->def.user)) end_tween(tweens, place, false);
    }
}

/* These are views of one pose, so two tweens of them could fight. */
enum { POSE_PLACE = 1, POSE_TURN = 2 };
static const struct {
    const char *name;
    uint8_t covers;
} pose_views[] = {
    {"position", POSE_PLACE}, {"rotation", POSE_TURN}, {"orientation", POSE_TURN}, {"cframe", POSE_PLACE | POSE_TURN}};

static uint8_t pose_covered(const Property *property) {
    for (size_t i = 0; i < COUNT_OF(pose_views); i++)
        if (strcmp(property->name, pose_views[i].name) == 0) return pose_views[i].covers;
    return 0;
}

static uint64_t driver_of(const Instance *instance, const Property *property) {
    return map_key(instance->id.index, class_property_index(instance->class, property));
}

static void cancel_rivals(Tweens *tweens, const Instance *instance, const Property *property) {
    tweens_cancel(tweens, map_get(&tweens->drivers, driver_of(instance, property)));
    uint8_t covered = pose_covered(property);
    for (size_t i = 0; i < COUNT_OF(pose_views); i++) {
        const Property *view =
            covered & pose_views[i].covers ? class_find_property(instance->class, pose_views[i].name, NULL) : NULL;
        if (view) tweens_cancel(tweens, map_get(&tweens->drivers, driver_of(instance, view)));
    }
}

void tweens_start(Tweens *tweens, World *world, const TweenDef *def) {
    const Instance *instance = world_instance(world, def->instance);
    Tween *tween = memory_new(1, tween_bytes(def->key_count));
    tween->def = *def;
    tween->def.keys = NULL;
    world_flush(world);
    for (uint32_t i = 0; i < def->key_count; i++) {
        const TweenKey *key = &def->keys[i];
        if (i && key[-1].property == key->property) {
            tween->legs[i] = (Leg){*key, key[-1].value, key[-1].at, tween->legs[i - 1].driver};
            continue;
        }
        uint64_t driver = driver_of(instance, key->property);
        cancel_rivals(tweens, instance, key->property);
        map_put(&tweens->drivers, driver, def->user);
        tween->legs[i] = (Leg){*key, world_get(world, instance, key->property), 0, driver};
    }
    map_put(&tweens->places, def->user, tweens->playing.count);
    array_push(&tweens->playing, tween);
}

static uint32_t blend_color(uint32_t from, uint32_t to, float share) {
    uint32_t color = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        float a = (float)(from >> shift & 255), b = (float)(to >> shift & 255);
        color |= (uint32_t)rintf(clamp_f(a + (b - a) * share, 0, 255)) << shift;
    }
    return color;
}

static Value blend(Value from, Value to, double exact_share) {
    if (exact_share == 0 || exact_share == 1) return exact_share == 0 ? from : to;
    float share = (float)exact_share;
    switch (to.type) {
    case TYPE_NUMBER: return value_number(from.number + (to.number - from.number) * exact_share);
    case TYPE_VECTOR: return value_vector(vec3_lerp(from.vector, to.vector, share));
    case TYPE_QUAT: return value_quat(quat_slerp(from.quat, to.quat, share));
    case TYPE_COLOR: return value_color(blend_color(from.color, to.color, share));
    default:
        return value_pose((Pose){vec3_lerp(from.pose.position, to.pose.position, share),
                                 quat_slerp(from.pose.orientation, to.pose.orientation, share)});
    }
}

/* Else a loose part would gather the speed of a fall for as long as a tween holds it. */
static void hold_still(World *world, Part *part, uint8_t covered) {
    if (!covered) return;
    PhysVelocity motion = world_part_velocity(world, part);
    if (covered & POSE_PLACE) motion.linear = VEC3_ZERO;
    if (covered & POSE_TURN) motion.angular = VEC3_ZERO;
    world_part_set_velocity(world, part, motion);
}

static void show(const Tween *tween, World *world, Instance *instance, double time) {
    Part *part = world_part(world, instance->id);
    for (const Leg *leg = tween->legs, *end = leg + tween->def.key_count; leg < end; leg++) {
        bool last = leg + 1 == end || leg[1].goal.property != leg->goal.property;
        if (time < leg->from_at || (time >= leg->goal.at && !last)) continue;
        double span = leg->goal.at - leg->from_at;
        double share = span > 0 ? easing_apply(leg->goal.easing, (time - leg->from_at) / span) : 1;
        world_set(world, instance, leg->goal.property, blend(leg->from, leg->goal.value, share), NULL);
        if (part && !part->anchored) hold_still(world, part, pose_covered(leg->goal.property));
    }
}

/* Going back to the start for another play is a jump, not a sweep. */
static void rewind_tween(const Tween *tween, World *world, Instance *instance) {
    Part *part = world_part(world, instance->id);
    if (!part) return;
    Pose before = world_part_pose(world, part);
    show(tween, world, instance, 0);
    Pose after = world_part_pose(world, part);
    if (vec3_distance(before.position, after.position) > 1e-3f * world_stud(world))
        world_part_teleport(world, part, after);
}

/* True if that was its last step. */
static bool advance(Tween *tween, World *world, Instance *instance) {
    uint64_t way = tween->def.ticks, play = tween->def.reverses ? 2 * way : way;
    uint64_t plays = tween->elapsed / play, step = tween->elapsed++ % play + 1;
    if (plays && step == 1 && !tween->def.reverses) rewind_tween(tween, world, instance);
    show(tween, world, instance, (double)(step <= way ? step : play - step) / (double)way);
    return step == play && (int64_t)plays == tween->def.repeats;
}

InstanceId tweens_instance_at(const Tweens *tweens, uint32_t place) {
    return tweens->playing.items[place] ? tweens->playing.items[place]->def.instance : NO_INSTANCE;
}

void tweens_step(Tweens *tweens, World *world, bool (*may_go_on)(void *context, uint32_t owner), void *context) {
    uint32_t kept = 0;
    for (uint32_t place = 0; place < tweens->playing.count; place++) {
        Tween *tween = tweens->playing.items[place];
        if (!tween) continue;
        Instance *instance = may_go_on(context, tween->def.owner) ? world_instance(world, tween->def.instance) : NULL;
        if (!instance || advance(tween, world, instance)) {
            end_tween(tweens, place, instance != NULL);
            continue;
        }
        if (kept != place) map_put(&tweens->places, tween->def.user, kept);
        tweens->playing.items[kept++] = tween;
    }
    tweens->playing.count = kept;
}

void tweens_free(Tweens *tweens) {
    array_each(Tween *, tween, &tweens->playing) memory_free(*tween);
    array_free(&tweens->playing);
    array_free(&tweens->ended);
    map_free(&tweens->places);
    map_free(&tweens->drivers);
}
