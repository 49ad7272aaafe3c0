/* JSON as a tree, which takes up to 40 times its text. Large files are walked with reader.h instead. */
#pragma once

#include "base/json/reader.h"

#include <math.h>

/* Each is the character that such a value may begin with. */
typedef enum JsonKind {
    JSON_NULL = 'n',
    JSON_FALSE = 'f',
    JSON_TRUE = 't',
    JSON_NUMBER = '0',
    JSON_STRING = '"',
    JSON_LIST = '[',
    JSON_OBJECT = '{',
} JsonKind;

typedef struct Json {
    JsonKind kind;
    uint32_t line, count; /* the line of its key, if it has one; the number of its children */
    bool is_integer;      /* `integer` then holds the number exactly */
    bool is_fraction;     /* it is written with a point or an exponent, even if it is whole */
    double number;
    int64_t integer;
    char *key, *text;
    struct Json *child, *last_child, *next;
} Json;

/* From checked text. Never NULL. */
Json *json_tree(JsonSpan value);
/* From text that a program sent. NULL, with a reason, unless it is standard JSON. */
Json *json_parse(const char *text, Error *err);
void json_free(Json *json); /* accepts NULL */

/* These take NULL for a value that is missing. */
static inline bool json_is(const Json *json, JsonKind kind) { return json && json->kind == kind; }
static inline const char *json_text(const Json *json) { return json_is(json, JSON_STRING) ? json->text : NULL; }
static inline double json_number(const Json *json) { return json_is(json, JSON_NUMBER) ? json->number : NAN; }
static inline uint32_t json_count(const Json *json) { return json ? json->count : 0; }
Json *json_member(const Json *object, const char *key);
/* It takes time for each item before that one. */
const Json *json_item(const Json *list, uint32_t index);

// NOLINTBEGIN(bugprone-macro-parentheses): declared names take no parentheses
#define json_each(item, json) for (const Json *item = (json) ? (json)->child : NULL; item; item = item->next)
// NOLINTEND(bugprone-macro-parentheses)

/* With its article, for messages: "a list". */
const char *json_kind_name(const Json *item);
/* Takes a number, or one in quotes. */
bool json_as_number(const Json *item, double *number);
/* Takes true or false, or one of them in quotes in any letter case. */
bool json_as_bool(const Json *item, bool *value);

Json *json_new(JsonKind kind);
Json *json_new_text(const char *text);
Json *json_new_number(double number);
Json *json_new_integer(int64_t integer);
static inline Json *json_new_bool(bool value) { return json_new(value ? JSON_TRUE : JSON_FALSE); }
/* The parent then owns it. `key` is NULL in a list. Returns `item`. */
Json *json_add(Json *parent, const char *key, Json *item);
