/* A three-way merge of the level as it was, as it is now, and the running world. */
#include "server/worldfile/level.h"

#include "base/hash.h"
#include "world/assembly.h"
#include "world/character/character.h"
#include "world/classes/containers.h"

typedef struct Merge {
    World *world, *fresh;
    Level *level, *next;
    bool game_wins;
    LevelMatch *matches;    /* by object of `next` */
    bool *is_matched;       /* by object of `level` */
    LevelReader live, read; /* of `world` as `level`, and of `fresh` as `next` */
    LevelChanges changes;
} Merge;

/* ---- Which object is which ---- */

/* Of each object with all that it holds. */
static uint64_t *subtree_hashes(const Level *level) {
    uint64_t *hashes = memory_new(level->objects.count, sizeof *hashes);
    for (uint32_t i = level->objects.count; i--;) {
        const LevelObject *object = &level->objects.items[i];
        hashes[i] = hash_mix(hashes[i] + map_key(object->label, object->content));
        if (object->parent != NO_INDEX) hashes[object->parent] += hashes[i];
    }
    return hashes;
}

/* The old objects of each key, in order. */
typedef struct Queues {
    Map first;
    uint32_t *later;
} Queues;

static uint64_t queue_key(uint32_t parent, uint32_t label, uint64_t hash) {
    return hash_mix(map_key(parent, label)) + hash;
}

static Queues queue_up(const Level *level, const uint64_t *hashes) {
    Queues queues = {.later = memory_new(level->objects.count, sizeof(uint32_t))};
    for (uint32_t i = level->objects.count; i--;) {
        uint64_t key = queue_key(level->objects.items[i].parent, level->objects.items[i].label, hashes ? hashes[i] : 0);
        queues.later[i] = map_get(&queues.first, key);
        map_put(&queues.first, key, i);
    }
    return queues;
}

static void match_from(Merge *merge, Queues *queues, uint32_t index, uint64_t hash) {
    const LevelObject *object = &merge->next->objects.items[index];
    const LevelObject *parent = object->parent == NO_INDEX ? NULL : merge->matches[object->parent].before;
    if (merge->matches[index].before || (!parent && object->parent != NO_INDEX)) return;
    uint64_t key = queue_key(parent ? (uint32_t)(parent - merge->level->objects.items) : NO_INDEX, object->label, hash);
    uint32_t found = map_get(&queues->first, key);
    while (found != NO_INDEX && merge->is_matched[found]) found = queues->later[found];
    found == NO_INDEX ? map_remove(&queues->first, key) : map_put(&queues->first, key, found);
    if (found == NO_INDEX) return;
    merge->is_matched[found] = true;
    merge->matches[index].before = &merge->level->objects.items[found];
}

/* Among siblings of one name, those that are unchanged pair up first. So one more "Crate" does not shift all after it.
 */
static void match(Merge *merge) {
    uint64_t *old_hashes = subtree_hashes(merge->level), *new_hashes = subtree_hashes(merge->next);
    Queues queues[2] = {queue_up(merge->level, old_hashes), queue_up(merge->level, NULL)};
    const LevelObject *objects = merge->next->objects.items;
    for (uint32_t first = 0, end = 0; first < merge->next->objects.count; first = end) {
        while (end < merge->next->objects.count && objects[end].parent == objects[first].parent) end++;
        for (uint32_t i = first; i < end; i++) match_from(merge, &queues[0], i, new_hashes[i]);
        for (uint32_t i = first; i < end; i++) match_from(merge, &queues[1], i, 0);
    }
    for (uint32_t i = 0; i < merge->next->objects.count; i++) {
        LevelMatch *each = &merge->matches[i];
        each->fresh = world_instance(merge->fresh, objects[i].instance);
        each->live = each->before ? world_instance(merge->world, each->before->instance) : NULL;
        if (each->live && each->live->class != each->fresh->class) each->live = NULL;
        /* To edit what is gone is to want it back, with all that it held. */
        if (!merge->game_wins && i >= LEVEL_ROOTS && each->before && !each->live &&
            (each->before->content != objects[i].content || !merge->matches[objects[i].parent].before))
            each->before = NULL;
    }
    for (int i = 0; i < 2; i++) map_free(&queues[i].first), free(queues[i].later);
    free(old_hashes);
    free(new_hashes);
}

