/* A row for each object, ended by a comma, of numbers in hexadecimal: its parent + 1, label and content; its instance's
 * age + 1, or 0 if that is gone; 1 and the bits of its pose if the instance has moved, or else 0; and then the key and
 * value of each entry in which the instance differs, where a value of 0 is none. */
#include "server/worldfile/level.h"

#include "world/assembly.h"
#include "world/character/crowd.h"

#include <ctype.h>
#include <inttypes.h>

enum { POSE_WORDS = sizeof(Pose) / sizeof(uint32_t), MAX_ENTRIES = 2 * (CLASS_MAX_PROPERTIES + WORLD_MAX_ATTRIBUTES) };

static void write_differences(const Level *level, const LevelObject *object, const LevelEntries *now, FILE *to) {
    const LevelEntry *own = object->count ? level->entries.items + object->first : NULL;
    for (uint32_t i = 0; i < object->count; i++)
        if (level_value(now->items, now->count, own[i].key) != own[i].value)
            fprintf(to, " %x %x", own[i].key, own[i].value);
    array_each(const LevelEntry, entry, now)
        if (!level_value(own, object->count, entry->key)) fprintf(to, " %x 0", entry->key);
}

void level_write(const Level *level, const World *world, bool (*is_saved)(const World *, InstanceId), FILE *to) {
    LevelReader reader = {world, level};
    array_each(const LevelObject, object, &level->objects) {
        bool is_root = object->parent == NO_INDEX;
        InstanceId id = is_root && object->label == LEVEL_STARTER_PLAYER ? world->crowd->starter : object->instance;
        const Instance *instance = is_root || is_saved(world, id) ? world_instance(world, id) : NULL;
        const Part *part = instance ? world_part(world, id) : NULL;
        bool has_moved = part && !pose_equal(object->pose, world_part_pose(world, part));
        fprintf(to, "%x %x %x %" PRIx64 " %d", object->parent + 1, object->label, object->content,
                instance ? instance->age + 1 : 0, has_moved);
        uint32_t words[POSE_WORDS];
        memcpy(words, &object->pose, sizeof words);
        for (int i = 0; has_moved && i < POSE_WORDS; i++) fprintf(to, " %x", words[i]);
        level_reader_describe(&reader, instance);
        if (instance) write_differences(level, object, &reader.entries, to);
        fputc(',', to);
    }
    level_reader_free(&reader);
}

/* False at the end of a row, or at anything else that is no number. */
static bool read_number(const char **text, uint64_t *number) {
    *text += **text == ' ';
    if (!isxdigit((unsigned char)**text)) return false;
    *number = strtoull(*text, (char **)text, 16);
    return true;
}

/* Its differences are put among the level's entries. */
static bool read_row(Level *level, const char **text, uint64_t *age, bool *has_moved) {
    uint64_t head[5], key, value;
    for (size_t i = 0; i < COUNT_OF(head); i++)
        if (!read_number(text, &head[i])) return false;
    uint32_t index = level->objects.count, words[POSE_WORDS] = {0};
    if (index < LEVEL_ROOTS ? head[0] || head[1] != index : !head[0] || head[0] > index) return false;
    *age = head[3], *has_moved = head[4];
    for (int i = 0; *has_moved && i < POSE_WORDS; i++) {
        if (!read_number(text, &value)) return false;
        words[i] = (uint32_t)value;
    }
    LevelObject object = {(uint32_t)head[0] - 1, (uint32_t)head[1], 0, (uint32_t)head[2], level->entries.count};
    memcpy(&object.pose, words, sizeof words);
    for (; read_number(text, &key); object.count++) {
        if (!read_number(text, &value) || object.count == MAX_ENTRIES) return false;
        array_push(&level->entries, (LevelEntry){(uint32_t)key, (uint32_t)value});
    }
    array_push(&level->objects, object);
    return **text == ',' && (++*text, true);
}

static void complete_entries(Level *level, const World *world) {
    LevelEntries differences = level->entries;
    level->entries = (LevelEntries){0};
    LevelReader reader = {world, level};
    array_each(LevelObject, object, &level->objects) {
        const LevelEntry *own = object->count ? differences.items + object->first : NULL;
        object->first = level->entries.count;
        level_reader_describe(&reader, world_instance(world, object->instance));
        array_each(const LevelEntry, entry, &reader.entries) {
            uint32_t i = 0;
            while (i < object->count && own[i].key != entry->key) i++;
            if (i == object->count) array_push(&level->entries, *entry);
        }
        for (uint32_t i = 0; i < object->count; i++)
            if (own[i].value) array_push(&level->entries, own[i]);
        object->count = level->entries.count - object->first;
    }
    level_reader_free(&reader);
    array_free(&differences);
}

bool level_read(Level *level, const World *world, const char *text, Error *err) {
    const InstanceId roots[LEVEL_ROOTS] = {world->workspace->id, world->storage->id, world->crowd->starter};
    Map by_age = {0};
    array_each(Instance *const, instance, &world->instances)
        if (*instance && (*instance)->parent != NO_INDEX) map_put(&by_age, (*instance)->age + 1, (*instance)->id.index);
    bool good = true, has_moved;
    for (uint64_t age;
         *text && (good = level->objects.count < WORLD_MAX_INSTANCES && read_row(level, &text, &age, &has_moved));) {
        LevelObject *object = &array_last(&level->objects);
        const Instance *instance = world_at(world, map_get(&by_age, age));
        map_remove(&by_age, object->parent == NO_INDEX ? 0 : age);
        object->instance = object->parent == NO_INDEX ? roots[object->label] : instance ? instance->id : NO_INSTANCE;
        const Part *part = world_part(world, object->instance);
        if (!has_moved) object->pose = part ? world_part_pose(world, part) : POSE_IDENTITY;
    }
    map_free(&by_age);
    if (!good || level->objects.count < LEVEL_ROOTS) {
        error_set(err, "row %u is damaged", level->objects.count + 1);
        level_free(level);
        return false;
    }
    level_find_paths(level);
    complete_entries(level, world);
    return true;
}
