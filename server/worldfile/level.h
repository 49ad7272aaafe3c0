/* What the world file said when it was last applied, and which instance each of its objects became. With that, a
 * changed file can be told from what the game has done since. Values are kept only as hashes. */
#pragma once

#include "base/map.h"
#include "world/world.h"

#include <stdio.h>

/* A property or attribute that is not at its default. No hash is 0. */
typedef struct LevelEntry {
    uint32_t key, value;
} LevelEntry;

typedef Array(LevelEntry) LevelEntries;

typedef struct LevelObject {
    uint32_t parent;       /* NO_INDEX for a root */
    uint32_t label;        /* a hash of its class and name, */
    uint32_t path;         /* of those of its ancestors too, and its place among equal labels, */
    uint32_t content;      /* and of its entries and pose */
    uint32_t first, count; /* of the entries */
    Pose pose;             /* of a Part */
    InstanceId instance;
} LevelObject;

enum { LEVEL_WORKSPACE, LEVEL_STORAGE, LEVEL_STARTER_PLAYER, LEVEL_ROOTS };

/* All zero is a level that is not known. The roots come first, and then the others breadth first. */
typedef struct Level {
    Array(LevelObject) objects;
    LevelEntries entries;
} Level;

/* ---- level.c ---- */

/* Of a world that has just been read. */
Level level_of(const World *world);
void level_free(Level *level);
/* Equal for levels that say the same. */
uint64_t level_digest(const Level *level);
uint32_t level_key(const char *name, bool of_attribute);
/* 0 if it has no such entry. */
uint32_t level_value(const LevelEntry *entries, uint32_t count, uint32_t key);
/* Whether entries cover it. A Part's pose is kept apart, and a script's file reloads by itself. */
bool level_tracks(const Instance *instance, const Property *property);
/* Fills in each object's `path`. */
void level_find_paths(Level *level);

/* Describes instances as entries. It starts as `{world, level}`. */
typedef struct LevelReader {
    const World *world;
    const Level *level;
    IndexArray objects; /* by instance index */
    World *blank;
    Map classes; /* to their first default */
    Array(Value) defaults;
    LevelEntries entries; /* of the last instance */
} LevelReader;

/* NO_INDEX if it is none of the level's. */
uint32_t level_reader_object(LevelReader *reader, InstanceId id);
void level_reader_describe(LevelReader *reader, const Instance *instance);
void level_reader_free(LevelReader *reader);

/* ---- level_text.c: in a save, as what differs from the saved instances ---- */

void level_write(const Level *level, const World *world, bool (*is_saved)(const World *, InstanceId), FILE *to);
bool level_read(Level *level, const World *world, const char *text, Error *err);

/* ---- level_merge.c ---- */

typedef struct LevelChanges {
    uint32_t added, changed, removed;
    Error warning; /* of the first thing that did not go as the file says; or empty */
} LevelChanges;

/* Gives `world` what differs between `level` and `next`, which describes `fresh` and then becomes `level`. Where the
 * game has changed the same thing, the file wins unless `game_wins`. */
LevelChanges level_merge(World *world, Level *level, World *fresh, Level *next, bool game_wins);
/* For a save without a level: takes the instances at the same paths for `next`'s objects, and changes nothing. */
void level_adopt(World *world, Level *level, const World *fresh, Level *next);

/* ---- level_poses.c ---- */

/* For each of `next`'s objects, as the merge has matched them. */
typedef struct LevelMatch {
    const LevelObject *before; /* NULL if it is new */
    Instance *fresh, *live;    /* the second is NULL if the game has destroyed it */
    bool changed;
} LevelMatch;

void level_place_parts(World *world, const Level *next, LevelMatch *matches, const World *fresh, bool game_wins);