static uint32_t value_in(const Level *level, const LevelObject *object, uint32_t key) {
    return object && object->count ? level_value(level->entries.items + object->first, object->count, key) : 0;
}

/* Whether the instance that `merge->live` last described differs from the old level in that. */
static bool game_changed(const Merge *merge, const LevelObject *before, uint32_t key) {
    return level_value(merge->live.entries.items, merge->live.entries.count, key) !=
           value_in(merge->level, before, key);
}

/* ---- Removing ---- */

/* How it lies and moves does not count, or no loose part could ever be removed. */
static bool has_game_state(Merge *merge, const LevelObject *object, const Instance *instance) {
    level_reader_describe(&merge->live, instance);
    for (uint32_t i = 0; instance->attributes && i < instance->attributes->count; i++)
        if (game_changed(merge, object, level_key(instance->attributes->items[i].name, true))) return true;
    for (uint32_t i = 0; i < class_property_count(instance->class); i++) {
        const Property *property = class_property(instance->class, i);
        if (!(property->flags & PROPERTY_LIVE) && !property->is_set && property->type != TYPE_REFERENCE &&
            game_changed(merge, object, level_key(property->name, false)))
            return true;
    }
    return false;
}

/* An attachment, a constraint or a script means nothing without its parent. */
static bool stands_alone(const Class *class) {
    return class_is(class, &part_class) || class_is(class, &model_class) || class == &folder_class ||
           class->flags & (CLASS_CHARACTER | CLASS_TOOL);
}

/* Children go first, so what an object still holds is the game's. */
static void remove_objects(Merge *merge) {
    World *world = merge->world;
    for (uint32_t i = merge->level->objects.count; i-- > LEVEL_ROOTS;) {
        const LevelObject *object = &merge->level->objects.items[i];
        Instance *instance = world_instance(world, object->instance);
        if (merge->is_matched[i] || !instance || (merge->game_wins && has_game_state(merge, object, instance)))
            continue;
        for (Instance *child = world_at(world, instance->first_child), *later; child; child = later) {
            later = world_at(world, child->next_sibling);
            if (stands_alone(child->class) && !(child->class->flags & CLASS_BUILT_IN))
                world_set_parent(world, child, world_at(world, instance->parent), NULL);
        }
        world_destroy(world, instance);
        merge->changes.removed++;
    }
    for (LevelMatch *each = merge->matches; each < merge->matches + merge->next->objects.count; each++)
        if (each->live && each->live->destroyed) each->live = NULL;
}

/* ---- Adding and changing ---- */

static void note_outcome(Merge *merge, LevelMatch *each, const char *name, bool done, const Error *err) {
    each->changed |= done;
    if (!done && !merge->changes.warning.text[0])
        error_set(&merge->changes.warning, "%s.%s: %s", each->fresh->name, name, err->text);
}

/* A reference leads to what its target has become. */
static Value carried_over(Merge *merge, Value value) {
    if (value.type != TYPE_REFERENCE) return value;
    uint32_t target = level_reader_object(&merge->read, value.reference);
    return target != NO_INDEX && merge->matches[target].live ? value_reference(merge->matches[target].live->id)
                                                             : VALUE_NIL;
}

/* A reference that reads the same may still lead elsewhere now, since its target is known by its path. */
static bool should_write(const Merge *merge, uint32_t index, uint32_t key, Value wanted, Value has) {
    const LevelObject *before = merge->matches[index].before;
    bool file_changed =
        value_in(merge->next, &merge->next->objects.items[index], key) != value_in(merge->level, before, key);
    if (!before) return file_changed;
    if (!file_changed && wanted.type != TYPE_REFERENCE) return false;
    return !value_equal(wanted, has) && ((file_changed && !merge->game_wins) || !game_changed(merge, before, key));
}

