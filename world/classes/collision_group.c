#include "world/classes/collision_group.h"

#include "world/character/crowd.h"
#include "world/classes/containers.h"
#include "world/classes/part.h"

#include <string.h>

typedef struct Groups {
    Array(InstanceId) declared;          /* may repeat, and hold some that have left */
    const char *names[PHYS_GROUP_COUNT]; /* interned; NULL for "default" and for vacant places */
    uint64_t ignores[PHYS_GROUP_COUNT];
} Groups;

Groups *groups_create(void) { return memory_new(1, sizeof(Groups)); }

void groups_free(World *world) {
    if (!world->groups) return;
    for (int i = 1; i < PHYS_GROUP_COUNT; i++) strings_release(&world->strings, world->groups->names[i]);
    array_free(&world->groups->declared);
    memory_free(world->groups);
}

static void groups_mark(World *world) {
    world->groups_changed = true;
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
    if (!world->groups_changed) return;
    world->groups_changed = false;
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

/* Whether an active group has this interned name. The newest come first, as namesakes tend to be made together. */
static bool is_declared(const World *world, const char *name) {
    for (uint32_t i = world->groups->declared.count; i--;) {
        const Instance *group = world_instance(world, world->groups->declared.items[i]);
        if (group && group->active && group->name == name) return true;
    }
    return false;
}

/* Whether the active groups but `except` fit beside `added`, a set of interned names, which this frees. */
static bool has_room_for(const World *world, Map added, const Instance *except, Error *err) {
    for (uint32_t i = 0; added.count && i < world->groups->declared.count; i++) {
        const Instance *group = world_instance(world, world->groups->declared.items[i]);
        if (group && group->active && group != except && strcmp(group->name, "default") != 0)
            map_put(&added, (uintptr_t)group->name, 0);
    }
    bool fits = added.count < PHYS_GROUP_COUNT;
    map_free(&added);
    return fits || fail(err, "a world has at most %d collision groups, default included", PHYS_GROUP_COUNT);
}

static void note_if_new(const World *world, Map *added, const char *name) {
    const char *interned = strings_find(&world->strings, name, strlen(name));
    if (strcmp(name, "default") != 0 && !is_declared(world, interned)) map_put(added, (uintptr_t)interned, 0);
}

bool world_groups_admit(const World *world, const Instance *top, const Instance *parent, Error *err) {
    if (!world->groups || top->active || !parent || !parent->active) return true;
    Map added = {0};
    for (const Instance *each = top; each; each = world_next_descendant(world, top, each))
        if (each->class == &collision_group_class) note_if_new(world, &added, each->name);
    return has_room_for(world, added, NULL, err);
}

static bool admit(World *world, Instance *group, const Property *property, Value value, Error *err) {
    if (!world->groups || !group->active || !(property->effects & EFFECT_RENAMED)) return true;
    Map added = {0};
    note_if_new(world, &added, value.string);
    return has_room_for(world, added, group, err);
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

static const Property properties[] = {
    {FIELD("ignores", TYPE_STRINGS, CollisionGroup, ignores), .flags = PROPERTY_REPLICATED, .effects = 1,
     .doc = "The groups that its parts pass through without a touch. One side is enough, and it may name itself."},
};

const Class collision_group_class = {
    .name = "CollisionGroup",
    .base = &instance_class,
    .size = sizeof(CollisionGroup),
    PROPERTIES(properties),
    .admit = admit,
    .activate = activate,
    .deactivate = deactivate,
    .advise = advise,
    .doc = "Declares the group of its name, which parts join by their collisionGroup.",
};
