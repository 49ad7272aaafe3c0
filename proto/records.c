#include "proto/records.h"

#include "proto/delta.h"

#include <float.h>
#include <string.h>

_Static_assert(TYPE_BOOL == 1 && TYPE_INTEGER == 2 && TYPE_NUMBER == 3 && TYPE_STRING == 4 && TYPE_VECTOR == 5 &&
                   TYPE_QUAT == 6 && TYPE_POSE == 7 && TYPE_COLOR == 8 && TYPE_REFERENCE == 9 && TYPE_NUMBERS == 10 &&
                   TYPE_STRINGS == 11,
               "the numbers of types are on the wire: add new ones at the end");

enum { MAX_LIST_STRINGS = 1 << 20 };

void wire_id(Wire *w, InstanceId *id) {
    wire_u32(w, &id->index, WORLD_MAX_INSTANCES - 1);
    wire_u32(w, &id->generation, UINT32_MAX);
}

void wire_place(Wire *w, Place *place) {
    uint32_t form = place->kind << 1 | !quat_equal(place->pose.orientation, QUAT_IDENTITY);
    wire_u32(w, &form, PLACE_WELDED << 1 | 1);
    place->kind = form >> 1;
    wire_vec3(w, &place->pose.position);
    if (form & 1)
        wire_quat(w, &place->pose.orientation);
    else
        place->pose.orientation = QUAT_IDENTITY;
    if (place->kind == PLACE_BODY) wire_u32(w, &place->slot, DELTA_MAX_SLOTS - 1);
    if (place->kind == PLACE_WELDED)
        wire_id(w, &place->root);
    else
        wire_u32(w, &place->jumps, (1 << MOTION_JUMP_BITS) - 1);
    if (place->kind != PLACE_WELDED || !(w->out ? place->motor.generation : w->left)) return;
    wire_id(w, &place->motor);
    wire_vec3(w, &place->mount.position);
    wire_quat(w, &place->mount.orientation);
}

void wire_patch(Wire *w, Patch *patch) {
    wire_u32(w, &patch->property, RECORD_MAX_PROPERTIES - 1);
    ListPatch *area = &patch->area;
    uint32_t *sizes[] = {&area->stride, &area->column, &area->row, &area->columns, &area->rows};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) wire_u32(w, sizes[i], RECORD_MAX_BYTES);
}

/* Four bytes where a float holds it exactly, else eight. */
static void wire_number(Wire *w, double *number) {
    float narrow = fabs(*number) <= FLT_MAX ? (float)*number : 0;
    if (w->out ? narrow != *number : w->left >= 8) {
        wire_double(w, number);
        return;
    }
    wire_float(w, &narrow);
    *number = narrow;
}

/* All types but the lists. Text is borrowed. */
static void wire_plain_value(Wire *w, Value *value) {
    switch (value->type) {
    case TYPE_BOOL: wire_bool(w, &value->boolean); break;
    case TYPE_INTEGER: wire_i64(w, &value->integer); break;
    case TYPE_NUMBER: wire_number(w, &value->number); break;
    case TYPE_STRING: wire_text(w, &value->string, WORLD_MAX_STRING_BYTES); break;
    case TYPE_VECTOR: wire_vec3(w, &value->vector); break;
    case TYPE_QUAT: wire_quat(w, &value->quat); break;
    case TYPE_POSE: wire_vec3(w, &value->pose.position), wire_quat(w, &value->pose.orientation); break;
    case TYPE_COLOR: wire_u32(w, &value->color, UINT32_MAX); break;
    case TYPE_REFERENCE: wire_id(w, &value->reference); break;
    case TYPE_NIL:
    case TYPE_NUMBERS:
    case TYPE_STRINGS: break;
    }
}

void value_write(Wire *w, Value value) {
    wire_plain_value(w, &value);
    for (uint32_t i = 0; value.type == TYPE_NUMBERS && i < value.numbers.count; i++)
        wire_float(w, &(float){value.numbers.items[i]});
    for (uint32_t i = 0; value.type == TYPE_STRINGS && i < value.strings.count; i++)
        wire_text(w, &(const char *){value.strings.items[i]}, 0);
}

static Value read_numbers(Wire *w) {
    uint32_t count = (uint32_t)(w->left / 4);
    float *items = memory_new(count + 1, sizeof *items);
    for (uint32_t i = 0; i < count; i++) wire_float(w, &items[i]);
    return (Value){TYPE_NUMBERS, .numbers = {items, count}};
}

static Value read_strings(Wire *w) {
    Array(const char *) list = {0};
    while (w->left && !w->failed) {
        const char *text = "";
        wire_text(w, &text, WORLD_MAX_STRING_BYTES);
        array_push(&list, memory_copy_text(text));
        w->failed |= list.count > MAX_LIST_STRINGS;
    }
    return (Value){TYPE_STRINGS, .strings = {list.items, list.count}};
}

Value value_read(Wire *w, uint32_t type) {
    if (type == TYPE_NUMBERS) return read_numbers(w);
    if (type == TYPE_STRINGS) return read_strings(w);
    if (type > TYPE_STRINGS || (type == TYPE_REFERENCE && !w->left)) return VALUE_NIL;
    Value value;
    memset(&value, 0, sizeof value);
    value.type = type;
    wire_plain_value(w, &value);
    if (type == TYPE_STRING) value.string = memory_copy_text(value.string);
    return value;
}

void value_release(Value value) {
    if (value.type == TYPE_STRING) memory_free((void *)value.string);
    if (value.type == TYPE_NUMBERS) memory_free((void *)value.numbers.items);
    if (value.type != TYPE_STRINGS) return;
    for (uint32_t i = 0; i < value.strings.count; i++) memory_free((void *)value.strings.items[i]);
    memory_free((void *)value.strings.items);
}

void attribute_write(Wire *w, const char *name, Value value) {
    uint32_t field = wire_open_block(w, FIELD_ATTRIBUTE);
    wire_text(w, &name, 0);
    wire_put(w, value.type);
    value_write(w, value);
    wire_close_block(w, field);
}