static void write_property(Merge *merge, LevelMatch *each, const Property *property, Value value) {
    Error err;
    note_outcome(merge, each, property->name, world_set(merge->world, each->live, property, value, &err), &err);
}

/* A Part's `mass` counts until its `density` is written. */
static void settle_mass(Merge *merge, uint32_t index, bool wrote_density) {
    LevelMatch *each = &merge->matches[index];
    const Property *mass = class_find_property(&part_class, "mass", NULL);
    uint32_t key = level_key(mass->name, false);
    bool is_given = mass->is_set(each->fresh), was_given = value_in(merge->level, each->before, key);
    if (is_given && wrote_density) write_property(merge, each, mass, world_get(merge->fresh, each->fresh, mass));
    if (is_given || !was_given || (merge->game_wins && game_changed(merge, each->before, key))) return;
    const Property *density = class_find_property(&part_class, "density", NULL);
    write_property(merge, each, density, world_get(merge->fresh, each->fresh, density));
}

static void write_attributes(Merge *merge, uint32_t index, const Instance *naming, bool references) {
    LevelMatch *each = &merge->matches[index];
    for (uint32_t i = naming->attributes ? naming->attributes->count : 0; i--;) {
        char name[WORLD_MAX_NAME_BYTES + 1];
        snprintf(name, sizeof name, "%s", naming->attributes->items[i].name);
        Value given = world_get_attribute(each->fresh, name), value = carried_over(merge, given);
        Error err;
        if ((naming == each->fresh || !given.type) && (given.type == TYPE_REFERENCE) == references &&
            should_write(merge, index, level_key(name, true), value, world_get_attribute(each->live, name)))
            note_outcome(merge, each, name, world_set_attribute(merge->world, each->live, name, value, &err), &err);
    }
}

/* References have a pass of their own, once all that they may name is there and in its place. */
static void write_values(Merge *merge, uint32_t index, bool references) {
    LevelMatch *each = &merge->matches[index];
    const LevelObject *object = &merge->next->objects.items[index];
    if (!each->live || (references ? !object->count && !(each->before && each->before->count)
                                   : each->before && each->before->content == object->content))
        return;
    if (each->before) level_reader_describe(&merge->live, each->live);
    bool wrote_density = false;
    for (uint32_t i = 0, count = class_property_count(each->live->class); i < count; i++) {
        const Property *property = class_property(each->live->class, i);
        if ((property->type == TYPE_REFERENCE) != references || !level_tracks(each->fresh, property) ||
            !property_is_stored(property, each->fresh))
            continue;
        Value value = carried_over(merge, world_get(merge->fresh, each->fresh, property));
        Value has =
            property_is_stored(property, each->live) ? world_get(merge->world, each->live, property) : VALUE_NIL;
        if (!should_write(merge, index, level_key(property->name, false), value, has)) continue;
        write_property(merge, each, property, value);
        wrote_density |= strcmp(property->name, "density") == 0;
        /* The text of a script's new file comes with its name. */
        const Property *source =
            strcmp(property->name, "file") ? NULL : class_find_property(each->live->class, "source", NULL);
        if (source) write_property(merge, each, source, world_get(merge->fresh, each->fresh, source));
    }
    if (!references && class_is(each->live->class, &part_class)) settle_mass(merge, index, wrote_density);
    write_attributes(merge, index, each->fresh, references);
    if (!references) write_attributes(merge, index, each->live, false);
}

