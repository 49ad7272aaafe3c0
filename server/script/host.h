/* What the files of this folder share. To bind a class, write its ClassApi and add that to api_list.c. */
#pragma once

#include "script/bindings.h"
#include "script/sandbox/task.h"
#include "server/script/api_list.h"
#include "server/script/scripts.h"
#include "server/script/watchdog.h"

#include <string.h>

typedef struct HttpWait {
    uint32_t request, bytes;
    ParkedThread thread;
} HttpWait;

typedef struct DataWait {
    uint32_t request;
    size_t bytes;
    ParkedThread thread;
} DataWait;

typedef struct PlayerData {
    InstanceId player;
    uint32_t session, lease; /* the second is 0 if it is not stored */
    char *claims;
    int table; /* in the registry, or 0 */
    uint64_t saved_hash;
    bool faulty; /* the log has been told that it cannot be saved */
} PlayerData;

typedef struct ScriptData {
    Array(PlayerData) players;
    Map player_places;                    /* by session */
    uint32_t turn, turns_due, items_owed; /* of autosaves */
    Array(DataRequest) requests;          /* of this tick */
    Map swaps;                            /* by a hash of the entry: the place of this tick's last */
    uint32_t last_request;
    Array(DataWait) waits;
    Map wait_places; /* by request */
    size_t waiting_bytes;
    const DataAnswer *answer; /* for the thread that is being resumed */
    Arena scratch;
} ScriptData;

/* A firing of `Players.joining`. */
typedef struct Screening {
    uint32_t request;
    int threads; /* a list of its handlers', in the registry */
    uint64_t deadline;
    bool decided;
} Screening;

typedef struct RemoteCall {
    InstanceId remote, player;
    int64_t number;
    uint64_t deadline;
    lua_State *thread; /* NULL if no handler has begun */
    int reference;     /* that holds the thread */
    bool answered;
} RemoteCall;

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
    struct Test *test; /* NULL but under `tumble test` */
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
    double clock_ms;
    ScriptData data;
    Array(Screening) screenings;
    Array(JoinVerdict) verdicts; /* of this tick */
    bool screens_joins;
    bool lost_screening; /* the last handler of `Players.joining` went with a runaway */
    Array(RemoteCall) calls;
    Map call_places;       /* by the address of the thread */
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

/* ---- data_requests.c ---- */

/* A copy that lasts until the next tick begins, as all in a request must. */
DataValue data_keep(Scripts *scripts, DataValue value);
bool data_has_room(const Scripts *scripts, Error *err);
/* Makes the request, and has the running thread go on in `then`, whose context is the top of the stack. */
int data_ask(lua_State *lua, DataRequest request, lua_KFunction then);
/* First of all in such a function. It raises if the request failed. */
DataAnswer data_take_answer(lua_State *lua, lua_KContext top);
/* One that returns the answer's value. */
int data_return_answer(lua_State *lua, int status, lua_KContext top);
void data_begin_tick(ScriptData *data);
void data_free(ScriptData *data);

/* ---- data_values.c ---- */

/* The value borrows from the Lua value, until the next call of Lua. A reason begins with the path of the key at fault.
 * Equal values have equal hashes. Keys come in the order of `pairs` only while a script runs, since none can see what
 * the engine does by itself; it then neither allocates nor raises. */
bool data_flatten(lua_State *lua, int index, DataValue *value, uint64_t *hash, Error *err);
/* For text that is no such value, the first pushes nil and the second an empty table. */
int data_push_json(lua_State *lua, const char *text);
int data_push_table(lua_State *lua, const char *text);

/* ---- game_api.c ---- */

/* Whether `game.closing` has fired and none of its handlers is waiting. */
bool game_has_closed(Scripts *scripts);

/* ---- http_api.c ---- */

void http_drop_requests_of_runaways(Scripts *scripts);
/* Lines of "name: value", as a table. */
void http_push_headers(lua_State *lua, const char *lines);

/* ---- join_api.c ---- */

void join_end_tick(Scripts *scripts);

/* ---- local_only.c ---- */

int refuse_local_only(lua_State *lua);

/* ---- part_events.c ---- */

void part_deliver_events(Scripts *scripts, const GameEvents *events);

/* ---- player_data.c ---- */

int player_get_data(lua_State *lua);
int player_set_data(lua_State *lua);
int player_get_keeps_data(lua_State *lua);
int player_get_claims(lua_State *lua);
int player_save_data(lua_State *lua);
/* At the end of each tick. */
void player_data_autosave(Scripts *scripts);
void player_data_leave(Scripts *scripts, const Player *player);

/* ---- remote_function_api.c ---- */

/* The message is valid. */
void remote_function_called(Scripts *scripts, Player *player, const RemoteFunction *remote,
                            const RemoteMessage *message);
void remote_functions_end_tick(Scripts *scripts);

/* ---- tool_api.c ---- */

int tool_equip(lua_State *lua);
int tool_unequip(lua_State *lua);
int tool_drop(lua_State *lua);
int tool_get_backpack(lua_State *lua);
void tool_give_starter_pack(Scripts *scripts, Player *player);
