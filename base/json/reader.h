/* The JSON reader. Text is checked once, and can then be walked a value at a time, or made into a tree by tree.h. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum { JSON_MAX_DEPTH = 256, JSON_MAX_VALUES = 1 << 21 }; /* the second, under one key, bounds the memory of a tree */

/* ---- check.c ---- */

/* JSON as programs write it: RFC 8259, after any byte order mark. A fault is given with its byte. */
bool json_check_large(const char *text, uint32_t more_values, Error *err);
static inline bool json_check_standard(const char *text, Error *err) { return json_check_large(text, 0, err); }
/* JSON as people write it, in valid UTF-8. Comments and trailing commas are accepted, and are blanked in place.
 * Duplicate keys, \u0000 and half of a surrogate pair are refused. A fault is given as "NAME:LINE: cause". */
bool json_check(const char *name, char *text, Error *err);
/* The same for a world file, whose lists of objects are only ever walked. They may hold `max_objects` in all. */
bool json_check_world(const char *name, char *text, uint32_t max_objects, Error *err);

/* ---- walk.c ---- */

/* A value within checked text. Its first character tells its kind. */
typedef struct JsonSpan {
    const char *text;
    size_t length;
    uint32_t line;
} JsonSpan;

/* Where a walk stands. */
typedef struct JsonCursor {
    const char *at;
    uint32_t line;
} JsonCursor;

JsonCursor json_begin(const char *checked_text);
JsonSpan json_root(const char *checked_text);
static inline JsonCursor json_enter(JsonSpan container) { return (JsonCursor){container.text + 1, container.line}; }
/* The next item of a list, or the next key or value of an object. False at its end, which it steps over. */
bool json_next(JsonCursor *cursor, JsonSpan *item);
/* The same, but it goes into a list or an object, whose span is then only the opening bracket. */
bool json_next_token(JsonCursor *cursor, JsonSpan *token);
/* Decodes a string into `buffer`, without an end mark, and returns its bytes: always fewer than the span's. Half of a
 * surrogate pair becomes U+FFFD, as does \u0000 unless `keep_zeros`. */
size_t json_decode_string(JsonSpan string, char *buffer, bool keep_zeros);
/* Decodes a string, cut to fit. Returns `buffer`. */
const char *json_string(JsonSpan string, char *buffer, size_t size);
/* False unless it is a number without a point or an exponent that fits 64 bits. */
bool json_integer(JsonSpan value, int64_t *integer);
/* The number in a \uXXXX, or -1. */
long json_escaped_unit(const char *at);
/* With its article, for messages: "a list". */
const char *json_span_kind_name(JsonSpan value);
