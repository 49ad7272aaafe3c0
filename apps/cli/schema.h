/* The descriptions of the classes that `tumble schema` writes. */
#pragma once

#include "server/script/api_list.h"

void schema_write_reference(FILE *to);
void schema_write_json(FILE *to);
void schema_write_lua(FILE *to);
void schema_write_typescript(FILE *to);
/* What `find` gives for each path of one world. */
void schema_write_world_lua(FILE *to, const World *world);
void schema_write_world_typescript(FILE *to, const World *world);
/* Writes what editors need into a project's folder. Without a `world_path` it takes the world.json there, if there is
 * one. */
bool schema_write_types(const char *folder, const char *world_path, bool typescript, Error *err);

/* ---- schema_values.c ---- */

enum { SCHEMA_TYPE_BYTES = 512 };

/* Those that are no classes. NULL after the last. */
const ApiType *schema_value_api(size_t place);
/* Whether scripts and files can make one. */
static inline bool schema_is_makeable(const Class *class) {
    return !(class->flags & (CLASS_ABSTRACT | CLASS_BUILT_IN));
}
static inline bool schema_is_writable(const Property *property) {
    return !(property->flags & (PROPERTY_READ_ONLY | PROPERTY_FILE_ONLY));
}

/* In the notation of the Lua language server. The first is what the reference shows. The second lists a choice's
 * values; and for `writing`, all that may be given. Both return `type`. */
const char *schema_plain_type(const Property *property, char type[SCHEMA_TYPE_BYTES]);
const char *schema_exact_type(const Property *property, bool writing, char type[SCHEMA_TYPE_BYTES]);

typedef struct Parameter {
    char name[64], type[SCHEMA_TYPE_BYTES];
    bool optional;
} Parameter;

/* Takes the first of a member's `parameters`. False if there is none. */
bool schema_next_parameter(const char **parameters, Parameter *parameter);
/* Whether it takes one of several types and gives that same type, as `toWorldSpace` does. */
bool schema_keeps_type(const ApiMember *member);

bool schema_has_default(const Property *property);
/* As a world file has it. */
void schema_write_default(FILE *to, const Property *property, bool metric);

// NOLINTBEGIN(bugprone-macro-parentheses): declared names take no parentheses
#define each_property(property, class)                                                                                 \
    for (const Property *property = (class)->properties;                                                               \
         (property) && (property) < (class)->properties + (class)->property_count; (property)++)
#define each_class(class) for (const Class *const *class = world_classes; *class; class ++)
/* Of a union without brackets, which is cut up. */
#define each_alternative(type, text)                                                                                   \
    for (char *rest, *type = strtok_r(text, "|", &rest); type; type = strtok_r(NULL, "|", &rest))
// NOLINTEND(bugprone-macro-parentheses)
