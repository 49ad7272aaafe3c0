/* What the files of this folder share. To bind a class, write its ClassApi and add that to api_list.c. */
#pragma once

#include "script/bindings.h"
#include "script/sandbox/task.h"
#include "server/game/tweens.h"
#include "server/script/api_list.h"
#include "server/script/scripts.h"
#include "server/script/watchdog.h"

#include <string.h>

typedef struct HttpWait {
    uint32_t request, author, ticket, bytes;
    int thread; /* in the registry */
} HttpWait;

typedef struct Evaluation {
    uint32_t request;
    lua_State *thread;
    int reference; /* that holds the thread */
    bool answered;
} Evaluation;

typedef struct Console {
    uint32_t actor;
    ScriptGroup *group;
    Array(Evaluation) running;
    Array(ConsoleLine) lines;
} Console;

typedef struct Orphans {
    Array(InstanceId) roots; /* instances that scripts have had without a parent, and that may still have none */
    uint32_t weighed;        /* how many of them `new_bytes` and `kept_bytes` take in */
    size_t new_bytes, kept_bytes;
    uint64_t tables; /* Lua's, after the last search */
} Orphans;

/* What only the server's scripts have. */
typedef struct ServerScripts {
    Players *players;
    Project *project;
    Watchdog *watchdog;
    Orphans orphans;
    Tweens tweens;
    bool shutdown;
    int stepped; /* the signal, in the registry */
    Array(RemotePost) posts;
    Array(HttpRequest) http_requests; /* of this tick */
    Array(HttpWait) http_waits;
    uint32_t last_http_request;
    int closing, closers; /* in the registry: the signal, and its handlers' threads or 0 */
    bool closed;
    int allocated, allocation; /* in the registry: the signal, and the text that it came with or 0 */
    uint32_t label_count;
    Console console;
    Array(RemoteValue) flattened; /* scratch, as is the next */
    Array(char) json_text;
} ServerScripts;

/* False once it, or its script, has ended. */
static inline bool thread_may_go_on(Scripts *scripts, lua_State *thread) {
    return sandbox_actor(scripts->sandbox, task_state(thread)->actor) &&
           strcmp(task_status(scripts->sandbox->main, thread), "dead") != 0;
}

/* ---- console.c ---- */

void console_overhear(Scripts *scripts, OutputKind kind, const char *script, const char *text);
void console_end_tick(Scripts *scripts);

/* ---- game_api.c ---- */

/* Whether `game.closing` has fired and none of its handlers is waiting. */
bool game_has_closed(Scripts *scripts);

/* ---- http_api.c ---- */

void http_drop_requests_of_runaways(Scripts *scripts);

/* ---- orphans.c ---- */

/* It has been made, or has changed its parent. */
void orphans_note(Scripts *scripts, const Instance *instance);
/* At the start of a tick. */
void orphans_collect(Scripts *scripts);

/* ---- part_events.c ---- */

void part_deliver_events(Scripts *scripts, const GameEvents *events);

/* ---- tween_api.c ---- */

int tween_start(lua_State *lua);
/* Moves them all, and counts the time for the scripts that began them. */
void tween_step_all(Scripts *scripts);
void tween_deliver_ends(Scripts *scripts);
/* Those of the actors in `stopped`. */
void tween_cancel_stopped(Scripts *scripts);

/* ---- tool_api.c ---- */

int tool_equip(lua_State *lua);
int tool_unequip(lua_State *lua);
int tool_drop(lua_State *lua);
int tool_get_backpack(lua_State *lua);
void tool_give_starter_pack(Scripts *scripts, Player *player);
