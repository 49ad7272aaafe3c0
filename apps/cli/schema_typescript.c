/* Declarations for typescript-to-lua. A function with `this: void` is called with a dot, and any other with a colon. */
#include "apps/cli/schema.h"

#include <ctype.h>

static const char preamble[] =
    "// Tumble's script interface. Written by `tumble schema --write`.\n"
    "/// <reference types=\"@typescript-to-lua/language-extensions\" />\n\n"
    "/** An event of the engine's. Handlers run in the order that they were connected in. */\n"
    "interface EngineSignal<Values extends any[]> {\n"
    "    connect(handler: (this: void, ...values: Values) => unknown): Connection;\n"
    "    once(handler: (this: void, ...values: Values) => unknown): Connection;\n"
    "    wait(): LuaMultiReturn<Values>;\n"
    "}\n\n"
    "declare function assert<T>(this: void, value: T, message?: string): asserts value;\n"
    "declare function error(this: void, message: unknown): never;\n"
    "declare function tostring(this: void, value: unknown): string;\n"
    "declare function tonumber(this: void, value: unknown): number | undefined;\n";

static void write_type(FILE *to, const char *type);

static void write_parameters(FILE *to, const char *parameters, bool has_first) {
    Parameter parameter;
    for (; schema_next_parameter(&parameters, &parameter); has_first = true) {
        bool is_rest = parameter.name[0] == '.';
        fprintf(to, "%s%s%s: ", has_first ? ", " : "", is_rest ? "...values" : parameter.name,
                parameter.optional ? "?" : "");
        write_type(to, parameter.type);
        if (is_rest) fputs("[]", to);
    }
}

/* "fun(a: A): R", which is always a whole type. */
static void write_function_type(FILE *to, const char *type) {
    const char *end = strrchr(type, ')');
    char parameters[SCHEMA_TYPE_BYTES];
    snprintf(parameters, sizeof parameters, "%.*s", (int)(end - type) - 4, type + 4);
    fputs("(this: void", to);
    write_parameters(to, parameters, true);
    fputs(") => ", to);
    write_type(to, end[1] ? end + 3 : "unknown");
}

/* From the notation of the Lua language server, word by word. */
static void write_type(FILE *to, const char *type) {
    static const char *const words[][2] = {
        {"integer", "number"},
        {"nil", "undefined"},
        {"thread", "LuaThread"},
        {"table", "Record<string, any>"},
        {"function", "((this: void, ...values: any[]) => any)"},
    };
    if (strncmp(type, "fun(", 4) == 0) {
        write_function_type(to, type);
        return;
    }
    while (*type) {
        size_t length = 0, word = 0;
        while (isalnum((unsigned char)type[length])) length++;
        if (*type == '"') length = 2 + strcspn(type + 1, "\"");
        while (word < COUNT_OF(words) &&
               (strlen(words[word][0]) != length || strncmp(type, words[word][0], length) != 0))
            word++;
        if (word < COUNT_OF(words))
            fputs(type[length] == '<' ? "Record" : words[word][1], to);
        else if (length)
            fwrite(type, 1, length, to);
        else if (*type == '|' || (*type == '?' && type[1] != ':'))
            fputs(*type == '|' ? " | " : " | undefined", to);
        else
            fputc(*type, to);
        type += length ? length : 1;
    }
}

static void write_result(FILE *to, const char *type) {
    bool is_several = type && !strpbrk(type, "{<") && strchr(type, ',');
    if (!type || strcmp(type, "any ...") == 0) {
        fputs(type ? "LuaMultiReturn<any[]>" : "void", to);
        return;
    }
    fputs(is_several ? "LuaMultiReturn<[" : "", to);
    write_type(to, type);
    fputs(is_several ? "]>" : "", to);
}

static void write_doc(FILE *to, const char *indent, const char *doc) { fprintf(to, "%s/** %s */\n", indent, doc); }

/* Those whose result has a class that depends on the call. False for any other. */
static bool write_generic(FILE *to, const ApiMember *member, const char *self) {
    bool names_class = strncmp(member->parameters, "className:", strlen("className:")) == 0;
    const char *result = member->type ? member->type : "";
    if (names_class && strstr(member->parameters, "properties"))
        fprintf(to,
                "<Name extends keyof PropertiesOf>(%sclassName: Name, properties?: PropertiesOf[Name]): Classes[Name]",
                self);
    else if (names_class)
        fprintf(to, "<Name extends keyof Classes>(className: Name): %s",
                strcmp(result, "boolean") == 0 ? "this is Classes[Name]" : "Classes[Name] | undefined");
    else if (strcmp(member->name, "clone") == 0)
        fputs("(): this", to);
    else if (schema_keeps_type(member))
        fprintf(to, "<T extends %s>(value: T): T", result);
    else if (strncmp(result, "Instance", strlen("Instance")) != 0)
        return false;
    else {
        fputs("<T extends Instance = Instance>(", to);
        write_parameters(to, member->parameters, false);
        fprintf(to, "): T%s", strchr(result, '?') ? " | undefined" : "[]");
    }
    return true;
}

static void write_function(FILE *to, const char *start, const ApiMember *member) {
    bool is_method = member->kind == API_METHOD;
    fprintf(to, strcmp(member->name, "new") == 0 ? "%s\"%s\"" : "%s%s", start, member->name);
    if (!write_generic(to, member, is_method ? "" : "this: void, ")) {
        fputs(is_method ? "(" : "(this: void", to);
        write_parameters(to, member->parameters, !is_method);
        fputs("): ", to);
        write_result(to, member->type);
    }
    fputs(";\n", to);
}

