/* Remote events and calls, in both directions. */
#include "client/api/guard.h"

#include <string.h>

static bool is_function(const TumbleClient *client, TumbleId remote) {
    return tumble_is_a(client, remote, "RemoteFunction");
}

void core_read_remote(TumbleClient *client, uint64_t tick, Wire *w) {
    RemoteMessage message = remote_read(w, &client->remote_values, &client->remote_text);
    TumbleId remote = instance_id_pack(message.remote);
    /* An unreliable one may overtake the tree. */
    bool known = !w->failed && replica_node(&client->replica, message.remote);
    if (known && !is_function(client, remote))
        array_push(&client->replica.events, (TumbleEvent){TUMBLE_EVENT_REMOTE, remote, tick});
    else if (!known || !calls_take_answer(client, message.remote, tick))
        client->remote_values.count = 0;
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

/* A call begins with its number. */
static bool write_message(TumbleClient *client, const RemoteMessage *given) {
    bool is_call = is_function(client, instance_id_pack(given->remote));
    RemoteValue *values = memory_new(given->count + 1, sizeof *values);
    values[0].value = value_integer(client->calls.last_number + 1);
    if (given->count) memcpy(values + 1, given->values, given->count * sizeof *values);
    RemoteMessage message = {given->remote, values + !is_call, given->count + is_call};
    Wire w = message_begin(&client->message, MESSAGE_REMOTE);
    wire_put(&w, client->tick);
    bool valid = remote_message_is_valid(&message);
    if (valid) remote_write(&w, &message);
    memory_free(values);
    return valid && client->message.count <= PROTOCOL_MAX_REMOTE_BYTES;
}

bool core_write_remote(TumbleClient *client, TumbleId remote, const TumbleValue *values, uint32_t count) {
    if (count > PROTOCOL_MAX_REMOTE_BYTES) return false;
    RemoteValue *items = memory_new(count, sizeof *items);
    for (uint32_t i = 0; i < count; i++) items[i] = value_import(&values[i]);
    bool written = write_message(client, &(RemoteMessage){instance_id_unpack(remote), items, count});
    memory_free(items);
    return written;
}

static bool send_written(TumbleClient *client, TumbleId remote) {
    TumbleValue reliable = {.integer = true};
    bool is_call = is_function(client, remote);
    if (client->state == TUMBLE_CLOSED || client->role != ROLE_PLAYER ||
        (!is_call && tumble_property(client, remote, "reliable", &reliable) != TUMBLE_BOOL))
        return false;
    const Bytes *message = &client->message;
    bool sent = message_send(client->sender, reliable.integer || message->count > PROTOCOL_LEAST_PAYLOAD, message);
    if (sent && is_call) calls_open(client, instance_id_unpack(remote));
    return sent;
}

bool core_send_remote(TumbleClient *client, const RemoteMessage *message) {
    return write_message(client, message) && send_written(client, instance_id_pack(message->remote));
}

int32_t tumble_send(TumbleClient *client, TumbleId remote, const TumbleValue *values, uint32_t count) {
    GUARD(client, tumble_send(client, remote, values, count));
    return tumble_is_a(client, remote, "RemoteEvent") && core_write_remote(client, remote, values, count) &&
           send_written(client, remote);
}

uint32_t tumble_call(TumbleClient *client, TumbleId remote, const TumbleValue *values, uint32_t count) {
    GUARD(client, tumble_call(client, remote, values, count));
    bool sent =
        is_function(client, remote) && core_write_remote(client, remote, values, count) && send_written(client, remote);
    return sent ? client->calls.last_number : 0;
}
