#include "server/data/value.h"

#include "base/color.h"
#include "base/json/writer.h"
#include "base/utf8.h"

#include <inttypes.h>

static size_t content_count(const RemoteValue *item) {
    return item->shape == REMOTE_PLAIN ? 0 : (size_t)item->size * (item->shape == REMOTE_MAP ? 2 : 1);
}

/* What follows the item and its contents. */
static const RemoteValue *skip(const RemoteValue *item) {
    for (size_t left = 1; left; item++) left += content_count(item) - 1;
    return item;
}

static bool is_text(const RemoteValue *item) {
    return remote_is_string(item) && strlen(item->value.string) == item->size && utf8_is_valid(item->value.string);
}

/* ---- Writing ---- */

static void write_item(FILE *to, const RemoteValue *item);

static void write_floats(FILE *to, const char *tag, const float *floats, int count) {
    fprintf(to, "{\"%s\":", tag);
    for (int i = 0; i < count; i++) fprintf(to, "%c%.9g", i ? ',' : '[', floats[i]);
    fputs("]}", to);
}

static void write_bytes(FILE *to, const RemoteValue *item) {
    fputs("{\"$bytes\":\"", to);
    for (uint32_t i = 0; i < item->size; i++) fprintf(to, "%02x", (unsigned char)item->value.string[i]);
    fputs("\"}", to);
}

static void write_plain(FILE *to, const RemoteValue *item) {
    Value value = item->value;
    Vec3 at = value.pose.position;
    Quat turn = value.pose.orientation;
    switch (value.type) {
    case TYPE_BOOL: fputs(value.boolean ? "true" : "false", to); break;
    case TYPE_INTEGER: fprintf(to, "%" PRId64, value.integer); break;
    case TYPE_NUMBER: json_write_fraction(to, value.number); break;
    case TYPE_STRING: is_text(item) ? json_write_string(to, value.string) : write_bytes(to, item); break;
    case TYPE_VECTOR: write_floats(to, "$vector", (float[]){value.vector.x, value.vector.y, value.vector.z}, 3); break;
    case TYPE_POSE: write_floats(to, "$cframe", (float[]){at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w}, 7); break;
    case TYPE_COLOR: fprintf(to, "{\"$color\":\"#%06" PRIx32 "\"}", value.color); break;
    default: fputs("null", to);
    }
}

typedef struct Pair {
    char *key; /* as JSON */
    const RemoteValue *value;
} Pair;

static int compare_pairs(const void *a, const void *b) {
    return strcmp(((const Pair *)a)->key, ((const Pair *)b)->key);
}

static void write_map(FILE *to, const RemoteValue *map) {
    Pair *pairs = memory_new(map->size + 1, sizeof *pairs);
    bool is_object = true;
    const RemoteValue *key = map + 1;
    for (uint32_t i = 0; i < map->size; i++, key = skip(key + 1)) {
        is_object &= is_text(key) && key->value.string[0] != '$';
        pairs[i] = (Pair){data_to_json((DataValue){.values = key, 1}), key + 1};
    }
    qsort(pairs, map->size, sizeof *pairs, compare_pairs);
    fputs(is_object ? "{" : "{\"$map\":[", to);
    for (uint32_t i = 0; i < map->size; i++) {
        fprintf(to, is_object ? "%s%s:" : "%s[%s,", i ? "," : "", pairs[i].key);
        write_item(to, pairs[i].value);
        if (!is_object) fputc(']', to);
        free(pairs[i].key);
    }
    fputs(is_object ? "}" : "]}", to);
    free(pairs);
}

static void write_item(FILE *to, const RemoteValue *item) {
    if (item->shape == REMOTE_PLAIN) {
        write_plain(to, item);
    } else if (item->shape == REMOTE_MAP || !item->size) {
        write_map(to, item);
    } else {
        const RemoteValue *each = item + 1;
        for (uint32_t i = 0; i < item->size; i++, each = skip(each)) fputc(i ? ',' : '[', to), write_item(to, each);
        fputc(']', to);
    }
}

char *data_to_json(DataValue value) {
    char *text = NULL;
    size_t size;
    FILE *to = open_memstream(&text, &size);
    if (!to) abort();
    write_item(to, value.count ? value.values : &(RemoteValue){0});
    if (fclose(to) != 0) abort();
    return text;
}

/* ---- Reading. Strings are borrowed until the whole is copied. ---- */

typedef struct Reader {
    Array(RemoteValue) items;
    Arena *memory;
    Error *err;
} Reader;

static bool read_item(Reader *reader, const Json *json);

static bool add(Reader *reader, Value value) {
    uint32_t size = value.type == TYPE_STRING ? (uint32_t)strlen(value.string) : 0;
    array_push(&reader->items, (RemoteValue){REMOTE_PLAIN, size, value});
    return value_is_finite(value) || fail(reader->err, "the number is too large");
}

static bool read_floats(Reader *reader, const Json *list, float *floats, uint32_t count) {
    bool good = json_is(list, JSON_LIST) && list->count == count;
    for (const Json *item = list->child; good && item; item = item->next)
        if ((good = fabs(json_number(item)) < 0x1.ffffffp127)) *floats++ = (float)item->number;
    return good || fail(reader->err, "expected a list of %u numbers", count);
}

static bool read_pose(Reader *reader, const Json *list) {
    float f[7];
    if (!read_floats(reader, list, f, 7)) return false;
    Quat turn = {f[3], f[4], f[5], f[6]};
    return fabsf(quat_dot(turn, turn) - 1) < 1e-2f ? add(reader, value_pose((Pose){{f[0], f[1], f[2]}, turn}))
                                                   : fail(reader->err, "the last four numbers are no unit quaternion");
}

