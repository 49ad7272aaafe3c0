/* Making, placing, naming and destroying instances. */
#include "base/hash.h"
#include "world/world.h"

#include <string.h>

/* Siblings and namesakes are lists of one kind, through different members. */
typedef struct Links {
    size_t next, previous;
} Links;

static const Links siblings = {offsetof(Instance, next_sibling), offsetof(Instance, previous_sibling)};
static const Links namesakes = {offsetof(Instance, next_namesake), offsetof(Instance, previous_namesake)};

static uint32_t *link_of(const World *world, uint32_t index, size_t member) {
    return (uint32_t *)((char *)world->instances.items[index] + member);
}

/* Both return the list's new first. */
static uint32_t list_append(const World *world, Links links, uint32_t first, uint32_t item) {
    *link_of(world, item, links.next) = NO_INDEX;
    if (first == NO_INDEX) return *link_of(world, item, links.previous) = item;
    uint32_t last = *link_of(world, first, links.previous);
    *link_of(world, last, links.next) = *link_of(world, first, links.previous) = item;
    *link_of(world, item, links.previous) = last;
    return first;
}

static uint32_t list_remove(const World *world, Links links, uint32_t first, uint32_t item) {
    uint32_t next = *link_of(world, item, links.next), previous = *link_of(world, item, links.previous);
    *link_of(world, next == NO_INDEX ? first : next, links.previous) = previous;
    if (item != first) *link_of(world, previous, links.next) = next;
    *link_of(world, item, links.next) = NO_INDEX;
    return item == first ? next : first;
}

static uint64_t namesake_key(const Instance *instance) {
    return map_key(instance->parent, strings_index(instance->name));
}

/* Parent, name and ordinal do not fit 64 bits, so this is a hash of them. */
static uint64_t ordinal_key(const Instance *namesake, uint32_t ordinal) {
    return hash_mix(namesake_key(namesake)) + ordinal;
}

/* Two namesakes may share an ordinal while ordinals are being written, so the entry may be the other's. */
static void unlist_ordinal(World *world, const Instance *instance) {
    uint64_t key = ordinal_key(instance, instance->ordinal);
    if (map_get(&world->ordinals, key) == instance->id.index) map_remove(&world->ordinals, key);
}

static void join_namesakes(World *world, Instance *instance) {
    uint64_t key = namesake_key(instance);
    uint32_t first = map_get(&world->namesakes, key);
    instance->ordinal = first == NO_INDEX ? 1 : world_at(world, world_at(world, first)->previous_namesake)->ordinal + 1;
    map_put(&world->namesakes, key, list_append(world, namesakes, first, instance->id.index));
    key = ordinal_key(instance, instance->ordinal);
    if (first != NO_INDEX && map_get(&world->ordinals, key) == NO_INDEX)
        map_put(&world->ordinals, key, instance->id.index);
}

void world_set_ordinal(World *world, Instance *instance, uint32_t ordinal) {
    unlist_ordinal(world, instance);
    instance->ordinal = ordinal;
    if (instance->parent != NO_INDEX && !instance->destroyed && instance->previous_namesake != instance->id.index)
        map_put(&world->ordinals, ordinal_key(instance, ordinal), instance->id.index);
}

static void leave_namesakes(World *world, Instance *instance) {
    unlist_ordinal(world, instance);
    uint64_t key = namesake_key(instance);
    uint32_t first = list_remove(world, namesakes, map_get(&world->namesakes, key), instance->id.index);
    if (first == NO_INDEX)
        map_remove(&world->namesakes, key);
    else
        map_put(&world->namesakes, key, first);
}

static void leave_parent(World *world, Instance *instance) {
    Instance *parent = world_at(world, instance->parent);
    if (!parent) return;
    leave_namesakes(world, instance);
    parent->first_child = list_remove(world, siblings, parent->first_child, instance->id.index);
}

