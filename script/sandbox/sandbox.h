/* A Lua state that no script can escape, hang or exhaust, and that runs the same way every time.
 * This folder knows nothing of the world: it includes only base/ and Lua.
 *
 * Any Lua call may jump out of the C function that made it, so such functions own nothing that needs freeing. */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "base/random.h"

#include <lauxlib.h>
#include <lua.h>

enum {
    SANDBOX_MAX_STRING_BYTES = 16 << 20,
    SANDBOX_MAX_LINE_BYTES = 8192, /* of output; the rest is cut */
    SANDBOX_MAX_NESTING = 64,      /* of threads that resume each other */
    SANDBOX_FAMILY_BUDGETS = 4,    /* what a script and those it made may spend together */
    SANDBOX_MAX_USER_VALUES = 2,
    SANDBOX_PLACE_BYTES = 96,
    SANDBOX_NAME_BYTES = 200,
};

/* Prices, in the budget's unit: one Lua instruction. */
enum { WORK_CALL = 10, WORK_THREAD = 200, WORK_LINE = 2000, BYTES_PER_WORK = 16 };

/* A script that came with the world, and all that it makes. Memory is counted by family. */
typedef struct Family {
    uint32_t index;
    uint64_t work; /* this tick */
    size_t bytes;
    bool stopped; /* its bytes no longer count against the others */
} Family;

typedef enum ActorState { ACTOR_LIVE, ACTOR_ENDED, ACTOR_OVER_BUDGET, ACTOR_OVER_MEMORY } ActorState;

/* One run of one script: the owner of threads and connections. */
typedef struct Actor {
    uint32_t id; /* never 0, never used again */
    ActorState state;
    Family *family;
    uint64_t work, ns; /* this tick */
    Random random;
    int sleepers, connections; /* tables in the registry */
    uint32_t running;          /* its threads that are in the middle of a run */
    bool dismissed;
    void *user;
    char *name;
    char place[SANDBOX_PLACE_BYTES]; /* "file:line: " where it was stopped, or empty */
} Actor;

typedef enum OutputKind { OUTPUT_PRINT, OUTPUT_ERROR, OUTPUT_STOPPED } OutputKind;

typedef struct SandboxDef {
    uint64_t budget;   /* of each actor in each tick */
    size_t memory_cap; /* of all together */
    uint64_t seed;
    uint32_t ticks_per_second;
    void (*output)(void *context, OutputKind kind, const char *actor_name, const char *text);
    /* Called by sandbox_sweep, just before the actor is freed. */
    void (*ended)(void *context, const Actor *actor);
    void *context;
    uint64_t (*clock_ns)(void); /* times the actors, for the log alone; may be NULL */
    bool in_client;             /* errors then give other advice */
} SandboxDef;

typedef struct Sleeper {
    uint64_t due, order;
    uint32_t actor, ticket;
} Sleeper;