/* TypeScript has no operators for objects, so these are methods that compile to them. */
static void write_operator(FILE *to, const ApiMember *member) {
    static const char *const kinds[][3] = {{"__add", "add", "Addition"},
                                           {"__sub", "sub", "Subtraction"},
                                           {"__mul", "mul", "Multiplication"},
                                           {"__div", "div", "Division"},
                                           {"__unm", "neg", "Negation"}};
    for (size_t i = 0; member->type && i < COUNT_OF(kinds); i++) {
        if (strcmp(member->name, kinds[i][0]) != 0) continue;
        char operands[SCHEMA_TYPE_BYTES];
        snprintf(operands, sizeof operands, "%s", member->parameters);
        fprintf(to, "    readonly %s: ", kinds[i][1]);
        if (!operands[0]) fprintf(to, "Lua%sMethod<%s>", kinds[i][2], member->type);
        each_alternative(type, operands)
            fprintf(to, "%sLua%sMethod<%s, %s>", type == operands ? "" : " & ", kinds[i][2], type,
                    schema_keeps_type(member) ? type : member->type);
        fputs(";\n", to);
    }
}

static void write_field(FILE *to, const char *start, const char *name, const char *type) {
    fprintf(to, "%s%s: ", start, name);
    write_type(to, type);
    fputs(";\n", to);
}

/* With `statics`, those of the type's global table; and else those of its objects. */
static void write_members(FILE *to, const ApiType *type, bool statics) {
    each_member(member, type) {
        if ((member->kind == API_FUNCTION || member->kind == API_CONSTANT) != statics) continue;
        if (member->kind == API_OPERATOR) {
            write_operator(to, member);
            continue;
        }
        write_doc(to, "    ", member->doc);
        if (member->kind == API_METHOD || member->kind == API_FUNCTION) {
            write_function(to, "    ", member);
        } else if (member->kind == API_SIGNAL) {
            fprintf(to, "    readonly %s: EngineSignal<[", member->name);
            write_parameters(to, member->parameters, false);
            fputs("]>;\n", to);
        } else {
            /* Options are fields of a plain table, each of which may be left out. */
            char name[64];
            snprintf(name, sizeof name, "%s%s", member->name, type == &query_options_api ? "?" : "");
            write_field(to, member->set ? "    " : "    readonly ", name, member->type);
        }
    }
}

static bool has_members(const ApiType *type, bool statics) {
    each_member(member, type)
        if ((member->kind == API_FUNCTION || member->kind == API_CONSTANT) == statics) return true;
    return false;
}

static void write_statics(FILE *to, const ApiType *type) {
    if (!has_members(type, true)) return;
    fprintf(to, "declare const %s: {\n", type->name);
    write_members(to, type, true);
    fputs("};\n", to);
}

static void declare_property(FILE *to, const Property *property) {
    char read[SCHEMA_TYPE_BYTES], written[SCHEMA_TYPE_BYTES];
    write_doc(to, "    ", property->doc);
    if (strcmp(schema_exact_type(property, false, read), schema_exact_type(property, true, written)) == 0)
        write_field(to, schema_is_writable(property) ? "    " : "    readonly ", property->name, read);
    else
        fprintf(to, "    get %s(): %s;\n    set %s(value: %s);\n", property->name, read, property->name, written);
}

static void write_class(FILE *to, const Class *class) {
    const char *base = class->base ? class->base->name : "", *extends = class->base ? " extends " : "";
    fputc('\n', to);
    write_doc(to, "", class->doc);
    /* Without a member of its own, a class would be the same type as its base, and `isA` could not tell them apart. */
    fprintf(to, "interface %s%s%s {\n    /** @hidden */\n    readonly _is%s: unique symbol;\n", class->name, extends,
            base, class->name);
    each_property(property, class) declare_property(to, property);
    if (api_of_class(class)) write_members(to, api_of_class(class), false);
    fprintf(to, "}\ninterface %sProperties%s%s%s {\n", class->name, extends, base, class->base ? "Properties" : "");
    each_property(property, class) {
        char name[64], type[SCHEMA_TYPE_BYTES];
        snprintf(name, sizeof name, "%s?", property->name);
        if (schema_is_writable(property)) write_field(to, "    ", name, schema_exact_type(property, true, type));
    }
    fputs(class->base ? "}\n" : "    attributes?: Record<string, unknown>;\n}\n", to);
    if (api_of_class(class)) write_statics(to, api_of_class(class));
}

static void write_globals(FILE *to) {
    each_member(member, &globals_api) {
        write_doc(to, "", member->doc);
        if (member->kind == API_CONSTANT)
            write_field(to, "declare const ", member->name, member->type);
        else
            write_function(to, "declare function ", member);
    }
}

void schema_write_typescript(FILE *to) {
    fputs(preamble, to);
    fputs("type LuaThread = { readonly _isThread: unique symbol };\n\ninterface Classes {\n", to);
    each_class(class) fprintf(to, "    %s: %s;\n", (*class)->name, (*class)->name);
    fputs("}\n\ninterface PropertiesOf {\n", to);
    each_class(class)
        if (schema_is_makeable(*class)) fprintf(to, "    %s: %sProperties;\n", (*class)->name, (*class)->name);
    fputs("}\n", to);
    each_class(class) write_class(to, *class);
    const ApiType *type;
    for (size_t i = 0; (type = schema_value_api(i)); i++) {
        fputc('\n', to);
        if (type == &globals_api) {
            write_globals(to);
            continue;
        }
        write_doc(to, "", type->doc);
        if (has_members(type, false)) {
            fprintf(to, "interface %s {\n", type->name);
            write_members(to, type, false);
            fputs("}\n", to);
        }
        write_statics(to, type);
    }
}
