#include "proto/check.h"

#include "base/hash.h"

#include <string.h>

static uint64_t add(uint64_t hash, uint64_t value) { return hash_mix(hash ^ value); }
static uint64_t add_text(uint64_t hash, const char *text) { return hash_bytes(hash, text, strlen(text) + 1); }

/* Adding 0 makes the two zeros one. */
static uint64_t add_number(uint64_t hash, double number) {
    union {
        double number;
        uint64_t bits;
    } value = {number + 0.0};
    return add(hash, value.bits);
}

static uint64_t add_vector(uint64_t hash, Vec3 v) { return add_number(add_number(add_number(hash, v.x), v.y), v.z); }
static uint64_t add_quat(uint64_t hash, Quat q) { return add_number(add_vector(hash, vec3(q.x, q.y, q.z)), q.w); }
static uint64_t add_pose(uint64_t hash, Pose pose) {
    return add_quat(add_vector(hash, pose.position), pose.orientation);
}

uint32_t check_hash_pose(Pose pose) { return (uint32_t)add_pose(HASH_START, pose); }

uint32_t check_hash_instance(InstanceId id, uint32_t class, uint32_t parent, uint32_t ordinal, const Place *place) {
    uint64_t hash = add(add(add(add(HASH_START, instance_id_pack(id)), class), parent), ordinal);
    if (place->kind == PLACE_BODY) hash = add(hash, place->slot);
    if (place->kind == PLACE_WELDED) hash = add(hash, instance_id_pack(place->root));
    if (place->kind == PLACE_FIXED || place->kind == PLACE_WELDED) hash = add_pose(hash, place->pose);
    return (uint32_t)hash;
}

uint32_t check_hash_value(uint32_t index, const char *name, Value value) {
    uint64_t hash = add_text(add(HASH_START, index), name);
    switch (value.type) {
    case TYPE_NIL:
    case TYPE_REFERENCE: return 0;
    case TYPE_BOOL: hash = add(hash, value.boolean); break;
    case TYPE_INTEGER: hash = add(hash, (uint64_t)value.integer); break;
    case TYPE_NUMBER: hash = add_number(hash, value.number); break;
    case TYPE_STRING: hash = add_text(hash, value.string); break;
    case TYPE_VECTOR: hash = add_vector(hash, value.vector); break;
    case TYPE_QUAT: hash = add_quat(hash, value.quat); break;
    case TYPE_POSE: hash = add_pose(hash, value.pose); break;
    case TYPE_COLOR: hash = add(hash, value.color); break;
    case TYPE_NUMBERS:
        for (uint32_t i = 0; i < value.numbers.count; i++) hash = add_number(hash, value.numbers.items[i]);
        break;
    case TYPE_STRINGS:
        for (uint32_t i = 0; i < value.strings.count; i++) hash = add_text(hash, value.strings.items[i]);
        break;
    }
    return (uint32_t)add(hash, value.type);
}
