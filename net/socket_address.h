/* A NetAddress as the system's sockets have it. */
#pragma once

#include "net/address.h"

#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#include <netdb.h>
#include <sys/socket.h>
#endif

/* Returns its length. */
socklen_t net_address_to_socket(NetAddress address, struct sockaddr_storage *to);
/* From a sockaddr of either family. */
NetAddress net_address_from_socket(const void *from);
