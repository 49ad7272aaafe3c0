#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for recvmmsg, sendmmsg and in6_pktinfo
#include "net/webrtc/datagrams.h"

#include "net/server_socket.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { BUFFER_BYTES = 4 << 20 };

/* What a call needs for one datagram beside its bytes. */
typedef struct Envelope {
    struct sockaddr_storage address;
    struct iovec bytes;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct in6_pktinfo))];
} Envelope;

bool datagrams_open(Datagrams *datagrams, NetAddress *address, Error *err) {
    bool is_ipv4 = datagrams->is_ipv4 = net_address_is_ipv4(*address);
    int made = datagrams->socket = server_socket_open(address, SOCK_DGRAM, true);
    if (made < 0) return fail(err, "%s", strerror(errno));
    setsockopt(made, is_ipv4 ? IPPROTO_IP : IPPROTO_IPV6, is_ipv4 ? IP_PKTINFO : IPV6_RECVPKTINFO, &(int){1},
               sizeof(int));
    setsockopt(made, SOL_SOCKET, SO_RCVBUF, &(int){BUFFER_BYTES}, sizeof(int));
    setsockopt(made, SOL_SOCKET, SO_SNDBUF, &(int){BUFFER_BYTES}, sizeof(int));
    return true;
}

void datagrams_close(Datagrams *datagrams) {
    datagrams_flush(datagrams);
    close(datagrams->socket);
}

static struct mmsghdr header_of(Envelope *envelope, PathDatagram *datagram, size_t count) {
    envelope->bytes = (struct iovec){datagram->bytes, count};
    return (struct mmsghdr){{.msg_name = &envelope->address,
                             .msg_namelen = sizeof envelope->address,
                             .msg_iov = &envelope->bytes,
                             .msg_iovlen = 1,
                             .msg_control = envelope->control,
                             .msg_controllen = sizeof envelope->control}};
}

/* Where a control message holds the local address. */
static uint8_t *local_in(const Datagrams *datagrams, struct cmsghdr *control) {
    return CMSG_DATA(control) +
           (datagrams->is_ipv4 ? offsetof(struct in_pktinfo, ipi_spec_dst) : offsetof(struct in6_pktinfo, ipi6_addr));
}

uint32_t datagrams_receive(Datagrams *datagrams) {
    Envelope envelopes[DATAGRAM_BATCH];
    struct mmsghdr headers[DATAGRAM_BATCH];
    for (int i = 0; i < DATAGRAM_BATCH; i++)
        headers[i] = header_of(&envelopes[i], &datagrams->in[i], DATAGRAM_ROOM_BYTES);
    int count = recvmmsg(datagrams->socket, headers, DATAGRAM_BATCH, 0, NULL);
    for (int i = 0; i < count; i++) {
        PathDatagram *datagram = &datagrams->in[i];
        datagram->path = (DatagramPath){net_address_from_socket(&envelopes[i].address)};
        datagram->count = headers[i].msg_hdr.msg_flags & MSG_TRUNC ? 0 : headers[i].msg_len;
        struct cmsghdr *control = CMSG_FIRSTHDR(&headers[i].msg_hdr);
        if (control) memcpy(datagram->path.local, local_in(datagrams, control), datagrams->is_ipv4 ? 4 : 16);
    }
    return count > 0 ? (uint32_t)count : 0;
}

void datagrams_send(Datagrams *datagrams, DatagramPath path, const void *bytes, size_t count) {
    if (count > DATAGRAM_ROOM_BYTES) return;
    if (datagrams->out_count == DATAGRAM_BATCH) datagrams_flush(datagrams);
    PathDatagram *datagram = &datagrams->out[datagrams->out_count++];
    datagram->path = path, datagram->count = count;
    memcpy(datagram->bytes, bytes, count);
}

static struct mmsghdr address_to(const Datagrams *datagrams, Envelope *envelope, PathDatagram *datagram) {
    *envelope = (Envelope){0};
    struct mmsghdr header = header_of(envelope, datagram, datagram->count);
    bool is_ipv4 = datagrams->is_ipv4;
    struct sockaddr_in6 mapped = {AF_INET6, htons(datagram->path.remote.port)};
    memcpy(&mapped.sin6_addr, datagram->path.remote.ip, sizeof mapped.sin6_addr);
    memcpy(&envelope->address, &mapped, sizeof mapped);
    header.msg_hdr.msg_namelen =
        is_ipv4 ? net_address_to_socket(datagram->path.remote, &envelope->address) : sizeof mapped;
    size_t size = is_ipv4 ? sizeof(struct in_pktinfo) : sizeof(struct in6_pktinfo);
    struct cmsghdr *control = CMSG_FIRSTHDR(&header.msg_hdr);
    *control = (struct cmsghdr){.cmsg_len = CMSG_LEN(size),
                                .cmsg_level = is_ipv4 ? IPPROTO_IP : IPPROTO_IPV6,
                                .cmsg_type = is_ipv4 ? IP_PKTINFO : IPV6_PKTINFO};
    memcpy(local_in(datagrams, control), datagram->path.local, is_ipv4 ? 4 : 16);
    header.msg_hdr.msg_controllen = CMSG_SPACE(size);
    return header;
}

void datagrams_flush(Datagrams *datagrams) {
    Envelope envelopes[DATAGRAM_BATCH];
    struct mmsghdr headers[DATAGRAM_BATCH];
    uint32_t count = datagrams->out_count;
    for (uint32_t i = 0; i < count; i++) headers[i] = address_to(datagrams, &envelopes[i], &datagrams->out[i]);
    /* The call stops at a datagram that cannot be sent, which is then lost like any other. */
    for (uint32_t done = 0; done < count;) {
        int sent = sendmmsg(datagrams->socket, headers + done, count - done, 0);
        done += sent > 0 ? (uint32_t)sent : 1;
    }
    datagrams->out_count = 0;
}
