#include "base/json/writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *json_escape(unsigned code, char escape[JSON_ESCAPE_BYTES]) {
    static const char meanings[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    const char *known = code && code < 0x80 ? strchr(meanings, (int)code) : NULL;
    snprintf(escape, JSON_ESCAPE_BYTES, known ? "\\%c" : "\\u%04x", known ? (unsigned)letters[known - meanings] : code);
    return escape;
}

const char *json_format_double(double number, char text[JSON_NUMBER_BYTES]) {
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, JSON_NUMBER_BYTES, "%.*g", digits, number);
        if (strtod(text, NULL) == number) break;
    }
    return text;
}

void json_write_fraction(FILE *to, double number) {
    char text[JSON_NUMBER_BYTES];
    fputs(json_format_double(number, text), to);
    if (!strpbrk(text, ".e")) fputs(".0", to);
}

void json_write_string(FILE *to, const char *text) {
    fputc('"', to);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        json_must_escape(*at) ? fputs(json_escape(*at, (char[JSON_ESCAPE_BYTES]){0}), to) : fputc(*at, to);
    fputc('"', to);
}

static void write_children(FILE *to, const Json *json) {
    fputc((int)json->kind, to);
    json_each(item, json) {
        if (item != json->child) fputc(',', to);
        if (json->kind == JSON_OBJECT) json_write_string(to, item->key), fputc(':', to);
        json_write(to, item);
    }
    fputc(json->kind == JSON_OBJECT ? '}' : ']', to);
}

void json_write(FILE *to, const Json *json) {
    char text[JSON_NUMBER_BYTES];
    switch (json->kind) {
    case JSON_NULL: fputs("null", to); break;
    case JSON_FALSE: fputs("false", to); break;
    case JSON_TRUE: fputs("true", to); break;
    case JSON_STRING: json_write_string(to, json->text); break;
    case JSON_LIST:
    case JSON_OBJECT: write_children(to, json); break;
    case JSON_NUMBER:
        if (json->is_integer)
            fprintf(to, "%" PRId64, json->integer);
        else if (json->is_fraction && isfinite(json->number))
            json_write_fraction(to, json->number);
        else
            fputs(isfinite(json->number) ? json_format_double(json->number, text) : "null", to);
        break;
    }
}

char *json_to_text(const Json *json) {
    char *text = NULL;
    FILE *to = open_memstream(&text, &(size_t){0});
    if (!to) abort();
    json_write(to, json);
    fclose(to);
    return text;
}
