/* tumble check */
#include "apps/cli/commands.h"
#include "base/flags.h"
#include "server/sim/script_files.h"

static const char *plural(uint32_t count) { return count == 1 ? "" : "s"; }

int command_check(int count, char **words) {
    const char *path = NULL;
    const Flag flags[] = {{"WORLD", .type = FLAG_TEXT, .value = &path, .required = true, .help = "the world file"}};
    CommandLine line = {"tumble check", "Reports every fault in a world and its scripts, with file and line.", flags,
                        COUNT_OF(flags)};
    int status;
    if (!flags_parse(&line, count, words, &status)) return status;

    WorldSource source = {0};
    World *world = worldfile_read(path, (WorldDef){.simulated = true}, &source);
    if (world) script_files_load(world, &source);
    source_print(&source, stderr);
    printf("%s: %u fault%s, %u warning%s\n", path, source.fault_count, plural(source.fault_count), source.warning_count,
           plural(source.warning_count));
    status = source.fault_count ? EXIT_REFUSED : EXIT_SUCCESS;
    world_free(world);
    source_free(&source);
    return status;
}
