/* Looks a server's name up on a thread of its own, so that no frame waits for DNS. */
#pragma once

#include "client/client.h"
#include "net/enet/udp.h"

enum { ADDRESS_BYTES = 300 }; /* more than any valid one takes */

/* Gives the client a transport that sends nothing. The first poll after the name is found replaces that by the real
 * one. `def` lacks only its address. */
void lookup_start(TumbleClient *client, const char *address, const UdpClientDef *def);
/* Attaches the real one, or closes the client. */
void lookup_connect(TumbleClient *client, const UdpClientDef *def);
