/* Type stubs for the Lua language server. */
#include "apps/cli/schema.h"

#include <string.h>

/* Of the first of several parameters; a comma within brackets does not end it. */
static size_t parameter_length(const char *text) {
    size_t length = 0;
    for (int depth = 0; text[length] && (depth || text[length] != ','); length++)
        depth += (strchr("({<", text[length]) != NULL) - (strchr(")}>", text[length]) != NULL);
    return length;
}

static const char *next_parameter(const char *text) {
    text += parameter_length(text);
    return text + strspn(text, ", ");
}

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

static void write_function(FILE *to, const char *owner, const char *joint, const ApiMember *member) {
    fprintf(to, "\n---%s\n", member->doc);
    /* The result of add("Part") is a Part. */
    bool generic =
        starts_with(member->parameters, "className:") && member->type && starts_with(member->type, "Instance");
    if (generic) fputs("---@generic T\n---@param className `T`\n", to);
    for (const char *at = generic ? next_parameter(member->parameters) : member->parameters; *at;
         at = next_parameter(at)) {
        int name = (int)strcspn(at, ":");
        fprintf(to, "---@param %.*s%.*s\n", name, at, (int)parameter_length(at) - name - 1, at + name + 1);
    }
    if (member->type)
        fprintf(to, "---@return %s%s\n", generic ? "T" : "", member->type + (generic ? strlen("Instance") : 0));
    fprintf(to, "function %s%s%s(", owner, joint, member->name);
    for (const char *at = member->parameters; *at; at = next_parameter(at))
        fprintf(to, "%s%.*s", at == member->parameters ? "" : ", ", (int)strcspn(at, "?:"), at);
    fputs(") end\n", to);
}

static void write_fields(FILE *to, const ApiType *type) {
    each_member(member, type) {
        if (member->kind == API_FIELD || member->kind == API_CONSTANT)
            fprintf(to, "---@field %s %s %s\n", member->name, member->type, member->doc);
        else if (member->kind == API_SIGNAL)
            fprintf(to, "---@field %s Signal Fires with (%s). %s\n", member->name, member->parameters, member->doc);
        else if (member->kind == API_OPERATOR && member->type)
            fprintf(to, member->parameters[0] ? "---@operator %s(%s): %s\n" : "---@operator %s%s: %s\n",
                    member->name + 2, member->parameters, member->type);
    }
}

/* The table is a global if it has functions; methods alone hang on a local. */
static void write_table(FILE *to, const ApiType *type) {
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
}

static void write_class(FILE *to, const Class *class) {
    fprintf(to, "\n---%s\n---@class %s%s%s\n", class->doc, class->name, class->base ? ": " : "",
            class->base ? class->base->name : "");
    each_property(property, class) {
        fprintf(to, "---@field %s ", property->name);
        for (int i = 0; property->choices && property->choices[i]; i++)
            fprintf(to, "%s\"%s\"", i ? "|" : "", property->choices[i]);
        if (!property->choices) schema_write_lua_type(to, property);
        fprintf(to, "%s %s\n",
                property->flags & PROPERTY_OR_NUMBER ? "|number"
                : property->type == TYPE_COLOR       ? "|string"
                                                     : "",
                property->doc);
    }
    if (!api_of_class(class)) return;
    write_fields(to, api_of_class(class));
    write_table(to, api_of_class(class));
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

void schema_write_stubs(FILE *to) {
    fputs("---@meta\n-- Tumble's script interface. Written by `tumble schema --write docs`.\n", to);
    for (const Class *const *class = world_classes; *class; class ++) write_class(to, *class);
    for (const ApiType *const *type = value_apis; *type; type++) {
        if (*type == &globals_api || strcmp((*type)->name, "math") == 0) {
            write_additions(to, *type);
            continue;
        }
        fprintf(to, "\n---%s\n---@class %s\n", (*type)->doc, (*type)->name);
        write_fields(to, *type);
        write_table(to, *type);
    }
}
