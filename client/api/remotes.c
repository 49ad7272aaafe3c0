/* Remote events, in both directions. */
#include "client/client.h"

#include <string.h>

void core_read_remote(TumbleClient *client, uint64_t tick, Wire *w) {
    RemoteMessage message = remote_read(w, &client->remote_values, &client->remote_text);
    /* An unreliable one may overtake the tree. */
    if (w->failed || !replica_node(&client->replica, message.remote)) {
        client->remote_values.count = 0;
        return;
    }
    array_push(&client->replica.events, (TumbleEvent){TUMBLE_EVENT_REMOTE, instance_id_pack(message.remote), tick});
}

uint32_t tumble_remote_count(const TumbleClient *client) { return client->remote_values.count; }

int32_t tumble_remote_value(const TumbleClient *client, uint32_t index, TumbleValue *value) {
    const RemoteValue *item = index < client->remote_values.count ? &client->remote_values.items[index] : NULL;
    value_export(&client->replica, item ? &item->value : NULL, value);
    if (!item) return TUMBLE_NIL;
    value->count = item->size;
    if (item->shape != REMOTE_PLAIN) value->type = item->shape == REMOTE_LIST ? TUMBLE_LIST : TUMBLE_MAP;
    return value->type;
}

static bool write_message(TumbleClient *client, const RemoteMessage *message) {
    Wire w = message_begin(&client->message, MESSAGE_REMOTE);
    wire_put(&w, client->tick);
    if (!remote_message_is_valid(message)) return false;
    remote_write(&w, message);
    return client->message.count <= PROTOCOL_MAX_REMOTE_BYTES;
}

bool core_write_remote(TumbleClient *client, TumbleId remote, const TumbleValue *values, uint32_t count) {
    if (count > PROTOCOL_MAX_REMOTE_BYTES) return false;
    RemoteValue *items = memory_new(count, sizeof *items);
    for (uint32_t i = 0; i < count; i++) items[i] = value_import(&values[i]);
    bool written = write_message(client, &(RemoteMessage){instance_id_unpack(remote), items, count});
    free(items);
    return written;
}

static bool send_written(TumbleClient *client, TumbleId remote) {
    TumbleValue reliable;
    if (client->state == TUMBLE_CLOSED || client->role != ROLE_PLAYER || !tumble_is_a(client, remote, "RemoteEvent") ||
        tumble_property(client, remote, "reliable", &reliable) != TUMBLE_BOOL)
        return false;
    const Bytes *message = &client->message;
    return message_send(client->sender, reliable.integer || message->count > PROTOCOL_LEAST_PAYLOAD, message);
}

bool core_send_remote(TumbleClient *client, const RemoteMessage *message) {
    return write_message(client, message) && send_written(client, instance_id_pack(message->remote));
}

int32_t tumble_send(TumbleClient *client, TumbleId remote, const TumbleValue *values, uint32_t count) {
    return core_write_remote(client, remote, values, count) && send_written(client, remote);
}
