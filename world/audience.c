#include "world/audience.h"

bool world_audience_has(const Instance *instance, InstanceId player) {
    const Audience *audience = instance->audience;
    for (uint32_t low = 0, high = audience ? audience->count : 0; low < high;) {
        uint32_t middle = (low + high) / 2;
        InstanceId found = audience->players[middle];
        if (found.index == player.index) return found.generation == player.generation;
        if (found.index < player.index)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

void world_audience_set(World *world, Instance *instance, InstanceId player, bool included) {
    if (!world_instance(world, player) || world_audience_has(instance, player) == included) return;
    Audience *old = instance->audience;
    uint32_t count = old ? old->count : 0;
    Audience *audience = memory_new(1, sizeof *audience + (count + 1) * sizeof player);
    for (uint32_t i = 0; i < count; i++)
        if (old->players[i].index != player.index && world_instance(world, old->players[i]))
            audience->players[audience->count++] = old->players[i];
    if (included) {
        uint32_t place = audience->count++;
        for (; place && audience->players[place - 1].index > player.index; place--)
            audience->players[place] = audience->players[place - 1];
        audience->players[place] = player;
    }
    audience->owner = world_owner(instance);
    audience->prediction_key = world_prediction_key(instance);
    memory_free(old);
    instance->audience = audience;
    world_notify(world, (Change){CHANGE_AUDIENCE, instance});
}

bool world_check_sent(const World *world, const Instance *instance, Error *err) {
    const Instance *top = world_stored_top(world, instance);
    return instance->active || (top && top->shared) ||
           fail(err, "clients need %s: put it under workspace, or under a child of storage with shared = true",
                instance->name);
}

static Audience *audience_of(Instance *instance) {
    if (!instance->audience) instance->audience = memory_new(1, sizeof(Audience));
    return instance->audience;
}

static void notify(World *world, const Instance *instance, const char *property) {
    world_notify(world, (Change){CHANGE_PROPERTY, instance, class_find_property(instance->class, property, NULL)});
}

void world_set_owner(World *world, Instance *instance, uint64_t user_id) {
    if (world_owner(instance) == user_id) return;
    audience_of(instance)->owner = user_id;
    notify(world, instance, "ownerId");
}

void world_set_prediction_key(World *world, Instance *instance, uint64_t key) {
    audience_of(instance)->prediction_key = key;
    notify(world, instance, "predictionKey");
}
