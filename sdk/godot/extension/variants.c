#include "sdk/godot/extension/variants.h"

#include "base/utf8.h"

#include "base/rotation.h"

#define TYPE(name) GDEXTENSION_VARIANT_TYPE_##name
enum { MAX_DEPTH = 64, MAX_VALUES = 4096 }; /* of a message; an Array may hold itself */

/* Written once, as Godot loads the extension. Its callbacks carry no context that could hold this. */
static struct {
    GDExtensionInterfaceGetVariantFromTypeConstructor wrapper_of;
    GDExtensionInterfaceGetVariantGetInternalPtrFunc opener_of;
    GDExtensionInterfaceVariantGetPtrDestructor destructor_of;
    GDExtensionInterfaceVariantConstruct construct;
    GDExtensionInterfaceVariantDestroy destroy;
    GDExtensionInterfaceVariantGetType type_of;
    GDExtensionInterfaceVariantCall call;
    GDExtensionInterfaceVariantGet get;
    GDExtensionInterfaceVariantSet set;
    GDExtensionInterfaceStringNewWithUtf8CharsAndLen2 new_string;
    GDExtensionInterfaceStringToUtf8Chars write_string;
    GDExtensionInterfaceStringNameNewWithLatin1Chars new_name;
    GDExtensionInterfacePackedFloat32ArrayOperatorIndex float_at;
    GDExtensionInterfacePackedByteArrayOperatorIndex byte_at;
    void *append, *resize, *size, *keys;
} godot;

#define FIND(member, name) (godot.member = (__typeof__(godot.member))(void (*)(void))find(name))

void *variant_name(const char *text) {
    void *name;
    godot.new_name((GDExtensionUninitializedStringNamePtr)&name, text, true);
    return name;
}

void variants_start(GDExtensionInterfaceGetProcAddress find) {
    FIND(wrapper_of, "get_variant_from_type_constructor");
    FIND(opener_of, "variant_get_ptr_internal_getter");
    FIND(destructor_of, "variant_get_ptr_destructor");
    FIND(construct, "variant_construct");
    FIND(destroy, "variant_destroy");
    FIND(type_of, "variant_get_type");
    FIND(call, "variant_call");
    FIND(get, "variant_get");
    FIND(set, "variant_set");
    FIND(new_string, "string_new_with_utf8_chars_and_len2");
    FIND(write_string, "string_to_utf8_chars");
    FIND(new_name, "string_name_new_with_latin1_chars");
    FIND(float_at, "packed_float32_array_operator_index");
    FIND(byte_at, "packed_byte_array_operator_index");
    godot.append = variant_name("append"), godot.resize = variant_name("resize");
    godot.size = variant_name("size"), godot.keys = variant_name("keys");
}

static Variant wrap(GDExtensionVariantType type, const void *contents) {
    Variant variant;
    godot.wrapper_of(type)(&variant, (void *)contents);
    return variant;
}

static void *contents_of(const Variant *variant) { return godot.opener_of(godot.type_of(variant))((Variant *)variant); }

/* `argument` may be NULL. */
static Variant call_method(const Variant *on, void *name, const Variant *argument) {
    Variant result;
    GDExtensionConstVariantPtr arguments[] = {argument};
    godot.call((Variant *)on, (GDExtensionConstStringNamePtr)&name, arguments, argument != NULL, &result,
               &(GDExtensionCallError){0});
    return result;
}

Variant variant_new(GDExtensionVariantType type) {
    Variant variant;
    godot.construct(type, &variant, NULL, 0, &(GDExtensionCallError){0});
    return variant;
}

void variant_free(Variant variant) { godot.destroy(&variant); }

void variant_put(Variant *dictionary, Variant key, Variant value) {
    godot.set(dictionary, &key, &value, &(GDExtensionBool){0});
    variant_free(key);
    variant_free(value);
}

void variant_append(Variant *array, Variant item) {
    variant_free(call_method(array, godot.append, &item));
    variant_free(item);
}

Variant variant_of_integer(int64_t integer) { return wrap(TYPE(INT), &integer); }
Variant variant_of_number(double number) { return wrap(TYPE(FLOAT), &number); }
Variant variant_of_pair(const float *two) { return wrap(TYPE(VECTOR2), two); }
Variant variant_of_vector(const float *three) { return wrap(TYPE(VECTOR3), three); }

Variant variant_of_text(const char *text) {
    void *string;
    godot.new_string((GDExtensionUninitializedStringPtr)&string, text ? text : "",
                     text ? (GDExtensionInt)strlen(text) : 0);
    Variant variant = wrap(TYPE(STRING), (const void *)&string);
    godot.destructor_of(TYPE(STRING))((void *)&string);
    return variant;
}

/* A Transform3D is the rows of its basis, and then its origin. */
typedef struct Transform {
    Mat3 rows;
    Vec3 origin;
} Transform;

Variant variant_of_pose(const TumblePose *pose) {
    Pose own;
    memcpy(&own, pose, sizeof own);
    return wrap(TYPE(TRANSFORM3D), &(Transform){mat3_transposed(mat3_from_quat(own.orientation)), own.position});
}

