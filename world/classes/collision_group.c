#include "world/classes/collision_group.h"

#include "world/character/crowd.h"
#include "world/classes/containers.h"
#include "world/classes/part.h"

#include <string.h>

typedef struct Groups {
    Array(InstanceId) declared;          /* may repeat, and hold some that have left */
    const char *names[PHYS_GROUP_COUNT]; /* interned; NULL for "default" and for vacant places */
    uint64_t ignores[PHYS_GROUP_COUNT];
    bool dirty;
} Groups;

Groups *groups_create(void) { return memory_new(1, sizeof(Groups)); }

void groups_free(World *world) {
    if (!world->groups) return;
    for (int i = 1; i < PHYS_GROUP_COUNT; i++) strings_release(&world->strings, world->groups->names[i]);
    array_free(&world->groups->declared);
    free(world->groups);
}

void groups_mark(World *world) {
    world->groups->dirty = true;
    world->marked |= EFFECT_RENAMED;
}

static int place_of(const Groups *groups, const char *name) {
    if (strcmp(name, "default") == 0) return 0;
    for (int i = 1; groups && i < PHYS_GROUP_COUNT; i++)
        if (groups->names[i] && strcmp(groups->names[i], name) == 0) return i;
    return -1;
}

uint8_t world_group_index(const World *world, const char *name) {
    int place = place_of(world->groups, name);
    return place < 0 ? 0 : (uint8_t)place;
}

bool world_group_known(const World *world, const char *name, Error *err) {
    if (place_of(world->groups, name) >= 0) return true;
    Suggestion suggestion = {.typed = name};
    suggestion_offer(&suggestion, "default");
    for (int i = 1; world->groups && i < PHYS_GROUP_COUNT; i++)
        if (world->groups->names[i]) suggestion_offer(&suggestion, world->groups->names[i]);
    return fail(err, "no CollisionGroup is named \"%.100s\"%s", name, suggestion.hint);
}

static void forget_departed(World *world, Groups *groups) {
    Map seen = {0};
    uint32_t kept = 0;
    array_each(InstanceId, id, &groups->declared) {
        const Instance *group = world_instance(world, *id);
        if (!group || !group->active || map_get(&seen, id->index) != NO_INDEX) continue;
        map_put(&seen, id->index, 0);
        groups->declared.items[kept++] = *id;
    }
    groups->declared.count = kept;
    map_free(&seen);
}

/* A name keeps its place for as long as it is declared. Returns the places that were given up or taken. */
static uint64_t assign_places(World *world, Groups *groups) {
    uint64_t used = 1, changed = 0;
    array_each(InstanceId, id, &groups->declared)
        used |= UINT64_C(1) << world_group_index(world, world_at(world, id->index)->name);
    for (int i = 1; i < PHYS_GROUP_COUNT; i++) {
        if (used >> i & 1 || !groups->names[i]) continue;
        strings_release(&world->strings, groups->names[i]);
        groups->names[i] = NULL;
        changed |= UINT64_C(1) << i;
    }
    int vacant = 1;
    array_each(InstanceId, id, &groups->declared) {
        const char *name = world_at(world, id->index)->name;
        while (vacant < PHYS_GROUP_COUNT && groups->names[vacant]) vacant++;
        if (vacant == PHYS_GROUP_COUNT || place_of(groups, name) >= 0) continue;
        groups->names[vacant] = strings_intern(&world->strings, name);
        changed |= UINT64_C(1) << vacant;
    }
    return changed;
}

static void regroup_parts(World *world, uint64_t changed) {
    world_each_descendant(world, instance, world->workspace) {
        const Part *part = world_part(world, instance->id);
        if (!part) continue;
        int place = place_of(world->groups, part->collision_group);
        if (place < 0 || changed >> place & 1) world_mark(world, instance, EFFECT_COLLIDER);
    }
}

void groups_flush(World *world) {
    Groups *groups = world->groups;
    if (!groups->dirty) return;
    groups->dirty = false;
    forget_departed(world, groups);
    uint64_t changed = assign_places(world, groups), ignores[PHYS_GROUP_COUNT] = {0};
    if (changed) regroup_parts(world, changed);
    world->crowd->stale = true;
    array_each(InstanceId, id, &groups->declared) {
        const CollisionGroup *group = (const CollisionGroup *)world_at(world, id->index);
        int own = place_of(groups, group->instance.name);
        for (uint32_t i = 0; own >= 0 && i < group->ignores.count; i++) {
            int other = place_of(groups, group->ignores.items[i]);
            if (other >= 0) ignores[own] |= UINT64_C(1) << other;
        }
    }
    if (memcmp(ignores, groups->ignores, sizeof ignores) == 0) return;
    memcpy(groups->ignores, ignores, sizeof ignores);
    phys_world_set_groups(world->physics, ignores);
}

static void activate(World *world, Instance *instance) {
    array_push(&world->groups->declared, instance->id);
    groups_mark(world);
}

static void deactivate(World *world, Instance *instance) {
    (void)instance;
    groups_mark(world);
}

static bool advise(const World *world, const Instance *instance, Error *warning) {
    if (place_of(world->groups, instance->name) < 0)
        return fail(warning, "it counts as default: a world has at most %d groups, default included", PHYS_GROUP_COUNT);
    StringList ignores = ((const CollisionGroup *)instance)->ignores;
    for (uint32_t i = 0; i < ignores.count; i++)
        if (!world_group_known(world, ignores.items[i], warning)) return fail_in(warning, "ignores: ");
    return true;
}

static const Property rows[] = {
    {FIELD("ignores", TYPE_STRINGS, CollisionGroup, ignores), .flags = PROPERTY_REPLICATED, .effects = 1,
     .doc = "The groups that its parts pass through without a touch. One side is enough, and it may name itself."},
};

const Class collision_group_class = {
    .name = "CollisionGroup",
    .base = &instance_class,
    .size = sizeof(CollisionGroup),
    ROWS(rows),
    .activate = activate,
    .deactivate = deactivate,
    .advise = advise,
    .doc = "Declares the group of its name, which parts join by their collisionGroup.",
};
