/* A character's default tracks. They have no state of their own: the gait chooses one, and loops follow the world's
 * clock, so that all who see a character agree on its stride, however late they joined. */
#include "world/rig/animator.h"
#include "world/rig/skeleton.h"

#include <string.h>

enum { GAIT_PRIORITY = -2, HOLD_PRIORITY = -1, FADE_TICKS = 9 };

/* The template's Animation of that name; or else the built-in clip, which moves those joints that the rig has. */
static Layer default_layer(const World *world, const Character *character, const char *name, const Clip *clip) {
    const Instance *template = world_instance(world, character->settings.rig_template);
    const Instance *own = template ? world_find_child(world, template, name, strlen(name)) : NULL;
    if (own && own->class == &animation_class) return (Layer){name, (const Animation *)own, .scale = 1};
    return (Layer){name, NULL, clip, .scale = character->settings.params.height / DEFAULT_RIG_HEIGHT};
}

static float time_of(const World *world, const Layer *layer, bool loops, double tick, double age) {
    double length = layer->animation ? animation_length(world, layer->animation) : layer->clip->length;
    if (length <= 0) return 0;
    loops |= layer->animation && layer->animation->looped;
    return (float)(loops ? fmod(tick / TICKS_PER_SECOND, length) : fmin(fmax(0, age) / TICKS_PER_SECOND, length));
}

static void add_gait(const World *world, const Character *character, Gait gait, double tick, double age, float weight,
                     Layers *layers) {
    Layer layer = default_layer(world, character, gait_names[gait], &default_gaits[gait]);
    if (gait == GAIT_RUN && !layer.animation) {
        Layer walk = default_layer(world, character, gait_names[GAIT_WALK], NULL);
        if (walk.animation) layer = walk;
    }
    bool once = gait == GAIT_JUMP || gait == GAIT_FALL || gait == GAIT_SIT || gait == GAIT_DEAD;
    layer.time = time_of(world, &layer, !once, tick + character->gaits.phase, age);
    layer.weight = weight;
    layer.priority = GAIT_PRIORITY;
    layers_add(layers, layer);
}

/* Each gait fades in over the mix of those before it. A third one takes whatever weight is left. */
static void add_gaits(const World *world, const Character *character, double tick, Layers *layers) {
    const GaitLog *log = &character->gaits;
    double whole = floor(tick);
    float left = 1;
    for (int i = 0, used = 0; left > 0; i++) {
        double age = (int32_t)((uint32_t)(uint64_t)whole - log->since[i]) + (tick - whole);
        float share = !log->since[i] || i == GAIT_HISTORY - 1 || used == 2 ? 1 : clamp_f((float)age / FADE_TICKS, 0, 1);
        if (share <= 0) continue;
        add_gait(world, character, log->gaits[i], tick, age, left * share, layers);
        left *= 1 - share;
        used++;
    }
}

void character_layers(const World *world, const Character *character, double tick, Layers *layers) {
    tick = fmax(0, tick + character->lead);
    animator_layers(world, animator_of(world, &character->settings.instance), tick, layers);
    if (character->settings.rigged) add_gaits(world, character, tick, layers);
    if (!character->tool.generation) return;
    Layer hold = default_layer(world, character, "hold", &default_hold);
    hold.time = time_of(world, &hold, true, tick, 0);
    hold.weight = 1;
    hold.priority = HOLD_PRIORITY;
    layers_add(layers, hold);
}
