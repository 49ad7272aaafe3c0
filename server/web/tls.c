#include "server/web/tls.h"

#include "base/array.h"
#include "server/worldfile/text.h"

#include <errno.h>
#include <fcntl.h>
#include <gnutls/gnutls.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    RECORD_BYTES = 16 << 10, /* the longest, so GnuTLS never keeps part of one where epoll cannot see it */
    RECORDS_PER_PUMP = 8,
    HANDSHAKE_STEPS_PER_PUMP = 4, /* a signature may take a millisecond or two */
    LINGER_MS = 15000,            /* for the last of an answer to be read */
    MAX_PEM_BYTES = 1 << 20,
};

typedef struct Pending {
    size_t at, end;
    uint8_t bytes[RECORD_BYTES];
} Pending;

typedef struct Tunnel {
    gnutls_session_t session;
    struct TunnelEnd {
        struct Tunnel *tunnel;
        int socket;
        uint32_t watched;
    } outer, inner;
    bool ready, broken;
    uint64_t deadline_ms; /* 0 until the inner socket's other end has closed */
    Pending up, down;     /* from the client, and to it */
} Tunnel;

typedef struct TunnelEnd TunnelEnd;

struct TlsFront {
    gnutls_certificate_credentials_t credentials;
    gnutls_priority_t priorities;
    int epoll;
    Array(Tunnel *) tunnels;
    Array(struct epoll_event) events;
};

static bool must_wait(ssize_t result) { return result == GNUTLS_E_AGAIN || result == GNUTLS_E_INTERRUPTED; }

/* These two are false at the connection's end. */
static bool move_up(Tunnel *tunnel) {
    Pending *up = &tunnel->up;
    for (int records = 0; records < RECORDS_PER_PUMP; records++) {
        if (up->at == up->end) {
            ssize_t count = gnutls_record_recv(tunnel->session, up->bytes, sizeof up->bytes);
            if (count <= 0) return must_wait(count);
            up->at = 0, up->end = (size_t)count;
        }
        ssize_t sent = send(tunnel->inner.socket, up->bytes + up->at, up->end - up->at, MSG_NOSIGNAL);
        if (sent < 0 && errno == EAGAIN) break;
        up->at = sent < 0 ? up->end : up->at + (size_t)sent;
    }
    return true;
}

static bool move_down(Tunnel *tunnel) {
    Pending *down = &tunnel->down;
    for (int records = 0; records < RECORDS_PER_PUMP; records++) {
        if (down->at == down->end) {
            ssize_t count = recv(tunnel->inner.socket, down->bytes, sizeof down->bytes, 0);
            if (count < 0 && errno == EAGAIN) break;
            if (count <= 0) return gnutls_bye(tunnel->session, GNUTLS_SHUT_WR), false;
            down->at = 0, down->end = (size_t)count;
        }
        ssize_t sent = gnutls_record_send(tunnel->session, down->bytes + down->at, down->end - down->at);
        if (sent < 0) return must_wait(sent);
        down->at += (size_t)sent;
        if (down->end < sizeof down->bytes) break; /* there was no more */
    }
    return true;
}

static void watch(const TlsFront *front, TunnelEnd *end, uint32_t events) {
    if (events != end->watched)
        epoll_ctl(front->epoll, EPOLL_CTL_MOD, end->socket, &(struct epoll_event){events, {end}});
    end->watched = events;
}

/* A side is read only while the other takes what it gave. */
static void watch_both(const TlsFront *front, Tunnel *tunnel) {
    bool up_waits = tunnel->up.at < tunnel->up.end, down_waits = tunnel->down.at < tunnel->down.end;
    if (!tunnel->ready) {
        watch(front, &tunnel->outer, gnutls_record_get_direction(tunnel->session) ? EPOLLOUT : EPOLLIN);
        return;
    }
    watch(front, &tunnel->outer, (up_waits ? 0 : EPOLLIN) | (down_waits ? EPOLLOUT : 0));
    watch(front, &tunnel->inner, (down_waits ? 0 : EPOLLIN) | (up_waits ? EPOLLOUT : 0));
}

static void serve(const TlsFront *front, struct epoll_event event, uint64_t now_ms, int *handshake_steps) {
    TunnelEnd *end = event.data.ptr;
    Tunnel *tunnel = end->tunnel;
    bool is_outer = end == &tunnel->outer, hung_up = event.events & (EPOLLHUP | EPOLLERR);
    if (hung_up && !is_outer && !tunnel->deadline_ms) tunnel->deadline_ms = now_ms + (tunnel->ready ? LINGER_MS : 0);
    if (!tunnel->ready && is_outer && ++*handshake_steps <= HANDSHAKE_STEPS_PER_PUMP) {
        int result = gnutls_handshake(tunnel->session);
        tunnel->ready = result == GNUTLS_E_SUCCESS;
        tunnel->broken = !tunnel->ready && !must_wait(result);
    }
    if (tunnel->ready && !tunnel->broken && event.events & (is_outer ? EPOLLIN : EPOLLOUT))
        tunnel->broken = !move_up(tunnel);
    if (tunnel->ready && !tunnel->broken && event.events & (is_outer ? EPOLLOUT : EPOLLIN))
        tunnel->broken = !move_down(tunnel);
    tunnel->broken |= hung_up && is_outer;
    watch_both(front, tunnel);
}

