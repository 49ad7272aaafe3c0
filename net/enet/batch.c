#ifdef __linux__
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for sendmmsg
#endif
#include "net/enet/host.h"

#ifdef __linux__

enum { BATCH = 64 };

void batch_send(ENetSocket socket, Datagram *datagrams, uint32_t count) {
    struct mmsghdr messages[BATCH];
    struct sockaddr_in addresses[BATCH];
    struct iovec contents[BATCH];
    while (count) {
        uint32_t taken = count < BATCH ? count : BATCH;
        for (uint32_t i = 0; i < taken; i++) {
            addresses[i] = (struct sockaddr_in){AF_INET, htons(datagrams[i].to.port), {datagrams[i].to.host}};
            contents[i] = (struct iovec){datagrams[i].bytes, datagrams[i].count};
            messages[i].msg_hdr = (struct msghdr){
                .msg_name = &addresses[i], .msg_namelen = sizeof *addresses, .msg_iov = &contents[i], .msg_iovlen = 1};
        }
        /* One that the system refuses is lost like any other. */
        int sent = sendmmsg(socket, messages, taken, MSG_NOSIGNAL);
        taken = sent > 0 ? (uint32_t)sent : 1;
        datagrams += taken, count -= taken;
    }
}

#else

void batch_send(ENetSocket socket, Datagram *datagrams, uint32_t count) {
    for (Datagram *waiting = datagrams; waiting < datagrams + count; waiting++)
        enet_socket_send(socket, &waiting->to, &(ENetBuffer){.data = waiting->bytes, .dataLength = waiting->count}, 1);
}

#endif
