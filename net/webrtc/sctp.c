#include "net/webrtc/sctp.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/map.h"
#include "net/web/pipe.h"

#include <arpa/inet.h>
#include <errno.h>
#include <string.h>
#include <usrsctp.h>

enum {
    PORT = 5000,
    BINARY_PROTOCOL = 53, /* RFC 8831, section 8 */
    PACKET_BYTES = 1160,  /* with DTLS's 37 bytes, a datagram's */
    STALE_MS = 100,       /* after which an unreliable message is given up, whether it has been sent or still waits */
    RECEIVE_BYTES = 256 << 10,
};

struct Association {
    AssociationDef def;
    struct socket *socket;
    uint64_t serial;
    Bytes message;
    bool whole;
};

/* usrsctp names a connection by a pointer, and may still use one after it has been closed. So it is given serial
 * numbers as pointers, and they are looked up here. */
static struct {
    Array(Association *) all;
    Map places;
    uint64_t last_serial, timed_ms;
} stack;

static int send_packet(void *address, void *packet, size_t count, uint8_t tos, uint8_t set_df) {
    (void)tos, (void)set_df;
    uint32_t place = map_get(&stack.places, (uintptr_t)address);
    if (place != NO_INDEX) stack.all.items[place]->def.send(stack.all.items[place]->def.context, packet, count);
    return 0;
}

static void *address_of(const Association *sctp) {
    return (void *)(uintptr_t)sctp->serial; // NOLINT(performance-no-int-to-ptr)
}

/* The owner of a pipe times its silence, so SCTP neither probes nor gives up. Its timers are made fit for a game. */
static void start_stack(void) {
    usrsctp_init_nothreads(0, send_packet, NULL);
    usrsctp_sysctl_set_sctp_ecn_enable(0);
    usrsctp_sysctl_set_sctp_auto_asconf(0);
    usrsctp_sysctl_set_sctp_asconf_enable(0);
    usrsctp_sysctl_set_sctp_auth_enable(0);
    usrsctp_sysctl_set_sctp_rto_min_default(200);
    usrsctp_sysctl_set_sctp_rto_initial_default(500);
    usrsctp_sysctl_set_sctp_rto_max_default(2000);
    usrsctp_sysctl_set_sctp_assoc_rtx_max_default(UINT16_MAX);
    usrsctp_sysctl_set_sctp_path_rtx_max_default(UINT16_MAX);
    usrsctp_sysctl_set_sctp_max_retran_chunk(0);
    usrsctp_sysctl_set_sctp_delayed_sack_time_default(60);
    usrsctp_sysctl_set_sctp_initial_cwnd(10);
    stack.timed_ms = clock_now_ns() / 1000000;
}

#define SET_OPTION(socket, level, name, ...)                                                                           \
    (usrsctp_setsockopt(socket, level, name, &(__VA_ARGS__), sizeof(__VA_ARGS__)) == 0)

static bool connect_socket(Association *sctp) {
    struct socket *socket = sctp->socket;
    struct sockaddr_conn own = {.sconn_family = AF_CONN, .sconn_port = htons(PORT), .sconn_addr = address_of(sctp)};
    return socket && usrsctp_set_non_blocking(socket, 1) == 0 &&
           SET_OPTION(socket, SOL_SOCKET, SO_LINGER, (struct linger){1, 0}) &&
           SET_OPTION(socket, SOL_SOCKET, SO_SNDBUF, (int){PIPE_MAX_QUEUED_BYTES}) &&
           SET_OPTION(socket, SOL_SOCKET, SO_RCVBUF, (int){RECEIVE_BYTES}) &&
           SET_OPTION(socket, IPPROTO_SCTP, SCTP_NODELAY, (int){1}) &&
           SET_OPTION(socket, IPPROTO_SCTP, SCTP_FRAGMENT_INTERLEAVE, (int){0}) &&
           SET_OPTION(socket, IPPROTO_SCTP, SCTP_INITMSG, (struct sctp_initmsg){2, 2}) &&
           SET_OPTION(socket, IPPROTO_SCTP, SCTP_EVENT, (struct sctp_event){SCTP_ALL_ASSOC, SCTP_ASSOC_CHANGE, 1}) &&
           SET_OPTION(socket, IPPROTO_SCTP, SCTP_PEER_ADDR_PARAMS,
                      (struct sctp_paddrparams){.spp_pathmtu = PACKET_BYTES - 12,
                                                .spp_flags = SPP_PMTUD_DISABLE | SPP_HB_DISABLE}) &&
           usrsctp_bind(socket, (struct sockaddr *)&own, sizeof own) == 0 &&
           (usrsctp_connect(socket, (struct sockaddr *)&own, sizeof own) == 0 || errno == EINPROGRESS);
}