/* A child that writes a save may hold the sockets too, so closing them would not take them out of the set. */
static void remove_tunnel(TlsFront *front, uint32_t place) {
    Tunnel *tunnel = front->tunnels.items[place];
    for (int side = 0; side < 2; side++) {
        int socket = side ? tunnel->inner.socket : tunnel->outer.socket;
        epoll_ctl(front->epoll, EPOLL_CTL_DEL, socket, NULL);
        close(socket);
    }
    gnutls_deinit(tunnel->session);
    free(tunnel);
    array_swap_remove(&front->tunnels, place);
}

void tls_pump(TlsFront *front, uint64_t now_ms) {
    if (!front->tunnels.count) return;
    array_resize(&front->events, 2 * front->tunnels.count);
    int count = epoll_wait(front->epoll, front->events.items, (int)front->events.count, 0), handshake_steps = 0;
    for (int i = 0; i < count; i++) serve(front, front->events.items[i], now_ms, &handshake_steps);
    for (uint32_t i = front->tunnels.count; i--;) {
        const Tunnel *tunnel = front->tunnels.items[i];
        if (tunnel->broken || (tunnel->deadline_ms && tunnel->deadline_ms <= now_ms)) remove_tunnel(front, i);
    }
}

int tls_wrap(TlsFront *front, int socket) {
    int pair[2];
    if (fcntl(socket, F_SETFL, O_NONBLOCK) || socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair))
        return close(socket), -1;
    Tunnel *tunnel = memory_new(1, sizeof *tunnel);
    tunnel->outer = (TunnelEnd){tunnel, socket, EPOLLIN}, tunnel->inner = (TunnelEnd){tunnel, pair[0]};
    array_push(&front->tunnels, tunnel);
    if (gnutls_init(&tunnel->session, GNUTLS_SERVER | GNUTLS_NONBLOCK | GNUTLS_NO_SIGNAL)) abort();
    gnutls_priority_set(tunnel->session, front->priorities);
    gnutls_credentials_set(tunnel->session, GNUTLS_CRD_CERTIFICATE, front->credentials);
    gnutls_transport_set_int(tunnel->session, socket);
    tunnel->broken = epoll_ctl(front->epoll, EPOLL_CTL_ADD, socket, &(struct epoll_event){EPOLLIN, {&tunnel->outer}}) ||
                     epoll_ctl(front->epoll, EPOLL_CTL_ADD, pair[0], &(struct epoll_event){0, {&tunnel->inner}});
    return pair[1];
}

static bool read_credentials(TlsFront *front, const char *certificate, const char *key, Error *err) {
    char *chain = text_read_file(certificate, MAX_PEM_BYTES, TEXT_STRICT, err);
    char *secret = chain ? text_read_file(key, MAX_PEM_BYTES, TEXT_STRICT, err) : NULL;
    if (!secret) {
        error_prefix(err, "--web-%s: ", chain ? "key" : "cert");
        free(chain);
        return false;
    }
    int fault = gnutls_certificate_set_x509_key_mem(
        front->credentials, &(gnutls_datum_t){(uint8_t *)chain, (unsigned)strlen(chain)},
        &(gnutls_datum_t){(uint8_t *)secret, (unsigned)strlen(secret)}, GNUTLS_X509_FMT_PEM);
    free(chain);
    free(secret);
    return !fault || fail(err, "%s and %s are not a certificate and its key in PEM, without a password: %s",
                          certificate, key, gnutls_strerror(fault));
}

TlsFront *tls_create(const char *certificate, const char *key, Error *err) {
    TlsFront *front = memory_new(1, sizeof *front);
    front->epoll = epoll_create1(EPOLL_CLOEXEC);
    if (gnutls_certificate_allocate_credentials(&front->credentials) ||
        gnutls_priority_init(&front->priorities, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1", NULL))
        abort();
    if (front->epoll < 0 ? fail(err, "cannot watch sockets: %s", strerror(errno))
                         : read_credentials(front, certificate, key, err))
        return front;
    tls_destroy(front);
    return NULL;
}

void tls_destroy(TlsFront *front) {
    if (!front) return;
    while (front->tunnels.count) remove_tunnel(front, 0);
    gnutls_certificate_free_credentials(front->credentials);
    gnutls_priority_deinit(front->priorities);
    close(front->epoll);
    array_free(&front->tunnels);
    array_free(&front->events);
    free(front);
}