static bool read_bytes(Reader *reader, const char *hex) {
    size_t digits = hex ? strlen(hex) : 0;
    if (!hex || digits % 2 || strspn(hex, "0123456789abcdefABCDEF") != digits)
        return fail(reader->err, "expected pairs of hexadecimal digits");
    char *bytes = arena_take(reader->memory, digits / 2 + 1, 1);
    for (size_t i = 0; i < digits / 2; i++) bytes[i] = (char)strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    array_push(&reader->items, (RemoteValue){REMOTE_PLAIN, (uint32_t)(digits / 2), value_string(bytes)});
    return true;
}

static bool read_pairs(Reader *reader, const Json *list) {
    if (!json_is(list, JSON_LIST)) return fail(reader->err, "expected a list of [key, value]");
    array_push(&reader->items, (RemoteValue){REMOTE_MAP, list->count});
    json_each(pair, list) {
        uint32_t key = reader->items.count;
        if (!json_is(pair, JSON_LIST) || pair->count != 2) return fail(reader->err, "expected a list of [key, value]");
        if (!read_item(reader, pair->child)) return false;
        if (reader->items.items[key].shape != REMOTE_PLAIN || reader->items.items[key].value.type == TYPE_NIL)
            return fail(reader->err, "a key is neither null nor a table");
        if (!read_item(reader, pair->child->next)) return false;
    }
    return true;
}

static bool read_tagged(Reader *reader, const Json *json) {
    float f[3] = {0};
    uint32_t color;
    if (strcmp(json->key, "$vector") == 0)
        return read_floats(reader, json, f, 3) && add(reader, value_vector(vec3(f[0], f[1], f[2])));
    if (strcmp(json->key, "$cframe") == 0) return read_pose(reader, json);
    if (strcmp(json->key, "$bytes") == 0) return read_bytes(reader, json_text(json));
    if (strcmp(json->key, "$map") == 0) return read_pairs(reader, json);
    if (strcmp(json->key, "$color") != 0)
        return fail(reader->err, "expected $vector, $cframe, $color, $bytes or $map, since the key begins with $");
    return json_text(json) && color_parse(json->text, &color) ? add(reader, value_color(color))
                                                              : fail(reader->err, "expected \"#rrggbb\"");
}

static bool read_table(Reader *reader, const Json *json) {
    bool is_object = json->kind == JSON_OBJECT;
    if (is_object && json->count == 1 && json->child->key[0] == '$')
        return read_tagged(reader, json->child) || fail_in(reader->err, "%.40s: ", json->child->key);
    array_push(&reader->items, (RemoteValue){is_object ? REMOTE_MAP : REMOTE_LIST, json->count});
    json_each(item, json) {
        if (is_object) add(reader, value_string(item->key));
        if (!read_item(reader, item)) return is_object && fail_in(reader->err, "%.40s: ", item->key);
    }
    return true;
}

static bool read_item(Reader *reader, const Json *json) {
    switch (json->kind) {
    case JSON_NULL: return add(reader, VALUE_NIL);
    case JSON_FALSE:
    case JSON_TRUE: return add(reader, value_bool(json->kind == JSON_TRUE));
    case JSON_NUMBER: return add(reader, json->is_integer ? value_integer(json->integer) : value_number(json->number));
    case JSON_STRING: return add(reader, value_string(json->text));
    default: return read_table(reader, json);
    }
}

bool data_from_json(const Json *json, Arena *memory, DataValue *value, Error *err) {
    Reader reader = {.memory = memory, err};
    bool good = read_item(&reader, json);
    if (good) *value = remote_message_copy(&(DataValue){.values = reader.items.items, reader.items.count}, memory);
    array_free(&reader.items);
    return good;
}

bool data_parse(const char *text, Arena *memory, DataValue *value, Error *err) {
    Json *json = json_parse(text, err);
    bool good = json && data_from_json(json, memory, value, err);
    json_free(json);
    return good;
}

/* ---- Looking into a value ---- */

/* Returns what follows the item, or NULL if more than `room` tables nest in it. */
static const RemoteValue *skip_within(const RemoteValue *item, uint32_t room) {
    if (item->shape != REMOTE_PLAIN && !room) return NULL;
    const RemoteValue *next = item + 1;
    for (size_t left = content_count(item); left && next; left--) next = skip_within(next, room - 1);
    return next;
}

bool data_check_table(DataValue value, Error *err) {
    if (!value.count || value.values->shape == REMOTE_PLAIN) return fail(err, "expected an object");
    size_t bytes = 0;
    for (uint32_t i = 0; i < value.count; i++)
        bytes += DATA_ITEM_BYTES + (remote_is_string(&value.values[i]) ? value.values[i].size : 0);
    if (bytes > DATA_MAX_BYTES) return fail(err, "it counts for %zu bytes, and %d are allowed", bytes, DATA_MAX_BYTES);
    return skip_within(value.values, DATA_MAX_DEPTH) || fail(err, "tables nest at most %d deep", DATA_MAX_DEPTH);
}

static Value number_in(const RemoteValue *item) {
    bool is_number = item->value.type == TYPE_INTEGER || item->value.type == TYPE_NUMBER;
    return item->shape == REMOTE_PLAIN && is_number ? item->value : VALUE_NIL;
}

Value data_score(DataValue value) {
    if (!value.count) return VALUE_NIL;
    const RemoteValue *top = value.values, *key = top + 1;
    for (uint32_t i = 0; top->shape == REMOTE_MAP && i < top->size; i++, key = skip(key + 1))
        if (is_text(key) && strcmp(key->value.string, "score") == 0) return number_in(key + 1);
    return number_in(top);
}
