/* Values as JSON that reads back to the same bits. */
#pragma once

#include "base/json/writer.h"
#include "world/value.h"

void json_write_floats(FILE *to, const float *numbers, size_t count);
/* Always with a point or an exponent. */
void json_write_double(FILE *to, double number);
/* As a world file spells a property. Not for references. */
void json_write_value(FILE *to, Value value);
