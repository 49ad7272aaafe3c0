#include "net/webrtc/webrtc.h"

#include "base/hash.h"
#include "base/map.h"
#include "net/admission/token.h"
#include "net/bytes.h"
#include "net/webrtc/datagrams.h"
#include "net/webrtc/sctp.h"

#include <sodium.h>
#include <string.h>

enum {
    TICKET_MS = 30000,
    TICKET_BYTES = 12, /* the time, and an id */
    MAX_PATHS = 8,     /* of one connection: a browser tries each of its addresses with each of ours */
    MAX_PENDING = 256, /* connections that are not yet open; one more ends the oldest */
    MAX_PENDING_PER_ADDRESS = 16,
    HANDSHAKE_DATAGRAMS_PER_POLL = 24, /* each may cost a key exchange, of about 0.3 ms */
    LINGER_MS = 1000,
    CHECK_MS = 250, /* between a client's binding requests */
};

typedef struct RtcConnection {
    Pipe pipe;
    struct WebRtc *rtc;
    uint64_t ticket_id, paths[MAX_PATHS]; /* the second are keys of `by_path`, around a ring */
    uint32_t path_count;
    DatagramPath path; /* on which it was last heard */
    Dtls *dtls;
    Association *sctp;
    bool open, let_go, broken;
    NetDrop fault;
    uint64_t deadline_ms; /* until it is open, and once it is let go */
} RtcConnection;

typedef struct WebRtc {
    Carrier carrier;
    PipeOwner *owner;
    bool is_client;
    DtlsIdentity *identity;
    uint8_t secret[crypto_generichash_KEYBYTES];
    RtcTicket ticket; /* a client's */
    Array(RtcConnection *) connections;
    Map by_ticket, by_path; /* to places in `connections` */
    uint32_t handshake_ms, handshake_datagrams;
    uint64_t now_ms, checked_ms;
    Datagrams datagrams;
} WebRtc;

/* ---- Tickets ---- */

static void password_for(const WebRtc *rtc, const char *name, char password[33]) {
    uint8_t digest[16];
    crypto_generichash(digest, sizeof digest, (const uint8_t *)name, strlen(name), rtc->secret, sizeof rtc->secret);
    sodium_bin2hex(password, 33, digest, sizeof digest);
}

RtcTicket webrtc_ticket(const Carrier *carrier) {
    const WebRtc *rtc = (const WebRtc *)carrier;
    RtcTicket ticket;
    uint8_t name[TICKET_BYTES];
    secure_random(name, sizeof name);
    put_little(name, rtc->now_ms, 4);
    sodium_bin2hex(ticket.name, sizeof ticket.name, name, sizeof name);
    password_for(rtc, ticket.name, ticket.password);
    memcpy(ticket.fingerprint, dtls_fingerprint(rtc->identity), sizeof ticket.fingerprint);
    return ticket;
}

/* ---- One connection ---- */

static void send_sealed(void *context, const void *bytes, size_t count) {
    RtcConnection *connection = context;
    datagrams_send(&connection->rtc->datagrams, connection->path, bytes, count);
}

static void send_packet(void *connection, const void *packet, size_t count) {
    dtls_write(((RtcConnection *)connection)->dtls, packet, count);
}

static void send_frame(Pipe *pipe, bool reliable, const uint8_t *bytes, size_t count) {
    RtcConnection *connection = (RtcConnection *)pipe;
    connection->broken |=
        !connection->broken && !association_write(connection->sctp, reliable, bytes, count) && reliable;
}

static void let_go(Pipe *pipe) {
    RtcConnection *connection = (RtcConnection *)pipe;
    connection->let_go = true;
    connection->deadline_ms = connection->rtc->now_ms + LINGER_MS;
}

static void read_packet(RtcConnection *connection, const uint8_t *packet, size_t packet_bytes) {
    PipeOwner *owner = connection->rtc->owner;
    association_give(connection->sctp, packet, packet_bytes);
    const uint8_t *bytes;
    size_t count;
    for (AssociationNews news; !connection->broken && (news = association_read(connection->sctp, &bytes, &count));) {
        if (news == ASSOCIATION_OPENED && !connection->open) {
            connection->open = true;
            connection->pipe.address = connection->path.remote;
            owner->opened(owner, &connection->pipe);
        } else if (news != ASSOCIATION_MESSAGE || !connection->open) {
            connection->broken = true;
            connection->fault = news == ASSOCIATION_OVERSIZED ? NET_DROP_OVERSIZED : NET_KEPT;
        } else if (!connection->let_go) {
            owner->received(owner, &connection->pipe, bytes, count);
        }
    }
}

