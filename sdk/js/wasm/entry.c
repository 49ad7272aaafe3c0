/* What the WebAssembly module has beside tumble_client.h. An instance of it is one client, whose pipes JavaScript
 * makes. */
#include "base/clock.h"
#include "client/client.h"
#include "net/web/dialer.h"

#include <string.h>

enum { HANDSHAKE_MS = 15000 };

#define IMPORTED(name) __attribute__((import_module("pipe"), import_name(#name)))

IMPORTED(send) void js_send(bool reliable, const uint8_t *bytes, size_t count);
IMPORTED(close) void js_close(void);

TumbleClient *web_connect(const TumbleOptions *options, const uint8_t *key);
/* A new pipe takes over, and the last one is closed. */
void web_open(TumbleClient *client, bool ordered);
void web_receive(TumbleClient *client, const uint8_t *bytes, size_t count);
void web_lose(TumbleClient *client);
/* The copy of the world stays readable. */
void web_leave(TumbleClient *client);
void web_impair(TumbleClient *client, double latency, double jitter, double loss);

static void send_frame(Pipe *pipe, bool reliable, const uint8_t *bytes, size_t count) {
    (void)pipe, js_send(reliable, bytes, count);
}
static void close_pipe(Pipe *pipe) { (void)pipe, js_close(); }

static Pipe only_pipe = {&(const PipeMethods){send_frame, close_pipe}};

/* NULL once it is closed. */
static PipeOwner *dialer_of(const TumbleClient *client) { return (PipeOwner *)client->transport; }

TumbleClient *web_connect(const TumbleOptions *options, const uint8_t *key) {
    TumbleClient *client = core_create(options);
    DialerDef def = {.token = options->token, HANDSHAKE_MS, options->timeout_ms, clock_now_ns};
    memcpy(def.key, key, sizeof def.key);
    core_attach(client, &dialer_create(&def)->transport);
    return client;
}

void web_open(TumbleClient *client, bool ordered) {
    only_pipe.ordered = ordered;
    if (dialer_of(client)) dialer_of(client)->opened(dialer_of(client), &only_pipe);
}

void web_receive(TumbleClient *client, const uint8_t *bytes, size_t count) {
    if (dialer_of(client)) dialer_of(client)->received(dialer_of(client), &only_pipe, bytes, count);
}

void web_lose(TumbleClient *client) {
    if (dialer_of(client)) dialer_of(client)->lost(dialer_of(client), &only_pipe, NET_KEPT);
}

void web_leave(TumbleClient *client) {
    core_close(client, TUMBLE_CLOSE_LOST, "the client left");
    if (client->transport) net_flush(client->transport);
    net_destroy(client->transport);
    client->transport = NULL;
}

void web_impair(TumbleClient *client, double latency, double jitter, double loss) {
    if (dialer_of(client))
        dialer_set_faults(dialer_of(client), (LinkFaults){loss, .latency = latency, .jitter = jitter});
}
