/* Type stubs for the Lua language server. They are strict about names, and trust a script about what it will find. */
#include "apps/cli/schema.h"

#include <ctype.h>

#define NO_OTHER_OPTION "---@field [string] \"no such option\"\n"

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

/* A script knows what it looks for, so an instance that it is given may be used as any class, and a reference without a
 * test for nil. The language server has no way to narrow a type by `isA`. */
static void write_given_type(FILE *to, const char *type) {
    static const char *const swaps[][2] = {{"(Part|Character)", "PartOrCharacter"},
                                           {"Part|Character", "PartOrCharacter"},
                                           {"Instance?", "AnyInstance"},
                                           {"Instance", "AnyInstance"}};
    for (const char *at = type; *at;) {
        size_t swap = 0;
        while (swap < COUNT_OF(swaps) && !starts_with(at, swaps[swap][0])) swap++;
        if (swap < COUNT_OF(swaps) && (at == type || !isalpha((unsigned char)at[-1])))
            fputs(swaps[swap][1], to), at += strlen(swaps[swap][0]);
        else
            fputc(*at++, to);
    }
}

/* One signature for each class that the first parameter may name. */
static void write_class_overloads(FILE *to, const char *self, const ApiMember *member) {
    bool makes = strstr(member->parameters, "properties");
    each_class(class) {
        const char *name = (*class)->name;
        if (!makes)
            fprintf(to, "---@overload fun(%sclassName: \"%s\"): %s?\n", self, name, name);
        else if (schema_is_makeable(*class))
            fprintf(to, "---@overload fun(%sclassName: \"%s\", properties?: %sProperties): %s\n", self, name, name,
                    name);
    }
}

static void write_result(FILE *to, bool is_method, const ApiMember *member) {
    char types[SCHEMA_TYPE_BYTES];
    snprintf(types, sizeof types, "%s", member->type);
    if (starts_with(member->parameters, "className:") && starts_with(types, "Instance")) {
        write_class_overloads(to, is_method ? "self: Instance, " : "", member);
    } else if (schema_keeps_type(member)) {
        each_alternative(type, types) fprintf(to, "---@overload fun(self, value: %s): %s\n", type, type);
    } else if (strcmp(member->name, "clone") == 0) {
        fputs("---@generic T\n---@param self T\n---@return T\n", to);
    } else {
        fputs("---@return ", to);
        write_given_type(to, types);
        fputc('\n', to);
    }
}

/* Only in a class does the language server flag a key that is no option. The parameter's type becomes that class. */
static void write_options(FILE *to, const ApiMember *member, Parameter *options) {
    char fields[SCHEMA_TYPE_BYTES];
    snprintf(fields, sizeof fields, "%.*s", (int)strlen(options->type) - 2, options->type + 1);
    snprintf(options->type, sizeof options->type, "Options.%s", member->name);
    fprintf(to, "\n---@class %s\n", options->type);
    Parameter field;
    for (const char *at = fields; schema_next_parameter(&at, &field);)
        fprintf(to, "---@field %s%s %s\n", field.name, field.optional ? "?" : "", field.type);
    fputs(NO_OTHER_OPTION, to);
}

static void write_function(FILE *to, const char *owner, const char *joint, const ApiMember *member) {
    Parameter parameter, options = {""};
    for (const char *at = member->parameters; schema_next_parameter(&at, &parameter);)
        if (parameter.type[0] == '{') options = parameter, write_options(to, member, &options);
    fprintf(to, "\n---%s\n", member->doc);
    for (const char *at = member->parameters; schema_next_parameter(&at, &parameter);)
        fprintf(to, "---@param %s%s %s\n", parameter.name, parameter.optional ? "?" : "",
                strcmp(parameter.name, "className") == 0 ? "ClassName"
                : parameter.type[0] == '{'               ? options.type
                                                         : parameter.type);
    if (member->type) write_result(to, joint[0] == ':', member);
    fprintf(to, "function %s%s%s(", owner, joint, member->name);
    for (const char *at = member->parameters; schema_next_parameter(&at, &parameter);)
        fprintf(to, "%s%s", parameter.name, *at ? ", " : "");
    fputs(") end\n", to);
}

/* Each signal has a class of its own, which types its handlers' parameters. */
static void write_signal_classes(FILE *to, const ApiType *type) {
    each_member(member, type) {
        if (member->kind != API_SIGNAL) continue;
        fprintf(to, "\n---@class Signal.%s.%s\n", type->name, member->name);
        for (int once = 0; once < 2; once++) {
            fprintf(to, "---@field %s fun(self, handler: fun(", once ? "once" : "connect");
            write_given_type(to, member->parameters);
            fputs(")): Connection\n", to);
        }
        fputs("---@field wait fun(self)", to);
        Parameter parameter;
        const char *joint = ": ";
        for (const char *at = member->parameters; schema_next_parameter(&at, &parameter); joint = ", ") {
            fputs(joint, to);
            write_given_type(to, parameter.name[0] == '.' ? "..." : parameter.type);
        }
        fputc('\n', to);
    }
}

