#include "base/json/reader.h"

#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char *string_end(const char *at) {
    for (at++; *at != '"'; at++) at += *at == '\\';
    return at + 1;
}

static void skip_separators(JsonCursor *cursor) {
    for (; (*cursor->at && (unsigned char)*cursor->at <= ' ') || *cursor->at == ',' || *cursor->at == ':'; cursor->at++)
        cursor->line += *cursor->at == '\n';
}

static void skip_value(JsonCursor *cursor) {
    const char *at = cursor->at;
    if (*at != '[' && *at != '{') {
        cursor->at = *at == '"' ? string_end(at) : at + strcspn(at, " \t\r\n,]}");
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

static bool next(JsonCursor *cursor, JsonSpan *item, bool enter) {
    skip_separators(cursor);
    *item = (JsonSpan){cursor->at, 0, cursor->line};
    char first = *cursor->at;
    bool ends = first == ']' || first == '}';
    if (ends || (enter && (first == '[' || first == '{')))
        cursor->at++;
    else
        skip_value(cursor);
    item->length = (size_t)(cursor->at - item->text);
    return !ends;
}

bool json_next(JsonCursor *cursor, JsonSpan *item) { return next(cursor, item, false); }
bool json_next_token(JsonCursor *cursor, JsonSpan *token) { return next(cursor, token, true); }

JsonCursor json_begin(const char *text) { return (JsonCursor){text + (strncmp(text, "\xEF\xBB\xBF", 3) ? 0 : 3), 1}; }

JsonSpan json_root(const char *checked_text) {
    JsonCursor cursor = json_begin(checked_text);
    JsonSpan root;
    json_next(&cursor, &root);
    return root;
}

long json_escaped_unit(const char *at) {
    if (at[0] != '\\' || at[1] != 'u') return -1;
    char digits[5] = "";
    for (int i = 0; i < 4; i++) {
        if (!isxdigit((unsigned char)at[2 + i])) return -1;
        digits[i] = at[2 + i];
    }
    return strtol(digits, NULL, 16);
}

static char *put_utf8(char *to, long code) {
    int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)((following ? 0xff80 >> following : 0) | code >> 6 * following);
    while (following--) *to++ = (char)(0x80 | (code >> 6 * following & 0x3f));
    return to;
}

size_t json_decode_string(JsonSpan string, char *buffer, bool keep_zeros) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    char *to = buffer;
    for (const char *at = string.text + 1; *at != '"';) {
        if (*at != '\\') {
            *to++ = *at++;
        } else if (at[1] != 'u') {
            *to++ = meanings[strchr(letters, at[1]) - letters];
            at += 2;
        } else {
            long code = json_escaped_unit(at), low = json_escaped_unit(at += 6);
            if (code / 1024 == 0x36 && low / 1024 == 0x37) code = 0x10000 + code % 1024 * 1024 + low % 1024, at += 6;
            to = put_utf8(to, code / 2048 == 0x1b || (!code && !keep_zeros) ? 0xfffd : code);
        }
    }
    return (size_t)(to - buffer);
}

const char *json_string(JsonSpan string, char *buffer, size_t size) {
    char *text = string.length <= size ? buffer : memory_new(string.length, 1);
    size_t length = json_decode_string(string, text, false);
    if (length >= size)
        for (length = size - 1; length && (text[length] & 0xc0) == 0x80;) length--;
    memmove(buffer, text, length);
    buffer[length] = 0;
    if (text != buffer) free(text);
    return buffer;
}

bool json_integer(JsonSpan value, int64_t *integer) {
    char *end;
    errno = 0;
    *integer = strtoll(value.text, &end, 10);
    return !errno && end == value.text + value.length;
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
