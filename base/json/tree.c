#include "base/json/tree.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

Json *json_new(JsonKind kind) { return memory_copy(&(Json){kind}, sizeof(Json)); }
Json *json_new_text(const char *text) {
    return memory_copy(&(Json){JSON_STRING, .text = memory_copy_text(text)}, sizeof(Json));
}
Json *json_new_number(double number) { return memory_copy(&(Json){JSON_NUMBER, .number = number}, sizeof(Json)); }

Json *json_new_integer(int64_t integer) {
    return memory_copy(&(Json){JSON_NUMBER, .is_integer = true, .number = (double)integer, integer}, sizeof(Json));
}

Json *json_add(Json *parent, const char *key, Json *item) {
    if (key) item->key = memory_copy_text(key);
    *(parent->last_child ? &parent->last_child->next : &parent->child) = item;
    parent->count++;
    return parent->last_child = item;
}

static char *decode(JsonSpan string) {
    char *text = memory_new(string.length, 1);
    json_decode_string(string, text, false);
    return text;
}

static Json *build(JsonCursor *cursor, JsonSpan token) {
    Json *json = json_new(strchr("nft\"[{", token.text[0]) ? (JsonKind)token.text[0] : JSON_NUMBER);
    json->line = token.line;
    if (json->kind == JSON_STRING) json->text = decode(token);
    if (json->kind == JSON_NUMBER)
        json->number = strtod(token.text, NULL), json->is_integer = json_integer(token, &json->integer);
    json->is_fraction = json->kind == JSON_NUMBER && !json->is_integer;
    if (json->kind != JSON_LIST && json->kind != JSON_OBJECT) return json;
    for (JsonSpan first; json_next_token(cursor, &first);) {
        JsonSpan value = first;
        if (json->kind == JSON_OBJECT) json_next_token(cursor, &value);
        Json *child = json_add(json, NULL, build(cursor, value));
        if (json->kind == JSON_OBJECT) child->key = decode(first), child->line = first.line;
    }
    return json;
}

Json *json_tree(JsonSpan value) {
    JsonCursor cursor = {value.text, value.line};
    json_next_token(&cursor, &value);
    return build(&cursor, value);
}

Json *json_parse(const char *text, Error *err) {
    return json_check_standard(text, err) ? json_tree(json_root(text)) : NULL;
}

void json_free(Json *json) {
    for (Json *next; json; json = next) {
        next = json->next;
        json_free(json->child);
        free(json->key);
        free(json->text);
        free(json);
    }
}

Json *json_member(const Json *object, const char *key) {
    Json *member = json_is(object, JSON_OBJECT) ? object->child : NULL;
    while (member && strcmp(member->key, key) != 0) member = member->next;
    return member;
}

const Json *json_item(const Json *list, uint32_t index) {
    json_each(item, list)
        if (!index--) return item;
    return NULL;
}

const char *json_kind_name(const Json *item) { return json_span_kind_name((JsonSpan){(char[]){(char)item->kind}}); }

bool json_as_number(const Json *item, double *number) {
    *number = item->number;
    if (!json_is(item, JSON_STRING)) return json_is(item, JSON_NUMBER);
    const char *text = item->text;
    if (text[strspn(text, "0123456789+-.eE ")]) return false;
    char *end;
    *number = strtod(text, &end);
    return end != text && !end[strspn(end, " ")] && isfinite(*number);
}

bool json_as_bool(const Json *item, bool *value) {
    if (!json_is(item, JSON_STRING)) {
        *value = json_is(item, JSON_TRUE);
        return *value || json_is(item, JSON_FALSE);
    }
    *value = strcasecmp(item->text, "true") == 0;
    return *value || strcasecmp(item->text, "false") == 0;
}
