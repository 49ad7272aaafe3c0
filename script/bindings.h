/* The world as scripts see it at each end: on the server, in a client's prediction, and in its LocalScripts. */
#pragma once

#include "base/arena.h"
#include "script/lines.h"
#include "script/sandbox/signal.h"
#include "script/sandbox/spatial.h"
#include "script/tweens.h"
#include "world/classes/player.h"
#include "world/classes/script.h"
#include "world/query.h"
#include "world/remote.h"
#include "world/rig/track_events.h"

typedef struct Scripts Scripts;

/* What a class has beside its properties. Classes built on it inherit these. */
typedef struct ClassApi {
    const Class *class;
    ApiType type;
} ClassApi;

/* The server adds members of its own to those named `shared_`. */
extern const ClassApi instance_api, workspace_api, model_api, part_api, terrain_api, constraint_api, shared_players_api,
    shared_player_api, shared_character_api, team_api, animator_api, animation_track_api;
extern const ApiType globals_api, shared_game_api, query_options_api, hit_api, impact_api, contact_api, tween_api;

typedef enum Deed {
    DEED_WRITE,  /* a property, an attribute or a pose */
    DEED_GOVERN, /* move it in the tree, destroy it, or change what no client's copy can have for itself */
    DEED_SIMULATE,
} Deed;

/* How one end differs from the other. The functions may be NULL. */
typedef struct ScriptsEnd {
    const ClassApi *const *class_apis; /* ends with NULL */
    const ApiType *game_api;
    /* The actors in `stopped` have ended. */
    void (*stopped)(Scripts *scripts);
    /* Makes a query see the world as that player did. */
    void (*rewind)(Scripts *scripts, const Player *player, QueryOptions *options);
    /* Is told of all output, while the thread that prints is the running one. */
    void (*overhear)(Scripts *scripts, OutputKind kind, const char *script, const char *text);
    /* The running script has made an instance. */
    void (*made)(Scripts *scripts, const Instance *instance);
    /* It has made one, or given one another parent or none. */
    void (*placed)(Scripts *scripts, const Instance *instance);
    /* The text of a file in the game's folder, to be freed; or NULL with a reason. */
    char *(*read_file)(Scripts *scripts, const char *path, Error *err);
    /* It has cloned one, with its descendants. */
    void (*cloned)(Scripts *scripts, const Instance *original, Instance *copy);
    /* These are for LocalScripts, and only an end that runs those has them. */
    /* False, with a reason, unless a script may do that to the instance. */
    bool (*may)(Scripts *scripts, const Instance *instance, Deed deed, Error *err);
    /* True if it has the property's value, which the world then lacks. It may raise. */
    bool (*read)(lua_State *lua, const Instance *instance, const Property *property, Value *value);
    /* The group for a script that no other has made. */
    uint32_t (*choose_group)(Scripts *scripts, const Script *script);
    /* Brings the poses of parts and characters up to date. */
    void (*refresh)(Scripts *scripts);
} ScriptsEnd;

enum { TAG_INSTANCE = TAG_HOST, TAG_GAME, TAG_TWEEN, TAG_INPUT, TAG_DATA_STORE, TAG_JOIN_REQUEST, TAG_TEST_CLIENT };
enum { WORK_WRITE = 20, WORK_INSTANCE = 150, WORK_VISIT = 4 };

/* What scripts have to do with one instance. All zero is nothing. */
typedef struct Record {
    int object;             /* its Lua value in the registry, or 0 */
    bool has_signals;       /* a script has asked for one */
    bool binds;             /* a module whose functions are bound to the simulation */
    bool may_be_orphan;     /* it is listed to be looked at; see orphans.c */
    bool queued;            /* in `starts` */
    uint32_t actor;         /* the run of a Script or ModuleScript; it stays when that fails or is stopped */
    uint32_t maker;         /* the actor that made it */
    uint32_t group;         /* that of its maker; or, for a script from the file, its own */
    uint32_t holder, bytes; /* the group that its memory is counted for */
    uint64_t made_tick;
} Record;

