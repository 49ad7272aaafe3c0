#include "server/worldfile/json.h"

#include "server/worldfile/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *string_end(const char *at) {
    for (at++; *at != '"'; at++) at += *at == '\\';
    return at + 1;
}

static void skip_separators(JsonCursor *cursor) {
    for (; *cursor->at == ' ' || *cursor->at == '\n' || *cursor->at == ',' || *cursor->at == ':'; cursor->at++)
        cursor->line += *cursor->at == '\n';
}

static void skip_value(JsonCursor *cursor) {
    const char *at = cursor->at;
    if (*at != '[' && *at != '{') {
        cursor->at = *at == '"' ? string_end(at) : at + strcspn(at, " \n,]}");
        return;
    }
    int depth = 0;
    do {
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        cursor->line += *at == '\n';
        at = *at == '"' ? string_end(at) : at + 1;
    } while (depth);
    cursor->at = at;
}

bool json_next(JsonCursor *cursor, JsonSpan *item) {
    skip_separators(cursor);
    *item = (JsonSpan){cursor->at, 0, cursor->line};
    if (*cursor->at == ']' || *cursor->at == '}') return false;
    skip_value(cursor);
    item->length = (size_t)(cursor->at - item->text);
    return true;
}

JsonSpan json_root(const char *checked_text) {
    JsonSpan root;
    json_next(&(JsonCursor){checked_text, 1}, &root);
    return root;
}

static void number_lines(cJSON *item, JsonCursor *cursor) {
    skip_separators(cursor);
    item->valueint = (int)cursor->line;
    if (item->string) {
        skip_value(cursor);
        skip_separators(cursor);
    }
    if (!item->child) {
        skip_value(cursor);
        return;
    }
    cursor->at++;
    for (cJSON *child = item->child; child; child = child->next) number_lines(child, cursor);
    skip_separators(cursor);
    cursor->at++;
}

cJSON *json_tree(JsonSpan value) {
    /* With the character after it, without which cJSON takes a lone digit for a cut-off text. */
    cJSON *tree = cJSON_ParseWithLength(value.text, value.length + 1);
    if (!tree) {
        fputs("out of memory while reading JSON\n", stderr);
        abort();
    }
    number_lines(tree, &(JsonCursor){value.text, value.line});
    return tree;
}

const char *json_string(JsonSpan string, char *buffer, size_t size) {
    cJSON *decoded = memchr(string.text, '\\', string.length) ? json_tree(string) : NULL;
    const char *text = decoded ? decoded->valuestring : string.text + 1;
    size_t length = decoded ? strlen(text) : string.length - 2;
    if (length >= size)
        for (length = size - 1; length && (text[length] & 0xc0) == 0x80;) length--;
    memcpy(buffer, text, length);
    buffer[length] = 0;
    cJSON_Delete(decoded);
    return buffer;
}

cJSON *json_read_file(const char *path, size_t max_bytes, Error *err) {
    size_t length;
    char *text = text_read_file(path, max_bytes, &length, err);
    cJSON *tree = text && json_check(path, text, err) ? json_tree(json_root(text)) : NULL;
    free(text);
    return tree;
}

const char *json_span_kind_name(JsonSpan value) {
    switch (value.text[0]) {
    case '{': return "an object";
    case '[': return "a list";
    case '"': return "a string";
    case 't': return "true";
    case 'f': return "false";
    case 'n': return "null";
    default: return "a number";
    }
}

const char *json_kind_name(const cJSON *item) {
    const char *start = cJSON_IsObject(item)   ? "{"
                        : cJSON_IsArray(item)  ? "["
                        : cJSON_IsString(item) ? "\""
                        : cJSON_IsNumber(item) ? "0"
                        : cJSON_IsTrue(item)   ? "t"
                        : cJSON_IsFalse(item)  ? "f"
                                               : "n";
    return json_span_kind_name((JsonSpan){start});
}

bool json_as_number(const cJSON *item, double *number) {
    *number = item->valuedouble;
    if (!cJSON_IsString(item)) return cJSON_IsNumber(item);
    const char *text = item->valuestring;
    if (text[strspn(text, "0123456789+-.eE ")]) return false;
    char *end;
    *number = strtod(text, &end);
    return end != text && !end[strspn(end, " ")] && isfinite(*number);
}

bool json_as_bool(const cJSON *item, bool *value) {
    if (!cJSON_IsString(item)) {
        *value = cJSON_IsTrue(item);
        return cJSON_IsBool(item);
    }
    *value = strcasecmp(item->valuestring, "true") == 0;
    return *value || strcasecmp(item->valuestring, "false") == 0;
}