/* `datagram` is NULL to go on with a client's handshake. */
static void read_sealed(RtcConnection *connection, const PathDatagram *datagram) {
    WebRtc *rtc = connection->rtc;
    if (!connection->dtls)
        connection->dtls = dtls_create(
            &(DtlsDef){rtc->identity, rtc->is_client ? rtc->ticket.fingerprint : NULL, send_sealed, connection});
    if (datagram && !dtls_is_ready(connection->dtls)) connection->path = datagram->path;
    if (datagram) dtls_give(connection->dtls, datagram->bytes, datagram->count);
    uint8_t packet[DATAGRAM_ROOM_BYTES];
    for (int count = 1; count && !connection->broken;) {
        connection->broken = (count = dtls_read(connection->dtls, packet, sizeof packet)) < 0;
        if (!connection->broken && !connection->sctp && dtls_is_ready(connection->dtls))
            connection->broken = !(connection->sctp = association_create(&(AssociationDef){send_packet, connection}));
        if (count <= 0 || connection->broken) continue;
        if (datagram) connection->path = datagram->path; /* only now, when it has shown itself authentic */
        read_packet(connection, packet, (size_t)count);
    }
}

/* ---- Finding the connection of a datagram ---- */

static uint64_t key_of(const WebRtc *rtc, NetAddress address) {
    uint64_t key = hash_mix(get_little(address.ip, 8) ^ get_little(rtc->secret, 8));
    return hash_mix(hash_mix(key ^ get_little(address.ip + 8, 8)) ^ address.port);
}

static RtcConnection *add_connection(WebRtc *rtc, uint64_t ticket_id, DatagramPath path) {
    static const PipeMethods methods = {send_frame, let_go};
    RtcConnection added = {{&methods}, rtc, ticket_id, .path = path, .deadline_ms = rtc->now_ms + rtc->handshake_ms};
    map_put(&rtc->by_ticket, ticket_id, rtc->connections.count);
    array_push(&rtc->connections, memory_copy(&added, sizeof added));
    return array_last(&rtc->connections);
}

/* Points the paths that lead to one place at another, or with NO_INDEX forgets them. */
static void move_paths(WebRtc *rtc, const uint64_t *paths, uint32_t count, uint32_t from, uint32_t to) {
    for (const uint64_t *path = paths; path < paths + (count < MAX_PATHS ? count : MAX_PATHS); path++) {
        if (map_get(&rtc->by_path, *path) != from) continue;
        if (to == NO_INDEX)
            map_remove(&rtc->by_path, *path);
        else
            map_put(&rtc->by_path, *path, to);
    }
}

static void add_path(WebRtc *rtc, uint32_t place, NetAddress address) {
    RtcConnection *connection = rtc->connections.items[place];
    uint64_t key = key_of(rtc, address), *slot = &connection->paths[connection->path_count % MAX_PATHS];
    uint32_t holder = map_get(&rtc->by_path, key);
    /* A forged sender must not take the path of an open connection. */
    if (holder == place ||
        (holder != NO_INDEX && rtc->connections.items[holder]->open && !rtc->connections.items[holder]->let_go))
        return;
    move_paths(rtc, slot, connection->path_count++ >= MAX_PATHS, place, NO_INDEX);
    map_put(&rtc->by_path, *slot = key, place);
}

static void remove_connection(WebRtc *rtc, uint32_t place) {
    RtcConnection *connection = rtc->connections.items[place], *last = array_last(&rtc->connections);
    move_paths(rtc, connection->paths, connection->path_count, place, NO_INDEX);
    move_paths(rtc, last->paths, last->path_count, rtc->connections.count - 1, place);
    map_put(&rtc->by_ticket, last->ticket_id, place);
    map_remove(&rtc->by_ticket, connection->ticket_id);
    array_swap_remove(&rtc->connections, place);
    association_destroy(connection->sctp);
    dtls_destroy(connection->dtls);
    free(connection);
}

static bool make_room(WebRtc *rtc, NetAddress address) {
    uint32_t pending = 0, alike = 0, oldest = 0;
    for (uint32_t i = 0; i < rtc->connections.count; i++) {
        const RtcConnection *connection = rtc->connections.items[i];
        if (connection->open) continue;
        if (!pending++ || connection->deadline_ms < rtc->connections.items[oldest]->deadline_ms) oldest = i;
        alike += net_address_network(connection->path.remote) == net_address_network(address);
    }
    if (alike >= MAX_PENDING_PER_ADDRESS && !net_address_is_own(address)) return false;
    if (pending >= MAX_PENDING) remove_connection(rtc, oldest);
    return true;
}

static NetDrop answer_check(WebRtc *rtc, const StunMessage *request, DatagramPath path) {
    char password[33];
    uint8_t name[TICKET_BYTES] = {0}, response[STUN_MAX_BYTES];
    password_for(rtc, request->name, password);
    if (!request->is_request || !stun_is_signed_with(request, password)) return NET_DROP_UNPROVED;
    sodium_hex2bin(name, sizeof name, request->name, strlen(request->name), NULL, NULL, NULL);
    uint64_t id = get_little(name + 4, 8);
    if (map_get(&rtc->by_ticket, id) == NO_INDEX) {
        if ((uint32_t)(rtc->now_ms - get_little(name, 4)) > TICKET_MS) return NET_DROP_UNPROVED;
        if (!make_room(rtc, path.remote)) return NET_DROP_ADDRESS_LIMIT;
        add_connection(rtc, id, path);
    }
    add_path(rtc, map_get(&rtc->by_ticket, id), path.remote);
    datagrams_send(&rtc->datagrams, path, response, stun_write_response(request, path.remote, password, response));
    return NET_KEPT;
}

