#include "apps/cli/web_dial.h"

#include "base/clock.h"
#include "base/json/tree.h"
#include "client/client.h"
#include "net/admission/token.h"
#include "net/socket_address.h"
#include "net/web/dialer.h"
#include "net/webrtc/webrtc.h"
#include "net/websocket/websocket.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { HANDSHAKE_MS = 10000, TIMEOUT_MS = 30000, MAX_ANSWER_BYTES = 4096 };

/* One HTTP request, and then the carrier that its answer leads to. */
typedef struct WebDial {
    Carrier carrier;
    Carrier *next; /* NULL until the answer has come */
    TumbleClient *client;
    PipeOwner *dialer;
    DialKind kind;
    NetAddress server;
    int socket; /* -1 once the request is over */
    bool asked;
    size_t answer_bytes;
    char answer[MAX_ANSWER_BYTES];
} WebDial;

static bool begin_webrtc(WebDial *dial, const char *body, Error *err) {
    Json *session = json_parse(body, NULL);
    const char *name = json_text(json_member(session, "name")), *password = json_text(json_member(session, "password"));
    const char *fingerprint = json_text(json_member(session, "fingerprint")),
               *candidate = json_text(json_item(json_member(session, "candidates"), 0));
    RtcTicket ticket;
    NetAddress address;
    if (name && password && fingerprint && candidate) {
        snprintf(ticket.name, sizeof ticket.name, "%s", name);
        snprintf(ticket.password, sizeof ticket.password, "%s", password);
        snprintf(ticket.fingerprint, sizeof ticket.fingerprint, "%s", fingerprint);
        if (net_address_parse(candidate, &address, err))
            dial->next = webrtc_connect(dial->dialer, address, &ticket, err);
    } else {
        error_set(err, "the server does not offer WebRTC");
    }
    json_free(session);
    return dial->next;
}

/* False with a reason. True also while it has to wait. */
static bool go_on(WebDial *dial, Error *err) {
    char request[256], host[NET_ADDRESS_TEXT_BYTES];
    int length =
        snprintf(request, sizeof request,
                 dial->kind == DIAL_WEBRTC
                     ? "GET /rtc HTTP/1.0\r\nHost: %s\r\n\r\n"
                     : "GET /play HTTP/1.1\r\nHost: %s\r\nConnection: Upgrade\r\nUpgrade: "
                       "websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: VHVtYmxlJ3Mgb3duIGJvdA==\r\n\r\n",
                 net_address_format(dial->server, host));
    dial->asked = dial->asked || send(dial->socket, request, (size_t)length, MSG_NOSIGNAL) == length;
    ssize_t count = dial->asked ? recv(dial->socket, dial->answer + dial->answer_bytes,
                                       sizeof dial->answer - 1 - dial->answer_bytes, 0)
                                : -1;
    if (count < 0) return errno == EAGAIN || fail(err, "cannot reach the server: %s", strerror(errno));
    dial->answer_bytes += (size_t)count;
    const char *gap = strstr(dial->answer, "\r\n\r\n"), *status = dial->answer + strcspn(dial->answer, " ");
    if (gap && strncmp(status, " 101", 4) == 0) {
        if (!(dial->next = websockets_create(dial->dialer, true, err))) return false;
        websockets_add(dial->next, &(WebSocketDef){dial->socket, dial->server});
        dial->socket = -1;
        return true;
    }
    if (count) return true;
    return gap && strncmp(status, " 200", 4) == 0
               ? begin_webrtc(dial, gap + 4, err)
               : fail(err, "the server refused: %s", gap ? gap + 4 : "it closed the connection");
}

static void poll_dial(Carrier *carrier, uint64_t now_ms) {
    WebDial *dial = (WebDial *)carrier;
    Error err;
    if (!dial->next && !go_on(dial, &err)) core_close(dial->client, TUMBLE_CLOSE_LOST, err.text);
    if (!dial->next) return;
    if (dial->socket >= 0) close(dial->socket), dial->socket = -1;
    dial->next->poll(dial->next, now_ms);
}

static void flush(Carrier *carrier) {
    Carrier *next = ((WebDial *)carrier)->next;
    if (next) next->flush(next);
}

static void destroy(Carrier *carrier) {
    WebDial *dial = (WebDial *)carrier;
    if (dial->next) dial->next->destroy(dial->next);
    if (dial->socket >= 0) close(dial->socket);
    free(dial);
}

TumbleClient *web_dial(DialKind kind, NetAddress server, const TumbleOptions *options, LinkFaults faults) {
    DialerDef def = {.token = options->token, HANDSHAKE_MS, TIMEOUT_MS, clock_now_ns};
    secure_random(def.key, sizeof def.key);
    struct sockaddr_storage to;
    socklen_t size = net_address_to_socket(server, &to);
    WebDial *dial = memory_new(1, sizeof *dial);
    *dial = (WebDial){{poll_dial, flush, destroy},
                      NULL,
                      core_create(options),
                      dialer_create(&def),
                      kind,
                      server,
                      socket(to.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
    dialer_set_carrier(dial->dialer, &dial->carrier);
    dialer_set_faults(dial->dialer, faults);
    core_attach(dial->client, &dial->dialer->transport);
    if (connect(dial->socket, (struct sockaddr *)&to, size) && errno != EINPROGRESS)
        core_close(dial->client, TUMBLE_CLOSE_UNUSABLE, strerror(errno));
    return dial->client;
}
