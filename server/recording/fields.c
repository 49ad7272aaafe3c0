#include "server/recording/fields.h"

#include <math.h>
#include <string.h>

enum { LONGEST_VARINT = 10 };

static uint32_t spell_varint(uint8_t to[LONGEST_VARINT], uint64_t value) {
    uint32_t count = 0;
    for (; value >= 0x80; value >>= 7) to[count++] = (uint8_t)(value | 0x80);
    to[count] = (uint8_t)value;
    return count + 1;
}

static void put_varint(Bytes *out, uint64_t value) {
    array_reserve(out, out->count + LONGEST_VARINT);
    out->count += spell_varint(out->items + out->count, value);
}

void fields_put_number(Bytes *out, uint32_t number, uint64_t value) {
    put_varint(out, (uint64_t)number << 1);
    put_varint(out, value);
}

void fields_put_bytes(Bytes *out, uint32_t number, const void *bytes, size_t count) {
    put_varint(out, (uint64_t)number << 1 | 1);
    put_varint(out, count + 1);
    bytes_append(out, bytes, count);
    array_push(out, 0);
}

void fields_put_raw(Bytes *out, uint32_t number, const void *bytes, size_t count) {
    put_varint(out, (uint64_t)number << 1 | 1);
    put_varint(out, count);
    bytes_append(out, bytes, count);
}

void fields_put_text(Bytes *out, uint32_t number, const char *text) {
    fields_put_bytes(out, number, text, strlen(text));
}

uint32_t fields_open(Bytes *out, uint32_t number) {
    put_varint(out, (uint64_t)number << 1 | 1);
    array_push(out, 0);
    return out->count;
}

void fields_close(Bytes *out, uint32_t opened) {
    uint8_t length[LONGEST_VARINT];
    uint32_t count = out->count - opened, extra = spell_varint(length, count) - 1;
    array_resize(out, opened + extra + count);
    if (extra) memmove(out->items + opened + extra, out->items + opened, count);
    memcpy(out->items + opened - 1, length, extra + 1);
}

static bool get_varint(Fields *in, uint64_t *value) {
    *value = 0;
    for (int shift = 0; in->left && shift < 64; shift += 7) {
        uint8_t byte = *in->at++;
        in->left--;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return true;
    }
    return false;
}

bool fields_next(Fields *in, Field *field) {
    Fields rest = *in;
    uint64_t key, value;
    if (!get_varint(&rest, &key) || !get_varint(&rest, &value) || key >> 1 > UINT32_MAX) return false;
    bool has_bytes = key & 1;
    if (has_bytes && value > rest.left) return false;
    size_t count = has_bytes ? (size_t)value : 0;
    *field = (Field){(uint32_t)(key >> 1), has_bytes ? 0 : value, {has_bytes ? rest.at : NULL, count}};
    *in = (Fields){rest.at + count, rest.left - count};
    return true;
}

const char *field_text(const Field *field, size_t *length) {
    bool ended = field->bytes.left && !field->bytes.at[field->bytes.left - 1];
    if (length) *length = ended ? field->bytes.left - 1 : 0;
    return ended ? (const char *)field->bytes.at : "";
}

typedef union Bits {
    uint8_t u8;
    uint16_t u16;
    int16_t i16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
} Bits;

static uint64_t load(const Member *member, const void *object) {
    const char *at = (const char *)object + member->offset;
    Bits bits;
    switch (member->size) {
    case 1: return *(const uint8_t *)at;
    case 2: memcpy(&bits, at, 2); return member->type == MEMBER_INT16 ? (uint64_t)(int64_t)bits.i16 : bits.u16;
    case 4: memcpy(&bits, at, 4); return bits.u32;
    default: memcpy(&bits, at, 8); return bits.u64;
    }
}

static bool store(const Member *member, void *object, uint64_t value) {
    Bits bits = member->size == 1   ? (Bits){.u8 = (uint8_t)value}
                : member->size == 2 ? (Bits){.u16 = (uint16_t)value}
                : member->size == 4 ? (Bits){.u32 = (uint32_t)value}
                                    : (Bits){.u64 = value};
    double magnitude = member->type == MEMBER_INT16   ? fabs((double)bits.i16)
                       : member->type != MEMBER_FLOAT ? (double)value
                       : member->size == 4            ? fabsf(bits.f32)
                                                      : fabs(bits.f64);
    double most = member->type == MEMBER_BOOL ? 1 : member->most;
    if (!isfinite(magnitude) || (most && magnitude > most)) return false;
    memcpy((char *)object + member->offset, &bits, member->size);
    return load(member, object) == value;
}

void members_put(Bytes *out, const Member *table, const void *object, const void *base) {
    for (const Member *member = table; member->number; member++) {
        if (member->type == MEMBER_TEXT) {
            const char *text = *(const char *const *)((const char *)object + member->offset);
            if (text) fields_put_text(out, member->number, text);
            continue;
        }
        uint64_t step = load(member, object) - (base ? load(member, base) : 0);
        if (step) fields_put_number(out, member->number, step << 1 ^ (0 - (step >> 63)));
    }
}

MemberOutcome member_read(const Member *table, const Field *field, void *object) {
    const Member *member = table;
    while (member->number && member->number != field->number) member++;
    if (!member->number) return MEMBER_UNKNOWN;
    if ((member->type == MEMBER_TEXT) != (field->bytes.at != NULL)) return MEMBER_BAD;
    if (member->type == MEMBER_TEXT) {
        *(const char **)((char *)object + member->offset) = field_text(field, NULL);
        return MEMBER_READ;
    }
    uint64_t step = field->value >> 1 ^ (0 - (field->value & 1));
    return store(member, object, load(member, object) + step) ? MEMBER_READ : MEMBER_BAD;
}
