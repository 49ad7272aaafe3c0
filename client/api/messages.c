/* A client's life, and the messages that go in and out. */
#include "base/utf8.h"
#include "client/client.h"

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

void core_start(TumbleClient *client, const TumbleOptions *options) {
    const char *name = options->name ? options->name : "Player";
    client->role = (uint32_t)options->role;
    client->timeout_ms = options->timeout_ms, client->ping_ms = options->ping_ms;
    client->play.colliders.meshes = &client->meshes;
    snprintf(client->name, sizeof client->name, "%s", name);
    if (!player_name_is_valid(name))
        core_close(client, TUMBLE_CLOSE_UNUSABLE, "a name is 1 to 64 bytes of UTF-8 without control characters");
    const char *secret = options->guest_secret;
    if (secret && (strlen(secret) < PROTOCOL_MIN_SECRET_BYTES || strlen(secret) > PROTOCOL_MAX_SECRET_BYTES ||
                   !utf8_is_valid(secret)))
        core_close(client, TUMBLE_CLOSE_UNUSABLE, "a guest's secret is 22 to 128 bytes of random text");
    if (secret) snprintf(client->guest_secret, sizeof client->guest_secret, "%s", secret);
    if (client->role >= ROLE_COUNT)
        core_close(client, TUMBLE_CLOSE_UNUSABLE, "the role is neither player nor spectator");
}

TumbleClient *core_create(const TumbleOptions *options) {
    TumbleClient *client = memory_new(1, sizeof *client);
    core_start(client, options);
    return client;
}

void core_destroy(TumbleClient *client) {
    local_scripts_destroy(client->local_scripts);
    controls_free(&client->controls);
    play_free(&client->play);
    overrides_free(&client->overrides);
    motors_free(&client->motors);
    meshes_release(&client->meshes);
    replica_free(&client->replica);
    array_free(&client->unread);
    array_free(&client->remote_values);
    array_free(&client->remote_text);
    array_free(&client->message);
    array_free(&client->codes);
    array_free(&client->calls.open);
    memory_free(client->next_address), memory_free(client->next_web_address), memory_free(client->next_token);
    memory_free(client);
}

void core_say_hello(TumbleClient *client) {
    Wire w = message_begin(&client->message, MESSAGE_HELLO);
    wire_hello(&w,
               &(Hello){PROTOCOL_VERSION, PROTOCOL_OLDEST_VERSION, client->role, client->name, client->guest_secret});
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
    if (w->failed) return;
    core_close(client, (int32_t)goodbye.reason, goodbye.text);
    if (goodbye.reason != CLOSE_TRANSFERRED) return;
    client->next_address = memory_copy_text(goodbye.destination.address);
    client->next_web_address = memory_copy_text(goodbye.destination.web_address);
    client->next_token = memory_copy_text(goodbye.destination.token);
}

static void read_codes(TumbleClient *client, Wire *record) {
    record->failed |= client->codes.count == DELTA_MAX_CODE_SETS;
    if (record->failed) return;
    array_push(&client->codes, (DeltaCodes){0});
    wire_delta_codes(record, &array_last(&client->codes));
}

static void read_join(TumbleClient *client, Wire *record) {
    uint32_t sent = wire_get(record, UINT32_MAX), total = wire_get(record, UINT32_MAX);
    if (record->failed || client->state != TUMBLE_JOINING) return;
    client->join_progress = sent < total ? (double)sent / total : 1;
    if (sent >= total) set_state(client, TUMBLE_JOINED);
}

static void read_record(TumbleClient *client, uint32_t kind, Wire *record) {
    if (client->without_copy && kind != RECORD_TICK && kind != RECORD_JOIN) return;
    switch (kind) {
    case RECORD_TICK: wire_u64(record, &client->replica.tick, PROTOCOL_MAX_COUNTER); break;
    case RECORD_CODES: read_codes(client, record); break;
    case RECORD_CHECK: core_read_check(client, record); break;
    case RECORD_MESH: meshes_read(&client->meshes, &client->replica, record); break;
    case RECORD_JOIN: read_join(client, record); break;
    case RECORD_REMOTE: core_read_remote(client, client->replica.tick, record); break;
    default: replica_apply(&client->replica, kind, record); break;
    }
}

