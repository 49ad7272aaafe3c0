/* The text of a save. resume.c reads what only saves have. */
#include "server/worldfile/save.h"

#include "server/worldfile/json_write.h"
#include "world/character/character.h"
#include "world/character/crowd.h"
#include "world/classes/containers.h"
#include "world/classes/script.h"
#include "world/constraint.h"

#include <inttypes.h>
#include <string.h>

/* A file that saved objects name. */
typedef struct NamedFile {
    const char *path;
    const char *text; /* NULL if it has to be read */
} NamedFile;

typedef struct Writer {
    const World *world;
    const Project *project;
    FILE *to;
    World *blank; /* has one new instance of each class that was met, for its defaults */
    Map defaults; /* classes to those */
    uint64_t next_age;
    Array(NamedFile) files;
    Map files_by_path;
} Writer;

static bool is_left_out(const Instance *instance) {
    /* Its player gets a new one on coming back, and nothing would remove this one. */
    if (instance->class == &character_class && ((const Character *)instance)->player.generation) return true;
    return instance->unsaved || (instance->class->flags & CLASS_BUILT_IN);
}

static bool is_saved(const World *world, InstanceId id) {
    const Instance *instance = world_instance(world, id);
    for (; instance && instance != world->workspace && instance != world->storage;
         instance = world_at(world, instance->parent))
        if (is_left_out(instance)) return false;
    return instance != NULL;
}

static char *spell_path(const World *world, const Instance *scope, const Instance *target, char *to) {
    const Instance *parent = world_at(world, target->parent);
    if (parent != scope) to = spell_path(world, scope, parent, to);
    if (parent != scope || !scope) *to++ = '/';
    to = stpcpy(to, target->name);
    bool numbered = parent && target->previous_namesake != target->id.index;
    return numbered ? to + snprintf(to, 12, "#%u", (unsigned)target->ordinal) : to;
}

/* From where the loader looks first, or else from the top, so that no other object can be found in its place. */
static void write_reference(const Writer *writer, const Instance *from, InstanceId id) {
    const World *world = writer->world;
    const Instance *target = world_instance(world, id);
    const Instance *scope = class_is(from->class, &model_class) ? from : world_at(world, from->parent);
    char path[WORLD_PATH_BYTES];
    spell_path(world, scope != target && world_is_within(world, target, scope) ? scope : NULL, target, path);
    json_write_string(writer->to, path);
}

static void write_attributes(const Writer *writer, const Instance *instance) {
    FILE *to = writer->to;
    bool any = false;
    for (uint32_t i = 0; instance->attributes && i < instance->attributes->count; i++) {
        Value value = instance->attributes->items[i].value;
        if (value.type == TYPE_REFERENCE && !is_saved(writer->world, value.reference)) continue;
        fputs(any ? ", " : ", \"attributes\": {", to);
        any = true;
        json_write_string(to, instance->attributes->items[i].name);
        const char *kind = value.type == TYPE_REFERENCE ? "instance"
                           : value.type == TYPE_COLOR   ? "color"
                           : value.type == TYPE_POSE    ? "cframe"
                                                        : NULL;
        fputs(": ", to);
        if (kind) fprintf(to, "{\"%s\": ", kind);
        if (value.type == TYPE_REFERENCE)
            write_reference(writer, instance, value.reference);
        else if (value.type == TYPE_NUMBER)
            json_write_double(to, value.number);
        else
            json_write_value(to, value);
        if (kind) fputc('}', to);
    }
    if (any) fputc('}', to);
}

static void name_file(Writer *writer, const char *path, const char *text) {
    if (map_get(&writer->files_by_path, strings_index(path)) != NO_INDEX) return;
    map_put(&writer->files_by_path, strings_index(path), 0);
    array_push(&writer->files, (NamedFile){path, text});
}

static bool is_lost(const World *world, InstanceId id) { return id.generation && !is_saved(world, id); }

/* One whose end is gone does nothing, but would find another end if the reference were only left out. */
static bool would_act_otherwise(const World *world, const Constraint *constraint) {
    const Pivoted *pivoted = class_is(constraint->instance.class, &pivoted_class) ? (const Pivoted *)constraint : NULL;
    if (pivoted && (is_lost(world, pivoted->attachments[0]) || is_lost(world, pivoted->attachments[1]))) return true;
    return constraint_kind(constraint)->mover &&
           (is_lost(world, constraint->part0) || is_lost(world, constraint->part1));
}