static void run_activity_hooks(const Class *class, World *world, Instance *instance, bool active) {
    if (class->base) run_activity_hooks(class->base, world, instance, active);
    void (*hook)(World *, Instance *) = active ? class->activate : class->deactivate;
    if (hook && world->physics) hook(world, instance);
}

static void set_active(World *world, Instance *top, bool active) {
    if (top->active == active) return;
    for (Instance *instance = top; instance; instance = world_next_descendant(world, top, instance)) {
        instance->active = true;
        run_activity_hooks(instance->class, world, instance, active);
        instance->active = active;
    }
}

Instance *world_new(World *world, const Class *class, Error *err) {
    if (!world->ids.vacant.count && world->instances.count == WORLD_MAX_INSTANCES) {
        error_set(err, "the world is full: it holds at most %d instances", WORLD_MAX_INSTANCES);
        return NULL;
    }
    uint32_t index = ids_take(&world->ids);
    Instance *instance = memory_new(1, class->size);
    instance->id = (InstanceId){index, ids_generation(&world->ids, index)};
    instance->class = class;
    instance->name = strings_intern(&world->strings, class->name);
    instance->age = world->next_age++;
    instance->ordinal = 1;
    instance->parent = instance->first_child = instance->next_sibling = instance->next_namesake = NO_INDEX;
    array_resize(&world->instances, world->ids.generations.count);
    world->instances.items[index] = instance;
    world_properties_init(world, instance);
    if (class->create) class->create(world, instance);
    return instance;
}

static uint32_t depth_of(const World *world, const Instance *instance) {
    uint32_t depth = 0;
    for (; instance; instance = world_at(world, instance->parent)) depth++;
    return depth;
}

static uint32_t height_of(const World *world, const Instance *instance) {
    uint32_t tallest = 0;
    world_each_child(world, child, instance) {
        uint32_t height = height_of(world, child);
        if (height > tallest) tallest = height;
    }
    return tallest + 1;
}

bool world_set_parent(World *world, Instance *instance, Instance *parent, Error *err) {
    if (instance == world->workspace || instance == world->storage)
        return fail(err, "%s cannot be moved", instance->name);
    if (instance->destroyed) return fail(err, "%s has been destroyed", instance->name);
    if (parent && parent->destroyed) return fail(err, "%s has been destroyed", parent->name);
    if (parent == world_at(world, instance->parent)) return true;
    if (world_is_within(world, parent, instance)) return fail(err, "%s cannot be put inside itself", instance->name);
    if (depth_of(world, parent) + height_of(world, instance) > WORLD_MAX_DEPTH)
        return fail(err, "instances nest at most %d deep", WORLD_MAX_DEPTH);
    if (!parent || !parent->active) set_active(world, instance, false);
    world_mark(world, instance, EFFECT_REPARENTED);
    leave_parent(world, instance);
    instance->parent = parent ? parent->id.index : NO_INDEX;
    instance->ordinal = 1;
    if (parent) {
        parent->first_child = list_append(world, siblings, parent->first_child, instance->id.index);
        join_namesakes(world, instance);
        set_active(world, instance, parent->active);
    }
    world_notify(world, (Change){CHANGE_PARENT, .instance = instance});
    return true;
}

void world_destroy(World *world, Instance *instance) {
    if (instance->destroyed) return;
    set_active(world, instance, false);
    while (instance->first_child != NO_INDEX) world_destroy(world, world_at(world, instance->first_child));
    world_notify(world, (Change){CHANGE_DESTROYED, .instance = instance});
    /* `parent` is kept for world_path: a parent is never collected before its children. */
    leave_parent(world, instance);
    instance->destroyed = true;
    array_push(&world->remains, instance->id.index);
}

static void release_as(const Class *class, World *world, Instance *instance) {
    if (class->base) release_as(class->base, world, instance);
    if (class->release) class->release(world, instance);
}

void world_collect(World *world) { world_collect_oldest(world, world->remains.count); }

