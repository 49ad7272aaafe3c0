/* Runs a world's scripts. server/sim calls these in the order of a tick; nothing here is called from within Lua. */
#pragma once

#include "script/lines.h"
#include "server/game/events.h"
#include "server/game/players.h"
#include "world/remote.h"

#define SCRIPTS_DEFAULT_BUDGET UINT64_C(20000000)
#define SCRIPTS_DEFAULT_MEMORY_MIB 256

typedef struct Scripts Scripts;

typedef struct ScriptsDef {
    World *world;
    Players *players;
    uint64_t budget;     /* instructions for each script in each tick; 0 for the default */
    uint64_t memory_mib; /* for all together; 0 for the default */
    uint64_t seed;
} ScriptsDef;

typedef struct RemotePost {
    RemoteMessage message;
    InstanceId player; /* who may have left; NO_INSTANCE for everyone */
    bool reliable;
    uint32_t author;
} RemotePost;

/* Of one tick. It lasts until the next begins. */
typedef struct ScriptsReport {
    const ScriptLine *lines;
    const RemotePost *posts;
    uint32_t line_count, post_count;
    bool shutdown;       /* a script has called game:shutdown() */
    size_t bytes;        /* that count against the memory cap */
    uint64_t objects;    /* tables, functions, threads and userdata made since the start */
    const char *slowest; /* the script that took longest; empty if none ran */
    uint64_t slowest_ns;
} ScriptsReport;

/* Every Script's `source` has been read from its `file`. They start in the first tick. */
Scripts *scripts_create(const ScriptsDef *def);
void scripts_destroy(Scripts *scripts);
/* Whether a Script or ModuleScript compiles. */
bool scripts_check_source(const World *world, const Instance *script, Error *err);

/* Must come just before that many of the world's oldest remains are collected. */
void scripts_begin_tick(Scripts *scripts, uint32_t spent_remains);
/* Swaps a file's new text in, unless it has a syntax error. */
void scripts_reload(Scripts *scripts, const char *file, const char *text);
/* Starts the scripts that have come under `workspace`, and clears away those that have ended. */
void scripts_settle(Scripts *scripts);
void scripts_player_added(Scripts *scripts, const Player *player);
void scripts_player_removing(Scripts *scripts, const Player *player);
void scripts_remote_received(Scripts *scripts, const Player *player, const RemoteMessage *message);
/* Delivers those that have been queued. */
void scripts_character_events(Scripts *scripts);
/* Due threads, `stepped`, tweens. */
void scripts_before_step(Scripts *scripts);
/* Delivers the step's events. */
void scripts_after_step(Scripts *scripts, const GameEvents *events);
ScriptsReport scripts_report(const Scripts *scripts);
