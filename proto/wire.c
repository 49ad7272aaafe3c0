#include "proto/wire.h"

#include <string.h>

enum { VARINT_MAX_BYTES = 10 };

static const uint8_t *take(Wire *w, size_t count) {
    w->failed |= count > w->left;
    if (w->failed) return NULL;
    w->at += count;
    w->left -= count;
    return w->at - count;
}

static uint32_t encode_varint(uint8_t *to, uint64_t value) {
    uint32_t count = 0;
    for (; value >= 0x80; value >>= 7) to[count++] = (uint8_t)(value | 0x80);
    to[count++] = (uint8_t)value;
    return count;
}

void wire_put(Wire *w, uint64_t value) {
    array_reserve(w->out, w->out->count + VARINT_MAX_BYTES);
    w->out->count += encode_varint(w->out->items + w->out->count, value);
}

void wire_u64(Wire *w, uint64_t *value, uint64_t most) {
    if (w->out) {
        wire_put(w, *value);
        return;
    }
    uint64_t sum = 0;
    for (int shift = 0;; shift += 7) {
        const uint8_t *byte = take(w, 1);
        if (!byte) break;
        w->failed = shift == 63 && *byte > 1;
        sum |= (uint64_t)(*byte & 0x7f) << shift;
        if (*byte < 0x80) break;
    }
    w->failed |= sum > most;
    *value = w->failed ? 0 : sum;
}

uint32_t wire_get(Wire *w, uint32_t most) {
    uint64_t value = 0;
    wire_u64(w, &value, most);
    return (uint32_t)value;
}

void wire_u32(Wire *w, uint32_t *value, uint32_t most) {
    if (w->out)
        wire_put(w, *value);
    else
        *value = wire_get(w, most);
}

void wire_i64(Wire *w, int64_t *value) {
    uint64_t folded = *value < 0 ? ~((uint64_t)*value << 1) : (uint64_t)*value << 1;
    wire_u64(w, &folded, UINT64_MAX);
    if (!w->out) *value = (int64_t)(folded & 1 ? ~(folded >> 1) : folded >> 1);
}

void wire_bool(Wire *w, bool *value) {
    uint32_t bit = *value;
    wire_u32(w, &bit, 1);
    if (!w->out) *value = bit;
}

static uint64_t wire_little_endian(Wire *w, uint64_t bits, uint32_t count) {
    if (w->out) {
        array_reserve(w->out, w->out->count + count);
        for (uint32_t i = 0; i < count; i++) w->out->items[w->out->count++] = (uint8_t)(bits >> 8 * i);
        return bits;
    }
    const uint8_t *bytes = take(w, count);
    bits = 0;
    for (uint32_t i = 0; bytes && i < count; i++) bits |= (uint64_t)bytes[i] << 8 * i;
    return bits;
}

void wire_float(Wire *w, float *value) {
    union {
        float number;
        uint32_t bits;
    } both = {*value};
    both.bits = (uint32_t)wire_little_endian(w, both.bits, 4);
    w->failed |= !isfinite(both.number);
    if (!w->out) *value = isfinite(both.number) ? both.number : 0;
}

void wire_double(Wire *w, double *value) {
    union {
        double number;
        uint64_t bits;
    } both = {*value};
    both.bits = wire_little_endian(w, both.bits, 8);
    w->failed |= !isfinite(both.number);
    if (!w->out) *value = isfinite(both.number) ? both.number : 0;
}

void wire_vec3(Wire *w, Vec3 *value) {
    wire_float(w, &value->x);
    wire_float(w, &value->y);
    wire_float(w, &value->z);
}

void wire_quat(Wire *w, Quat *value) {
    wire_float(w, &value->x);
    wire_float(w, &value->y);
    wire_float(w, &value->z);
    wire_float(w, &value->w);
}

void wire_text(Wire *w, const char **text, size_t most_bytes) {
    if (w->out) {
        bytes_append(w->out, *text, strlen(*text) + 1);
        return;
    }
    const uint8_t *end = w->left ? memchr(w->at, 0, w->left) : NULL;
    w->failed |= !end || (size_t)(end - w->at) > most_bytes;
    *text = w->failed ? "" : (const char *)take(w, (size_t)(end - w->at) + 1);
}

uint32_t wire_open_block(Wire *w, uint32_t kind) {
    wire_put(w, kind);
    wire_put(w, 0);
    return w->out->count;
}

void wire_close_block(Wire *w, uint32_t opened) {
    uint8_t prefix[VARINT_MAX_BYTES];
    uint32_t length = w->out->count - opened, prefix_bytes = encode_varint(prefix, length);
    if (prefix_bytes > 1) {
        array_resize(w->out, w->out->count + prefix_bytes - 1);
        memmove(w->out->items + opened + prefix_bytes - 1, w->out->items + opened, length);
    }
    memcpy(w->out->items + opened - 1, prefix, prefix_bytes);
}

bool wire_next_block(Wire *w, uint32_t *kind, Wire *body) {
    if (!w->left) return false;
    *kind = wire_get(w, UINT32_MAX);
    uint32_t length = wire_get(w, UINT32_MAX);
    *body = wire_reader(take(w, length), length);
    return !w->failed;
}
