/* Puts a bad link between one client in this process and its server. The client connects to the relay instead. */
#pragma once

#include "net/address.h"
#include "net/simulated/link.h"

typedef struct Relay Relay;

/* The faults apply each way. It listens on loopback. NULL with a reason. */
Relay *relay_create(NetAddress server, LinkFaults faults, uint64_t seed, Error *err);
/* Passes on at once what is still on its way to the server, such as a farewell. Accepts NULL. */
void relay_destroy(Relay *relay);
NetAddress relay_address(const Relay *relay);
/* For the datagrams that come from now on. */
void relay_set_faults(Relay *relay, LinkFaults faults);
/* Moves datagrams along; delays are as fine as the calls are frequent. */
void relay_pump(Relay *relay, double now);
/* The same with one system call fewer, for while the client has sent nothing. */
void relay_pump_idle(Relay *relay, double now);
