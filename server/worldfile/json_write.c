#include "server/worldfile/json_write.h"

#include "base/array.h"

#include <inttypes.h>
#include <string.h>

enum { NUMBERS_PER_LINE = 64 };

/* The short form keeps 0.3 as its author wrote it. */
static void write_float(FILE *to, float number) {
    if (fabsf(number) < 1e6f && number == floorf(number) && (number || !signbit(number))) {
        fprintf(to, "%d", (int)number);
        return;
    }
    char text[32];
    snprintf(text, sizeof text, "%.6g", number);
    if ((float)strtod(text, NULL) != number) snprintf(text, sizeof text, "%.9g", number);
    fputs(text, to);
}

void json_write_floats(FILE *to, const float *numbers, size_t count) {
    fputc('[', to);
    for (size_t i = 0; i < count; i++) {
        if (i) fputs(i % NUMBERS_PER_LINE ? "," : ",\n", to);
        write_float(to, numbers[i]);
    }
    fputc(']', to);
}

void json_write_double(FILE *to, double number) {
    char text[JSON_NUMBER_BYTES];
    json_format_double(number, text);
    fprintf(to, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

void json_write_value(FILE *to, Value value) {
    Vec3 v = value.type == TYPE_POSE ? value.pose.position : value.vector;
    Quat q = value.type == TYPE_POSE ? value.pose.orientation : value.quat;
    const float floats[] = {v.x, v.y, v.z, q.x, q.y, q.z, q.w};
    switch (value.type) {
    case TYPE_NIL:
    case TYPE_REFERENCE: fputs("null", to); break;
    case TYPE_BOOL: fputs(value.boolean ? "true" : "false", to); break;
    case TYPE_INTEGER: fprintf(to, "%" PRId64, value.integer); break;
    case TYPE_NUMBER: write_float(to, (float)value.number); break;
    case TYPE_STRING: json_write_string(to, value.string); break;
    case TYPE_VECTOR: json_write_floats(to, floats, 3); break;
    case TYPE_QUAT: json_write_floats(to, floats + 3, 4); break;
    case TYPE_POSE: json_write_floats(to, floats, COUNT_OF(floats)); break;
    case TYPE_COLOR: fprintf(to, "\"#%06x\"", value.color); break;
    case TYPE_NUMBERS: json_write_floats(to, value.numbers.items, value.numbers.count); break;
    case TYPE_STRINGS:
        fputc('[', to);
        for (uint32_t i = 0; i < value.strings.count; i++) {
            if (i) fputc(',', to);
            json_write_string(to, value.strings.items[i]);
        }
        fputc(']', to);
        break;
    }
}
