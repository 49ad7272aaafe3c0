/* Remote events, in both directions. */
#include "client/core.h"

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
    core_export_value(client, item ? &item->value : NULL, value);
    if (!item) return TUMBLE_NIL;
    value->count = item->size;
    if (item->shape != REMOTE_PLAIN) value->type = item->shape == REMOTE_LIST ? TUMBLE_LIST : TUMBLE_MAP;
    return value->type;
}

RemoteValue core_import_value(const TumbleValue *from) {
    Vec3 vector = vec3(from->floats[0], from->floats[1], from->floats[2]);
    Quat quat = {from->floats[3], from->floats[4], from->floats[5], from->floats[6]};
    switch (from->type) {
    case TUMBLE_NIL: return (RemoteValue){.value = VALUE_NIL};
    case TUMBLE_BOOL: return (RemoteValue){.value = value_bool(from->integer)};
    case TUMBLE_INTEGER: return (RemoteValue){.value = value_integer(from->integer)};
    case TUMBLE_NUMBER: return (RemoteValue){.value = value_number(from->number)};
    case TUMBLE_VECTOR: return (RemoteValue){.value = value_vector(vector)};
    case TUMBLE_POSE: return (RemoteValue){.value = value_pose((Pose){vector, quat})};
    case TUMBLE_COLOR: return (RemoteValue){.value = value_color((uint32_t)(from->integer & 0xffffff))};
    case TUMBLE_LIST: return (RemoteValue){REMOTE_LIST, from->count};
    case TUMBLE_MAP: return (RemoteValue){REMOTE_MAP, from->count};
    case TUMBLE_REFERENCE: {
        InstanceId id = instance_id_unpack(from->instance);
        return (RemoteValue){.value = id.index < WORLD_MAX_INSTANCES ? value_reference(id) : VALUE_NIL};
    }
    case TUMBLE_STRING:
        if (!from->text) break;
        return (RemoteValue){REMOTE_PLAIN, from->count ? from->count : (uint32_t)strlen(from->text),
                             value_string(from->text)};
    default: break;
    }
    return (RemoteValue){.value = value_quat(quat)};
}

int32_t tumble_send(TumbleClient *client, TumbleId remote, const TumbleValue *values, uint32_t count) {
    TumbleValue reliable;
    if (client->state == TUMBLE_CLOSED || client->role != ROLE_PLAYER || count > PROTOCOL_MAX_REMOTE_BYTES ||
        !tumble_is_a(client, remote, "RemoteEvent") ||
        tumble_property(client, remote, "reliable", &reliable) != TUMBLE_BOOL)
        return 0;
    RemoteValue *items = memory_new(count, sizeof *items);
    for (uint32_t i = 0; i < count; i++) items[i] = core_import_value(&values[i]);
    RemoteMessage message = {instance_id_unpack(remote), items, count};
    Wire w = message_begin(&client->message, MESSAGE_REMOTE);
    wire_put(&w, client->tick);
    bool valid = remote_message_is_valid(&message);
    if (valid) remote_write(&w, &message);
    free(items);
    if (!valid || w.out->count > PROTOCOL_MAX_REMOTE_BYTES) return 0;
    message_send(client->sender, reliable.integer || w.out->count > PROTOCOL_LEAST_PAYLOAD, w.out);
    return 1;
}
