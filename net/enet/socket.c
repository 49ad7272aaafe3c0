#include "net/enet/socket.h"

#include "net/socket_address.h"

#include <errno.h>

#ifdef _WIN32
#define poll WSAPoll
#else
#include <poll.h>
#endif

ENetSocket socket_open(NetAddress local) {
    struct sockaddr_storage address;
    socklen_t size = net_address_to_socket(local, &address);
    ENetSocket made = socket(address.ss_family, SOCK_DGRAM, 0);
    if (made == ENET_SOCKET_NULL) return made;
    if (address.ss_family == AF_INET6) setsockopt(made, IPPROTO_IPV6, IPV6_V6ONLY, (void *)&(int){1}, sizeof(int));
    if (bind(made, (struct sockaddr *)&address, size) == 0 &&
        enet_socket_set_option(made, ENET_SOCKOPT_NONBLOCK, 1) == 0)
        return made;
    int cause = errno;
    enet_socket_destroy(made);
    errno = cause;
    return ENET_SOCKET_NULL;
}

NetAddress socket_local_address(ENetSocket from) {
    struct sockaddr_storage address = {.ss_family = AF_INET};
    getsockname(from, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    return net_address_from_socket(&address);
}

void socket_send(ENetSocket from, NetAddress to, const uint8_t *bytes, size_t count) {
    struct sockaddr_storage address;
    socklen_t size = net_address_to_socket(to, &address);
    sendto(from, (const void *)bytes, count, 0, (struct sockaddr *)&address, size);
}

int socket_receive(ENetSocket at, NetAddress *sender, uint8_t *bytes, size_t capacity) {
    struct sockaddr_storage address;
    int count =
        (int)recvfrom(at, (void *)bytes, capacity, 0, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    if (count >= 0) *sender = net_address_from_socket(&address);
    return count;
}

bool socket_wait(ENetSocket first, ENetSocket second, uint32_t milliseconds) {
    struct pollfd sockets[] = {{first, POLLIN}, {second, POLLIN}};
    return poll(sockets, second == ENET_SOCKET_NULL ? 1 : 2, milliseconds < INT32_MAX ? (int)milliseconds : INT32_MAX) >
           0;
}
