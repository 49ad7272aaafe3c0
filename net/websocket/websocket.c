#include "net/websocket/websocket.h"

#include "base/array.h"
#include "net/socket_address.h"

#include <errno.h>
#include <gnutls/crypto.h>
#include <netinet/tcp.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>
#include <wslay/wslay.h>

enum {
    READ_BYTES = 32 << 10,      /* from one socket in one poll */
    MAX_FRAMES_PER_READ = 2048, /* beyond what a client sends in the longest stall, so more is a flood of empty ones */
    UNSENT_BYTES = 4096,        /* that the kernel may hold, so that a full link blocks us and does not queue */
    LINGER_MS = 2000,
};

typedef struct WebSocket {
    Pipe pipe;
    struct WebSockets *all;
    WebSocketDef def;
    wslay_event_context_ptr frames;
    const uint8_t *unread;
    size_t unread_bytes;
    uint32_t frame_count; /* in this read */
    Bytes out;
    bool let_go, broken;
    NetDrop fault;
    uint64_t deadline_ms; /* once it is let go */
} WebSocket;

typedef struct WebSockets {
    Carrier carrier;
    PipeOwner *owner;
    bool is_client;
    int epoll;
    Array(WebSocket *) sockets;
    Array(struct epoll_event) ready;
    uint64_t now_ms;
} WebSockets;

const char *websocket_accept_key(const char *key, char accept[WEBSOCKET_ACCEPT_BYTES]) {
    char text[128];
    uint8_t digest[20];
    snprintf(text, sizeof text, "%.60s258EAFA5-E914-47DA-95CA-C5AB0DC85B11", key); /* RFC 6455, section 1.3 */
    gnutls_hash_fast(GNUTLS_DIG_SHA1, text, strlen(text), digest);
    return sodium_bin2base64(accept, WEBSOCKET_ACCEPT_BYTES, digest, sizeof digest, sodium_base64_VARIANT_ORIGINAL);
}

static ssize_t give_bytes(wslay_event_context_ptr frames, uint8_t *to, size_t room, int flags, void *context) {
    (void)flags;
    WebSocket *socket = context;
    size_t count = socket->unread_bytes < room ? socket->unread_bytes : room;
    if (!count || socket->broken) return wslay_event_set_error(frames, WSLAY_ERR_WOULDBLOCK), -1;
    memcpy(to, socket->unread, count);
    socket->unread += count, socket->unread_bytes -= count;
    return (ssize_t)count;
}

static ssize_t take_bytes(wslay_event_context_ptr frames, const uint8_t *bytes, size_t count, int flags,
                          void *context) {
    (void)frames, (void)flags;
    WebSocket *socket = context;
    socket->broken |= socket->out.count > PIPE_MAX_QUEUED_BYTES;
    if (!socket->broken) bytes_append(&socket->out, bytes, count);
    return (ssize_t)count;
}

static int make_mask(wslay_event_context_ptr frames, uint8_t *mask, size_t count, void *context) {
    (void)frames, (void)context;
    return gnutls_rnd(GNUTLS_RND_NONCE, mask, count);
}

static void begin_frame(wslay_event_context_ptr frames, const struct wslay_event_on_frame_recv_start_arg *frame,
                        void *context) {
    (void)frames, (void)frame;
    WebSocket *socket = context;
    if (++socket->frame_count > MAX_FRAMES_PER_READ) socket->broken = true, socket->fault = NET_DROP_RATE;
}

static void take_message(wslay_event_context_ptr frames, const struct wslay_event_on_msg_recv_arg *message,
                         void *context) {
    (void)frames;
    WebSocket *socket = context;
    if (message->opcode == WSLAY_TEXT_FRAME) socket->broken = true, socket->fault = NET_DROP_MALFORMED;
    if (message->opcode == WSLAY_BINARY_FRAME && !socket->let_go && !socket->broken)
        socket->all->owner->received(socket->all->owner, &socket->pipe, message->msg, message->msg_length);
}

static void write_out(WebSocket *socket) {
    if (wslay_event_want_write(socket->frames)) wslay_event_send(socket->frames);
    ssize_t sent = socket->out.count
                       ? send(socket->def.socket, socket->out.items, socket->out.count, MSG_NOSIGNAL | MSG_DONTWAIT)
                       : 0;
    socket->broken |= sent < 0 && errno != EAGAIN && errno != EINTR;
    if (sent > 0) memmove(socket->out.items, socket->out.items + sent, socket->out.count -= (uint32_t)sent);
    socket->pipe.blocked = socket->out.count > 0;
}

static void feed(WebSocket *socket, const uint8_t *bytes, size_t count) {
    socket->unread = bytes, socket->unread_bytes = count, socket->frame_count = 0;
    if (wslay_event_recv(socket->frames) == 0 && wslay_event_want_read(socket->frames)) return;
    /* wslay has queued its answer to a close or a fault. */
    write_out(socket);
    if (wslay_event_get_status_code_sent(socket->frames) == WSLAY_CODE_MESSAGE_TOO_BIG)
        socket->fault = NET_DROP_OVERSIZED;
    socket->broken = true;
}

