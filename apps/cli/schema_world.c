/* The types of one world's own tree. */
#include "apps/cli/schema.h"
#include "base/json/writer.h"

/* Of each root. Editors try every signature in turn, so a large level gives only its upper levels. */
enum { MAX_PATHS = 500 };

typedef Array(const Instance *) Instances;

/* The shallowest first. The language server has no escapes in the type of a string. */
static Instances list_tree(const World *world, const Instance *root) {
    Instances list = {0};
    for (uint32_t next = 0; root; root = next < list.count ? list.items[next++] : NULL) {
        world_each_child(world, child, root) {
            bool is_plain = true;
            for (const char *c = child->name; *c; c++) is_plain &= !json_must_escape((unsigned char)*c);
            if (is_plain && list.count < MAX_PATHS) array_push(&list, child);
        }
    }
    return list;
}

static void write_signatures(FILE *to, const World *world, const Instance *root, const char *format) {
    Instances list = list_tree(world, root);
    array_each(const Instance *, instance, &list) {
        char whole[WORLD_PATH_BYTES];
        const char *path = world_path(world, *instance, whole);
        fprintf(to, format, root == world->storage ? strchr(path, '/') + 1 : path, (*instance)->class->name);
    }
    array_free(&list);
}

void schema_write_world_lua(FILE *to, const World *world) {
    fputs("---@meta\n-- What this game's world file holds. Written by `tumble schema --write`.\n", to);
    const Instance *roots[] = {world->workspace, world->storage};
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        const char *class = roots[i]->class->name;
        fprintf(to, "\n---@class %s\nlocal %sTree = {}\n\n---@param path string\n---@return AnyInstance\n", class,
                class);
        write_signatures(to, world, roots[i], "---@overload fun(self, path: \"%s\"): %s\n");
        fprintf(to, "function %sTree:find(path) end\n", class);
    }
}

void schema_write_world_typescript(FILE *to, const World *world) {
    fputs("// What this game's world file holds. Written by `tumble schema --write`.\n", to);
    const Instance *roots[] = {world->workspace, world->storage};
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        fprintf(to, "\ninterface %s {\n", roots[i]->class->name);
        write_signatures(to, world, roots[i], "    find(path: \"%s\"): %s;\n");
        fputs("    find<T extends Instance = Instance>(path: string): T | undefined;\n}\n", to);
    }
}
