/* Lua that was compiled from another language has a source map beside it, as main.lua.map. Messages name the place that
 * its author wrote. This is done as they are shown, so it has no bearing on a simulation or a recording. */
#pragma once

#include "base/array.h"
#include "base/error.h"

typedef struct SourceLine {
    uint32_t source, line; /* a line of 0 is unknown */
} SourceLine;

/* All zero is empty. */
typedef struct SourceMap {
    Array(char *) sources;
    Array(SourceLine) lines; /* for each line of the Lua */
} SourceMap;

/* From the text of a map of version 3, into an empty map, which the caller frees whatever the outcome. */
bool source_map_parse(const char *text, SourceMap *map, Error *err);
void source_map_free(SourceMap *map);

typedef struct KnownMap {
    char *file; /* within the project */
    uint64_t stamp;
    SourceMap map; /* empty if it has a fault */
} KnownMap;

/* It starts as `{folder}`, which is the project's and is borrowed. */
typedef struct SourceMaps {
    const char *folder;
    Array(KnownMap) known;
    Bytes text;
} SourceMaps;

/* The text with each "FILE.lua:LINE" that has a map replaced. The result lasts until the next call. */
const char *source_maps_apply(SourceMaps *maps, const char *text);
/* The first source of that file's map, or else the file. It lasts as long. */
const char *source_maps_name(SourceMaps *maps, const char *file);
void source_maps_free(SourceMaps *maps);
