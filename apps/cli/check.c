/* tumble check */
#include "apps/cli/commands.h"
#include "base/flags.h"
#include "server/sim/hull_cache.h"
#include "server/sim/script_files.h"
#include "world/classes/mesh_part.h"

#include <sys/stat.h>

#define LARGE_HOLLOW 0.12f /* of the longest side */

static const char *plural(uint32_t count) { return count == 1 ? "" : "s"; }

/* It takes too long for a server's start. Each file is named once. */
static void warn_of_hidden_hollows(const World *world, WorldSource *source) {
    Map seen = {0};
    array_each(Instance *const, instance, &world->instances) {
        const MeshPart *part = *instance ? world_instance_of(world, (*instance)->id, &mesh_part_class) : NULL;
        if (!part || !part->file || part->fidelity != FIDELITY_HULL || !part->part.can_collide ||
            map_get(&seen, (uintptr_t)part->file) != NO_INDEX)
            continue;
        map_put(&seen, (uintptr_t)part->file, 0);
        if (mesh_hidden_hollow(part->file) > LARGE_HOLLOW)
            source_report(source, SEVERITY_WARNING, world, *instance,
                          "its \"hull\" covers a large hollow like an invisible lid; to keep that open, use "
                          "collisionFidelity \"decomposed\"");
    }
    map_free(&seen);
}

int command_check(int count, char **words) {
    const char *path = ".";
    const Flag flags[] = {{"WORLD", .type = FLAG_TEXT, .value = &path,
                           .help = "the world file, or the folder that holds world.json (.)"}};
    CommandLine line = {"tumble check", "Reports every fault in a world and its scripts, with file and line.", flags,
                        COUNT_OF(flags)};
    int status;
    if (!flags_parse(&line, count, words, &status)) return status;

    char inner[PROJECT_PATH_BYTES];
    struct stat about;
    snprintf(inner, sizeof inner, "%s/world.json", path);
    if (stat(path, &about) == 0 && S_ISDIR(about.st_mode)) path = inner;
    HullCache *hulls = hull_cache_create(true);
    WorldSource source = {.decompose = hull_cache_get, hulls};
    World *world = worldfile_read(path, (WorldDef){.simulated = true}, &source);
    if (world) script_files_load(world, &source);
    if (world) warn_of_hidden_hollows(world, &source);
    source_print(&source, stderr);
    printf("%s: %u fault%s, %u warning%s\n", path, source.fault_count, plural(source.fault_count), source.warning_count,
           plural(source.warning_count));
    status = source.fault_count ? EXIT_REFUSED : EXIT_SUCCESS;
    world_free(world);
    source_free(&source);
    hull_cache_destroy(hulls);
    return status;
}
