#include "client/core.h"

#include <stdio.h>
#include <string.h>

static void set_state(TumbleClient *client, int32_t state) {
    client->state = state;
    array_push(&client->replica.events, (TumbleEvent){TUMBLE_EVENT_STATE, .tick = client->replica.tick});
}

void core_close(TumbleClient *client, int32_t reason, const char *text) {
    if (client->state == TUMBLE_CLOSED) return;
    client->close_reason = reason;
    snprintf(client->close_text, sizeof client->close_text, "%s", text);
    set_state(client, TUMBLE_CLOSED);
}

TumbleClient *core_create(const TumbleOptions *options) {
    TumbleClient *client = memory_new(1, sizeof *client);
    const char *name = options->name ? options->name : "Player";
    client->role = (uint32_t)options->role;
    snprintf(client->name, sizeof client->name, "%s", name);
    if (!player_name_is_valid(name))
        core_close(client, TUMBLE_CLOSE_UNUSABLE, "a name is 1 to 64 bytes of UTF-8 without control characters");
    if (client->role >= ROLE_COUNT)
        core_close(client, TUMBLE_CLOSE_UNUSABLE, "the role is neither player nor spectator");
    return client;
}

void core_destroy(TumbleClient *client) {
    replica_free(&client->replica);
    array_free(&client->unread);
    array_free(&client->message);
    free(client->codes);
    free(client);
}

void core_say_hello(TumbleClient *client) {
    Wire w = message_begin(&client->message, MESSAGE_HELLO);
    wire_hello(&w, &(Hello){PROTOCOL_VERSION, PROTOCOL_OLDEST_VERSION, client->role, client->name});
    message_send(client->sender, true, w.out);
}

static void read_welcome(TumbleClient *client, Wire *w) {
    Welcome welcome = {0};
    wire_welcome(w, &welcome);
    w->failed |= client->state != TUMBLE_CONNECTING;
    if (w->failed) return;
    client->ticks_per_second = welcome.ticks_per_second;
    client->replica.epoch = client->replica.tick = welcome.tick;
    client->replica.snapshot_ticks = welcome.snapshot_ticks;
    client->replica.steps_per_unit = welcome.steps_per_unit;
    set_state(client, TUMBLE_JOINING);
}

static void read_goodbye(TumbleClient *client, Wire *w) {
    Goodbye goodbye = {0};
    wire_goodbye(w, &goodbye);
    if (!w->failed) core_close(client, (int32_t)goodbye.reason, goodbye.text);
}

static void read_codes(TumbleClient *client, Wire *record) {
    if (!client->codes) client->codes = memory_new(1, sizeof *client->codes);
    wire_delta_codes(record, client->codes);
}

static void read_join(TumbleClient *client, Wire *record) {
    uint32_t sent = wire_get(record, UINT32_MAX), total = wire_get(record, UINT32_MAX);
    if (record->failed || client->state != TUMBLE_JOINING) return;
    client->join_progress = sent < total ? (double)sent / total : 1;
    if (sent >= total) set_state(client, TUMBLE_JOINED);
}

static void read_record(TumbleClient *client, uint32_t kind, Wire *record) {
    switch (kind) {
    case RECORD_TICK: wire_u64(record, &client->replica.tick, PROTOCOL_MAX_COUNTER); break;
    case RECORD_CODES: read_codes(client, record); break;
    case RECORD_JOIN: read_join(client, record); break;
    default: replica_apply(&client->replica, kind, record); break;
    }
}

static void read_tree(TumbleClient *client, Wire *w) {
    Bytes *unread = &client->unread;
    w->failed |= client->state == TUMBLE_CONNECTING || unread->count > RECORD_MAX_BYTES;
    if (w->failed || !w->left) return;
    client->ack.tree_bytes += w->left;
    bytes_append(unread, w->at, w->left);
    Wire stream = wire_reader(unread->items, unread->count), record;
    size_t left = stream.left;
    for (uint32_t kind; !w->failed && wire_next_block(&stream, &kind, &record); left = stream.left) {
        read_record(client, kind, &record);
        w->failed = record.failed;
    }
    if (left < unread->count) memmove(unread->items, unread->items + unread->count - left, left);
    unread->count = (uint32_t)left;
    if (!left) array_free(unread);
}

void core_receive(TumbleClient *client, double now, const uint8_t *bytes, size_t count) {
    if (client->state == TUMBLE_CLOSED) return;
    uint32_t event_count = client->replica.events.count;
    Wire w = wire_reader(bytes, count);
    switch (wire_get(&w, UINT32_MAX)) {
    case MESSAGE_WELCOME: read_welcome(client, &w); break;
    case MESSAGE_GOODBYE: read_goodbye(client, &w); break;
    case MESSAGE_TREE: read_tree(client, &w); break;
    case MESSAGE_SNAPSHOT: core_read_snapshot(client, now, &w); break;
    default: break;
    }
    if (!w.failed) return;
    client->replica.events.count = event_count;
    core_close(client, CLOSE_MALFORMED, "the server sent a malformed message");
}

bool core_report(TumbleClient *client) {
    if (!client->unreported || client->state == TUMBLE_CLOSED) return false;
    client->unreported = 0;
    Wire w = message_begin(&client->message, MESSAGE_REPORT);
    uint32_t section = wire_open_block(&w, SECTION_ACK);
    wire_ack(&w, &client->ack);
    wire_close_block(&w, section);
    if (client->has_focus) {
        section = wire_open_block(&w, SECTION_FOCUS);
        wire_vec3(&w, &client->focus);
        wire_close_block(&w, section);
    }
    message_send(client->sender, false, w.out);
    return true;
}

bool core_next_event(TumbleClient *client, TumbleEvent *event) {
    if (client->next_event < client->replica.events.count) {
        *event = client->replica.events.items[client->next_event++];
        return true;
    }
    replica_clear_events(&client->replica);
    client->next_event = 0;
    return false;
}
