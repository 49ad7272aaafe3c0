#include "tools/viewer/values.h"

#include "tools/tumble/json_lines.h"
#include "tools/viewer/mirror.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_DEPTH = 32 }; /* of a message; what lies deeper is left out */

static void write_number(FILE *json, double number) { fprintf(json, "%.15g", isfinite(number) ? number : 0); }

void write_floats(FILE *json, const float *floats, uint32_t count) {
    fputc('[', json);
    for (uint32_t i = 0; i < count; i++) fprintf(json, "%s%.9g", i ? "," : "", isfinite(floats[i]) ? floats[i] : 0);
    fputc(']', json);
}

void write_words(FILE *json, FILE *blob, const void *words, uint32_t count) {
    fprintf(json, "[%ld,%u]", ftell(blob), count);
    if (count) fwrite(words, 4, count, blob);
}

static void write_texts(FILE *json, const TumbleValue *value) {
    fputc('[', json);
    for (uint32_t i = 0; i < value->count; i++) {
        if (i) fputc(',', json);
        json_write_string(json, value->texts[i]);
    }
    fputc(']', json);
}

void write_value(FILE *json, FILE *blob, const TumbleValue *value) {
    switch (value->type) {
    case TUMBLE_BOOL: fputs(value->integer ? "true" : "false", json); break;
    case TUMBLE_INTEGER: fprintf(json, "%" PRId64, value->integer); break;
    case TUMBLE_NUMBER: write_number(json, value->number); break;
    case TUMBLE_STRING: json_write_string(json, value->text); break;
    case TUMBLE_VECTOR: write_floats(json, value->floats, 3); break;
    case TUMBLE_QUATERNION: write_floats(json, value->floats, 4); break;
    case TUMBLE_POSE: write_floats(json, value->floats, 7); break;
    case TUMBLE_COLOR: fprintf(json, "{\"color\":%" PRId64 "}", value->integer); break;
    case TUMBLE_REFERENCE: fprintf(json, "{\"key\":%" PRIu64 "}", mirror_key(value->instance)); break;
    case TUMBLE_STRINGS: write_texts(json, value); break;
    case TUMBLE_NUMBERS:
        fputs("{\"floats\":", json);
        write_words(json, blob, value->numbers, value->count);
        fputc('}', json);
        break;
    default: fputs("null", json); break;
    }
}

/* Writes up to `count` values from `index` on, each with its contents. Returns the index after them. */
static uint32_t write_run(FILE *json, const TumbleClient *client, uint32_t index, uint32_t count, int depth) {
    fputc('[', json);
    for (uint32_t i = 0; i < count && index < tumble_remote_count(client); i++) {
        TumbleValue value;
        int32_t type = tumble_remote_value(client, index++, &value);
        if (i) fputc(',', json);
        if (type == TUMBLE_NUMBERS || depth == MAX_DEPTH) type = value.type = TUMBLE_NIL;
        if (type == TUMBLE_MAP) fputs("{\"pairs\":", json);
        if (type == TUMBLE_LIST || type == TUMBLE_MAP)
            index = write_run(json, client, index, value.count * (type == TUMBLE_MAP ? 2 : 1), depth + 1);
        else
            write_value(json, NULL, &value);
        if (type == TUMBLE_MAP) fputc('}', json);
    }
    fputc(']', json);
    return index;
}

void write_message(FILE *json, const TumbleClient *client) { write_run(json, client, 0, UINT32_MAX, 0); }
