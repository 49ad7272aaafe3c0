#ifdef __linux__
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for sendmmsg
#endif
#include "net/host.h"

#ifdef __linux__

enum { BATCH = 64 };

void batch_send(ENetSocket socket, Letter *letters, uint32_t count) {
    struct mmsghdr messages[BATCH];
    struct sockaddr_in addresses[BATCH];
    struct iovec contents[BATCH];
    while (count) {
        uint32_t taken = count < BATCH ? count : BATCH;
        for (uint32_t i = 0; i < taken; i++) {
            addresses[i] = (struct sockaddr_in){AF_INET, htons(letters[i].to.port), {letters[i].to.host}};
            contents[i] = (struct iovec){letters[i].bytes, letters[i].count};
            messages[i].msg_hdr = (struct msghdr){
                .msg_name = &addresses[i], .msg_namelen = sizeof *addresses, .msg_iov = &contents[i], .msg_iovlen = 1};
        }
        /* One that the system refuses is lost like any other. */
        int sent = sendmmsg(socket, messages, taken, MSG_NOSIGNAL);
        taken = sent > 0 ? (uint32_t)sent : 1;
        letters += taken, count -= taken;
    }
}

#else

void batch_send(ENetSocket socket, Letter *letters, uint32_t count) {
    for (Letter *letter = letters; letter < letters + count; letter++)
        enet_socket_send(socket, &letter->to, &(ENetBuffer){.data = letter->bytes, .dataLength = letter->count}, 1);
}

#endif
