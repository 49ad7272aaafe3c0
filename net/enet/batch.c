#ifdef __linux__
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for sendmmsg
#endif
#include "net/enet/host.h"
#include "net/socket_address.h"

#ifdef __linux__

enum { BATCH = 64 };

/* One that the system refuses is lost like any other. */
static void send_all(ENetSocket from, struct mmsghdr *messages, uint32_t count) {
    for (uint32_t done = 0; done < count;) {
        int sent = sendmmsg(from, messages + done, count - done, MSG_NOSIGNAL);
        done += sent > 0 ? (uint32_t)sent : 1;
    }
}

void batch_send(const UdpHost *host, Datagram *datagrams, uint32_t count) {
    struct mmsghdr messages[BATCH];
    struct sockaddr_storage addresses[BATCH];
    struct iovec contents[BATCH];
    ENetSocket from = ENET_SOCKET_NULL;
    uint32_t taken = 0;
    for (Datagram *next = datagrams; next < datagrams + count; next++) {
        if (!next->count) continue;
        if (taken == BATCH || socket_towards(host, next->to) != from) send_all(from, messages, taken), taken = 0;
        from = socket_towards(host, next->to);
        contents[taken] = (struct iovec){next->bytes, next->count};
        messages[taken].msg_hdr = (struct msghdr){.msg_name = &addresses[taken],
                                                  .msg_namelen = net_address_to_socket(next->to, &addresses[taken]),
                                                  .msg_iov = &contents[taken],
                                                  .msg_iovlen = 1};
        taken++;
    }
    send_all(from, messages, taken);
}

#else

void batch_send(const UdpHost *host, Datagram *datagrams, uint32_t count) {
    for (const Datagram *waiting = datagrams; waiting < datagrams + count; waiting++)
        if (waiting->count) socket_send(socket_towards(host, waiting->to), waiting->to, waiting->bytes, waiting->count);
}

#endif
