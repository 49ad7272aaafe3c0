/* A Lua state that no script can escape, hang or exhaust, and that runs the same way every time.
 * This folder knows nothing of the world: it includes only base/ and Lua.
 *
 * Any Lua call may jump out of the C function that made it, so such functions own nothing that needs freeing. */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "base/random.h"
#include "script/sandbox/costs.h"

#include <lauxlib.h>
#include <lua.h>
#include <stdatomic.h>

enum {
    SANDBOX_MAX_STRING_BYTES = 16 << 20,
    SANDBOX_MAX_LINE_BYTES = 8192, /* of output; the rest is cut */
    SANDBOX_MAX_NESTING = 64,      /* of threads that resume each other */
    SANDBOX_GROUP_BUDGETS = 4,     /* what a script and those it made may spend together */
    SANDBOX_MAX_USER_VALUES = 2,
    SANDBOX_PLACE_BYTES = 96,
    SANDBOX_NAME_BYTES = 200,
};

/* Prices, in the budget's unit: one Lua instruction. */
enum { WORK_CALL = 10, WORK_THREAD = 200, WORK_LINE = 2000, BYTES_PER_WORK = 16 };

/* A script that came with the world, and all that it makes. Memory and time are counted by group. */
typedef struct ScriptGroup {
    uint32_t index;
    uint64_t work;       /* this tick */
    _Atomic uint32_t ms; /* this tick, as far as sandbox_add_time has told */
    uint32_t slow_ticks; /* in a row, that took over half the time limit */
    size_t bytes;
    bool stopped; /* its bytes no longer count against the others */
} ScriptGroup;

typedef enum ActorState {
    ACTOR_LIVE,
    ACTOR_ENDED,
    ACTOR_OVER_BUDGET,
    ACTOR_OVER_MEMORY,
    ACTOR_OVER_TIME,
    ACTOR_OVER_STACK
} ActorState;

/* One run of one script: the owner of threads and connections. */
typedef struct Actor {
    uint32_t id; /* never 0, never used again */
    ActorState state;
    ScriptGroup *group;
    uint64_t work, ns; /* this tick */
    Random random;
    int globals, sleepers, connections; /* tables in the registry, or LUA_NOREF */
    uint32_t running;                   /* its threads that are in the middle of a run */
    bool dismissed;
    void *user;
    char *name;
    char place[SANDBOX_PLACE_BYTES]; /* "file:line: " where it was stopped, or empty */
} Actor;

typedef enum OutputKind { OUTPUT_PRINT, OUTPUT_WARNING, OUTPUT_ERROR, OUTPUT_STOPPED } OutputKind;

typedef struct SandboxDef {
    uint64_t budget;   /* of each actor in each tick */
    size_t memory_cap; /* of all together */
    uint64_t seed;
    uint32_t ticks_per_second;
    void (*output)(void *context, OutputKind kind, const char *actor_name, const char *text);
    /* Called by sandbox_sweep, just before the actor is freed. */
    void (*ended)(void *context, const Actor *actor);
    void *context;
    uint64_t (*clock_ns)(void); /* times the actors; may be NULL */
    uint32_t time_limit_ms;     /* of each group in each tick; 0 for none */
    /* Errors then give other advice. Nothing calls sandbox_add_time there, so the sandbox reads `clock_ns` itself. */
    bool in_client;
} SandboxDef;

typedef struct Sleeper {
    uint64_t due, order;
    uint32_t actor, ticket;
} Sleeper;

