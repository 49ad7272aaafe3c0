/* The public functions that join the core to its transport. */
#include "client/api/guard.h"
#include "net/transport.h"

_Static_assert((int)TUMBLE_CLOSE_TRANSFERRED == (int)CLOSE_TRANSFERRED && (int)TUMBLE_SPECTATOR == (int)ROLE_SPECTATOR,
               "the header repeats the protocol's numbers");

const char *tumble_version(void) { return TUMBLE_VERSION; }

static bool send_message(void *transport, bool reliable, const uint8_t *bytes, size_t count) {
    return net_send(transport, 0, reliable, bytes, count);
}

void core_attach(TumbleClient *client, Transport *transport) {
    client->transport = transport;
    client->sender = (Sender){send_message, transport};
}

static void hang_up(TumbleClient *client) {
    GUARD_VOID(client, hang_up(client));
    if (client->transport) net_flush(client->transport);
    net_destroy(client->transport);
    client->transport = NULL;
}

void tumble_destroy(TumbleClient *client) {
    if (!client || client == guard_stand_in()) return;
    hang_up(client);
    if (client->guarded) {
        block_set_free(&client->blocks);
        memory_free(client);
    } else {
        core_destroy(client);
    }
}

static CloseReason reason_of_refusal(uint32_t refusal) {
    return refusal == NET_DROP_VERSION ? CLOSE_VERSION : refusal < NET_DROP_GONE ? CLOSE_TOKEN : CLOSE_LOST;
}

static void handle(TumbleClient *client, double now, const NetEvent *event) {
    if (event->kind == NET_CONNECTED) {
        core_say_hello(client);
        net_flush(client->transport);
    } else if (event->kind == NET_MESSAGE) {
        uint64_t snapshots = client->snapshot_count;
        core_receive(client, now, event->bytes, event->count);
        /* At once: the server would take the game's work on this snapshot for a queue on the link. */
        if (client->snapshot_count > snapshots && core_report(client)) net_flush(client->transport);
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

static void end_poll(TumbleClient *client) {
    if (core_report(client)) net_flush(client->transport);
    NetTraffic traffic = client->transport->traffic;
    NetPeer server = net_peer(client->transport, 0);
    client->bytes_received = traffic.bytes_received;
    client->bytes_sent = traffic.bytes_sent;
    client->round_trip = server.round_trip_ms * 1e-3;
    client->silence = (double)server.silence_ms * 1e-3;
    if (client->state == TUMBLE_CLOSED) hang_up(client);
}

static void end_frame(TumbleClient *client, double now) {
    timeline_advance(&client->timeline, now);
    calls_advance(client, now);
    controls_advance(client, now);
    play_advance(client, now);
    motors_advance(client);
    local_scripts_advance(client, now);
    client->controls.edges.count = 0;
}

/* A message is read only when the events of the last have been taken, so they describe the copy as it stands. */
int32_t tumble_poll(TumbleClient *client, double now, TumbleEvent *event) {
    if (client->exhausted) return guard_poll(client, event);
    GUARD(client, tumble_poll(client, now, event));
    while (!core_next_event(client, event)) {
        NetEvent arrived;
        if (client->transport && client->state != TUMBLE_CLOSED && net_poll(client->transport, &arrived)) {
            handle(client, now, &arrived);
            continue;
        }
        if (!client->frame_ended) end_frame(client, now);
        if (client->transport) end_poll(client);
        /* Predicting and scripts may have made instances. The polls that take those events belong to the same frame. */
        client->frame_ended = core_next_event(client, event);
        return client->frame_ended;
    }
    return 1;
}

void tumble_wait(TumbleClient *client, uint32_t milliseconds) {
    if (client->transport) net_wait(client->transport, milliseconds);
}