typedef struct Sandbox {
    SandboxDef def;
    lua_State *main;
    lua_State *thread; /* the running one, or NULL */
    Actor *actor;      /* the running one, or NULL */
    Family *recipient; /* holds what is allocated while no actor runs; NULL for the engine */
    uint64_t tick;
    uint32_t nesting;
    bool host_pays; /* the work of a handler that the host calls is given back when it returns */
    bool alarm;     /* something other than the budget needs sandbox_check */

    uint64_t switched_ns; /* when `actor` last changed */
    struct {
        uint32_t id;
        uint64_t ns;
        char name[SANDBOX_NAME_BYTES];
    } slowest; /* the actor that has taken longest in this tick */

    Array(Family *) families; /* the first is the engine's own */
    Array(Actor *) actors;
    Map actor_places;
    IndexArray ended; /* ids that wait for the sweep */
    uint32_t last_actor;

    size_t bytes;     /* of the families that are not stopped */
    uint64_t objects; /* tables, functions, threads and userdata ever made */
    const char *newest_object;
    size_t userdata_offsets[SANDBOX_MAX_USER_VALUES + 1];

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
/* Pushes the table that every script's globals are copied from. */
void sandbox_push_globals(lua_State *lua);
/* Pushes the compiled source and, above it, its own globals; or else only the syntax error. `chunk` is "@file" or
 * "=name". */
bool sandbox_load(lua_State *lua, const char *chunk, const char *source, size_t length);
/* Says whether it compiles, without a sandbox. */
bool sandbox_check_syntax(const char *chunk, const char *source, Error *err);
/* "file:line: " of the nearest line of Lua, or empty. */
void sandbox_locate(lua_State *lua, char place[SANDBOX_PLACE_BYTES]);
/* Raises an error there. */
_Noreturn void sandbox_raise(lua_State *lua, const char *format, ...) PRINTF_LIKE(2);

/* ---- budget.c ---- */

Family *sandbox_add_family(Sandbox *sandbox);
Actor *sandbox_add_actor(Sandbox *sandbox, Family *family, const char *name, void *user);
void sandbox_pardon_family(Sandbox *sandbox, Family *family);
/* NULL once it has ended. */
Actor *sandbox_actor(const Sandbox *sandbox, uint32_t id);
/* From now on none of its code runs. Calls no Lua, so it is safe anywhere. */
void sandbox_end_actor(Sandbox *sandbox, Actor *actor, ActorState why);
/* Ends it once the threads that it is running have finished or begun to wait. */
void sandbox_dismiss_actor(Sandbox *sandbox, Actor *actor);
/* Reports and frees the actors that have ended. Only while no script runs. */
void sandbox_sweep(Sandbox *sandbox);
void sandbox_renew_budgets(Sandbox *sandbox);
/* Makes it the running one, or none if it is NULL. */
void sandbox_switch_actor(Sandbox *sandbox, Actor *actor);
/* Stops whoever is over a limit, and raises if that is the running actor. */
void sandbox_check(lua_State *lua);
/* Starts counting a thread's instructions. */
void sandbox_watch(lua_State *thread);
/* Has the running thread's next instruction priced. */
void sandbox_sample_soon(Sandbox *sandbox);
/* Has the running thread call sandbox_check before its next instruction. */
void sandbox_sound_alarm(Sandbox *sandbox);

/* Adds to the running actor's work. False if it is time for sandbox_check. */
static inline bool sandbox_spend(Sandbox *sandbox, uint64_t work) {
    Actor *actor = sandbox->actor;
    if (!actor) return true;
    actor->work += work;
    actor->family->work += work;
    return actor->work <= sandbox->def.budget && actor->family->work <= sandbox->def.budget * SANDBOX_FAMILY_BUDGETS &&
           actor->state == ACTOR_LIVE && !sandbox->alarm;
}

/* Every C function that scripts can call pays with this for what it does. It may raise. */
static inline void sandbox_charge(lua_State *lua, uint64_t work) {
    if (!sandbox_spend(sandbox_of(lua), work < UINT64_C(1) << 50 ? work : UINT64_C(1) << 50)) sandbox_check(lua);
}

/* ---- heap.c ---- */

void *sandbox_allocate(void *context, void *block, size_t old_size, size_t new_size);
/* Counts memory that a family holds outside Lua; negative gives it back. */
void sandbox_hold(Sandbox *sandbox, Family *family, ptrdiff_t bytes);
void sandbox_probe_layout(Sandbox *sandbox);
/* Of a table, function, thread or userdata: how many such were made before it. It stands in for the address. */
uint64_t sandbox_serial(lua_State *lua, int index);
/* How many slots a walk over the table visits, in use or not. */
size_t sandbox_table_slots(lua_State *lua, int index);

typedef struct Comparison {
    int left, right; /* places on the stack; 0 if there is no comparison */
    bool ordered;    /* < or <=, and not == */
} Comparison;

/* Within the count hook: what the instruction that is about to run compares. */
Comparison sandbox_next_comparison(const lua_Debug *frame);
/* In budget.c. It is 0 unless both are strings. */
uint64_t sandbox_comparison_price(lua_State *lua, Comparison next);