/* Nil leaves it out. The exceptions are the properties that would not give the same world if they were written as read.
 */
static Value saved_value(Writer *writer, const Instance *instance, const Property *property) {
    const World *world = writer->world;
    if (instance->class == &rod_class.class && property->is_set && ((const Jointed *)instance)->joint.generation)
        return world_get(world, instance, property);
    if (!property_is_stored(property, instance) || strcmp(property->name, "name") == 0) return VALUE_NIL;
    Value value = world_get(world, instance, property);
    if (value.type == TYPE_REFERENCE) return is_saved(world, value.reference) ? value : VALUE_NIL;
    if (property->flags & PROPERTY_LIVE) {
        /* An anchored part has a velocity for later, apart from that with which it is being moved. */
        const Part *part = world_part(world, instance->id);
        bool held = part && world_part_root(world, part)->anchored;
        if (held && strcmp(property->name, "velocity") == 0) return value_vector(part_rare(part)->velocity.linear);
        if (held && strcmp(property->name, "angularVelocity") == 0)
            return value_vector(part_rare(part)->velocity.angular);
    } else if (value.type == TYPE_STRING && instance->class->base == &lua_source_class && !property->choices) {
        /* It keeps its file unless a script has written its source. */
        const Script *script = (const Script *)instance;
        bool from_file = script->file[0] && project_had_text(writer->project, script->file, script->source);
        if (from_file) name_file(writer, script->file, script->source);
        if (strcmp(property->name, from_file ? "source" : "file") == 0) return VALUE_NIL;
    } else if ((property->flags & PROPERTY_PATH) && value.string[0]) {
        name_file(writer, value.string, NULL);
    } else if (strcmp(property->name, "enabled") == 0 && class_is(instance->class, &constraint_class)) {
        value.boolean &= !would_act_otherwise(world, (const Constraint *)instance);
    }
    return value;
}

static const Instance *blank_of(Writer *writer, const Class *class) {
    uint64_t key = (uintptr_t) class;
    if (map_get(&writer->defaults, key) == NO_INDEX)
        map_put(&writer->defaults, key, world_new(writer->blank, class, NULL)->id.index);
    return world_at(writer->blank, map_get(&writer->defaults, key));
}

/* The first after `separator`. Without a `blank`, also those that have their default. */
static void write_properties(Writer *writer, const Instance *instance, const Instance *blank, const char *separator) {
    for (uint32_t i = 0, count = class_property_count(instance->class); i < count; i++) {
        const Property *property = class_property(instance->class, i);
        Value value = saved_value(writer, instance, property);
        if (!value.type ||
            (blank && !property->is_set && value_equal(value, world_get(writer->blank, blank, property))))
            continue;
        fprintf(writer->to, "%s\"%s\": ", separator, property->name);
        separator = ", ";
        if (value.type == TYPE_REFERENCE)
            write_reference(writer, instance, value.reference);
        else
            json_write_value(writer->to, value);
    }
    write_attributes(writer, instance);
}

/* What no property holds. An age or an ordinal is left out where the loader would give it anyway. */
static void write_resume(Writer *writer, const Instance *instance) {
    FILE *to = writer->to;
    const Jointed *jointed = world_instance_of(writer->world, instance->id, &jointed_class);
    bool framed = jointed && jointed->joint.generation && !constraint_kind(&jointed->pivoted.constraint)->mover;
    bool aged = instance->age != writer->next_age;
    writer->next_age = instance->age + 1;
    if (!framed && !aged && instance->ordinal == 1) return;
    fputs(", \"resume\": {", to);
    if (aged) fprintf(to, "\"age\": %" PRIu64 "%s", instance->age, framed || instance->ordinal > 1 ? ", " : "");
    if (instance->ordinal > 1) fprintf(to, "\"ordinal\": %u%s", (unsigned)instance->ordinal, framed ? ", " : "");
    for (int end = 0; framed && end < 2; end++) {
        fprintf(to, "\"frame%d\": ", end);
        json_write_value(to, value_pose(jointed->frames[end]));
        fputs(", ", to);
    }
    if (framed) {
        fputs("\"radians\": ", to);
        json_write_value(to, value_number(jointed_state(writer->world, instance).angle));
    }
    fputc('}', to);
}

