#include "proto/remote.h"

#include "proto/records.h"

/* The kind of a plain value's block is its ValueType. */
enum { BLOCK_LIST = 64, BLOCK_MAP = 65 };

void remote_write(Wire *w, const RemoteMessage *message) {
    wire_id(w, &(InstanceId){message->remote.index, message->remote.generation});
    for (uint32_t i = 0; i < message->count; i++) {
        const RemoteValue *item = &message->values[i];
        uint32_t kind = item->shape == REMOTE_LIST  ? BLOCK_LIST
                        : item->shape == REMOTE_MAP ? BLOCK_MAP
                                                    : item->value.type;
        uint32_t block = wire_open_block(w, kind);
        if (item->shape != REMOTE_PLAIN)
            wire_put(w, item->size);
        else if (kind == TYPE_STRING)
            bytes_append(w->out, item->value.string, item->size);
        else
            value_write(w, item->value);
        wire_close_block(w, block);
    }
}

static RemoteValue read_item(uint32_t kind, Wire *body, Bytes *text) {
    if (kind == BLOCK_LIST || kind == BLOCK_MAP)
        return (RemoteValue){kind == BLOCK_LIST ? REMOTE_LIST : REMOTE_MAP, wire_get(body, REMOTE_MAX_VALUES)};
    if (kind != TYPE_STRING)
        return (RemoteValue){.value = kind > TYPE_REFERENCE || kind == TYPE_QUAT ? VALUE_NIL : value_read(body, kind)};
    RemoteValue item = {REMOTE_PLAIN, (uint32_t)body->left, value_string((const char *)text->items + text->count)};
    bytes_append(text, body->at, body->left);
    array_push(text, 0);
    return item;
}

RemoteMessage remote_read(Wire *w, RemoteValues *values, Bytes *text) {
    RemoteMessage message = {NO_INSTANCE};
    wire_id(w, &message.remote);
    values->count = text->count = 0;
    /* A block's head is longer than a string's NUL, so the text never moves. */
    array_reserve(text, (uint32_t)w->left + 1);
    Wire body;
    for (uint32_t kind; !w->failed && wire_next_block(w, &kind, &body);) {
        array_push(values, read_item(kind, &body, text));
        w->failed = body.failed || values->count > REMOTE_MAX_VALUES;
    }
    message.values = values->items;
    message.count = values->count;
    w->failed |= !remote_message_is_valid(&message);
    return message;
}
