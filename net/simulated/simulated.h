/* A transport without sockets or real time, for tests and benchmarks. Its clients are in the same process, each behind
 * a bad link of its own. */
#pragma once

#include "net/simulated/link.h"
#include "net/transport.h"

enum { SIMULATED_MAX_PAYLOAD = 1172 };

/* `clock` gives the time in seconds, and must outlive the server and its clients. */
Transport *simulated_listen(const double *clock);
/* The faults apply each way. `claims` may be NULL. Destroy it before the server. */
Transport *simulated_connect(Transport *server, LinkFaults faults, uint64_t seed, const Claims *claims);
/* The unreliable lane from that client to the server, or back. Its faults are also those of the reliable lane, in which
 * a lost message comes a round trip late. */
Link *simulated_link(Transport *client, bool to_server);
