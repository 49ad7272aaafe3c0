#ifdef __linux__
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for sendmmsg
#endif
#include "net/enet/host.h"
#include "net/socket_address.h"

#ifdef __linux__

enum { BATCH = 64 };

void batch_send(const UdpHost *host, Datagram *datagrams, uint32_t count) {
    struct mmsghdr messages[BATCH];
    struct sockaddr_storage addresses[BATCH];
    struct iovec contents[BATCH];
    while (count) {
        ENetSocket from = socket_towards(host, datagrams->to);
        uint32_t taken = 0;
        for (; taken < count && taken < BATCH && socket_towards(host, datagrams[taken].to) == from; taken++) {
            contents[taken] = (struct iovec){datagrams[taken].bytes, datagrams[taken].count};
            messages[taken].msg_hdr =
                (struct msghdr){.msg_name = &addresses[taken],
                                .msg_namelen = net_address_to_socket(datagrams[taken].to, &addresses[taken]),
                                .msg_iov = &contents[taken],
                                .msg_iovlen = 1};
        }
        /* One that the system refuses is lost like any other. */
        int sent = sendmmsg(from, messages, taken, MSG_NOSIGNAL);
        taken = sent > 0 ? (uint32_t)sent : 1;
        datagrams += taken, count -= taken;
    }
}

#else

void batch_send(const UdpHost *host, Datagram *datagrams, uint32_t count) {
    for (const Datagram *waiting = datagrams; waiting < datagrams + count; waiting++)
        socket_send(socket_towards(host, waiting->to), waiting->to, waiting->bytes, waiting->count);
}

#endif
