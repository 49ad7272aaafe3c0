/* JSON as people write it, with line numbers. Comments, trailing commas and all that text.h reads are accepted.
 * Duplicate keys, numbers beyond a double, \u0000 and text after the value are refused, as "PATH:LINE: cause". */
#pragma once

#include "base/error.h"

#include <cjson/cJSON.h>
#include <stdint.h>

enum { JSON_MAX_DEPTH = 256, JSON_MAX_VALUES = 1 << 21 }; /* the second, under one key, bounds the memory of a tree */

/* The whole file as a tree, for cJSON_Delete. NULL if it is refused. */
cJSON *json_read_file(const char *path, size_t max_bytes, Error *err);
/* The line of an item in a tree from this module. It takes the place of `valueint`: read `valuedouble`. */
static inline uint32_t json_line(const cJSON *item) { return (uint32_t)item->valueint; }
/* With its article, for messages: "a list". */
const char *json_kind_name(const cJSON *item);
/* Takes a number, or one in quotes. */
bool json_as_number(const cJSON *item, double *number);
/* Takes true or false, or one of them in quotes in any letter case. */
bool json_as_bool(const cJSON *item, bool *value);

/* ---- A piece at a time. A tree takes up to 40 times its text, so large files are walked as text. ---- */

/* Checks text from text.h, and blanks its comments and trailing commas in place. */
bool json_check(const char *name, char *text, Error *err);
/* The same for a world. Its lists of objects are walked as text, so they may hold more: `max_objects` in all. */
bool json_check_world(const char *name, char *text, uint32_t max_objects, Error *err);

/* A value within checked text. Its first character tells its kind. */
typedef struct JsonSpan {
    const char *text;
    size_t length;
    uint32_t line;
} JsonSpan;

/* Where a walk through a list or an object stands. */
typedef struct JsonCursor {
    const char *at;
    uint32_t line;
} JsonCursor;

JsonSpan json_root(const char *checked_text);
static inline JsonCursor json_enter(JsonSpan container) { return (JsonCursor){container.text + 1, container.line}; }
/* The next item of a list, or the next key or value of an object. False at its end. */
bool json_next(JsonCursor *cursor, JsonSpan *item);
/* Never NULL; for cJSON_Delete. */
cJSON *json_tree(JsonSpan value);
/* Decodes a string, cut to fit. Returns `buffer`. */
const char *json_string(JsonSpan string, char *buffer, size_t size);
const char *json_span_kind_name(JsonSpan value);