static void write_list(Writer *writer, const Instance *parent) {
    FILE *to = writer->to;
    const char *separator = "";
    fputc('[', to);
    world_each_child(writer->world, child, parent) {
        if (is_left_out(child)) continue;
        fprintf(to, "%s\n{\"class\": \"%s\", \"name\": ", separator, child->class->name);
        separator = ",";
        json_write_string(to, child->name);
        write_properties(writer, child, blank_of(writer, child->class), ", ");
        write_resume(writer, child);
        if (child->first_child != NO_INDEX) {
            fputs(", \"children\": ", to);
            write_list(writer, child);
        }
        fputc('}', to);
    }
    fputs("\n]", to);
}

/* `require` makes a file into a ModuleScript without a parent. */
static void name_required_files(Writer *writer) {
    array_each(Instance *const, instance, &writer->world->instances) {
        if (!*instance || (*instance)->parent != NO_INDEX || (*instance)->class != &module_script_class) continue;
        const Script *module = (const Script *)*instance;
        if (module->file[0] && project_had_text(writer->project, module->file, module->source))
            name_file(writer, module->file, module->source);
    }
}

static void write_files(Writer *writer) {
    size_t room = SAVE_MAX_MESH_BYTES;
    const char *separator = "";
    fputs(", \"files\": [", writer->to);
    array_each(const NamedFile, file, &writer->files) {
        char joined[PROJECT_PATH_BYTES];
        if (!project_join("", file->path, joined, NULL)) continue;
        char *read = file->text ? NULL : project_peek(writer->project, joined, room);
        if (!read && !file->text) continue;
        if (read) room -= strlen(read);
        fprintf(writer->to, "%s\n{\"path\": ", separator);
        json_write_string(writer->to, joined);
        fputs(", \"text\": ", writer->to);
        json_write_string(writer->to, read ? read : file->text);
        fputc('}', writer->to);
        separator = ",";
        free(read);
    }
    fputc(']', writer->to);
}

static void write_world(Writer *writer, const WorldSource *source) {
    const World *world = writer->world;
    FILE *to = writer->to;
    fprintf(to, "{\n\"version\": %d,\n\"workspace\": {\"units\": \"%s\", \"dimensions\": %d", WORLD_FILE_VERSION,
            world->def.metric ? "meters" : "studs", world->def.flat ? 2 : 3);
    write_properties(writer, world->workspace, writer->blank->workspace, ", ");
    const Instance *starter = world_instance(world, world->crowd->starter);
    if (starter) {
        fputs("},\n\"starterPlayer\": {", to);
        write_properties(writer, starter, NULL, "");
    }
    fputs("},\n\"objects\": ", to);
    write_list(writer, world->workspace);
    fputs(",\n\"storage\": ", to);
    write_list(writer, world->storage);
    fprintf(to, ",\n\"save\": {\"release\": \"%s\", \"origin\": \"%016" PRIx64 "\", \"ticks\": %" PRIu64,
            TUMBLE_VERSION, source->origin, world->earlier_ticks + world->tick);
    write_attributes(writer, world->storage);
    name_required_files(writer);
    write_files(writer);
    if (source->level.objects.count) {
        fputs(",\n\"level\": \"", to);
        level_write(&source->level, world, is_saved, to);
        fputc('"', to);
    }
    fputs("}\n}\n", to);
}

static const char *supply_text(void *text, const char *path, Error *err) {
    (void)path, (void)err;
    return text;
}

static bool reads_back(char *text, Error *err) {
    WorldSource source = {.project.tap = {.supply = supply_text, .context = text}};
    world_free(worldfile_read("the save", (WorldDef){0}, &source));
    bool accepted = source_accepted(&source, err) || fail_in(err, "it would not open again: ");
    source_free(&source);
    return accepted;
}

char *save_text(const World *world, const WorldSource *source, size_t *length, Error *err) {
    char *text = NULL;
    Writer writer = {world, &source->project, open_memstream(&text, length), .next_age = UINT64_MAX};
    if (!writer.to) {
        error_set(err, "out of memory");
        return NULL;
    }
    writer.blank = world_create(&(WorldDef){world->def.metric, world->def.flat});
    write_world(&writer, source);
    bool whole = !ferror(writer.to);
    whole = (fclose(writer.to) == 0 && whole) || fail(err, "out of memory");
    world_free(writer.blank);
    map_free(&writer.defaults);
    map_free(&writer.files_by_path);
    array_free(&writer.files);
    if (whole && *length > WORLD_FILE_MAX_BYTES)
        whole = fail(err, "it takes %zu bytes, and a world file has at most %d", *length, WORLD_FILE_MAX_BYTES);
    if (whole && reads_back(text, err)) return text;
    free(text);
    return NULL;
}
