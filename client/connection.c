/* The public functions that join the core to a socket. */
#include "client/core.h"
#include "net/transport.h"

#include <string.h>

/* The second is a server's usual timeout and grace together. */
enum { DEFAULT_HANDSHAKE_MS = 10000, DEFAULT_TIMEOUT_MS = 30000 };

_Static_assert((int)TUMBLE_CLOSE_TOO_LARGE == (int)CLOSE_TOO_LARGE && (int)TUMBLE_SPECTATOR == (int)ROLE_SPECTATOR,
               "the header repeats the protocol's numbers");

const char *tumble_version(void) { return TUMBLE_VERSION; }

static void send_message(void *host, bool reliable, const uint8_t *bytes, size_t count) {
    net_send(host, 0, reliable, bytes, count);
}

TumbleClient *tumble_connect(const char *address, const TumbleOptions *options) {
    TumbleOptions known;
    sized_read(&known, sizeof known, options);
    TumbleClient *client = core_create(&known);
    if (options && !options->size) core_close(client, TUMBLE_CLOSE_UNUSABLE, "set the options' size to their sizeof");
    if (client->state == TUMBLE_CLOSED) return client;
    Error err;
    Token token = {0};
    if (known.token && !token_parse(known.token, &token, &err)) {
        core_close(client, CLOSE_TOKEN, err.text);
        return client;
    }
    if (known.token) client->role = token.spectator ? ROLE_SPECTATOR : ROLE_PLAYER;
    NetClientDef def = {.handshake_ms = known.timeout_ms ? known.timeout_ms : DEFAULT_HANDSHAKE_MS,
                        .timeout_ms = known.timeout_ms ? known.timeout_ms : DEFAULT_TIMEOUT_MS,
                        .token = known.token ? &token : NULL,
                        .ping_ms = known.ping_ms};
    if (net_address_parse(address ? address : "", &def.server, &err)) client->host = net_connect(&def, &err);
    if (!client->host) core_close(client, TUMBLE_CLOSE_UNUSABLE, err.text);
    client->sender = (Sender){send_message, client->host};
    return client;
}

void tumble_destroy(TumbleClient *client) {
    if (!client) return;
    net_destroy(client->host);
    core_destroy(client);
}

static CloseReason reason_of_refusal(uint32_t refusal) {
    return refusal == NET_DROP_VERSION ? CLOSE_VERSION : refusal < NET_DROP_GONE ? CLOSE_TOKEN : CLOSE_LOST;
}

static void handle(TumbleClient *client, double now, const NetEvent *event) {
    if (event->kind == NET_CONNECTED) {
        core_say_hello(client);
        net_flush(client->host);
    } else if (event->kind == NET_MESSAGE) {
        uint64_t snapshots = client->snapshot_count;
        core_receive(client, now, event->bytes, event->count);
        /* At once: the server would take the game's work on this snapshot for a queue on the link. */
        if (client->snapshot_count > snapshots && core_report(client)) net_flush(client->host);
    } else if (event->kind == NET_OVERSIZED) {
        core_close(client, CLOSE_MALFORMED, "the server sent too long a message");
    } else if (event->refusal && event->reason == CLOSE_LOST) {
        core_close(client, reason_of_refusal(event->refusal), net_refusal_text(event->refusal));
    } else if (event->reason == CLOSE_LOST && client->state == TUMBLE_CONNECTING) {
        core_close(client, CLOSE_LOST, "the server did not answer");
    } else {
        core_close(client, (int32_t)(event->reason & INT32_MAX), close_reason_text(event->reason));
    }
}

static void end_drain(TumbleClient *client) {
    if (core_report(client) || client->state == TUMBLE_CLOSED) net_flush(client->host);
    NetTraffic traffic = net_traffic(client->host);
    client->bytes_received = traffic.bytes_received;
    client->bytes_sent = traffic.bytes_sent;
    client->round_trip = net_round_trip_ms(client->host, 0) * 1e-3;
    client->silence = (double)net_silence_ms(client->host, 0) * 1e-3;
    if (client->state != TUMBLE_CLOSED) return;
    net_destroy(client->host);
    client->host = NULL;
}

/* A message is read only when the events of the last have been taken, so they describe the copy as it stands. */
int32_t tumble_poll(TumbleClient *client, double now, TumbleEvent *event) {
    while (!core_next_event(client, event)) {
        NetEvent arrived;
        if (client->host && client->state != TUMBLE_CLOSED && net_poll(client->host, &arrived)) {
            handle(client, now, &arrived);
            continue;
        }
        timeline_advance(&client->timeline, now);
        play_advance(client, now);
        if (client->host) end_drain(client);
        return core_next_event(client, event); /* predicting may have made instances */
    }
    return 1;
}

void tumble_wait(TumbleClient *client, uint32_t milliseconds) {
    if (client->host) net_wait(client->host, milliseconds);
}
