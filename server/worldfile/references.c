/* Paths into references: looked up under the object's parent, then under each ancestor. */
#include "server/worldfile/loader.h"
#include "world/classes/containers.h"

#include <string.h>

/* Names compared for all the hints of one load, which keeps a file of many faults linear. */
enum { SUGGESTION_BUDGET = 300000 };

typedef struct Search {
    const World *world;
    uint32_t budget;
    const Instance *ambiguous;
    char path[WORLD_PATH_BYTES];
    const char *missing; /* the furthest name of the path that was not found */
} Search;

static Instance *numbered_namesake(const Search *search, Instance *first, const char *digits, size_t length) {
    if (!length || length > 9 || strspn(digits, "0123456789") != length) return NULL;
    return world_find_namesake(search->world, first, strtoul(digits, NULL, 10));
}

/* Leaves `scope` and `path` at the first name that it cannot follow. */
static Instance *follow(Search *search, const Instance **scope, const char **path) {
    for (;;) {
        size_t name = strcspn(*path, "/#"), whole = strcspn(*path, "/");
        Instance *found = world_find_child(search->world, *scope, *path, name);
        if (found && name < whole) {
            found = numbered_namesake(search, found, *path + name + 1, whole - name - 1);
        } else if (found && found->next_namesake != NO_INDEX) {
            search->ambiguous = found;
            return NULL;
        }
        if (!found || !(*path)[whole]) return found;
        *scope = found;
        *path += whole + 1;
    }
}

static const Instance *scope_of(const World *world, const Instance *instance) {
    return instance->parent == NO_INDEX ? instance : world_at(world, instance->parent);
}

/* A Model's own references, such as its primaryPart, look among its children first. */
static const Instance *first_scope(const World *world, const Instance *instance) {
    return instance->first_child != NO_INDEX && class_is(instance->class, &model_class) ? instance
                                                                                        : scope_of(world, instance);
}

static Instance *look_up(Search *search, const Instance *from, const char *path) {
    const World *world = search->world;
    search->ambiguous = NULL;
    search->missing = path;
    bool absolute = path[0] == '/';
    path += absolute;
    for (; from && !absolute; from = world_at(world, from->parent)) {
        const Instance *scope = from;
        const char *rest = path;
        Instance *found = follow(search, &scope, &rest);
        if (found || search->ambiguous) return found;
        if (rest > search->missing) search->missing = rest;
    }
    const Instance *roots[] = {world->workspace, world->storage};
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        size_t length = strlen(roots[i]->name);
        if (absolute && strcmp(path, roots[i]->name) == 0) return world_at(world, roots[i]->id.index);
        if (strncmp(path, roots[i]->name, length) != 0 || path[length] != '/') continue;
        path += length + 1;
        return follow(search, &roots[i], &path);
    }
    return NULL;
}

static void explain(Search *search, const Instance *from, const char *path, Error *err) {
    if (search->ambiguous) {
        error_set(err, "\"%.160s\" is ambiguous: several siblings are named \"%s\"; rename one, or add #1 or #2", path,
                  search->ambiguous->name);
        return;
    }
    char typed[KEY_BYTES];
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(search->missing, "/"), search->missing);
    Suggestion suggestion = {.typed = typed};
    for (; from; from = world_at(search->world, from->parent)) {
        const Instance *scope = from;
        const char *rest = path;
        if (follow(search, &scope, &rest) || rest != search->missing) continue;
        world_each_child(search->world, child, scope) {
            if (!search->budget) break;
            search->budget--;
            suggestion_offer(&suggestion, child->name);
        }
    }
    error_set(err, "nothing is named \"%.160s\" here or above%s", path, suggestion.hint);
}

static bool resolve(World *world, Search *search, const Reference *reference, Error *err) {
    const char *path = json_string(reference->path, search->path, sizeof search->path);
    const Instance *from = first_scope(world, reference->instance), *target = look_up(search, from, path);
    if (!target) {
        explain(search, from, path, err);
        return false;
    }
    Value value = value_reference(target->id);
    return reference->property ? world_set(world, reference->instance, reference->property, value, err)
                               : world_set_attribute(world, reference->instance, reference->attribute, value, err);
}

void loader_resolve_references(Loader *loader) {
    Search search = {loader->world, .budget = SUGGESTION_BUDGET};
    array_each(Reference, reference, &loader->references) {
        Error err;
        loader->in.file = loader->source->origins.items[reference->instance->id.index].file;
        if (!loader->stopped && !resolve(loader->world, &search, reference, &err)) {
            map_put(&loader->unresolved, reference->instance->id.index, 0);
            loader_report(loader, SEVERITY_FAULT, reference->path.line, reference->instance,
                          reference->property ? reference->property->name : reference->attribute, "%s", err.text);
        }
        free(reference->attribute);
    }
    array_free(&loader->references);
}