typedef struct Sandbox {
    SandboxDef def;
    lua_State *main;
    lua_State *_Atomic thread; /* the running one, or NULL */
    Actor *actor;              /* the running one, or NULL */
    ScriptGroup *recipient;    /* holds what is allocated while no actor runs; NULL for the engine */
    uint64_t tick;
    uint32_t nesting;
    bool host_pays; /* the work of a handler that the host calls is given back when it returns */
    bool alarm;     /* something other than the budget needs sandbox_check */

    /* The clock can stop a script only at a checkpoint. They are numbered within the tick, and the numbers are the
     * same in every run, so a replay can make the same stops without a clock. */
    ScriptGroup *_Atomic timed; /* the group that time is counted for; NULL for the engine */
    uint64_t checkpoint;
    Array(uint64_t) time_stops;     /* the checkpoints of those made in this tick */
    const uint64_t *replayed_stops; /* those yet to be made, ending with 0 */
    uint64_t polled_ns;

    uint64_t switched_ns; /* when `actor` last changed */
    struct {
        uint32_t id;
        uint64_t ns;
        char name[SANDBOX_NAME_BYTES];
    } slowest;          /* the actor that has taken longest in this tick */
    ScriptCosts *costs; /* NULL unless someone looks; it changes only between ticks */

    Array(ScriptGroup *) groups; /* the first is the engine's own */
    Array(Actor *) actors;
    Map actor_places;
    IndexArray ended; /* ids that wait for the sweep */
    uint32_t last_actor;

    size_t bytes;     /* of the groups that are not stopped */
    uint64_t objects; /* tables, functions, threads and userdata ever made */
    uint64_t tables;  /* that have not been freed */
    const char *newest_object;
    size_t userdata_offsets[SANDBOX_MAX_USER_VALUES + 1];

    struct {
        size_t debt;             /* bytes allocated since the collector's last step */
        uint32_t metatables;     /* in `known_metatables`, at the last count */
        uint64_t churn, allowed; /* objects made since weak tables were last cleared, and how many may be */
    } collector;
    int known_metatables;

    Array(Sleeper) sleepers; /* a heap; cancelled ones stay until it is tidied */
    uint32_t tidy_at;
    uint64_t last_ticket;
    int environment_metatable;
    Array(int) metatables; /* by ApiType.tag */
} Sandbox;

static inline Sandbox *sandbox_of(lua_State *lua) {
    void *sandbox;
    lua_getallocf(lua, &sandbox);
    return sandbox;
}

/* ---- sandbox.c ---- */

Sandbox *sandbox_create(const SandboxDef *def);
void sandbox_destroy(Sandbox *sandbox);
/* Reports and frees the actors that have ended. Only while no script runs. */
void sandbox_sweep(Sandbox *sandbox);

/* ---- environment.c ---- */

/* Gives strings their methods, and makes the metatable of scripts' globals. */
void environment_open(Sandbox *sandbox);
/* Pushes the running actor's own globals. */
void sandbox_push_own_globals(lua_State *lua);
/* Pushes the source, compiled with the running actor's globals; or else the syntax error. `chunk` is "@file" or
 * "=name". */
bool sandbox_load(lua_State *lua, const char *chunk, const char *source, size_t length);
/* Says whether it compiles, without a sandbox. */
bool sandbox_check_syntax(const char *chunk, const char *source, Error *err);
/* Gives the running actor the functions that a module has added to `string`. */
void sandbox_import_string_methods(lua_State *lua, const Actor *module);

/* ---- budget.c ---- */

