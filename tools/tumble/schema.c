/* tumble schema */
#include "tools/tumble/schema.h"

#include "base/flags.h"
#include "tools/tumble/commands.h"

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

void schema_write_lua_type(FILE *to, const Property *row) {
    static const char *const names[] = {
        [TYPE_NIL] = "nil",       [TYPE_BOOL] = "boolean",     [TYPE_INTEGER] = "integer",  [TYPE_NUMBER] = "number",
        [TYPE_STRING] = "string", [TYPE_VECTOR] = "Vector3",   [TYPE_QUAT] = "number[]",    [TYPE_POSE] = "CFrame",
        [TYPE_COLOR] = "Color3",  [TYPE_NUMBERS] = "number[]", [TYPE_STRINGS] = "string[]",
    };
    if (row->type == TYPE_REFERENCE)
        fprintf(to, "%s?", row->target ? row->target->name : "Instance");
    else
        fputs(names[row->type], to);
}

bool schema_has_default(const Property *row) {
    bool computed = (row->flags & PROPERTY_DERIVED) ||
                    (row->get && !row->offset && !(row->flags & (PROPERTY_FILE_ONLY | PROPERTY_LIVE)));
    bool read_only = (row->flags & PROPERTY_READ_ONLY) && !(row->flags & PROPERTY_FILE_ONLY);
    return !computed && !read_only && row->type != TYPE_REFERENCE && row->type != TYPE_POSE;
}

void schema_write_default(FILE *to, const Property *row, bool metric) {
    Value v = property_default(row, metric);
    switch (row->type) {
    case TYPE_BOOL: fputs(v.boolean ? "true" : "false", to); break;
    case TYPE_INTEGER: fprintf(to, "%lld", (long long)v.integer); break;
    case TYPE_NUMBER: fprintf(to, "%.7g", v.number); break;
    case TYPE_STRING: fprintf(to, "\"%s\"", v.string); break;
    case TYPE_VECTOR: fprintf(to, "[%g, %g, %g]", v.vector.x, v.vector.y, v.vector.z); break;
    case TYPE_QUAT: fprintf(to, "[%g, %g, %g, %g]", v.quat.x, v.quat.y, v.quat.z, v.quat.w); break;
    case TYPE_COLOR: fprintf(to, "\"#%06x\"", (unsigned)v.color); break;
    default: fputs("[]", to); break;
    }
}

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
