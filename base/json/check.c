#include "base/hash.h"
#include "base/json/reader.h"
#include "base/map.h"
#include "base/utf8.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { LONGEST_NUMBER = 100, MAX_KEYS = 4096 };

/* What a value is in a world file. Any but a plain one is never made into a tree. */
typedef enum Role { ROLE_PLAIN, ROLE_OBJECT, ROLE_OBJECT_LIST } Role;

typedef struct Checker {
    char *at;
    bool standard; /* nothing is then written to the text */
    uint32_t line;
    uint32_t objects;      /* begun so far */
    Map keys;              /* (depth, key) to the last object that had it */
    uint32_t plain_values; /* under the present key */
    uint32_t listed, max_listed;
    uint32_t more_values; /* that a key may hold beyond JSON_MAX_VALUES */
    Error *err;
} Checker;

static bool skip_comment(Checker *c) {
    char *end = c->at[1] == '/' ? c->at + strcspn(c->at, "\n") : c->at + 2;
    if (c->at[1] == '*') {
        while (*end && (end[0] != '*' || end[1] != '/')) end++;
        if (!*end) return fail(c->err, "this comment is never closed");
        end += 2;
    }
    for (; c->at < end; c->at++) {
        c->line += *c->at == '\n';
        if (*c->at != '\n') *c->at = ' ';
    }
    return true;
}

static bool skip_space(Checker *c) {
    if (c->standard) c->at += strspn(c->at, " \t\r\n");
    while (!c->standard) {
        if (c->at[0] == '\xc2' && c->at[1] == '\xa0') c->at[0] = c->at[1] = ' '; /* no-break, as web pages indent */
        if (*c->at == '\t') *c->at = ' ';
        if (*c->at == ' ' || *c->at == '\n')
            c->line += *c->at++ == '\n';
        else if (c->at[0] != '/' || (c->at[1] != '/' && c->at[1] != '*'))
            return true;
        else if (!skip_comment(c))
            return false;
    }
    return true;
}

static bool unexpected(Checker *c, const char *expected) {
    if (!*c->at) return fail(c->err, "expected %s, but the %s ends", expected, c->standard ? "text" : "file");
    bool curly = strncmp(c->at, "\xe2\x80", 2) == 0 && (c->at[2] & 0xf8) == 0x98;
    const char *hint = curly || *c->at == '\'' ? "; strings stand in plain double quotes"
                       : *c->at == '#'         ? "; a comment begins with //"
                                               : "";
    int length = 0;
    while (length < 24 && (unsigned char)c->at[length] > ' ' && (!length || !strchr(",:]}", c->at[length]))) length++;
    while ((c->at[length] & 0xc0) == 0x80) length++;
    if (!length) return fail(c->err, "expected %s, found the control character 0x%02X", expected, *c->at);
    return fail(c->err, "expected %s, found %.*s%s", expected, length, c->at, hint);
}

static bool check_escape(Checker *c) {
    if (c->at[1] && strchr("\"\\/bfnrt", c->at[1])) {
        c->at += 2;
        return true;
    }
    long unit = json_escaped_unit(c->at);
    if (unit < 0) return fail(c->err, "this string has an unknown escape; write a backslash as \\\\");
    if (unit == 0 && !c->standard) return fail(c->err, "a string cannot hold \\u0000");
    bool pair = unit / 1024 == 0x36 && json_escaped_unit(c->at + 6) / 1024 == 0x37;
    if (!c->standard && !pair && unit / 2048 == 0x1b) return fail(c->err, "%.6s is only half of a character", c->at);
    c->at += pair ? 12 : 6;
    return true;
}

static bool check_string(Checker *c) {
    for (c->at++; *c->at != '"';) {
        if (!*c->at || *c->at == '\n') return fail(c->err, "this string is not closed on its line");
        size_t size = c->standard ? utf8_character_bytes(c->at) : 1;
        if (c->standard && (!size || (unsigned char)*c->at < ' '))
            return fail(c->err, "expected UTF-8 text or a closing quote");
        if (*c->at != '\\')
            c->at += size;
        else if (!check_escape(c))
            return false;
    }
    c->at++;
    return true;
}

static bool skip_digits(char **at) {
    const char *start = *at;
    while (**at >= '0' && **at <= '9') ++*at;
    return *at > start;
}

static bool check_number(Checker *c) {
    char *end = c->at + (*c->at == '-');
    bool padded = end[0] == '0' && isdigit((unsigned char)end[1]), good = skip_digits(&end) && !(padded && c->standard);
    if (good && *end == '.') {
        end++;
        good = skip_digits(&end) || !c->standard;
    }
    bool scaled = good && (*end == 'e' || *end == 'E');
    if (scaled) {
        end += 1 + (end[1] == '+' || end[1] == '-');
        good = skip_digits(&end);
    }
    if (!good || *end == '.' || isalpha((unsigned char)*end)) return unexpected(c, "a number such as -0.5");
    if (end - c->at > LONGEST_NUMBER) return fail(c->err, "a number has at most %d characters", LONGEST_NUMBER);
    if (scaled && !isfinite(strtod(c->at, NULL)))
        return fail(c->err, "the number %.*s is too large", (int)(end - c->at), c->at);
    c->at = end;
    return true;
}