Association *association_create(const AssociationDef *def) {
    if (!stack.last_serial) start_stack();
    Association *sctp = memory_copy(&(Association){*def, .serial = ++stack.last_serial}, sizeof *sctp);
    map_put(&stack.places, sctp->serial, stack.all.count);
    array_push(&stack.all, sctp);
    usrsctp_register_address(address_of(sctp));
    sctp->socket = usrsctp_socket(AF_CONN, SOCK_STREAM, IPPROTO_SCTP, NULL, NULL, 0, NULL);
    if (connect_socket(sctp)) return sctp;
    association_destroy(sctp);
    return NULL;
}

void association_destroy(Association *sctp) {
    if (!sctp) return;
    if (sctp->socket) usrsctp_close(sctp->socket);
    usrsctp_deregister_address(address_of(sctp));
    uint32_t place = map_get(&stack.places, sctp->serial);
    map_put(&stack.places, array_last(&stack.all)->serial, place);
    map_remove(&stack.places, sctp->serial);
    array_swap_remove(&stack.all, place);
    array_free(&sctp->message);
    free(sctp);
}

/* Each run goes through every timer, so one process with many clients does it only now and then. */
void associations_run_timers(void) {
    uint64_t now_ms = clock_now_ns() / 1000000;
    if (!stack.last_serial || now_ms - stack.timed_ms < 10) return;
    usrsctp_handle_timers((uint32_t)(now_ms - stack.timed_ms));
    stack.timed_ms = now_ms;
}

void association_give(Association *sctp, const uint8_t *packet, size_t count) {
    usrsctp_conninput(address_of(sctp), packet, count, 0);
}

AssociationNews association_read(Association *sctp, const uint8_t **bytes, size_t *count) {
    if (sctp->whole) sctp->message.count = 0;
    for (sctp->whole = false; usrsctp_get_events(sctp->socket) & (SCTP_EVENT_READ | SCTP_EVENT_ERROR);) {
        union {
            union sctp_notification notice;
            uint8_t bytes[4096];
        } piece;
        int flags = 0;
        ssize_t got =
            usrsctp_recvv(sctp->socket, &piece, sizeof piece, NULL, &(socklen_t){0}, &(struct sctp_rcvinfo){0},
                          &(socklen_t){sizeof(struct sctp_rcvinfo)}, &(unsigned){0}, &flags);
        if (got <= 0) return got < 0 && errno == EWOULDBLOCK ? ASSOCIATION_QUIET : ASSOCIATION_ENDED;
        if (flags & MSG_NOTIFICATION)
            return piece.notice.sn_assoc_change.sac_state == SCTP_COMM_UP ? ASSOCIATION_OPENED : ASSOCIATION_ENDED;
        if (sctp->message.count + (size_t)got > PIPE_MAX_FRAME_BYTES) return ASSOCIATION_OVERSIZED;
        bytes_append(&sctp->message, piece.bytes, (size_t)got);
        *bytes = sctp->message.items, *count = sctp->message.count;
        if ((sctp->whole = flags & MSG_EOR)) return ASSOCIATION_MESSAGE;
    }
    return ASSOCIATION_QUIET;
}

bool association_write(Association *sctp, bool reliable, const uint8_t *bytes, size_t count) {
    struct sctp_sendv_spa how = {
        SCTP_SEND_SNDINFO_VALID | SCTP_SEND_PRINFO_VALID,
        {.snd_sid = !reliable, .snd_flags = reliable ? 0 : SCTP_UNORDERED, .snd_ppid = htonl(BINARY_PROTOCOL)},
        {reliable ? SCTP_PR_SCTP_NONE : SCTP_PR_SCTP_TTL, STALE_MS},
    };
    return usrsctp_sendv(sctp->socket, bytes, count, NULL, 0, &how, sizeof how, SCTP_SENDV_SPA, 0) == (ssize_t)count;
}
