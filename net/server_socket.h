/* Opens the sockets that a server is reached at. POSIX only. */
#pragma once

#include "net/socket_address.h"

#include <errno.h>
#include <unistd.h>

/* A socket of SOCK_STREAM that listens, or a bound one of SOCK_DGRAM; neither blocks. `address` gets the port that it
 * was given. With `dual_stack` an IPv6 one takes IPv4 too, and without that the system decides. Returns -1 with errno
 * set. */
static inline int server_socket_open(NetAddress *address, int type, bool dual_stack) {
    struct sockaddr_storage local;
    socklen_t size = net_address_to_socket(*address, &local);
    int made = socket(local.ss_family, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (made < 0) return -1;
    if (type == SOCK_STREAM) setsockopt(made, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (dual_stack && local.ss_family == AF_INET6) setsockopt(made, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    if (bind(made, (struct sockaddr *)&local, size) == 0 && (type != SOCK_STREAM || listen(made, SOMAXCONN) == 0) &&
        getsockname(made, (struct sockaddr *)&local, &size) == 0) {
        *address = net_address_from_socket(&local);
        return made;
    }
    int cause = errno;
    close(made);
    errno = cause;
    return -1;
}