/* An actor's `user`. */
typedef struct Run {
    InstanceId script;
    int thread, result;        /* of a module, in the registry */
    InstanceId awaited;        /* the module that a module's first thread waits for */
    Array(InstanceId) modules; /* that it required */
} Run;

typedef struct PendingChange {
    InstanceId instance;
    uint32_t author;  /* an actor, or 0 */
    ChangeKind kind;  /* CHANGE_PROPERTY, CHANGE_ATTRIBUTE, or one of a tag */
    const char *name; /* interned */
} PendingChange;

typedef struct NamedGroup {
    const char *name, *script, *place;
} NamedGroup;

/* An instance that a function bound to the simulation has made in this tick. */
typedef struct Spawn {
    InstanceId id;
    uint64_t user_id; /* of the player that it was made for, or 0 */
    uint64_t kind;    /* a hash of that, its class and its name */
    uint32_t rank;    /* how many of its kind came before it */
} Spawn;

typedef struct Orphans {
    Array(InstanceId) roots; /* instances that scripts have had without a parent, and that may still have none */
    uint32_t weighed;        /* how many of them `new_bytes` and `kept_bytes` take in */
    size_t new_bytes, kept_bytes;
    uint64_t tables; /* Lua's, after the last search */
} Orphans;

struct Scripts {
    World *world;
    Instance *players; /* the parent of each Player */
    Sandbox *sandbox;
    const ScriptsEnd *end;
    struct ServerScripts *server; /* NULL in a client */
    int simulated;                /* the signal of bindToSimulation, in the registry */
    InstanceId test;              /* a Script whose first thread is kept, as a module's is */
    uint32_t only_group;          /* of all scripts, unless it is 0 */
    Array(Record *) record_pages; /* by instance index; NULL where scripts have met none, as in most of a map */
    Array(InstanceId) starts;
    Array(InstanceId) file_modules; /* the ModuleScripts that `require` has made of files; they have no parent */
    bool simulating;                /* the functions that are bound to the simulation are running */
    Array(Spawn) spawns;
    Array(PendingChange) changes;
    Map stopped; /* actors to their ActorState, until the tick ends */
    bool must_clear_up, must_tell_stopped;
    Map groups_named; /* the hashes of the collision groups that scripts have named */
    Array(NamedGroup) groups_to_review;
    Array(ScriptLine) lines;
    Orphans orphans;
    Tweens tweens;
    Array(RemoteValue) flattened; /* scratch, as is the next */
    FoundParts found;
    struct {
        float girth, reach;
    } sweep; /* of the query that is running */
    Arena tick_memory;
};

static inline Scripts *scripts_of(lua_State *lua) { return sandbox_of(lua)->def.context; }
static inline bool runs_local_scripts(const Scripts *scripts) { return scripts->end->may; }
static inline World *world_of(lua_State *lua) { return scripts_of(lua)->world; }

enum { RECORDS_PER_PAGE = 256 };

/* May be NULL instead of all zero. */
static inline Record *record_at(const Scripts *scripts, uint32_t index) {
    Record *page = index / RECORDS_PER_PAGE < scripts->record_pages.count
                       ? scripts->record_pages.items[index / RECORDS_PER_PAGE]
                       : NULL;
    return page ? &page[index % RECORDS_PER_PAGE] : NULL;
}

static inline Record *record_of(Scripts *scripts, const Instance *instance) {
    uint32_t index = instance->id.index;
    while (scripts->record_pages.count <= index / RECORDS_PER_PAGE) array_push(&scripts->record_pages, NULL);
    Record **page = &scripts->record_pages.items[index / RECORDS_PER_PAGE];
    if (!*page) *page = memory_new(RECORDS_PER_PAGE, sizeof(Record));
    return &(*page)[index % RECORDS_PER_PAGE];
}

