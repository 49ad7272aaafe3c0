/* tumble schema */
#include "apps/cli/schema.h"

#include "apps/cli/commands.h"
#include "base/flags.h"
#include "server/sim/hull_cache.h"
#include "server/worldfile/worldfile.h"

#include <errno.h>
#include <unistd.h>

typedef struct Output {
    const char *format, *file;
    void (*write)(FILE *to);
    void (*write_world)(FILE *to, const World *world);
} Output;

static const Output reference = {"markdown", "reference.md", schema_write_reference},
                    json = {"json", "world.schema.json", schema_write_json},
                    lua = {"lua", "tumble.d.lua", schema_write_lua},
                    declarations = {"typescript", "tumble.d.ts", schema_write_typescript},
                    world_lua = {.file = "world.d.lua", .write_world = schema_write_world_lua},
                    world_typescript = {.file = "world.d.ts", .write_world = schema_write_world_typescript};

static bool write_file(const char *folder, const Output *output, const World *world, Error *err) {
    char path[PROJECT_PATH_BYTES];
    snprintf(path, sizeof path, "%s/%s", folder, output->file);
    FILE *to = fopen(path, "w");
    if (to && output->write) output->write(to);
    if (to && output->write_world) output->write_world(to, world);
    bool written = to && !ferror(to);
    return (to && fclose(to) == 0 && written) || fail(err, "cannot write %s: %s", path, strerror(errno));
}

/* Its scripts are not read, so they need not have been compiled yet. */
static bool write_world(const char *folder, const Output *output, const char *path, Error *err) {
    HullCache *hulls = hull_cache_create(true);
    WorldSource source = {.decompose = hull_cache_get, hulls, .scripts_may_be_missing = true};
    World *world = worldfile_read(path, (WorldDef){.simulated = true}, &source);
    bool written = source_accepted(&source, err) && world && write_file(folder, output, world, err);
    world_free(world);
    source_free(&source);
    hull_cache_destroy(hulls);
    return written;
}

static bool has_file(const char *folder, const char *name, char path[PROJECT_PATH_BYTES]) {
    snprintf(path, PROJECT_PATH_BYTES, "%s/%s", folder, name);
    return access(path, F_OK) == 0;
}

bool schema_write_types(const char *folder, const char *world_path, bool typescript, Error *err) {
    char path[PROJECT_PATH_BYTES];
    if (!world_path && has_file(folder, "world.json", path)) world_path = path;
    return write_file(folder, &json, NULL, err) && write_file(folder, typescript ? &declarations : &lua, NULL, err) &&
           (!world_path || write_world(folder, typescript ? &world_typescript : &world_lua, world_path, err));
}

int command_schema(int count, char **words) {
    const char *format = "markdown", *folder = NULL, *world_path = NULL;
    const Flag flags[] = {
        {"--format", "NAME", FLAG_TEXT, &format,
         .help = "markdown (the reference), json (a JSON Schema of world files), lua or typescript (types)"},
        {"--write", "FOLDER", FLAG_TEXT, &folder,
         .help = "write them there instead, with the types of its world.json; TypeScript's if it has a tsconfig.json"},
        {"--world", "FILE", FLAG_TEXT, &world_path, .help = "with --write: a world file that has another name"},
    };
    CommandLine line = {"tumble schema", "Prints every class, property and method.", flags, COUNT_OF(flags)};
    int status;
    if (!flags_parse(&line, count, words, &status)) return status;
    const Output *const printable[] = {&reference, &json, &lua, &declarations}, *chosen = NULL;
    for (size_t i = 0; i < COUNT_OF(printable); i++)
        if (strcmp(format, printable[i]->format) == 0) chosen = printable[i];
    Error err;
    if (!chosen)
        error_set(&err, "--format: expected markdown, json, lua or typescript, found \"%.60s\"", format);
    else if (world_path && !folder)
        error_set(&err, "--world goes only with --write");
    else if (!folder)
        return chosen->write(stdout), EXIT_SUCCESS;
    else if (write_file(folder, &reference, NULL, &err) &&
             schema_write_types(folder, world_path, has_file(folder, "tsconfig.json", (char[PROJECT_PATH_BYTES]){0}),
                                &err))
        return EXIT_SUCCESS;
    fprintf(stderr, "tumble schema: %s\n", err.text);
    return EXIT_REFUSED;
}