static void read_socket(WebSocket *socket) {
    uint8_t bytes[READ_BYTES];
    /* A client takes all that has come, so that it is not behind after a slow frame. */
    for (ssize_t count = READ_BYTES, reads = socket->all->is_client ? 64 : 1;
         count == READ_BYTES && reads-- && !socket->broken;) {
        count = recv(socket->def.socket, bytes, sizeof bytes, MSG_DONTWAIT);
        if (count > 0) feed(socket, bytes, (size_t)count);
        socket->broken |= !count || (count < 0 && errno != EAGAIN && errno != EINTR);
    }
}

static void release(WebSocket *socket) {
    epoll_ctl(socket->all->epoll, EPOLL_CTL_DEL, socket->def.socket, NULL);
    if (socket->def.release)
        socket->def.release(socket->def.context);
    else
        close(socket->def.socket);
    wslay_event_context_free(socket->frames);
    array_free(&socket->out);
    free(socket);
}

static void poll_sockets(Carrier *carrier, uint64_t now_ms) {
    WebSockets *all = (WebSockets *)carrier;
    all->now_ms = now_ms;
    array_resize(&all->ready, all->sockets.count + 1);
    int count = all->sockets.count ? epoll_wait(all->epoll, all->ready.items, (int)all->ready.count, 0) : 0;
    for (int i = 0; i < count; i++) read_socket(all->ready.items[i].data.ptr);
    for (uint32_t i = all->sockets.count; i--;) {
        WebSocket *socket = all->sockets.items[i];
        if (!socket->broken && !(socket->let_go && now_ms >= socket->deadline_ms)) continue;
        if (!socket->let_go) all->owner->lost(all->owner, &socket->pipe, socket->fault);
        array_swap_remove(&all->sockets, i);
        release(socket);
    }
}

static void flush_sockets(Carrier *carrier) {
    array_each(WebSocket *, socket, &((WebSockets *)carrier)->sockets) write_out(*socket);
}

static void destroy(Carrier *carrier) {
    WebSockets *all = (WebSockets *)carrier;
    array_each(WebSocket *, socket, &all->sockets) release(*socket);
    array_free(&all->sockets);
    array_free(&all->ready);
    close(all->epoll);
    free(all);
}

Carrier *websockets_create(PipeOwner *owner, bool is_client, Error *err) {
    int epoll = epoll_create1(EPOLL_CLOEXEC);
    if (epoll >= 0)
        return memory_copy(&(WebSockets){{poll_sockets, flush_sockets, destroy}, owner, is_client, epoll},
                           sizeof(WebSockets));
    error_set(err, "cannot watch sockets: %s", strerror(errno));
    return NULL;
}

static void send_frame(Pipe *pipe, bool reliable, const uint8_t *bytes, size_t count) {
    (void)reliable;
    wslay_event_queue_msg(((WebSocket *)pipe)->frames, &(struct wslay_event_msg){WSLAY_BINARY_FRAME, bytes, count});
}

/* wslay sends a close ahead of what is queued, so that goes first. */
static void let_go(Pipe *pipe) {
    WebSocket *socket = (WebSocket *)pipe;
    socket->let_go = true;
    socket->deadline_ms = socket->all->now_ms + LINGER_MS;
    wslay_event_send(socket->frames);
    wslay_event_queue_close(socket->frames, WSLAY_CODE_NORMAL_CLOSURE, NULL, 0);
}

void websockets_add(Carrier *carrier, const WebSocketDef *def) {
    static const PipeMethods methods = {send_frame, let_go};
    static const struct wslay_event_callbacks callbacks = {give_bytes, take_bytes, make_mask, begin_frame,
                                                           .on_msg_recv_callback = take_message};
    WebSockets *all = (WebSockets *)carrier;
    WebSocket *socket = memory_copy(&(WebSocket){{&methods, def->address, .ordered = true}, all, *def}, sizeof *socket);
    if ((all->is_client ? wslay_event_context_client_init : wslay_event_context_server_init)(&socket->frames,
                                                                                             &callbacks, socket))
        abort();
    wslay_event_config_set_max_recv_msg_length(socket->frames, PIPE_MAX_FRAME_BYTES);
    setsockopt(def->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(def->socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){UNSENT_BYTES}, sizeof(int));
    socket->broken = epoll_ctl(all->epoll, EPOLL_CTL_ADD, def->socket, &(struct epoll_event){EPOLLIN, {socket}});
    array_push(&all->sockets, socket);
    all->owner->opened(all->owner, &socket->pipe);
    if (def->early_bytes) feed(socket, def->early, def->early_bytes);
}
