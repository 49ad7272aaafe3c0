/* A JSON Schema (draft 7) of world files, for editors. It describes the usual spelling of each value. */
#include "apps/cli/json_lines.h"
#include "apps/cli/schema.h"
#include "server/worldfile/worldfile.h"
#include "world/character/character.h"
#include "world/classes/containers.h"

// clang-format off
#define NUMBERS(least, most) \
    "{\"type\": \"array\", \"items\": {\"type\": \"number\"}, \"minItems\": " #least ", \"maxItems\": " #most "}"

static const char shared_definitions[] =
    "    \"vector\": " NUMBERS(2, 3) ",\n"
    "    \"quaternion\": " NUMBERS(4, 4) ",\n"
    "    \"cframe\": " NUMBERS(7, 7) ",\n"
    "    \"color\": {\"anyOf\": [{\"type\": \"string\", \"pattern\": \"^#?([0-9a-fA-F]{3}){1,2}$\"}, "
    NUMBERS(3, 3) "]},\n"
    "    \"objects\": {\"type\": \"array\", \"items\": {\"$ref\": \"#/definitions/object\"}},\n"
    "    \"Include\": {\"description\": \"Places the objects of another world file, as a Model.\", "
    "\"required\": [\"file\"], \"additionalProperties\": false, \"properties\": {\n"
    "      \"class\": {}, \"name\": {\"type\": \"string\"}, \"file\": {\"type\": \"string\"}, "
    "\"attributes\": {\"type\": \"object\"},\n"
    "      \"children\": {\"$ref\": \"#/definitions/objects\"}, \"position\": {\"$ref\": \"#/definitions/vector\"},\n"
    "      \"rotation\": {\"$ref\": \"#/definitions/vector\"}, "
    "\"orientation\": {\"$ref\": \"#/definitions/quaternion\"}}},\n";
// clang-format on

static void write_type(FILE *to, const Property *property) {
    static const char *const shapes[] = {
        [TYPE_BOOL] = "\"type\": \"boolean\"",
        [TYPE_INTEGER] = "\"type\": \"integer\"",
        [TYPE_NUMBER] = "\"type\": \"number\"",
        [TYPE_STRING] = "\"type\": \"string\"",
        [TYPE_VECTOR] = "\"allOf\": [{\"$ref\": \"#/definitions/vector\"}]",
        [TYPE_QUAT] = "\"allOf\": [{\"$ref\": \"#/definitions/quaternion\"}]",
        [TYPE_POSE] = "\"allOf\": [{\"$ref\": \"#/definitions/cframe\"}]",
        [TYPE_COLOR] = "\"allOf\": [{\"$ref\": \"#/definitions/color\"}]",
        [TYPE_REFERENCE] = "\"type\": [\"string\", \"null\"]",
        [TYPE_NUMBERS] = "\"type\": \"array\", \"items\": {\"type\": \"number\"}",
        [TYPE_STRINGS] = "\"type\": \"array\", \"items\": {\"type\": \"string\"}",
    };
    fputs(property->flags & PROPERTY_OR_NUMBER
              ? "\"anyOf\": [{\"type\": \"number\"}, {\"$ref\": \"#/definitions/vector\"}]"
              : shapes[property->type],
          to);
    for (int i = 0; property->choices && property->choices[i]; i++)
        fprintf(to, "%s\"%s\"%s", i ? ", " : ", \"enum\": [", property->choices[i],
                property->choices[i + 1] ? "" : "]");
}

static void begin_key(FILE *to, const char *name, const char *doc) {
    fprintf(to, ",\n      \"%s\": {\"description\": ", name);
    json_write_string(to, doc);
    fputs(", ", to);
}

static void write_properties(FILE *to, const Class *class) {
    if (class->base) write_properties(to, class->base);
    each_property(property, class) {
        if ((property->flags & PROPERTY_READ_ONLY) && !(property->flags & PROPERTY_FILE_ONLY)) continue;
        begin_key(to, property->name, property->doc);
        write_type(to, property);
        if (schema_has_default(property)) {
            fputs(", \"default\": ", to);
            schema_write_default(to, property, false);
        }
        fputc('}', to);
    }
}

static void write_class(FILE *to, const Class *class) {
    fprintf(to, "    \"%s\": {\"description\": ", class->name);
    json_write_string(to, class->doc);
    fputs(", \"type\": \"object\", \"additionalProperties\": false, \"properties\": {\n"
          "      \"attributes\": {\"type\": \"object\"}",
          to);
    if (schema_is_makeable(class))
        fputs(", \"class\": {}, \"resume\": {}, \"children\": {\"$ref\": \"#/definitions/objects\"}", to);
    write_properties(to, class);
    for (const FileKey *key = class->file_keys; key && key->name; key++) {
        begin_key(to, key->name, key->doc);
        fputs("\"type\": \"object\", \"additionalProperties\": false, \"properties\": {", to);
        for (int i = 0; key->fields[i]; i++) fprintf(to, "%s\"%s\": {}", i ? ", " : "", key->fields[i]);
        fputs("}}", to);
    }
    fputs("}},\n", to);
}

static void write_branch(FILE *to, const char *name, const char *after) {
    fprintf(to,
            "      {\"if\": {\"required\": [\"class\"], \"properties\": {\"class\": {\"const\": \"%s\"}}}, "
            "\"then\": {\"$ref\": \"#/definitions/%s\"}}%s\n",
            name, name, after);
}

static void write_any_object(FILE *to) {
    fputs("    \"object\": {\"type\": \"object\", \"required\": [\"class\"], \"properties\": {\"class\": {\"enum\": [",
          to);
    each_class(class)
        if (schema_is_makeable(*class)) fprintf(to, "\"%s\", ", (*class)->name);
    fputs("\"Include\"]}}, \"allOf\": [\n", to);
    each_class(class)
        if (schema_is_makeable(*class)) write_branch(to, (*class)->name, ",");
    write_branch(to, "Include", "]}");
}

void schema_write_json(FILE *to) {
    fprintf(to,
            "{\n  \"$schema\": \"http://json-schema.org/draft-07/schema#\",\n"
            "  \"$comment\": \"Written by tumble schema --write docs.\",\n"
            "  \"title\": \"A Tumble world\",\n  \"type\": \"object\",\n  \"additionalProperties\": false,\n"
            "  \"properties\": {\n    \"$schema\": {\"type\": \"string\"},\n    \"version\": {\"const\": %d},\n"
            "    \"workspace\": {\"$ref\": \"#/definitions/Workspace\"},\n"
            "    \"starterPlayer\": {\"$ref\": \"#/definitions/StarterPlayer\"},\n"
            "    \"save\": {\"type\": \"object\"},\n"
            "    \"objects\": {\"$ref\": \"#/definitions/objects\"},\n"
            "    \"storage\": {\"$ref\": \"#/definitions/objects\"}\n  },\n  \"definitions\": {\n%s",
            WORLD_FILE_VERSION, shared_definitions);
    each_class(class)
        if (schema_is_makeable(*class) || *class == &workspace_class || *class == &starter_player_class)
            write_class(to, *class);
    write_any_object(to);
    fputs("  }\n}\n", to);
}