static bool check_key(Checker *c, uint32_t depth, uint32_t object) {
    const char *key = c->at;
    if (*key != '"') return unexpected(c, "a key in double quotes");
    if (!check_string(c)) return false;
    int length = (int)(c->at - key);
    uint64_t hash = hash_bytes(HASH_START, key, (size_t)length) + hash_mix(depth);
    if (!c->standard && map_get(&c->keys, hash) == object)
        return fail(c->err, "the key %.*s stands twice in one object", length < 100 ? length : 100, key);
    if (!c->standard) map_put(&c->keys, hash, object);
    if (!skip_space(c)) return false;
    if (*c->at != ':') return unexpected(c, "a colon");
    c->at++;
    return skip_space(c);
}

/* Of an item in a container. `key` is NULL in a list. */
static Role role_within(Role outer, const char *key, uint32_t depth) {
    if (outer == ROLE_OBJECT_LIST) return key ? ROLE_PLAIN : ROLE_OBJECT;
    if (outer == ROLE_PLAIN || !key) return ROLE_PLAIN;
    bool lists = depth ? strncmp(key, "\"children\"", 10) == 0
                       : strncmp(key, "\"objects\"", 9) == 0 || strncmp(key, "\"storage\"", 9) == 0;
    return lists ? ROLE_OBJECT_LIST : ROLE_PLAIN;
}

static bool count_item(Checker *c, Role outer, Role role) {
    if (outer != ROLE_PLAIN) c->plain_values = 0;
    if (role == ROLE_OBJECT && ++c->listed > c->max_listed)
        return fail(c->err, "a world holds at most %u instances", c->max_listed);
    uint32_t most = JSON_MAX_VALUES + c->more_values;
    return ++c->plain_values <= most || fail(c->err, "one key holds at most %u values", most);
}

static bool check_value(Checker *c, uint32_t depth, Role role);

static bool check_container(Checker *c, uint32_t depth, Role role) {
    if (depth == JSON_MAX_DEPTH) return fail(c->err, "lists and objects nest at most %d deep", JSON_MAX_DEPTH);
    bool object = *c->at++ == '{';
    char closer = object ? '}' : ']', *comma = NULL;
    uint32_t serial = c->objects += object, first_line = c->line;
    for (uint32_t count = 0;; count++) {
        if (!skip_space(c)) return false;
        if (*c->at == closer) break;
        if (object && count == MAX_KEYS && !c->standard) return fail(c->err, "an object has at most %d keys", MAX_KEYS);
        Role inner = role_within(role, object ? c->at : NULL, depth);
        if (!count_item(c, role, inner) || (object && !check_key(c, depth, serial))) return false;
        if (!check_value(c, depth + 1, inner) || !skip_space(c)) return false;
        comma = *c->at == ',' ? c->at++ : NULL;
        if (comma || *c->at == closer) continue;
        if (!*c->at && !c->standard)
            return fail(c->err, "the file ends, but line %u still lacks its %c", first_line, closer);
        return unexpected(c, object ? "a comma or }" : "a comma or ]");
    }
    if (comma && c->standard) return unexpected(c, "a value after the comma");
    if (comma) *comma = ' ';
    c->at++;
    return true;
}

static bool check_value(Checker *c, uint32_t depth, Role role) {
    if (*c->at == '{' || *c->at == '[') return check_container(c, depth, role);
    if (*c->at == '"') return check_string(c);
    if (*c->at && strchr("-+.0123456789", *c->at)) return check_number(c);
    static const char *const words[] = {"true", "false", "null"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strncmp(c->at, words[i], strlen(words[i])) != 0) continue;
        c->at += strlen(words[i]);
        return true;
    }
    return unexpected(c, "a JSON value");
}

static bool check_all(Checker *c, Role role) {
    bool good = skip_space(c) && check_value(c, 0, role) && skip_space(c) &&
                (!*c->at || unexpected(c, c->standard ? "the end" : "the end of the file"));
    map_free(&c->keys);
    return good;
}

bool json_check_large(const char *text, uint32_t more_values, Error *err) {
    Checker c = {(char *)json_begin(text).at, true, .more_values = more_values, .err = err};
    return check_all(&c, ROLE_PLAIN) || fail_in(err, "byte %td: ", c.at - text + 1);
}

bool json_check(const char *name, char *text, Error *err) { return json_check_world(name, text, 0, err); }

bool json_check_world(const char *name, char *text, uint32_t max_objects, Error *err) {
    Checker c = {.at = text, .line = 1, .max_listed = max_objects, .err = err};
    return check_all(&c, max_objects ? ROLE_OBJECT : ROLE_PLAIN) || fail_in(err, "%s:%u: ", name, c.line);
}