void world_collect_oldest(World *world, uint32_t count) {
    if (!count) return;
    for (const uint32_t *index = world->remains.items; index < world->remains.items + count; index++) {
        Instance *instance = world->instances.items[*index];
        release_as(instance->class, world, instance);
        world_properties_release(world, instance);
        world_attributes_release(world, instance);
        strings_release(&world->strings, instance->name);
        memory_free(instance);
        world->instances.items[*index] = NULL;
        ids_release(&world->ids, *index);
    }
    world->remains.count -= count;
    memmove(world->remains.items, world->remains.items + count, world->remains.count * sizeof(uint32_t));
}

bool world_rename(World *world, Instance *instance, const char *name, Error *err) {
    if (!name[0] || strlen(name) > WORLD_MAX_NAME_BYTES)
        return fail(err, "a name has 1 to %d bytes", WORLD_MAX_NAME_BYTES);
    if (strpbrk(name, "/#")) return fail(err, "a name holds no \"/\" or \"#\", but this is \"%s\"", name);
    if (strcmp(name, instance->name) == 0) return true;
    const char *old = instance->name;
    if (instance->parent != NO_INDEX) leave_namesakes(world, instance);
    instance->name = strings_intern(&world->strings, name);
    if (instance->parent != NO_INDEX) join_namesakes(world, instance);
    strings_release(&world->strings, old);
    return true;
}

static int by_ordinal(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

void world_sort_namesakes(World *world) {
    Array(uint64_t) keys = {0};
    array_each(Instance *, slot, &world->instances) {
        Instance *first = *slot;
        if (!first || first->next_namesake == NO_INDEX) continue;
        if (map_get(&world->namesakes, namesake_key(first)) != first->id.index) continue;
        bool sorted = true;
        keys.count = 0;
        for (const Instance *each = first; each; each = world_at(world, each->next_namesake)) {
            sorted &= !keys.count || array_last(&keys) >> 32 < each->ordinal;
            array_push(&keys, map_key(each->ordinal, each->id.index));
        }
        if (sorted) continue;
        qsort(keys.items, keys.count, sizeof *keys.items, by_ordinal);
        map_remove(&world->namesakes, namesake_key(first));
        array_each(const uint64_t, key, &keys) unlist_ordinal(world, world->instances.items[(uint32_t)*key]);
        array_each(const uint64_t, key, &keys) {
            Instance *each = world->instances.items[(uint32_t)*key];
            join_namesakes(world, each);
            if (each->ordinal < *key >> 32) world_set_ordinal(world, each, (uint32_t)(*key >> 32));
        }
    }
    array_free(&keys);
}

Instance *world_find_child(const World *world, const Instance *parent, const char *name, size_t length) {
    const char *interned = strings_find(&world->strings, name, length);
    if (!interned) return NULL;
    return world_at(world, map_get(&world->namesakes, map_key(parent->id.index, strings_index(interned))));
}

Instance *world_find_namesake(const World *world, Instance *first, uint64_t ordinal) {
    if (first->ordinal == ordinal) return first;
    Instance *found = world_at(world, map_get(&world->ordinals, ordinal_key(first, (uint32_t)ordinal)));
    return found && found->ordinal == ordinal && namesake_key(found) == namesake_key(first) ? found : NULL;
}

bool world_is_within(const World *world, const Instance *instance, const Instance *ancestor) {
    while (instance && instance != ancestor) instance = world_at(world, instance->parent);
    return instance != NULL;
}

const Instance *world_stored_top(const World *world, const Instance *instance) {
    while (instance && instance->parent != world->storage->id.index) instance = world_at(world, instance->parent);
    return instance;
}

Instance *world_next_descendant(const World *world, const Instance *top, const Instance *current) {
    if (current->first_child != NO_INDEX) return world_at(world, current->first_child);
    while (current != top && current->next_sibling == NO_INDEX) current = world->instances.items[current->parent];
    return current == top ? NULL : world_at(world, current->next_sibling);
}
