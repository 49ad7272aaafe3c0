/* The tree of instances that server and client share. Store ids and borrow pointers: a pointer dies at world_collect.
 */
#pragma once

#include "physics/physics.h"
#include "world/schema.h"
#include "world/strings.h"

enum {
    TICKS_PER_SECOND = 60,
    WORLD_MAX_INSTANCES = 1 << 21,
    WORLD_MAX_DEPTH = 100,
    WORLD_MAX_NAME_BYTES = 100,
    WORLD_MAX_STRING_BYTES = 1 << 20,
    WORLD_MAX_ATTRIBUTES = 64,
    WORLD_MAX_ATTRIBUTE_BYTES = 4096,
};

#define TICK_SECONDS (1.0f / TICKS_PER_SECOND)
#define METERS_PER_STUD 0.28f

typedef struct AttributeList {
    uint32_t count;
    Attribute items[]; /* sorted by name */
} AttributeList;

/* Every class's struct begins with this. Read it freely; write it through the functions below. */
struct Instance {
    InstanceId id;
    const Class *class;
    const char *name;
    void *rare;
    AttributeList *attributes; /* NULL without any */
    struct Audience *audience; /* see audience.h; may be NULL */
    uint64_t age;              /* lower is older */
    /* Indices, or NO_INDEX. A `previous` link of the first in a list leads to the last. */
    uint32_t parent, first_child, next_sibling, previous_sibling, next_namesake, previous_namesake;
    uint32_t ordinal; /* 2 in "Crate#2". It stays when an earlier namesake goes. */
    uint8_t dirty;    /* effects that wait for the flush */
    bool active : 1;  /* it is `workspace`, or under it */
    bool destroyed : 1, owns_rare : 1;
    bool unsaved : 1;
    bool tagged : 1; /* see tags.h */
    bool shared;
    uint8_t replication;
};

typedef enum ChangeKind {
    CHANGE_PARENT,    /* of the top of a subtree; `active` is already up to date in all of it */
    CHANGE_DESTROYED, /* of each instance, children first, while it still has its place */
    CHANGE_PROPERTY,
    CHANGE_ATTRIBUTE,
    CHANGE_ASSEMBLY,    /* a part's root or its offset from it changed, or it jumped */
    CHANGE_PATCH,       /* a rectangle of a Terrain's `heights` or `materials`; no CHANGE_PROPERTY comes with it */
    CHANGE_AUDIENCE,    /* a player was chosen to see it, or no longer is */
    CHANGE_REWRITE,     /* a property or attribute of an owned instance was given the value that it had */
    CHANGE_TAG_ADDED,   /* the tag in `attribute` and the instance are now both in `workspace`, */
    CHANGE_TAG_REMOVED, /* or no longer are */
} ChangeKind;

/* A rectangle in a list of numbers that is read as rows of `stride`. */
typedef struct ListPatch {
    uint32_t stride, column, row, columns, rows;
} ListPatch;

typedef struct Change {
    ChangeKind kind;
    const Instance *instance;
    const Property *property;
    const char *attribute;
    ListPatch patch;
} Change;

/* Told of every edit as it happens, but not of what the step moves. It notes the change and edits nothing. */
typedef struct WorldObserver {
    void (*notice)(void *context, const World *world, const Change *change);
    void *context;
} WorldObserver;

typedef struct WorldDef {
    bool metric;
    bool flat;      /* two dimensions */
    bool simulated; /* false for a copy that only holds what it is told */
    bool never_sleep, portable;
    Jobs *jobs;
    uint64_t (*clock_ns)(void); /* times the phases of a step; may be NULL */
} WorldDef;

typedef struct RareDefaults {
    const Class *class;
    void *block;
} RareDefaults;

struct World {
    WorldDef def;
    PhysWorld *physics;            /* NULL unless simulated */
    Instance *workspace, *storage; /* they live as long as the world, and have no parent */
    Instance *players;             /* the third root; NULL in a world that nobody can join */
    char *project;                 /* the folder that paths are relative to; NULL unless it came from a file */
    struct MeshLibrary *meshes;    /* NULL without a source of meshes */
    struct Crowd *crowd;
    struct Tags *tags;
    struct Rigs *rigs;
    uint32_t terrain_points;
    uint64_t tick;            /* steps taken */
    uint64_t earlier_ticks;   /* those taken before it was saved */
    bool resumed;             /* it came from a save */
    Array(InstanceId) broken; /* the constraints that the last step broke */

    Array(InstanceId) explosions; /* those under `workspace`, and some that have left */

    Array(Instance *) instances;
    IdPool ids;
    uint64_t next_age;
    Strings strings;
    Map namesakes; /* (parent, name) to the first child of that name */
    Map ordinals;  /* (parent, name, ordinal) to the later ones */
    Array(RareDefaults) rare_defaults;
    IndexArray dirty, remains;
    Array(WorldObserver) observers;
    uint32_t marked; /* the effects of all that waits for the flush */
    bool groups_changed;
    bool loading; /* a file is being read, so no write flushes */
    /* NULL unless simulated. */
    struct Groups *groups;
    struct Assemblies *assemblies;
    struct Constraints *constraints;
    struct WeldLoads *weld_loads;
    struct Waters *waters;
};

/* ---- world.c, changes.c and flush.c ---- */

