/* A property's type and default, as the three descriptions write them. */
#include "apps/cli/schema.h"

void schema_write_lua_type(FILE *to, const Property *property) {
    static const char *const names[] = {
        [TYPE_NIL] = "nil",       [TYPE_BOOL] = "boolean",     [TYPE_INTEGER] = "integer",  [TYPE_NUMBER] = "number",
        [TYPE_STRING] = "string", [TYPE_VECTOR] = "Vector3",   [TYPE_QUAT] = "number[]",    [TYPE_POSE] = "CFrame",
        [TYPE_COLOR] = "Color3",  [TYPE_NUMBERS] = "number[]", [TYPE_STRINGS] = "string[]",
    };
    if (property->type == TYPE_REFERENCE)
        fprintf(to, property->flags & PROPERTY_OR_CHARACTER ? "(%s|Character)?" : "%s?",
                property->target ? property->target->name : "Instance");
    else
        fputs(names[property->type], to);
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
