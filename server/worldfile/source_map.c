/* The format is ECMA-426. */
#include "server/worldfile/source_map.h"

#include "base/json/tree.h"
#include "server/worldfile/file_stamp.h"
#include "server/worldfile/text.h"

enum { MAX_MAP_BYTES = 4 << 20, MAX_PATH_BYTES = 256 };
/* Of the disk, for one text. Scripts and players choose what that says. */
enum { MAX_LOOKUPS = 48 };

/* Base 64 digits, the lowest first. Each has five bits and a sixth that says that more follow. Bit 0 is the sign. */
static bool read_number(const char **at, int64_t *number) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    int64_t bits = 0;
    for (int shift = 0; shift <= 30 && **at; shift += 5) {
        const char *digit = strchr(digits, *(*at)++);
        if (!digit) return false;
        bits |= (int64_t)((digit - digits) & 31) << shift;
        *number = bits & 1 ? -(bits >> 1) : bits >> 1;
        if (digit - digits < 32) return true;
    }
    return false;
}

/* Lines end in ";" and segments in ",". A segment's numbers are changes to a column, a source, its line, and more. A
 * line of Lua goes by its first segment that has a source, or else by the line before it. */
static bool read_mappings(const char *at, SourceMap *map) {
    int64_t source = 0, line = 0;
    bool placed = false;
    array_push(&map->lines, (SourceLine){0});
    while (*at) {
        int64_t numbers[5];
        size_t count = 0;
        while (!strchr(",;", *at))
            if (count == COUNT_OF(numbers) || !read_number(&at, &numbers[count++])) return false;
        if (count >= 4) {
            source += numbers[1], line += numbers[2];
            if (source < 0 || source >= map->sources.count || line < 0 || line >= INT32_MAX) return false;
            if (!placed) array_last(&map->lines) = (SourceLine){(uint32_t)source, (uint32_t)line + 1};
            placed = true;
        }
        if (*at == ';') {
            SourceLine before = array_last(&map->lines);
            array_push(&map->lines, before);
            placed = false;
        }
        at += *at != 0;
    }
    return true;
}

bool source_map_parse(const char *text, SourceMap *map, Error *err) {
    Json *json = json_parse(text, err);
    if (!json) return false;
    bool is_map = json_is(json, JSON_OBJECT) && json_number(json_member(json, "version")) == 3;
    const char *mappings = is_map ? json_text(json_member(json, "mappings")) : NULL;
    json_each(source, is_map ? json_member(json, "sources") : NULL)
        array_push(&map->sources, memory_copy_text(json_text(source) ? source->text : "?"));
    bool good = (mappings && read_mappings(mappings, map)) || fail(err, "this is no source map of version 3");
    json_free(json);
    return good;
}

void source_map_free(SourceMap *map) {
    array_each(char *, source, &map->sources) free(*source);
    array_free(&map->sources);
    array_free(&map->lines);
}

/* NULL without such a file. It is read again when it has changed. */
static const KnownMap *find_map(SourceMaps *maps, const char *script, size_t length) {
    char name[MAX_PATH_BYTES + sizeof ".map"], file[PROJECT_PATH_BYTES], path[PROJECT_PATH_BYTES];
    snprintf(name, sizeof name, "%.*s.map", (int)length, script);
    if (!project_join("", name, file, NULL) || !project_resolve(maps->folder, file, path, NULL)) return NULL;
    KnownMap *known = NULL;
    array_each(KnownMap, each, &maps->known)
        if (strcmp(each->file, file) == 0) known = each;
    if (!known) {
        array_push(&maps->known, (KnownMap){memory_copy_text(file)});
        known = &array_last(&maps->known);
    }
    uint64_t stamp = file_stamp(maps->folder, file);
    if (stamp == known->stamp) return known;
    known->stamp = stamp;
    source_map_free(&known->map);
    char *text = text_read_file(path, MAX_MAP_BYTES, TEXT_STRICT, NULL);
    if (text && !source_map_parse(text, &known->map, NULL)) source_map_free(&known->map);
    free(text);
    return known;
}

/* The map of the name that ends at `end`. A name may hold spaces, so each word before it is tried as its start. */
static const KnownMap *find_named_map(SourceMaps *maps, const char *earliest, const char *end, const char **start,
                                      uint32_t *lookups) {
    for (*start = end - 1; *start >= earliest && end - *start <= MAX_PATH_BYTES && *lookups < MAX_LOOKUPS; --*start) {
        if (*start > earliest && !strchr(" \t\n<(\"", (*start)[-1])) continue;
        ++*lookups;
        const KnownMap *known = find_map(maps, *start, (size_t)(end - *start));
        if (known || *start == earliest || (*start)[-1] != ' ' || (*start - 1 > earliest && (*start)[-2] == ':'))
            return known;
    }
    return NULL;
}

/* A map names its sources from its own folder. */
static void append_source(SourceMaps *maps, const KnownMap *known, uint32_t place) {
    const char *source = known->map.sources.items[place];
    char joined[PROJECT_PATH_BYTES];
    if (project_join(known->file, source, joined, NULL)) source = joined;
    bytes_append(&maps->text, source, strnlen(source, MAX_PATH_BYTES));
}

const char *source_maps_name(SourceMaps *maps, const char *file) {
    const KnownMap *known = find_map(maps, file, strnlen(file, MAX_PATH_BYTES));
    if (!known || !known->map.sources.count) return file;
    maps->text.count = 0;
    append_source(maps, known, 0);
    array_push(&maps->text, 0);
    return (const char *)maps->text.items;
}

const char *source_maps_apply(SourceMaps *maps, const char *text) {
    static const char ending[] = ".lua:";
    maps->text.count = 0;
    uint32_t lookups = 0;
    for (const char *at = text; (at = strstr(at, ending));) {
        const char *colon = at + strlen(ending) - 1, *start;
        at = colon + 1;
        size_t digits = strspn(at, "0123456789");
        unsigned long number = digits ? strtoul(at, NULL, 10) : 0;
        const KnownMap *known = number ? find_named_map(maps, text, colon, &start, &lookups) : NULL;
        if (!known || number > known->map.lines.count || !known->map.lines.items[number - 1].line) continue;
        SourceLine line = known->map.lines.items[number - 1];
        char suffix[16];
        bytes_append(&maps->text, text, (size_t)(start - text));
        append_source(maps, known, line.source);
        bytes_append(&maps->text, suffix, (size_t)snprintf(suffix, sizeof suffix, ":%u", line.line));
        text = at += digits;
    }
    bytes_append(&maps->text, text, strlen(text) + 1);
    return (const char *)maps->text.items;
}

void source_maps_free(SourceMaps *maps) {
    array_each(KnownMap, known, &maps->known) {
        free(known->file);
        source_map_free(&known->map);
    }
    array_free(&maps->known);
    array_free(&maps->text);
}
