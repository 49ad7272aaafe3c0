/* The reference page, in Markdown. */
#include "apps/cli/schema.h"

#include <string.h>

/* A "|" would end the cell. */
static void write_cell_text(FILE *to, const char *text) {
    for (; *text; text++) fprintf(to, *text == '|' ? "\\%c" : "%c", *text);
}

static void write_property_line(FILE *to, const Property *property) {
    fprintf(to, "| `%s` | `", property->name);
    write_cell_text(to, schema_plain_type(property, (char[SCHEMA_TYPE_BYTES]){0}));
    fputs("` | ", to);
    for (int metric = 0; schema_has_default(property) && metric <= !!(property->flags & PROPERTY_METRIC); metric++) {
        fputs(metric ? "; in meters `" : "`", to);
        schema_write_default(to, property, metric);
        fputc('`', to);
    }
    fputs(" | ", to);
    write_cell_text(to, property->doc);
    for (int i = 0; property->choices && property->choices[i]; i++)
        fprintf(to, "%s`%s`%s", i ? ", " : " One of ", property->choices[i], property->choices[i + 1] ? "" : ".");
    if (property->low < property->high) fprintf(to, " From %.10g to %.10g.", property->low, property->high);
    if (property->flags & PROPERTY_FILE_ONLY)
        fputs(" Only a file sets it.", to);
    else if (property->flags & PROPERTY_READ_ONLY)
        fputs(" Read only.", to);
    fprintf(to, " | %s |\n", property->flags & PROPERTY_REPLICATED ? "yes" : "");
}

static void write_member(FILE *to, const ApiType *type, const ApiMember *member) {
    fputs("| `", to);
    if ((member->kind == API_FUNCTION || member->kind == API_CONSTANT) && strcmp(type->name, "_G") != 0)
        fprintf(to, "%s.", type->name);
    fprintf(to, "%s%s", member->kind == API_METHOD ? ":" : "", member->name);
    if (member->parameters) {
        fputc('(', to);
        write_cell_text(to, member->parameters);
        fputc(')', to);
    }
    fputs(member->kind == API_SIGNAL ? "` | signal" : member->type ? "` | `" : "` |", to);
    if (member->type) write_cell_text(to, member->type);
    fputs(member->type ? "` | " : " | ", to);
    write_cell_text(to, member->doc);
    fputs(" |\n", to);
}

static void write_members(FILE *to, const ApiType *type) {
    fputs("\n| in Lua | gives | meaning |\n| --- | --- | --- |\n", to);
    each_member(member, type)
        if (member->kind != API_OPERATOR) write_member(to, type, member);
}

static void write_class(FILE *to, const Class *class) {
    fprintf(to, "\n### %s\n\n%s", class->name, class->doc);
    if (class->base) fprintf(to, " It has all that `%s` has.", class->base->name);
    if (class->flags & CLASS_ABSTRACT) fputs(" It is only a base for other classes.", to);
    if (class->flags & CLASS_BUILT_IN) fputs(" Only the server makes it.", to);
    if (class->flags & CLASS_SERVER_ONLY) fputs(" Clients never see it.", to);
    fputc('\n', to);
    if (class->property_count)
        fputs("\n| property | type | default | meaning | sent |\n| --- | --- | --- | --- | --- |\n", to);
    each_property(property, class) write_property_line(to, property);
    for (const FileKey *key = class->file_keys; key && key->name; key++)
        fprintf(to, "\nIn a file only, `%s`: %s\n", key->name, key->doc);
    if (api_of_class(class)) write_members(to, api_of_class(class));
}

void schema_write_reference(FILE *to) {
    fputs("# Reference\n\n"
          "Written by `tumble schema --write docs`; change the rows in the source, not this page.\n\n"
          "A property has the same name in a world file and in Lua. Numbers outside a range are clamped to it.\n"
          "\"Sent\" marks what clients get as a property; they get the poses of parts in any case.\n\n"
          "## Classes\n",
          to);
    each_class(class) write_class(to, *class);
    fputs("\n## Lua\n", to);
    const ApiType *type;
    for (size_t i = 0; (type = schema_value_api(i)); i++) {
        fprintf(to, "\n### %s\n\n%s\n", type == &globals_api ? "Globals" : type->name, type->doc);
        write_members(to, type);
    }
}