/* Its scripts' connections went with the old one, which would else be hard to find out. */
static void warn_of_replacements(Merge *merge) {
    for (uint32_t i = LEVEL_ROOTS; i < merge->next->objects.count && !merge->changes.warning.text[0]; i++) {
        const Instance *fresh = merge->matches[i].fresh,
                       *parent = merge->matches[merge->next->objects.items[i].parent].live;
        const Instance *old = parent && !merge->matches[i].before
                                  ? world_find_child(merge->world, parent, fresh->name, strlen(fresh->name))
                                  : NULL;
        uint32_t object = old ? level_reader_object(&merge->live, old->id) : NO_INDEX;
        if (object != NO_INDEX && !merge->is_matched[object] && !merge->game_wins)
            error_set(&merge->changes.warning, "%s was a %s and is now a %s, so scripts must find it again",
                      fresh->name, old->class->name, fresh->class->name);
    }
}

/* Nothing is added to what the game has destroyed. */
static void add_object(Merge *merge, uint32_t index) {
    const LevelObject *object = &merge->next->objects.items[index];
    LevelMatch *each = &merge->matches[index];
    Instance *parent = merge->matches[object->parent].live;
    Error err;
    if (!parent) return;
    each->live = world_new(merge->world, each->fresh->class, &err);
    if (each->live) {
        world_rename(merge->world, each->live, each->fresh->name, NULL);
        if (class_is(each->live->class, &part_class))
            world_part_teleport(merge->world, (Part *)each->live, object->pose);
        write_values(merge, index, false);
    }
    if (each->live && !world_set_parent(merge->world, each->live, parent, &err)) {
        world_destroy(merge->world, each->live);
        each->live = NULL;
    }
    note_outcome(merge, each, "parent", each->live, &err);
}

static void take_over(Level *level, Level *next) {
    level_free(level);
    *level = *next;
    *next = (Level){0};
}

LevelChanges level_merge(World *world, Level *level, World *fresh, Level *next, bool game_wins) {
    uint32_t count = next->objects.count;
    level->objects.items[LEVEL_STARTER_PLAYER].instance = world_starter_player(world)->settings.instance.id;
    next->objects.items[LEVEL_STARTER_PLAYER].instance = world_starter_player(fresh)->settings.instance.id;
    Merge merge = {world,
                   fresh,
                   level,
                   next,
                   game_wins,
                   memory_new(count, sizeof(LevelMatch)),
                   memory_new(level->objects.count, sizeof(bool)),
                   {world, level},
                   {fresh, next}};
    world_flush(world);
    match(&merge);
    warn_of_replacements(&merge);
    remove_objects(&merge);
    for (uint32_t i = 0; i < count; i++)
        merge.matches[i].before ? write_values(&merge, i, false) : add_object(&merge, i);
    level_place_parts(world, next, merge.matches, fresh, game_wins);
    for (uint32_t i = 0; i < count; i++) write_values(&merge, i, true);
    for (uint32_t i = 0; i < count; i++) {
        const LevelMatch *each = &merge.matches[i];
        next->objects.items[i].instance = each->live ? each->live->id : NO_INSTANCE;
        *(each->before ? &merge.changes.changed : &merge.changes.added) += each->changed;
    }
    level_reader_free(&merge.live);
    level_reader_free(&merge.read);
    free(merge.matches);
    free(merge.is_matched);
    take_over(level, next);
    return merge.changes;
}

void level_adopt(World *world, Level *level, const World *fresh, Level *next) {
    const Instance *roots[] = {world->workspace, world->storage, &world_starter_player(world)->settings.instance};
    for (uint32_t i = 0; i < next->objects.count; i++) {
        LevelObject *object = &next->objects.items[i];
        const Instance *given = world_instance(fresh, object->instance), *found = i < LEVEL_ROOTS ? roots[i] : NULL;
        const Instance *parent = found ? NULL : world_instance(world, next->objects.items[object->parent].instance);
        Instance *first = parent ? world_find_child(world, parent, given->name, strlen(given->name)) : NULL;
        if (first) found = world_find_namesake(world, first, given->ordinal);
        object->instance = found && (!first || found->class == given->class) ? found->id : NO_INSTANCE;
    }
    take_over(level, next);
}
