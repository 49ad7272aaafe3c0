#include "net/simulated/link.h"

#include <string.h>

static void insert(Link *link, double due, const uint8_t *bytes, size_t count) {
    if (link->in_flight.count == LINK_MAX_DATAGRAMS) return;
    array_resize(&link->in_flight, link->in_flight.count + 1);
    LinkDatagram *place = &array_last(&link->in_flight);
    for (; place > link->in_flight.items && place[-1].due > due; place--) *place = place[-1];
    *place = (LinkDatagram){due, memory_copy(bytes, count), count};
}

void link_send(Link *link, double now, const uint8_t *bytes, size_t count) {
    const LinkFaults *faults = &link->faults;
    if (random_unit(&link->random) < faults->loss) return;
    if (faults->bytes_per_second > 0)
        now = link->busy_until =
            (now > link->busy_until ? now : link->busy_until) + (double)count / faults->bytes_per_second;
    int copies = random_unit(&link->random) < faults->duplication ? 2 : 1;
    for (int i = 0; i < copies; i++)
        insert(link, now + faults->latency + faults->jitter * random_unit(&link->random), bytes, count);
}

bool link_receive(Link *link, double now, LinkDatagram *datagram) {
    if (!link->in_flight.count || link->in_flight.items[0].due > now) return false;
    *datagram = link->in_flight.items[0];
    memmove(link->in_flight.items, link->in_flight.items + 1, --link->in_flight.count * sizeof *datagram);
    return true;
}

void link_free(Link *link) {
    array_each(LinkDatagram, datagram, &link->in_flight) memory_free(datagram->bytes);
    array_free(&link->in_flight);
}
