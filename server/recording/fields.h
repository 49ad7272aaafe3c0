/* A recording's contents are numbered fields, in the manner of Protocol Buffers. A reader skips numbers that it does
 * not know, so a number is never changed or used again. Tables tie numbers to members, whatever the struct's layout. */
#pragma once

#include "proto/wire.h"

#include <stdbool.h>

void fields_put_number(Bytes *out, uint32_t number, uint64_t value);
/* A zero byte is put after them, so that text can be read in place. */
void fields_put_bytes(Bytes *out, uint32_t number, const void *bytes, size_t count);
void fields_put_text(Bytes *out, uint32_t number, const char *text);
/* Exactly these bytes. */
void fields_put_raw(Bytes *out, uint32_t number, const void *bytes, size_t count);
/* What is put between these two becomes the bytes of one field. */
uint32_t fields_open(Bytes *out, uint32_t number);
void fields_close(Bytes *out, uint32_t opened);

typedef struct Fields {
    const uint8_t *at;
    size_t left;
} Fields;

typedef struct Field {
    uint32_t number;
    uint64_t value; /* 0 if it holds bytes */
    Fields bytes;   /* with no `at` if it holds a number */
} Field;

/* False at the end, and at a malformed field, when some bytes are still `left`. */
bool fields_next(Fields *in, Field *field);
/* "" unless it holds bytes that end with a zero. */
const char *field_text(const Field *field, size_t *length);

typedef enum MemberType { MEMBER_UNSIGNED, MEMBER_INT16, MEMBER_BOOL, MEMBER_FLOAT, MEMBER_TEXT } MemberType;

typedef struct Member {
    uint32_t number; /* 0 ends a table */
    MemberType type;
    size_t offset, size;
    double most; /* the greatest magnitude that may be read; 0 for any that is finite and fits */
} Member;

#define MEMBER(field_number, member_type, Struct, member)                                                              \
    .number = (field_number), .type = (member_type), .offset = offsetof(Struct, member),                               \
    .size = sizeof(((Struct *)0)->member)

/* Numbers are put as their difference from those in `base`, and left out where there is none. */
void members_put(Bytes *out, const Member *table, const void *object, const void *base);

typedef enum MemberOutcome { MEMBER_READ, MEMBER_UNKNOWN, MEMBER_BAD } MemberOutcome;

/* `object` holds the base. Text is borrowed from the field. */
MemberOutcome member_read(const Member *table, const Field *field, void *object);