/* ---- runtime.c ---- */

/* `scripts` comes with its `world`, `players`, `end` and `server`. Of `limits`, the limits and the seed count. */
void runtime_init(Scripts *scripts, SandboxDef limits);
void runtime_free(Scripts *scripts);
/* Renews the budgets. Must come just before that many of the world's oldest remains are collected. */
void runtime_begin_tick(Scripts *scripts, uint32_t spent_remains);
/* Starts the scripts that are due to, and clears away those that have ended. */
void runtime_settle(Scripts *scripts);
/* Calls the functions that are bound to the simulation. */
void runtime_simulate(Scripts *scripts);
/* Fires `changed`, `attributeChanged` and the signals of tags. */
void runtime_deliver_changes(Scripts *scripts);

/* ---- lines.c ---- */

void scripts_say(Scripts *scripts, ScriptLineKind kind, const char *script, const char *text);
/* A copy in valid UTF-8, which lasts until the next tick begins. */
const char *scripts_keep_for_tick(Scripts *scripts, const char *text);

/* ---- prediction_keys.c ---- */

/* The running script has made an instance. */
void prediction_keys_note(Scripts *scripts, const Instance *instance);
/* After the functions that are bound to the simulation have run. */
void prediction_keys_assign(Scripts *scripts);

/* ---- advice.c ---- */

/* The running script has named a collision group, which it has the rest of the tick to declare. NULL is none. */
void advice_note_group(lua_State *lua, const char *name);
/* At the end of a tick. It warns of each name once. */
void advice_give(Scripts *scripts);

/* ---- runs.c ---- */

/* Notes that a Script or a shared ModuleScript may have to start or end. */
void run_review(Scripts *scripts, const Instance *script);
/* Ends its run, so that it starts again. */
void run_reset(Scripts *scripts, const Instance *script);
/* The same for new source, and for the shared modules and LocalScripts that required it: a client learns of a reload by
 * this alone. */
void run_renew(Scripts *scripts, const Instance *script);
void run_start_queued(Scripts *scripts);
Run *run_new(InstanceId script);
void run_free(Scripts *scripts, Run *run);
/* Runs it until it ends or waits, unless its group has been stopped. */
void run_start(lua_State *lua, const Instance *script);
bool run_has_required(const Run *run, InstanceId module);
void run_reload(Scripts *scripts, const char *file, const char *text);
bool run_check_file(const char *file, const char *text, Error *err);
bool run_check_source(const World *world, const Instance *script, Error *err);

/* ---- modules.c ---- */

int module_require(lua_State *lua);
int module_bind_to_simulation(lua_State *lua);

/* ---- objects.c ---- */

typedef struct InstanceObject {
    uint32_t tag;
    InstanceId id;
    const Class *class;
} InstanceObject;

/* Makes each class's metatable. */
void objects_install(lua_State *lua);
/* NULL if the class has only properties. */
const ApiType *api_among(const ClassApi *const *apis, const Class *class);
/* Raises unless it is of that class and has not been destroyed. */
void *check_instance(lua_State *lua, int index, const Class *class);
/* Pushes the instance's signal and is true, if it has handlers. Without any, no Lua object is made. */
bool push_heard_signal(Scripts *scripts, const Instance *instance, const char *name);
/* Pushes a new signal in place of the one of that name, whose handlers are disconnected. The instance is at 1. */
void push_renewed_signal(lua_State *lua, const Instance *instance, const char *name);
/* Raises unless it is a Player. One may leave at any moment, so naming one who has left is no error. */
InstanceId check_player_id(lua_State *lua, int index);
/* The instance is about to be collected. */
void object_retire(Scripts *scripts, const Instance *instance);
/* Raises, with a suggestion, unless the class has such a property. */
const Property *check_property(lua_State *lua, const Instance *instance, int name_index);
/* A client's own copy of an instance can differ from the server's in its pose and in plain values that are sent. */
static inline Deed deed_of_writing(const Instance *instance, const Property *property) {
    bool is_pose = (property->flags & PROPERTY_LIVE) && class_is(instance->class, &part_class) &&
                   (property->flags & (PROPERTY_POINT | PROPERTY_DERIVED) || property->type == TYPE_QUAT);
    return is_pose || ((property->flags & PROPERTY_REPLICATED) && property->type < TYPE_REFERENCE) ? DEED_WRITE
                                                                                                   : DEED_GOVERN;
}
/* Raises unless the running script may do that to it. Returns the instance. */
void *check_may(lua_State *lua, void *instance, Deed deed);
void write_property(lua_State *lua, Instance *instance, const Property *property, int value_index);
/* Counts the instance's memory for the running script. */
void object_weigh(Scripts *scripts, const Instance *instance);
/* Brings the simulation up to date, at the running script's cost. */
void pay_for_flush(lua_State *lua);

