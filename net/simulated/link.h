/* One direction of a bad connection, without sockets or real time. */
#pragma once

#include "base/array.h"
#include "base/random.h"

#include <stdbool.h>

enum { LINK_MAX_DATAGRAMS = 4096 }; /* in flight; more are lost */

typedef struct LinkFaults {
    double loss, duplication; /* shares, 0 to 1 */
    double latency, jitter;   /* seconds; each datagram takes the latency and up to the jitter more */
    double bytes_per_second;  /* beyond this datagrams queue up; 0 for no limit */
} LinkFaults;

typedef struct LinkDatagram {
    double due;
    uint8_t *bytes;
    size_t count;
} LinkDatagram;

/* All zero is a perfect link. The faults may change at any time. */
typedef struct Link {
    LinkFaults faults;
    Random random;
    Array(LinkDatagram) in_flight; /* soonest first */
    double busy_until;
} Link;

void link_send(Link *link, double now, const uint8_t *bytes, size_t count);
/* Takes the next datagram that has arrived. The caller frees its bytes. */
bool link_receive(Link *link, double now, LinkDatagram *datagram);
void link_free(Link *link);
