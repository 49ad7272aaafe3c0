/* What the files of this folder share. To bind a class, write its ClassApi and add that to api_list.c. */
#pragma once

#include "script/bindings.h"
#include "script/sandbox/task.h"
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

/* What only the server's scripts have. */
typedef struct ServerScripts {
    Players *players;
    Project *project;
    Watchdog *watchdog;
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
    Array(char) json_text; /* scratch */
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

/* ---- local_only.c ---- */

int refuse_local_only(lua_State *lua);

/* ---- part_events.c ---- */

void part_deliver_events(Scripts *scripts, const GameEvents *events);

/* ---- tool_api.c ---- */

int tool_equip(lua_State *lua);
int tool_unequip(lua_State *lua);
int tool_drop(lua_State *lua);
int tool_get_backpack(lua_State *lua);
void tool_give_starter_pack(Scripts *scripts, Player *player);
