/* The three descriptions of the classes that `tumble schema` writes. */
#pragma once

#include "server/script/api_list.h"

void schema_write_reference(FILE *to);
void schema_write_json(FILE *to);
void schema_write_stubs(FILE *to);

/* As the Lua language server writes it. */
void schema_write_lua_type(FILE *to, const Property *property);

bool schema_has_default(const Property *property);
/* As a world file has it. */
void schema_write_default(FILE *to, const Property *property, bool metric);

// NOLINTBEGIN(bugprone-macro-parentheses): declared names take no parentheses
#define each_property(property, class)                                                                                 \
    for (const Property *property = (class)->properties;                                                               \
         (property) && (property) < (class)->properties + (class)->property_count; (property)++)
// NOLINTEND(bugprone-macro-parentheses)
