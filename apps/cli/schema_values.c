/* Types and defaults, as the descriptions write them. */
#include "apps/cli/schema.h"
#include "server/testing/test_run.h"

const ApiType *schema_value_api(size_t place) {
    static const ApiType *const of_tests[] = {&test_api, &test_client_api, NULL};
    size_t count = 0;
    while (value_apis[count]) count++;
    return place < count ? value_apis[place] : of_tests[place - count];
}

const char *schema_plain_type(const Property *property, char type[SCHEMA_TYPE_BYTES]) {
    static const char *const names[] = {
        [TYPE_NIL] = "nil",       [TYPE_BOOL] = "boolean",     [TYPE_INTEGER] = "integer",  [TYPE_NUMBER] = "number",
        [TYPE_STRING] = "string", [TYPE_VECTOR] = "Vector3",   [TYPE_QUAT] = "number[]",    [TYPE_POSE] = "CFrame",
        [TYPE_COLOR] = "Color3",  [TYPE_NUMBERS] = "number[]", [TYPE_STRINGS] = "string[]",
    };
    if (property->type == TYPE_REFERENCE)
        snprintf(type, SCHEMA_TYPE_BYTES, property->flags & PROPERTY_OR_CHARACTER ? "(%s|Character)?" : "%s?",
                 property->target ? property->target->name : "Instance");
    else
        snprintf(type, SCHEMA_TYPE_BYTES, "%s", names[property->type]);
    return type;
}

const char *schema_exact_type(const Property *property, bool writing, char type[SCHEMA_TYPE_BYTES]) {
    size_t used = property->choices ? 0 : strlen(schema_plain_type(property, type));
    for (int i = 0; property->choices && property->choices[i]; i++)
        used += (size_t)snprintf(type + used, SCHEMA_TYPE_BYTES - used, "%s\"%s\"", i ? "|" : "", property->choices[i]);
    if (writing && (property->flags & PROPERTY_OR_NUMBER || property->type == TYPE_COLOR))
        snprintf(type + used, SCHEMA_TYPE_BYTES - used, property->type == TYPE_COLOR ? "|string" : "|number");
    return type;
}

/* A comma within brackets does not end a parameter. */
bool schema_next_parameter(const char **parameters, Parameter *parameter) {
    const char *text = *parameters;
    if (!*text) return false;
    int length = 0, name = (int)strcspn(text, "?:"), start = (int)strcspn(text, ":") + 2;
    for (int depth = 0; text[length] && (depth || text[length] != ','); length++)
        depth += (strchr("({<", text[length]) != NULL) - (strchr(")}>", text[length]) != NULL);
    snprintf(parameter->name, sizeof parameter->name, "%.*s", name, text);
    snprintf(parameter->type, sizeof parameter->type, "%.*s", length - start, text + start);
    parameter->optional = text[name] == '?';
    *parameters = text + length + strspn(text + length, ", ");
    return true;
}

bool schema_keeps_type(const ApiMember *member) {
    const char *colon = strchr(member->parameters, ':');
    return member->type && strchr(member->type, '|') &&
           strcmp(colon ? colon + 2 : member->parameters, member->type) == 0;
}

bool schema_has_default(const Property *property) {
    bool computed = (property->flags & PROPERTY_DERIVED) ||
                    (property->get && !property->offset && !(property->flags & (PROPERTY_FILE_ONLY | PROPERTY_LIVE)));
    bool read_only = (property->flags & PROPERTY_READ_ONLY) && !(property->flags & PROPERTY_FILE_ONLY);
    return !computed && !read_only && property->type != TYPE_REFERENCE && property->type != TYPE_POSE;
}

void schema_write_default(FILE *to, const Property *property, bool metric) {
    Value v = property_default(property, metric);
    switch (property->type) {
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