static NetDrop receive(WebRtc *rtc, const PathDatagram *datagram) {
    StunMessage message;
    if (!datagram->count) return NET_DROP_OVERSIZED;
    bool is_stun = stun_is_likely(datagram->bytes);
    if (is_stun && !stun_read(datagram->bytes, datagram->count, &message)) return NET_DROP_MALFORMED;
    if (is_stun && !rtc->is_client) return answer_check(rtc, &message, datagram->path);
    uint32_t place = map_get(&rtc->by_path, key_of(rtc, datagram->path.remote));
    if (place == NO_INDEX || (is_stun && !stun_is_signed_with(&message, rtc->ticket.password)))
        return NET_DROP_STRANGER;
    RtcConnection *connection = rtc->connections.items[place];
    if (!connection->sctp && ++rtc->handshake_datagrams > HANDSHAKE_DATAGRAMS_PER_POLL) return NET_DROP_HANDSHAKE_RATE;
    if (!connection->broken) read_sealed(connection, is_stun ? NULL : datagram);
    return NET_KEPT;
}

/* ---- The carrier ---- */

/* A server sends again only when it is asked again, so a forged sender gets little for its bytes. */
static void press_on(WebRtc *rtc, RtcConnection *connection) {
    if (connection->sctp || rtc->now_ms - rtc->checked_ms < CHECK_MS) return;
    rtc->checked_ms = rtc->now_ms;
    uint8_t request[STUN_MAX_BYTES];
    if (connection->dtls)
        read_sealed(connection, NULL);
    else
        send_sealed(connection, request, stun_write_request(rtc->ticket.name, rtc->ticket.password, request));
}

static void poll_datagrams(Carrier *carrier, uint64_t now_ms) {
    WebRtc *rtc = (WebRtc *)carrier;
    NetTraffic *traffic = &rtc->owner->transport.traffic;
    rtc->now_ms = now_ms, rtc->handshake_datagrams = 0;
    for (uint32_t count = DATAGRAM_BATCH, total = 0;
         count == DATAGRAM_BATCH && total < 512 + 4 * rtc->connections.count; total += count) {
        count = datagrams_receive(&rtc->datagrams);
        for (uint32_t i = 0; i < count; i++) {
            NetDrop drop = receive(rtc, &rtc->datagrams.in[i]);
            if (drop) traffic->drops[drop]++;
        }
    }
    associations_run_timers();
    for (uint32_t i = rtc->connections.count; i--;) {
        RtcConnection *connection = rtc->connections.items[i];
        if (rtc->is_client) press_on(rtc, connection);
        bool in_use = connection->open && !connection->let_go;
        if (!connection->broken && (in_use || rtc->is_client || now_ms < connection->deadline_ms)) continue;
        if (in_use) rtc->owner->lost(rtc->owner, &connection->pipe, connection->fault);
        traffic->drops[NET_DROP_HANDSHAKE_TIMEOUT] += !connection->open;
        remove_connection(rtc, i);
    }
}

static void flush(Carrier *carrier) { datagrams_flush(&((WebRtc *)carrier)->datagrams); }

static void destroy(Carrier *carrier) {
    WebRtc *rtc = (WebRtc *)carrier;
    while (rtc->connections.count) remove_connection(rtc, 0);
    datagrams_close(&rtc->datagrams);
    if (rtc->identity) dtls_identity_destroy(rtc->identity);
    array_free(&rtc->connections);
    map_free(&rtc->by_ticket);
    map_free(&rtc->by_path);
    free(rtc);
}

static WebRtc *create(PipeOwner *owner, NetAddress *address, bool is_client, Error *err) {
    WebRtc *rtc = memory_new(1, sizeof *rtc);
    rtc->carrier = (Carrier){poll_datagrams, flush, destroy};
    rtc->owner = owner, rtc->is_client = is_client;
    secure_random(rtc->secret, sizeof rtc->secret);
    if (!datagrams_open(&rtc->datagrams, address, err)) return free(rtc), NULL;
    if (!(rtc->identity = dtls_identity_create(!is_client, err))) return destroy(&rtc->carrier), NULL;
    return rtc;
}

Carrier *webrtc_listen(PipeOwner *owner, NetAddress *address, uint32_t handshake_ms, Error *err) {
    WebRtc *rtc = create(owner, address, false, err);
    if (rtc) rtc->handshake_ms = handshake_ms;
    return (Carrier *)rtc;
}

Carrier *webrtc_connect(PipeOwner *owner, NetAddress server, const RtcTicket *ticket, Error *err) {
    NetAddress any = net_address_is_ipv4(server) ? net_address_from_ipv4(0, 0) : (NetAddress){0};
    WebRtc *rtc = create(owner, &any, true, err);
    if (!rtc) return NULL;
    rtc->ticket = *ticket;
    add_connection(rtc, 0, (DatagramPath){server});
    add_path(rtc, 0, server);
    return &rtc->carrier;
}
