#include "world/value.h"

#include <string.h>

const char *value_type_name(ValueType type) {
    static const char *const names[] = {
        [TYPE_NIL] = "nothing",
        [TYPE_BOOL] = "true or false",
        [TYPE_INTEGER] = "a whole number",
        [TYPE_NUMBER] = "a number",
        [TYPE_STRING] = "a string",
        [TYPE_VECTOR] = "a vector",
        [TYPE_QUAT] = "a quaternion",
        [TYPE_POSE] = "a CFrame",
        [TYPE_COLOR] = "a colour",
        [TYPE_REFERENCE] = "an instance",
        [TYPE_NUMBERS] = "a list of numbers",
        [TYPE_STRINGS] = "a list of strings",
    };
    return names[type];
}

static bool numbers_equal(NumberList a, NumberList b) {
    for (uint32_t i = 0; a.count == b.count && i < a.count; i++)
        if (a.items[i] != b.items[i]) return false;
    return a.count == b.count;
}

static bool strings_equal(StringList a, StringList b) {
    for (uint32_t i = 0; a.count == b.count && i < a.count; i++)
        if (strcmp(a.items[i], b.items[i]) != 0) return false;
    return a.count == b.count;
}

bool value_equal(Value a, Value b) {
    if (a.type != b.type) return false;
    switch (a.type) {
    case TYPE_NIL: return true;
    case TYPE_BOOL: return a.boolean == b.boolean;
    case TYPE_INTEGER: return a.integer == b.integer;
    case TYPE_NUMBER: return a.number == b.number;
    case TYPE_STRING: return strcmp(a.string, b.string) == 0;
    case TYPE_VECTOR: return vec3_equal(a.vector, b.vector);
    case TYPE_QUAT: return quat_equal(a.quat, b.quat);
    case TYPE_POSE: return pose_equal(a.pose, b.pose);
    case TYPE_COLOR: return a.color == b.color;
    case TYPE_REFERENCE: return instance_id_equal(a.reference, b.reference);
    case TYPE_NUMBERS: return numbers_equal(a.numbers, b.numbers);
    case TYPE_STRINGS: return strings_equal(a.strings, b.strings);
    }
    return false;
}

bool value_is_finite(Value value) {
    switch (value.type) {
    case TYPE_NUMBER: return isfinite(value.number);
    case TYPE_VECTOR: return vec3_is_finite(value.vector);
    case TYPE_QUAT: return isfinite(quat_dot(value.quat, value.quat));
    case TYPE_POSE:
        return vec3_is_finite(value.pose.position) &&
               isfinite(quat_dot(value.pose.orientation, value.pose.orientation));
    case TYPE_NUMBERS:
        for (uint32_t i = 0; i < value.numbers.count; i++)
            if (!isfinite(value.numbers.items[i])) return false;
        return true;
    default: return true;
    }
}