ScriptGroup *sandbox_add_group(Sandbox *sandbox);
Actor *sandbox_add_actor(Sandbox *sandbox, ScriptGroup *group, const char *name, void *user);
void sandbox_pardon_group(Sandbox *sandbox, ScriptGroup *group);
/* NULL once it has ended. */
Actor *sandbox_actor(const Sandbox *sandbox, uint32_t id);
/* From now on none of its code runs. Calls no Lua, so it is safe anywhere. */
void sandbox_end_actor(Sandbox *sandbox, Actor *actor, ActorState why);
/* Ends it once the threads that it is running have finished or begun to wait. */
void sandbox_dismiss_actor(Sandbox *sandbox, Actor *actor);
/* At the start of a tick. */
void sandbox_renew_budgets(Sandbox *sandbox);
/* Gives every group its time anew. `replayed_stops` are the `time_stops` of a recorded tick, ending with 0, or NULL. */
void sandbox_renew_time(Sandbox *sandbox, const uint64_t *replayed_stops);
/* Counts time for the group that is running. A signal handler on the sandbox's thread may call it. */
void sandbox_add_time(Sandbox *sandbox, uint32_t ms);
/* Stops the group that is being timed. */
void sandbox_stop_for_time(Sandbox *sandbox);
/* Makes it the running one, or none if it is NULL. */
void sandbox_switch_actor(Sandbox *sandbox, Actor *actor);
/* Stops whoever is over a limit, and raises if that is the running actor. */
void sandbox_check(lua_State *lua);
/* "file:line: " of the nearest line of Lua, or empty. */
void sandbox_locate(lua_State *lua, char place[SANDBOX_PLACE_BYTES]);
/* Raises an error there. */
_Noreturn void sandbox_raise(lua_State *lua, const char *format, ...) PRINTF_LIKE(2);
/* Starts counting a thread's instructions. */
void sandbox_watch(lua_State *thread);
/* Has the hook run before the running thread's next instruction. */
void sandbox_interrupt(Sandbox *sandbox);
/* Has the running thread call sandbox_check before its next instruction. */
void sandbox_sound_alarm(Sandbox *sandbox);

static inline void sandbox_checkpoint(Sandbox *sandbox) {
    const ScriptGroup *timed = atomic_load_explicit(&sandbox->timed, memory_order_relaxed);
    if (timed && (++sandbox->checkpoint == *sandbox->replayed_stops ||
                  atomic_load_explicit(&timed->ms, memory_order_relaxed) >= sandbox->def.time_limit_ms))
        sandbox_stop_for_time(sandbox);
}

/* Adds to the running actor's work. False if it is time for sandbox_check. */
static inline bool sandbox_spend(Sandbox *sandbox, uint64_t work) {
    Actor *actor = sandbox->actor;
    if (!actor) return true;
    sandbox_checkpoint(sandbox);
    actor->work += work;
    actor->group->work += work;
    return actor->work <= sandbox->def.budget && actor->group->work <= sandbox->def.budget * SANDBOX_GROUP_BUDGETS &&
           actor->state == ACTOR_LIVE && !sandbox->alarm;
}

/* A C function whose work has no small bound calls this as it goes, so that it can be stopped. It may raise. */
static inline void sandbox_charge(lua_State *lua, uint64_t work) {
    if (!sandbox_spend(sandbox_of(lua), work < UINT64_C(1) << 50 ? work : UINT64_C(1) << 50)) sandbox_check(lua);
}

/* ---- heap.c ---- */

void *sandbox_allocate(void *context, void *block, size_t old_size, size_t new_size);
/* Counts memory that a group holds outside Lua; negative gives it back. */
void sandbox_hold(Sandbox *sandbox, ScriptGroup *group, ptrdiff_t bytes);
void sandbox_probe_layout(Sandbox *sandbox);
/* Of a table, function, thread or userdata: how many such were made before it. It stands in for the address. */
uint64_t sandbox_serial(lua_State *lua, int index);
/* Kept before each thread's memory. */
typedef struct ThreadState {
    uint32_t actor;
    uint32_t ticket; /* of what it waits for; 0 for nothing. Whatever resumes it first voids the ticket. */
} ThreadState;
ThreadState *task_state(lua_State *thread);

/* ---- collector.c ---- */

/* For the engine's own use, where no script can see what vanishes. */
void sandbox_push_weak_table(lua_State *lua, const char *mode);
void collector_open(Sandbox *sandbox);
/* A script has made the table at `index` a metatable. */
void collector_note_metatable(lua_State *lua, int index);
/* Does the collector's work for what has been allocated since the last call. */
void collector_step(lua_State *lua);
/* A full collection, in which weak tables let go. */
void collector_collect(lua_State *lua);
/* At the start of a tick: clears weak tables, if it is time to. */
void collector_begin_tick(Sandbox *sandbox);
