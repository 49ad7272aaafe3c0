/* Runs a world's scripts. server/sim calls these in the order of a tick; nothing here is called from within Lua. */
#pragma once

#include "script/lines.h"
#include "script/sandbox/costs.h"
#include "server/data/request.h"
#include "server/game/events.h"
#include "server/game/players.h"
#include "server/worldfile/project_files.h"
#include "world/remote.h"

#define SCRIPTS_DEFAULT_BUDGET UINT64_C(20000000)
#define SCRIPTS_DEFAULT_MEMORY_MIB 256
#define SCRIPTS_FIRST_CLOCK_MS UINT64_C(946684800000) /* the start of 2000, until the host gives a time */

typedef struct Scripts Scripts;

typedef struct ScriptsDef {
    World *world;
    Players *players;
    uint64_t budget;     /* instructions for each script in each tick; 0 for the default */
    uint64_t memory_mib; /* for all together; 0 for the default */
    uint64_t seed;
    Project *project; /* for `require` */
    bool replaying;   /* the recording says where the clock stopped a script */
} ScriptsDef;

typedef struct RemotePost {
    RemoteMessage message;
    InstanceId player; /* who may have left; NO_INSTANCE for everyone */
    bool reliable;
    uint32_t author;
} RemotePost;

/* `headers` are lines of "name: value". The host has yet to check the URL. */
typedef struct HttpRequest {
    uint32_t id;
    const char *script, *method, *url, *headers, *body;
    uint32_t size;
    double timeout; /* seconds */
} HttpRequest;

/* With a status of 0 the body says why there is no response. */
typedef struct HttpResponse {
    uint32_t request, status;
    const char *headers, *body;
    uint32_t size;
} HttpResponse;

/* Someone who asks to join. `claims` and `data` are JSON, or empty. */
typedef struct JoinRequest {
    uint32_t request;
    uint64_t user_id;
    const char *name, *claims, *data;
    bool spectator;
} JoinRequest;

typedef struct JoinVerdict {
    uint32_t request;
    const char *refusal; /* NULL lets them in */
} JoinVerdict;

typedef enum ConsoleLineKind { CONSOLE_PRINT, CONSOLE_RESULT, CONSOLE_ERROR } ConsoleLineKind;

/* What came of scripts_evaluate. A result or an error is the last. */
typedef struct ConsoleLine {
    ConsoleLineKind kind;
    uint32_t request;
    const char *text;
} ConsoleLine;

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
    const HttpRequest *http_requests; /* each is owed one scripts_http_response */
    const ConsoleLine *console_lines;
    uint32_t http_request_count, console_line_count;
    const uint64_t *time_stops;     /* where the clock stopped a script, for a recording */
    const InstanceId *file_modules; /* all that `require` has made of files so far */
    uint32_t time_stop_count, file_module_count;
    bool closed;                      /* `game.closing` has fired, and its handlers have ended */
    const DataRequest *data_requests; /* each with an id is owed one scripts_data_answered */
    const JoinVerdict *verdicts;
    uint32_t data_request_count, verdict_count;
    bool screens_joins; /* `Players.joining` has handlers */
    uint64_t clock_ms;
} ScriptsReport;

/* Every Script's `source` has been read from its `file`. They start in the first tick. NULL with a reason. */
Scripts *scripts_create(const ScriptsDef *def, Error *err);
void scripts_destroy(Scripts *scripts);
/* Whether a Script or ModuleScript compiles. */
bool scripts_check_source(const World *world, const Instance *script, Error *err);
/* Whether scripts_reload would take it. */
bool scripts_check_file(const char *file, const char *text, Error *err);

/* Must come just before that many of the world's oldest remains are collected. `time_stops` are those of a
 * recorded tick, ending with 0, or NULL. */
void scripts_begin_tick(Scripts *scripts, uint32_t spent_remains, const uint64_t *time_stops);
/* Swaps a file's new text in, unless it has a syntax error. */
void scripts_reload(Scripts *scripts, const char *file, const char *text);
/* Starts the scripts that have come under `workspace`, and clears away those that have ended. */
void scripts_settle(Scripts *scripts);
/* Sets what `game:now()` gives; with 0, to one tick later. */
void scripts_advance_clock(Scripts *scripts, uint64_t clock_ms);
/* Adds a line to the report, as of a script of that name. */
void scripts_tell(Scripts *scripts, ScriptLineKind kind, const char *name, const char *text);
bool scripts_screen_joins(Scripts *scripts);
/* A report has the verdict, within 15 s. */
void scripts_joining(Scripts *scripts, const JoinRequest *join);
/* First of all for each new Player. Saves are made under `lease`, and not at all with 0. */
void scripts_player_loaded(Scripts *scripts, const Player *player, uint32_t lease, const char *json,
                           const char *claims);
void scripts_data_answered(Scripts *scripts, const DataAnswer *answer);
void scripts_player_added(Scripts *scripts, const Player *player);
/* It also makes their last save. */
void scripts_player_removing(Scripts *scripts, const Player *player);
void scripts_remote_received(Scripts *scripts, Player *player, const RemoteMessage *message);
void scripts_evaluate(Scripts *scripts, uint32_t request, const char *source);
void scripts_http_response(Scripts *scripts, const HttpResponse *response);
/* Fires `game.allocated`, the first time. `text` holds keys and values in turn, each ended by a zero byte: that many
 * labels, and then the annotations. */
void scripts_allocated(Scripts *scripts, const char *text, uint32_t size, uint32_t label_count);
/* Fires `game.closing`, the first time. */
void scripts_close(Scripts *scripts, const char *cause);
/* Delivers those that have been queued. */
void scripts_character_events(Scripts *scripts);
/* Due threads, `stepped`, tweens. */
void scripts_before_step(Scripts *scripts);
/* Delivers the step's events. */
void scripts_after_step(Scripts *scripts, const GameEvents *events);
ScriptsReport scripts_report(const Scripts *scripts);
/* From the next tick on, until it is given NULL. */
void scripts_measure(Scripts *scripts, ScriptCosts *costs);
