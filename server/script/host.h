/* What the files of this folder share. To bind a class, write its ClassApi and add that to api_list.c. */
#pragma once

#include "script/bindings.h"
#include "server/game/tweens.h"
#include "server/script/api_list.h"
#include "server/script/scripts.h"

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
    Family *family;
    int globals; /* in the registry, or 0 */
    Array(Evaluation) running;
    Array(ConsoleLine) lines;
} Console;

/* What only the server's scripts have. */
typedef struct ServerScripts {
    Players *players;
    Tweens tweens;
    bool shutdown;
    int stepped; /* the signal, in the registry */
    Array(RemotePost) posts;
    Array(HttpRequest) http_requests; /* of this tick */
    Array(HttpWait) http_waits;
    uint32_t last_http_request;
    int closing, closers; /* in the registry: the signal, and its handlers' threads or 0 */
    bool closed;
    Console console;
    Array(RemoteValue) flattened; /* scratch, as is the next */
    Array(char) json_text;
} ServerScripts;

/* ---- scripts.c ---- */

/* False once it, or its script, has ended. */
bool thread_may_go_on(Scripts *scripts, lua_State *thread);

/* ---- console.c ---- */

void console_overhear(Scripts *scripts, OutputKind kind, const char *script, const char *text);
void console_end_tick(Scripts *scripts);

/* ---- game_api.c ---- */

/* Whether `game.closing` has fired and none of its handlers is waiting. */
bool game_has_closed(Scripts *scripts);

/* ---- http_api.c ---- */

void http_drop_requests_of_runaways(Scripts *scripts);

/* ---- part_events.c ---- */

void part_deliver_events(Scripts *scripts, const GameEvents *events);

/* ---- tween_api.c ---- */

int tween_start(lua_State *lua);
void tween_deliver_ends(Scripts *scripts);
/* Those of the actors in `stopped`. */
void tween_cancel_stopped(Scripts *scripts);