World *world_create(const WorldDef *def);
void world_free(World *world);
void world_observe(World *world, WorldObserver observer);
void world_unobserve(World *world, const void *context);
void world_notify(const World *world, Change change);
/* Queues an active instance for its class's flush. */
void world_mark(World *world, Instance *instance, uint32_t effects);
/* Brings the simulation up to date with all edits. Costs nothing without any. */
void world_flush(World *world);
/* Ends the set-up of a world: flushes, and from now on a moved anchored part travels. */
void world_prepare(World *world);
/* Flushes, and simulates one tick. */
void world_step(World *world);
/* The length of a stud in the world's units. */
static inline float world_stud(const World *world) { return world->def.metric ? METERS_PER_STUD : 1; }

/* ---- tree.c ---- */

/* It has no parent yet. NULL if the world is full. */
Instance *world_new(World *world, const Class *class, Error *err);
/* Makes it the last child of `parent`, which may be NULL. */
bool world_set_parent(World *world, Instance *instance, Instance *parent, Error *err);
/* With its descendants. Their remains stay readable until world_collect. Not for `workspace` or `storage`. */
void world_destroy(World *world, Instance *instance);
void world_collect(World *world);
/* Only the first `count` of `remains`. */
void world_collect_oldest(World *world, uint32_t count);
bool world_rename(World *world, Instance *instance, const char *name, Error *err);
/* For a copy of another tree, which has its own ordinals. */
void world_set_ordinal(World *world, Instance *instance, uint32_t ordinal);
/* After ordinals were written: puts namesakes in their order, and raises any that stands twice. */
void world_sort_namesakes(World *world);
/* The first child of that name; `next_namesake` leads to the others. */
Instance *world_find_child(const World *world, const Instance *parent, const char *name, size_t length);
/* The one with that ordinal, given the first. In constant time. */
Instance *world_find_namesake(const World *world, Instance *first, uint64_t ordinal);
bool world_is_within(const World *world, const Instance *instance, const Instance *ancestor);
/* The child of `storage` that it is, or is in; or NULL. */
const Instance *world_stored_top(const World *world, const Instance *instance);
/* The next in depth-first order below `top`, or NULL. */
Instance *world_next_descendant(const World *world, const Instance *top, const Instance *current);

static inline Instance *world_at(const World *world, uint32_t index) {
    return index == NO_INDEX ? NULL : world->instances.items[index];
}
/* Alive, or destroyed and not yet collected. */
static inline Instance *world_remains(const World *world, InstanceId id) {
    return ids_valid(&world->ids, id.index, id.generation) ? world->instances.items[id.index] : NULL;
}
/* NULL once destroyed. */
static inline Instance *world_instance(const World *world, InstanceId id) {
    Instance *instance = world_remains(world, id);
    return instance && !instance->destroyed ? instance : NULL;
}
/* NULL also if it is of another class. */
static inline void *world_instance_of(const World *world, InstanceId id, const Class *class) {
    Instance *instance = world_instance(world, id);
    return instance && class_is(instance->class, class) ? instance : NULL;
}

// NOLINTBEGIN(bugprone-macro-parentheses): declared names take no parentheses
#define world_each_child(world, child, parent)                                                                         \
    for (Instance *child = world_at(world, (parent)->first_child); child; child = world_at(world, child->next_sibling))
#define world_each_descendant(world, below, top)                                                                       \
    for (Instance *below = world_next_descendant(world, top, top); below;                                              \
         below = world_next_descendant(world, top, below))
// NOLINTEND(bugprone-macro-parentheses)

/* ---- clone.c ---- */

/* With its descendants and no parent. References within the subtree name the copies. */
Instance *world_clone(World *world, const Instance *original, Error *err);

/* ---- path.c ---- */

enum { WORLD_PATH_BYTES = WORLD_MAX_DEPTH * (WORLD_MAX_NAME_BYTES + 12) };

/* "Mill/Crate#2", from below `workspace`. Works on remains too. Returns `path`. */
const char *world_path(const World *world, const Instance *instance, char path[WORLD_PATH_BYTES]);
/* Follows such a path down from `top`. A name without "#" is the first of its namesakes. */
Instance *world_find(const World *world, const Instance *top, const char *path);

/* ---- properties.c ---- */

/* Strings and lists are borrowed from the instance. */
Value world_get(const World *world, const Instance *instance, const Property *property);
/* The one way to write: checks the type, refuses NaN, clamps, marks the effects and tells observers.
 * The reason names neither the instance nor the property. */
bool world_set(World *world, Instance *instance, const Property *property, Value value, Error *err);
/* `name` is a property of its class. */
static inline bool world_set_named(World *world, Instance *instance, const char *name, Value value, Error *err) {
    return world_set(world, instance, class_find_property(instance->class, name, NULL), value, err);
}
/* What world_set does to a value before it stores it. */
bool world_check_value(const World *world, const Property *property, Value *value, Error *err);
/* For a class's own code: the instance's own copy of its rare block. */
void *world_own_rare(Instance *instance);
void world_properties_init(World *world, Instance *instance);
void world_properties_release(World *world, Instance *instance);

/* ---- attributes.c ---- */

Value world_get_attribute(const Instance *instance, const char *name);
bool world_check_attribute(const char *name, Value value, Error *err);
/* Nil removes it. Lists and quaternions are refused. */
bool world_set_attribute(World *world, Instance *instance, const char *name, Value value, Error *err);
void world_attributes_release(World *world, Instance *instance);
