/* Whole bytes on the wire. One function both reads and writes a message; a failure sticks and is checked once. */
#pragma once

#include "base/array.h"
#include "base/vec.h"

typedef struct Wire {
    Bytes *out; /* NULL while reading */
    const uint8_t *at;
    size_t left;
    bool failed; /* what is read from then on is zero or empty */
} Wire;

static inline Wire wire_writer(Bytes *out) { return (Wire){.out = out}; }
static inline Wire wire_reader(const uint8_t *bytes, size_t count) { return (Wire){.at = bytes, .left = count}; }

/* Integers take seven bits a byte. Reading one beyond `most`, or a float that is not finite, fails. */
void wire_u64(Wire *w, uint64_t *value, uint64_t most);
void wire_u32(Wire *w, uint32_t *value, uint32_t most);
void wire_i64(Wire *w, int64_t *value);
void wire_bool(Wire *w, bool *value);
void wire_float(Wire *w, float *value);
void wire_double(Wire *w, double *value);
void wire_vec3(Wire *w, Vec3 *value);
void wire_quat(Wire *w, Quat *value);
/* Reading borrows from the message. */
void wire_text(Wire *w, const char **text, size_t most_bytes);

void wire_put(Wire *w, uint64_t value);
uint32_t wire_get(Wire *w, uint32_t most);

/* A block is a kind, a length and that many bytes, so a reader can skip kinds and tails that it does not know. */
uint32_t wire_open_block(Wire *w, uint32_t kind);
void wire_close_block(Wire *w, uint32_t opened);
/* False at the end, and when the next block is cut short, which also fails `w`. */
bool wire_next_block(Wire *w, uint32_t *kind, Wire *body);
