/* tumble schema */
#include "apps/cli/schema.h"

#include "apps/cli/commands.h"
#include "base/flags.h"

#include <errno.h>
#include <string.h>

static const struct {
    const char *format, *file;
    void (*write)(FILE *to);
} outputs[] = {
    {"markdown", "reference.md", schema_write_reference},
    {"json", "world.schema.json", schema_write_json},
    {"lua", "tumble.d.lua", schema_write_stubs},
};

static int write_all(const char *folder) {
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%s", folder, outputs[i].file);
        FILE *to = fopen(path, "w");
        if (to) outputs[i].write(to);
        if (!to || fclose(to) != 0) {
            fprintf(stderr, "tumble schema: cannot write %s: %s\n", path, strerror(errno));
            return EXIT_REFUSED;
        }
    }
    return EXIT_SUCCESS;
}

int command_schema(int count, char **words) {
    const char *format = "markdown", *folder = NULL;
    const Flag flags[] = {
        {"--format", "NAME", FLAG_TEXT, &format,
         .help = "markdown (the reference), json (a JSON Schema of world files) or lua (type stubs)"},
        {"--write", "FOLDER", FLAG_TEXT, &folder,
         .help = "write reference.md, world.schema.json and tumble.d.lua there instead"},
    };
    CommandLine line = {"tumble schema", "Prints every class, property and method.", flags, COUNT_OF(flags)};
    int status;
    if (!flags_parse(&line, count, words, &status)) return status;
    if (folder) return write_all(folder);
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        if (strcmp(format, outputs[i].format) != 0) continue;
        outputs[i].write(stdout);
        return EXIT_SUCCESS;
    }
    fprintf(stderr, "tumble schema: --format: expected markdown, json or lua, found \"%s\"\n", format);
    return EXIT_REFUSED;
}