/* Stops after a remote event, so that the game sees the tree as it stood then. False if a record is malformed. */
static bool read_records(TumbleClient *client) {
    Bytes *unread = &client->unread;
    Wire stream = wire_reader(unread->items, unread->count), record;
    size_t left = stream.left;
    client->paused = false;
    for (uint32_t kind; !client->paused && wire_next_block(&stream, &kind, &record); left = stream.left) {
        read_record(client, kind, &record);
        if (record.failed) return false;
        client->paused = kind == RECORD_REMOTE && !client->without_copy;
    }
    if (left < unread->count) memmove(unread->items, unread->items + unread->count - left, left);
    unread->count = (uint32_t)left;
    if (!left) array_free(unread);
    return true;
}

static void read_tree(TumbleClient *client, Wire *w) {
    w->failed |= client->state == TUMBLE_CONNECTING || client->unread.count > RECORD_MAX_BYTES;
    if (w->failed || !w->left) return;
    client->ack.tree_bytes += w->left;
    bytes_append(&client->unread, w->at, w->left);
    w->failed = !read_records(client);
}

static void read_loose_remote(TumbleClient *client, Wire *w) {
    uint64_t tick = 0;
    wire_u64(w, &tick, PROTOCOL_MAX_COUNTER);
    core_read_remote(client, tick, w);
}

static void refuse(TumbleClient *client, uint32_t event_count) {
    client->replica.events.count = event_count;
    client->paused = false;
    core_close(client, CLOSE_MALFORMED, "the server sent a malformed message");
}

static void resume_tree(TumbleClient *client) {
    uint32_t event_count = client->replica.events.count;
    if (!read_records(client)) refuse(client, event_count);
}

void core_receive(TumbleClient *client, double now, const uint8_t *bytes, size_t count) {
    while (client->paused) resume_tree(client);
    if (client->state == TUMBLE_CLOSED) return;
    uint32_t event_count = client->replica.events.count;
    Wire w = wire_reader(bytes, count);
    switch (wire_get(&w, UINT32_MAX)) {
    case MESSAGE_WELCOME: read_welcome(client, &w); break;
    case MESSAGE_GOODBYE: read_goodbye(client, &w); break;
    case MESSAGE_TREE: read_tree(client, &w); break;
    case MESSAGE_SNAPSHOT: core_read_snapshot(client, now, &w); break;
    case MESSAGE_OWN_STATE: play_read_own_state(client, now, &w); break;
    case MESSAGE_OWNED: play_read_owned(client, &w); break;
    case MESSAGE_REMOTE: read_loose_remote(client, &w); break;
    default: break;
    }
    if (w.failed) refuse(client, event_count);
    /* Before the oldest packet slides out of the window. */
    if (client->unreported >= PROTOCOL_ACK_WINDOW / 4) core_report(client);
}

bool core_report(TumbleClient *client) {
    if (!(client->unreported || play_has_news(&client->play)) || client->state == TUMBLE_CLOSED) return false;
    client->unreported = 0;
    Wire w = message_begin(&client->message, MESSAGE_REPORT);
    uint32_t section = wire_open_block(&w, SECTION_ACK);
    wire_ack(&w, &client->ack);
    wire_close_block(&w, section);
    if (client->checking) wire_close_block(&w, wire_open_block(&w, SECTION_CHECK));
    if (client->has_focus) {
        section = wire_open_block(&w, SECTION_FOCUS);
        wire_vec3(&w, &client->focus);
        wire_close_block(&w, section);
    }
    meshes_report(&client->meshes, &client->replica, &w);
    play_report(&client->play, &w);
    message_send(client->sender, false, w.out);
    return true;
}

static bool take_event(TumbleClient *client, TumbleEvent *event) {
    while (client->next_event == client->replica.events.count) {
        replica_clear_events(&client->replica);
        client->next_event = 0;
        if (!client->paused) return false;
        resume_tree(client);
    }
    *event = client->replica.events.items[client->next_event++];
    overrides_notice(client, event);
    motors_notice(client, event);
    colliders_notice(&client->play.colliders, &client->replica, event);
    if (client->play.prediction) modules_notice(client, event);
    controls_notice(client, event);
    local_scripts_notice(client, event);
    return true;
}

bool core_next_event(TumbleClient *client, TumbleEvent *event) {
    while (take_event(client, event))
        if (!local_scripts_take_answer(client, event) && claims_take_event(client, event)) return true;
    return false;
}
