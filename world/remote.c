#include "world/remote.h"

#include <string.h>

static bool is_allowed(Value value) {
    if (value.type > TYPE_REFERENCE || value.type == TYPE_QUAT || !value_is_finite(value)) return false;
    return value.type != TYPE_POSE || fabsf(quat_dot(value.pose.orientation, value.pose.orientation) - 1) < 1e-2f;
}

/* Moves `*at` past one value and its contents. */
static bool pass_value(const RemoteMessage *message, uint32_t *at, uint32_t depth) {
    if (*at == message->count) return false;
    const RemoteValue *item = &message->values[(*at)++];
    if (item->shape == REMOTE_PLAIN) return is_allowed(item->value);
    if (depth == REMOTE_MAX_DEPTH) return false;
    for (uint32_t i = 0; i < item->size; i++) {
        if (item->shape == REMOTE_MAP && !pass_value(message, at, REMOTE_MAX_DEPTH)) return false;
        if (!pass_value(message, at, depth + 1)) return false;
    }
    return true;
}

bool remote_message_is_valid(const RemoteMessage *message) {
    if (message->count > REMOTE_MAX_VALUES) return false;
    uint64_t text_bytes = 0;
    for (uint32_t i = 0; i < message->count; i++)
        if (remote_is_string(&message->values[i])) text_bytes += message->values[i].size;
    for (uint32_t at = 0, arguments = 0; at < message->count;)
        if (++arguments > REMOTE_MAX_ARGUMENTS || !pass_value(message, &at, 0)) return false;
    return text_bytes <= REMOTE_MAX_TEXT_BYTES;
}

size_t remote_message_bytes(const RemoteMessage *message) {
    size_t bytes = message->count * sizeof(RemoteValue);
    for (uint32_t i = 0; i < message->count; i++)
        if (remote_is_string(&message->values[i])) bytes += message->values[i].size + 1;
    return bytes;
}

RemoteMessage remote_message_copy_to(const RemoteMessage *message, void *block) {
    RemoteValue *values = block;
    char *text = (char *)(values + message->count);
    for (uint32_t i = 0; i < message->count; i++) {
        values[i] = message->values[i];
        if (!remote_is_string(&values[i])) continue;
        values[i].value.string = memcpy(text, values[i].value.string, values[i].size);
        text += values[i].size;
        *text++ = 0;
    }
    return (RemoteMessage){message->remote, values, message->count};
}

RemoteMessage remote_message_copy(const RemoteMessage *message, Arena *arena) {
    return remote_message_copy_to(message, arena_take(arena, remote_message_bytes(message) + 1, 1));
}