Variant variant_of_floats(const float *floats, uint32_t count) {
    Variant array = variant_new(TYPE(PACKED_FLOAT32_ARRAY)), size = variant_of_integer(count);
    call_method(&array, godot.resize, &size);
    if (count) memcpy(godot.float_at(contents_of(&array), 0), floats, count * sizeof *floats);
    return array;
}

/* A String holds neither a zero nor what is not UTF-8. */
static Variant variant_of_string(const char *text, uint32_t count) {
    if (strlen(text) == count && utf8_is_valid(text)) return variant_of_text(text);
    Variant array = variant_new(TYPE(PACKED_BYTE_ARRAY)), size = variant_of_integer(count);
    call_method(&array, godot.resize, &size);
    memcpy(godot.byte_at(contents_of(&array), 0), text, count);
    return array;
}

Variant variant_of_any(const TumbleValue *value) {
    uint32_t rgb = (uint32_t)value->integer;
    TumblePose pose;
    switch (value->type) {
    case TUMBLE_BOOL: return wrap(TYPE(BOOL), &(GDExtensionBool){value->integer != 0});
    case TUMBLE_INTEGER: return variant_of_integer(value->integer);
    case TUMBLE_NUMBER: return variant_of_number(value->number);
    case TUMBLE_STRING: return variant_of_string(value->text, value->count);
    case TUMBLE_VECTOR: return variant_of_vector(value->floats);
    case TUMBLE_QUATERNION: return wrap(TYPE(QUATERNION), value->floats);
    case TUMBLE_POSE: return memcpy(&pose, value->floats, sizeof pose), variant_of_pose(&pose);
    case TUMBLE_COLOR:
        return wrap(TYPE(COLOR), (float[]){(float)(rgb >> 16 & 255) / 255, (float)(rgb >> 8 & 255) / 255,
                                           (float)(rgb & 255) / 255, 1});
    case TUMBLE_REFERENCE: return wrap(TYPE(VECTOR2I), &value->instance);
    case TUMBLE_NUMBERS: return variant_of_floats(value->numbers, value->count);
    case TUMBLE_STRINGS: {
        Variant all = variant_new(TYPE(PACKED_STRING_ARRAY));
        for (uint32_t i = 0; i < value->count; i++) variant_append(&all, variant_of_text(value->texts[i]));
        return all;
    }
    default: return VARIANT_NIL;
    }
}

/* ---- Arguments ---- */

static const Variant nothing;

const Variant *call_argument(const Call *call, int index) {
    return index < call->count ? call->arguments[index] : &nothing;
}
void *call_take(Call *call, size_t count, size_t size) { return arena_take_zeroed(&call->memory, count + 1, size); }

void call_end(Call *call) {
    array_each(Variant *, held, &call->held) variant_free(**held);
    array_free(&call->held);
    arena_free(&call->memory);
}

static const Variant *hold(Call *call, Variant variant) {
    array_push(&call->held, call_take(call, 1, sizeof variant));
    *array_last(&call->held) = variant;
    return array_last(&call->held);
}

static const Variant *item_of(Call *call, const Variant *all, const Variant *key) {
    Variant item = VARIANT_NIL;
    GDExtensionBool found = false;
    godot.get(all, key, &item, &found);
    return found ? hold(call, item) : &nothing;
}

static const Variant *item_at(Call *call, const Variant *array, int64_t index) {
    Variant key = variant_of_integer(index);
    return item_of(call, array, &key);
}

static bool is_of(Call *call, const Variant *given, GDExtensionVariantType type) {
    call->failed |= godot.type_of(given) != type && godot.type_of(given) != TYPE(NIL);
    return godot.type_of(given) == type;
}

static void read_contents(Call *call, const Variant *given, GDExtensionVariantType type, void *to, size_t size) {
    is_of(call, given, type) ? memcpy(to, contents_of(given), size) : memset(to, 0, size);
}

const Variant *read_member(Call *call, const Variant *dictionary, const char *key) {
    return is_of(call, dictionary, TYPE(DICTIONARY)) ? item_of(call, dictionary, hold(call, variant_of_text(key)))
                                                     : &nothing;
}

int64_t read_integer(Call *call, const Variant *given) {
    if (godot.type_of(given) == TYPE(BOOL)) return *(const GDExtensionBool *)contents_of(given);
    return is_of(call, given, TYPE(INT)) ? *(const int64_t *)contents_of(given) : 0;
}

double read_number(Call *call, const Variant *given) {
    return godot.type_of(given) == TYPE(FLOAT) ? *(const double *)contents_of(given)
                                               : (double)read_integer(call, given);
}

const char *read_text(Call *call, const Variant *given) {
    if (godot.type_of(given) == TYPE(STRING_NAME)) {
        Variant string;
        godot.construct(TYPE(STRING), &string, (GDExtensionConstVariantPtr[]){given}, 1, &(GDExtensionCallError){0});
        given = hold(call, string);
    }
    if (!is_of(call, given, TYPE(STRING))) return NULL;
    GDExtensionInt length = godot.write_string(contents_of(given), NULL, 0);
    char *text = call_take(call, (size_t)length, 1);
    godot.write_string(contents_of(given), text, length);
    return text;
}