/* ---- values.c ---- */

/* Nil for NULL. Returns 1. */
int push_instance(lua_State *lua, const Instance *instance);
/* To the list on top of the stack, which has `*count` items. */
void append_instance(lua_State *lua, const Instance *instance, lua_Integer *count);
/* A number is taken for a float, as properties are. */
int push_value(lua_State *lua, Value value);
int push_exact_value(lua_State *lua, Value value);
static inline int push_bool(lua_State *lua, bool value) { return push_value(lua, value_bool(value)); }
/* As `wanted` if it can be read so, else as what it is. It borrows from the stack, on which it may push. */
bool read_value(lua_State *lua, int index, ValueType wanted, Value *value, Error *err);
/* Raises if it has NaN or infinity, or lies beyond any world. */
Vec3 check_finite_vector(lua_State *lua, int index);
/* A CFrame, or a Vector3 with this orientation; brought within the world's bounds. */
Pose check_place(lua_State *lua, int index, Quat orientation);
/* The option of the table at `index`, which must have the type of `fallback`. It may push on the stack. */
Value typed_option(lua_State *lua, int index, const char *name, Value fallback);
/* As a new table. */
int push_fields(lua_State *lua, const Attribute *fields, size_t count);

/* ---- part_api.c ---- */

int part_move_many(lua_State *lua);

/* ---- character_api.c ---- */

/* The first argument of a method, whose call it pays for. */
struct Character *check_character(lua_State *lua);

/* ---- animation_api.c ---- */

int character_get_animator(lua_State *lua);
/* Fires their signals, and frees the list. */
void animation_deliver(Scripts *scripts, TrackEvents *events);

/* ---- orphans.c ---- */

/* It has been made, or has changed its parent. */
void orphans_note(Scripts *scripts, const Instance *instance);
/* At the start of a tick. */
void orphans_collect(Scripts *scripts);

/* ---- tween_api.c ---- */

int tween_start(lua_State *lua);
/* Moves them all, and counts the time for the scripts that began them. */
void tween_step_all(Scripts *scripts);
void tween_deliver_ends(Scripts *scripts);
/* Those of the actors in `stopped`. */
void tween_cancel_stopped(Scripts *scripts);

/* ---- remote_values.c ---- */

/* With the arguments from `first` on. It borrows from those, and lasts until the next call. */
RemoteMessage remote_message_of_arguments(lua_State *lua, InstanceId remote, int first);
/* Returns how many arguments it has pushed. The message is valid. */
int remote_push_arguments(lua_State *lua, const RemoteMessage *message);

/* ---- tags_api.c ---- */

int tags_add(lua_State *lua);
int tags_remove(lua_State *lua);
int tags_has(lua_State *lua);
int tags_find(lua_State *lua);

/* ---- instance_api.c ---- */

/* As the running script's `add` would. */
Instance *make_child(lua_State *lua, Instance *parent, const Class *class);
