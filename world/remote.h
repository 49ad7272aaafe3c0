/* What a RemoteEvent carries: its arguments as one flat run, in which a table is followed by its contents. */
#pragma once

#include "base/arena.h"
#include "world/value.h"

enum {
    REMOTE_MAX_ARGUMENTS = 200,
    REMOTE_MAX_DEPTH = 16,
    REMOTE_MAX_VALUES = 8192,
    REMOTE_MAX_TEXT_BYTES = 1 << 16, /* of all its strings together */
};

typedef enum RemoteShape {
    REMOTE_PLAIN,
    REMOTE_LIST, /* `size` values follow */
    REMOTE_MAP,  /* `size` keys follow, each before its value; keys are plain */
} RemoteShape;

typedef struct RemoteValue {
    RemoteShape shape;
    uint32_t size; /* also the length of a string, which may hold zero bytes and is followed by one */
    Value value;   /* no quaternion and no list */
} RemoteValue;

typedef struct RemoteMessage {
    InstanceId remote;
    const RemoteValue *values;
    uint32_t count;
} RemoteMessage;

static inline bool remote_is_string(const RemoteValue *item) {
    return item->shape == REMOTE_PLAIN && item->value.type == TYPE_STRING;
}

/* Whether it is whole, finite and within the limits. */
bool remote_message_is_valid(const RemoteMessage *message);
/* With its values and their strings in `arena`. */
RemoteMessage remote_message_copy(const RemoteMessage *message, Arena *arena);
/* The same in a block of that many bytes. */
size_t remote_message_bytes(const RemoteMessage *message);
RemoteMessage remote_message_copy_to(const RemoteMessage *message, void *block);
