/* Classes and their properties. Each is declared once, for the loader, the wire format, scripts and the reference. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/suggest.h"
#include "physics/physics.h"
#include "world/value.h"

#include <stddef.h>

typedef struct World World;
typedef struct Instance Instance;
typedef struct Class Class;

enum {
    PROPERTY_REPLICATED = 1 << 0,
    PROPERTY_READ_ONLY = 1 << 1,
    PROPERTY_DERIVED = 1 << 2,       /* another view of other properties: never saved or cloned */
    PROPERTY_LIVE = 1 << 3,          /* comes from the simulation: call world_flush before reading it */
    PROPERTY_METRIC = 1 << 4,        /* `metric` is its default in a world of meters */
    PROPERTY_OR_NUMBER = 1 << 5,     /* a vector that also takes a number, which points down */
    PROPERTY_FILE_ONLY = 1 << 6,     /* fixed once the world is loaded */
    PROPERTY_PATH = 1 << 7,          /* a file: written relative to its world file, held relative to the project */
    PROPERTY_POINT = 1 << 8,         /* a point in world space, which an Include moves */
    PROPERTY_TURNS = 1 << 9,         /* a direction or rotation in world space, which an Include turns */
    PROPERTY_POSITIVE = 1 << 10,     /* a file that gives less than 0 is refused */
    PROPERTY_CAP = 1 << 11,          /* infinity stands for its greatest value */
    PROPERTY_OR_CHARACTER = 1 << 12, /* a reference that may name a Character in place of its `target` */
    PROPERTY_READING = PROPERTY_LIVE | PROPERTY_DERIVED | PROPERTY_READ_ONLY, /* a measurement */
};

typedef struct Property {
    const char *name;
    ValueType type;
    uint16_t offset;
    uint16_t flags;
    bool rare;                  /* the field lies in `Instance.rare`, which instances share until they write to it */
    uint32_t effects;           /* the class's own bits, of the low eight, given to world_mark after a write */
    Value initial, metric;      /* their `type` is left out */
    double low, high;           /* numbers and components are clamped to these; both 0 for no range */
    double metric_high;         /* replaces `high` in a world of meters, unless it is 0 */
    const char *const *choices; /* ends with NULL */
    const Class *target;        /* what a reference may name; NULL for anything */
    /* In place of the field at `offset`, which still gets the default if there is one. `set` gets a checked, clamped
     * value, and may still refuse it. */
    Value (*get)(const World *world, const Instance *instance);
    bool (*set)(World *world, Instance *instance, Value value, Error *err);
    /* For a property that reads as something worked out until it is written: whether it has been. */
    bool (*is_set)(const Instance *instance);
    const char *doc;
} Property;

/* How a property begins. */
#define FIELD(property_name, property_type, Struct, member)                                                            \
    .name = (property_name), .type = (property_type), .offset = offsetof(Struct, member)
#define RARE_FIELD(name, type, Struct, member) FIELD(name, type, Struct, member), .rare = true
#define COMPUTED(property_name, property_type, getter, setter)                                                         \
    .name = (property_name), .type = (property_type), .get = (getter), .set = (setter)
#define RANGE(least, most) .low = (least), .high = (most)
#define PROPERTIES(list) .properties = (list), .property_count = COUNT_OF(list)

enum {
    CLASS_ABSTRACT = 1 << 0,    /* only a base for others */
    CLASS_BUILT_IN = 1 << 1,    /* made by the engine: not by files, Instance.new or clone */
    CLASS_SERVER_ONLY = 1 << 2, /* never sent to clients */
    CLASS_CHARACTER = 1 << 3,   /* these three tell a Character, its proxy and a Tool to code that lies below them */
    CLASS_PROXY = 1 << 4,
    CLASS_TOOL = 1 << 5,
};

/* All other effects are a class's own. */
#define EFFECT_RENAMED (UINT32_C(1) << 7)
#define EFFECT_JOINING (UINT32_C(1) << 6) /* to be flushed before a part's pose or velocity is written */
#define EFFECT_REPARENTED (UINT32_C(1) << 5)

typedef struct Attribute {
    const char *name;
    Value value;
} Attribute;

/* A key that only world files have, whose value is an object of plain values: "generate": {"seed": 7}. */
typedef struct FileKey {
    const char *name;
    const char *const *fields; /* the keys that it may hold; ends with NULL */
    /* Runs after the properties are set. `values` follows `fields`, with nil for those left out. */
    bool (*read)(World *world, Instance *instance, const Value *values, Error *err);
    const char *doc;
} FileKey;

enum { FILE_KEY_MAX_FIELDS = 16 };

/* A class has its base's properties first, and its struct begins with its base's. Hooks of bases run first. */
struct Class {
    const char *name;
    const Class *base;
    uint32_t size, rare_size; /* `rare_size` is inherited if 0 */
    uint32_t flags;
    const Property *properties;
    uint32_t property_count;
    /* It is new, and its properties hold their defaults. Not inherited. */
    void (*create)(World *world, Instance *instance);
    /* A checked value is about to be written to any of its properties. False refuses it. Not inherited. */
    bool (*admit)(World *world, Instance *instance, const Property *property, Value value, Error *err);
    /* It came under `workspace`, or is about to leave. */
    void (*activate)(World *world, Instance *instance);
    void (*deactivate)(World *world, Instance *instance);
    /* Brings the simulation up to date with the effects marked on an active instance. */
    void (*flush)(World *world, Instance *instance, uint32_t effects);
    /* Frees what it owns beside its properties. */
    void (*release)(World *world, Instance *instance);
    /* A kind of Part may replace the shape that its properties give. Its mass follows from the new shape's volume. */
    void (*shape)(const Instance *instance, PhysShape *shape);
    /* A world file sets properties in their order here, then these keys, which end with an empty one. Not inherited. */
    const FileKey *file_keys;
    /* All that a file says of it has been set, but for references. False refuses the file. */
    bool (*loaded)(World *world, Instance *instance, Error *err);
    /* False, with a warning, if an active instance is allowed but probably not what was meant. */
    bool (*advise)(const World *world, const Instance *instance, Error *warning);
    const char *doc;
};

enum { CLASS_MAX_PROPERTIES = 64 };

/* Ends with NULL. */
extern const Class *const world_classes[];

/* The finders fill `suggestion`, which may be NULL, when they return NULL. */
const Class *class_find(const char *name, Suggestion *suggestion);
bool class_is(const Class *class, const Class *ancestor);
uint32_t class_property_count(const Class *class);
const Property *class_property(const Class *class, uint32_t index);
uint32_t class_property_index(const Class *class, const Property *property);
const Property *class_find_property(const Class *class, const char *name, Suggestion *suggestion);
Value property_default(const Property *property, bool metric);
static inline double property_high(const Property *property, bool metric) {
    return metric && property->metric_high ? property->metric_high : property->high;
}
/* Whether a clone or a saved file carries this property of the instance. */
static inline bool property_is_stored(const Property *property, const Instance *instance) {
    if (property->flags & (PROPERTY_DERIVED | PROPERTY_READ_ONLY)) return false;
    return !property->is_set || property->is_set(instance);
}
/* -1 if `name` is not one of the property's choices. */
int property_choice_index(const Property *property, const char *name);