void read_pair(Call *call, const Variant *given, float *two) {
    read_contents(call, given, TYPE(VECTOR2), two, sizeof(float[2]));
}
void read_vector(Call *call, const Variant *given, float *three) {
    read_contents(call, given, TYPE(VECTOR3), three, sizeof(float[3]));
}
void read_color(Call *call, const Variant *given, float *four) {
    read_contents(call, given, TYPE(COLOR), four, sizeof(float[4]));
}

/* Any scale is left out. */
TumblePose read_pose(Call *call, const Variant *given) {
    Transform transform = {mat3_diagonal(vec3_splat(1))};
    if (is_of(call, given, TYPE(TRANSFORM3D))) memcpy(&transform, contents_of(given), sizeof transform);
    Mat3 axes = mat3_transposed(transform.rows);
    Pose own = {transform.origin,
                quat_unit(quat_from_mat3((Mat3){vec3_unit(axes.x), vec3_unit(axes.y), vec3_unit(axes.z)}))};
    TumblePose pose;
    memcpy(&pose, &own, sizeof pose);
    return pose;
}

TumbleValue read_any(Call *call, const Variant *given) {
    TumbleValue value = {0};
    TumblePose pose;
    switch (godot.type_of(given)) {
    case TYPE(NIL): return value;
    case TYPE(BOOL): return (TumbleValue){TUMBLE_BOOL, .integer = read_integer(call, given)};
    case TYPE(INT): return (TumbleValue){TUMBLE_INTEGER, .integer = read_integer(call, given)};
    case TYPE(FLOAT): return (TumbleValue){TUMBLE_NUMBER, .number = read_number(call, given)};
    case TYPE(VECTOR3): return value.type = TUMBLE_VECTOR, read_vector(call, given, value.floats), value;
    case TYPE(QUATERNION):
        return value.type = TUMBLE_QUATERNION, memcpy(value.floats, contents_of(given), sizeof(Quat)), value;
    case TYPE(VECTOR2I):
        return value.type = TUMBLE_REFERENCE, memcpy(&value.instance, contents_of(given), sizeof(TumbleId)), value;
    case TYPE(TRANSFORM3D):
        return value.type = TUMBLE_POSE, pose = read_pose(call, given), memcpy(value.floats, &pose, sizeof pose), value;
    case TYPE(COLOR):
        for (int i = 0; i < 3; i++)
            value.integer = value.integer << 8 | lroundf(255 * clamp_f(((const float *)contents_of(given))[i], 0, 1));
        return value.type = TUMBLE_COLOR, value;
    case TYPE(PACKED_BYTE_ARRAY): {
        value.count = (uint32_t)read_integer(call, hold(call, call_method(given, godot.size, NULL)));
        char *bytes = call_take(call, value.count, 1);
        if (value.count) memcpy(bytes, godot.byte_at(contents_of(given), 0), value.count);
        return value.type = TUMBLE_STRING, value.text = bytes, value;
    }
    default: return (TumbleValue){TUMBLE_STRING, .text = read_text(call, given)};
    }
}

static uint32_t size_of(Call *call, const Variant *array) {
    return is_of(call, array, TYPE(ARRAY))
               ? (uint32_t)read_integer(call, hold(call, call_method(array, godot.size, NULL)))
               : 0;
}

const TumbleId *read_ids(Call *call, const Variant *array, uint32_t *count) {
    TumbleId *ids = call_take(call, *count = size_of(call, array), sizeof *ids);
    for (uint32_t i = 0; i < *count; i++) ids[i] = (TumbleId)read_integer(call, item_at(call, array, i));
    return *count ? ids : NULL;
}

typedef Array(TumbleValue) Values;

static void flatten(Call *call, const Variant *given, int depth, Values *values) {
    bool is_map = godot.type_of(given) == TYPE(DICTIONARY);
    if ((call->failed |= depth > MAX_DEPTH || values->count > MAX_VALUES)) return;
    if (!is_map && godot.type_of(given) != TYPE(ARRAY)) {
        TumbleValue value = read_any(call, given);
        array_push(values, value);
        return;
    }
    const Variant *items = is_map ? hold(call, call_method(given, godot.keys, NULL)) : given;
    uint32_t count = size_of(call, items);
    if (depth) array_push(values, (TumbleValue){is_map ? TUMBLE_MAP : TUMBLE_LIST, count});
    for (uint32_t i = 0; i < count && !call->failed; i++) {
        const Variant *item = item_at(call, items, i);
        flatten(call, item, depth + 1, values);
        if (is_map) flatten(call, item_of(call, given, item), depth + 1, values);
    }
}

const TumbleValue *read_message(Call *call, const Variant *array, uint32_t *count) {
    Values values = {0};
    if (is_of(call, array, TYPE(ARRAY))) flatten(call, array, 0, &values);
    TumbleValue *kept = call_take(call, *count = values.count, sizeof *kept);
    if (values.count) memcpy(kept, values.items, values.count * sizeof *kept);
    array_free(&values);
    return kept;
}
