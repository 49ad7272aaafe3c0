/* Instances by their paths of names. */
#include "world/world.h"

#include <stdio.h>
#include <string.h>

static size_t append_path(const World *world, const Instance *instance, char *path, uint32_t depth) {
    const Instance *parent = world_at(world, instance->parent);
    size_t length = 0;
    /* Remains may hang below a parent that has since moved deeper. */
    if (parent && parent != world->workspace && depth < WORLD_MAX_DEPTH) {
        length = append_path(world, parent, path, depth + 1);
        path[length++] = '/';
    }
    size_t name_length = strlen(instance->name);
    memcpy(path + length, instance->name, name_length + 1);
    length += name_length;
    if (instance->ordinal > 1) length += (size_t)snprintf(path + length, 12, "#%u", (unsigned)instance->ordinal);
    return length;
}

const char *world_path(const World *world, const Instance *instance, char path[WORLD_PATH_BYTES]) {
    append_path(world, instance, path, 1);
    return path;
}

Instance *world_find(const World *world, const Instance *top, const char *path) {
    size_t length = strcspn(path, "/#");
    Instance *found = world_find_child(world, top, path, length);
    path += length;
    if (found && *path == '#') {
        char *end;
        found = world_find_namesake(world, found, strtoull(path + 1, &end, 10));
        path = end;
    }
    if (!found || !*path) return found;
    return *path == '/' ? world_find(world, found, path + 1) : NULL;
}