static void write_operator(FILE *to, const ApiMember *member) {
    char types[SCHEMA_TYPE_BYTES];
    snprintf(types, sizeof types, "%s", member->type);
    if (!schema_keeps_type(member))
        fprintf(to, member->parameters[0] ? "---@operator %s(%s): %s\n" : "---@operator %s%s: %s\n", member->name + 2,
                member->parameters, types);
    else
        each_alternative(type, types) fprintf(to, "---@operator %s(%s): %s\n", member->name + 2, type, type);
}

static void write_field(FILE *to, const char *name, const char *type, const char *doc) {
    fprintf(to, "---@field %s ", name);
    write_given_type(to, type);
    fprintf(to, " # %s\n", doc);
}

static void write_fields(FILE *to, const ApiType *type) {
    each_member(member, type) {
        if (member->kind == API_FIELD || member->kind == API_CONSTANT)
            write_field(to, member->name, member->type, member->doc);
        else if (member->kind == API_SIGNAL)
            fprintf(to, "---@field %s Signal.%s.%s # %s\n", member->name, type->name, member->name, member->doc);
        else if (member->kind == API_OPERATOR && member->type)
            write_operator(to, member);
    }
}

/* The table is a global if it has functions; methods alone hang on a local. */
static void write_members(FILE *to, const ApiType *type) {
    write_fields(to, type);
    bool global = false, has_methods = false;
    each_member(member, type) {
        global |= member->kind == API_FUNCTION;
        has_methods |= member->kind == API_METHOD;
    }
    char owner[64];
    snprintf(owner, sizeof owner, global ? "%s" : "%sMethods", type->name);
    if (global || has_methods) fprintf(to, "%s%s = {}\n", global ? "" : "local ", owner);
    each_member(member, type)
        if (member->kind == API_FUNCTION || member->kind == API_METHOD)
            write_function(to, owner, member->kind == API_METHOD ? ":" : ".", member);
    write_signal_classes(to, type);
}

/* A key that is no property gets the type of the last field, and so is flagged. */
static void write_property_table(FILE *to, const Class *class) {
    char type[SCHEMA_TYPE_BYTES];
    fprintf(to, "\n---@class %sProperties%s%s%s\n", class->name, class->base ? ": " : "",
            class->base ? class->base->name : "", class->base ? "Properties" : "");
    each_property(property, class)
        if (schema_is_writable(property))
            fprintf(to, "---@field %s? %s\n", property->name, schema_exact_type(property, true, type));
    if (!class->base) fputs("---@field attributes? table<string, any>\n---@field [string] \"no such property\"\n", to);
}

static void write_class(FILE *to, const Class *class) {
    fprintf(to, "\n---%s\n---@class %s%s%s\n", class->doc, class->name, class->base ? ": " : "",
            class->base ? class->base->name : "");
    each_property(property, class) {
        char type[SCHEMA_TYPE_BYTES];
        schema_exact_type(property, true, type);
        type[strcspn(type, "?")] = 0;
        write_field(to, property->name, type, property->doc);
    }
    if (api_of_class(class)) write_members(to, api_of_class(class));
    write_property_table(to, class);
}

static void write_unions(FILE *to) {
    fputs("\n---@alias ClassName\n", to);
    each_class(class) fprintf(to, "---| \"%s\"\n", (*class)->name);
    fputs("\n---@class PartOrCharacter: Part, Character, Seat\n\n"
          "---An instance whose class the editor does not know. It offers the members of all, and passes for any.\n"
          "---@alias AnyInstance EveryClass|any\n"
          "---@class EveryClass: Part",
          to);
    each_class(class)
        if (*class != &part_class) fprintf(to, ", %s", (*class)->name);
    fputc('\n', to);
}

static void write_additions(FILE *to, const ApiType *type) {
    bool global = type == &globals_api;
    each_member(member, type) {
        if (member->kind == API_CONSTANT)
            fprintf(to, "\n---%s\n---@type %s\n%s = nil\n", member->doc, member->type, member->name);
        else if (member->call)
            write_function(to, global ? "" : type->name, global ? "" : ".", member);
    }
}

void schema_write_lua(FILE *to) {
    fputs("---@meta\n-- Tumble's script interface. Written by `tumble schema --write`.\n", to);
    write_unions(to);
    each_class(class) write_class(to, *class);
    const ApiType *type;
    for (size_t i = 0; (type = schema_value_api(i)); i++) {
        if (type == &globals_api || strcmp(type->name, "math") == 0) {
            write_additions(to, type);
            continue;
        }
        fprintf(to, "\n---%s\n---@class %s\n", type->doc, type->name);
        if (type == &query_options_api) fputs(NO_OTHER_OPTION, to);
        write_members(to, type);
    }
}
