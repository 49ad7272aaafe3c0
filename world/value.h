/* What a property or attribute can hold. */
#pragma once

#include "base/array.h"
#include "base/vec.h"

#include <stdint.h>

/* An all-zero id names nothing. */
typedef struct InstanceId {
    uint32_t index, generation;
} InstanceId;

#define NO_INSTANCE ((InstanceId){0, 0})

static inline bool instance_id_equal(InstanceId a, InstanceId b) {
    return a.index == b.index && a.generation == b.generation;
}
/* As the `user` value of something in the physics world. */
static inline uint64_t instance_id_pack(InstanceId id) { return (uint64_t)id.generation << 32 | id.index; }
static inline InstanceId instance_id_unpack(uint64_t bits) {
    return (InstanceId){(uint32_t)bits, (uint32_t)(bits >> 32)};
}

typedef Array(InstanceId) InstanceIds;

/* The rest keep their order. */
static inline void instance_ids_remove(InstanceIds *ids, InstanceId removed) {
    uint32_t kept = 0;
    array_each(const InstanceId, id, ids)
        if (!instance_id_equal(*id, removed)) ids->items[kept++] = *id;
    ids->count = kept;
}

/* After each: how an instance stores a property of that type. */
typedef enum ValueType {
    TYPE_NIL,
    TYPE_BOOL,      /* bool */
    TYPE_INTEGER,   /* uint32_t */
    TYPE_NUMBER,    /* float */
    TYPE_STRING,    /* interned const char *; or, in a row with choices, a uint8_t index */
    TYPE_VECTOR,    /* Vec3 */
    TYPE_QUAT,      /* Quat */
    TYPE_POSE,      /* Pose */
    TYPE_COLOR,     /* uint32_t, 0xRRGGBB */
    TYPE_REFERENCE, /* InstanceId; reads as nil once that is destroyed */
    TYPE_NUMBERS,   /* NumberList, owned */
    TYPE_STRINGS,   /* StringList, owned, of interned strings */
} ValueType;

typedef struct NumberList {
    const float *items;
    uint32_t count;
} NumberList;
typedef struct StringList {
    const char *const *items;
    uint32_t count;
} StringList;

/* Borrows its strings and lists. */
typedef struct Value {
    ValueType type;
    union {
        bool boolean;
        int64_t integer;
        double number;
        const char *string;
        Vec3 vector;
        Quat quat;
        Pose pose;
        uint32_t color;
        InstanceId reference;
        NumberList numbers;
        StringList strings;
    };
} Value;

#define VALUE_NIL ((Value){.type = TYPE_NIL})

static inline Value value_bool(bool x) { return (Value){TYPE_BOOL, .boolean = x}; }
static inline Value value_integer(int64_t x) { return (Value){TYPE_INTEGER, .integer = x}; }
static inline Value value_number(double x) { return (Value){TYPE_NUMBER, .number = x}; }
static inline Value value_string(const char *x) { return (Value){TYPE_STRING, .string = x}; }
static inline Value value_vector(Vec3 x) { return (Value){TYPE_VECTOR, .vector = x}; }
static inline Value value_quat(Quat x) { return (Value){TYPE_QUAT, .quat = x}; }
static inline Value value_pose(Pose x) { return (Value){TYPE_POSE, .pose = x}; }
static inline Value value_color(uint32_t x) { return (Value){TYPE_COLOR, .color = x}; }
static inline Value value_reference(InstanceId x) { return (Value){TYPE_REFERENCE, .reference = x}; }

/* With its article, for messages: "a number". */
const char *value_type_name(ValueType type);
bool value_equal(Value a, Value b);
bool value_is_finite(Value value);
