/* transport-costs [CLIENTS]: the processor time of the transport alone, over loopback, without and with a key.
 * Server and clients take turns on one thread, and ENet's clock is set to the tick, so a busy machine changes little.
 */
#include "base/memory.h"
#include "base/open_files.h"
#include "net/enet/udp.h"

#include <enet/enet.h>
#include <stdio.h>
#include <time.h>

/* As a player with a full budget has them. */
enum { WARM_TICKS = 120, TICKS = 300, OWN_STATE_BYTES = 60, SNAPSHOT_BYTES = 1070, REPORT_BYTES = 80 };

typedef enum Cost { RECEIVING, SENDING, CLIENTS, COST_COUNT } Cost;

static double processor_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static void poll_all(Transport *host) {
    for (NetEvent event; net_poll(host, &event);) continue;
}

static void run_tick(Transport *server, Transport **clients, uint32_t count, uint32_t tick, double costs[COST_COUNT]) {
    static const uint8_t bytes[SNAPSHOT_BYTES];
    enet_time_set(1000 + tick * 1000 / 60);
    double began = processor_ms();
    poll_all(server);
    double received = processor_ms();
    for (uint32_t peer = tick % 3; peer < count; peer += 3) {
        net_send(server, peer, false, bytes, OWN_STATE_BYTES);
        net_send(server, peer, false, bytes, SNAPSHOT_BYTES);
    }
    net_flush(server);
    double sent = processor_ms();
    for (uint32_t i = 0; i < count; i++) {
        poll_all(clients[i]);
        if ((i + tick) % 3 && net_send(clients[i], 0, false, bytes, REPORT_BYTES)) net_flush(clients[i]);
    }
    costs[RECEIVING] += received - began, costs[SENDING] += sent - received, costs[CLIENTS] += processor_ms() - sent;
}

static Transport *checked(Transport *host, const Error *err) {
    if (host) return host;
    fprintf(stderr, "transport-costs: %s\n", err->text);
    exit(EXIT_FAILURE);
}

static void measure(uint32_t count, const TokenKey *key) {
    Error err;
    Admission *admission = admission_create(&(AdmissionDef){key});
    UdpServerDef def = {
        net_address_from_ipv4(ENET_HOST_TO_NET_32(0x7f000001), 0), count + 80, {60000, 60000}, admission};
    Transport *server = checked(udp_listen(&def, &err), &err), **clients = memory_new(count, sizeof(Transport *));
    admission_add_server_id(admission, "S");
    for (uint32_t i = 0; i < count; i++) {
        Token token = key ? token_make(key, &(Claims){(uint64_t)time(NULL) + 600, i, .server = "S"}) : (Token){0};
        UdpClientDef joining = {udp_local_address(server), 60000, 60000, key ? &token : NULL};
        clients[i] = checked(udp_connect(&joining, &err), &err);
    }
    double unmeasured[COST_COUNT] = {0}, costs[COST_COUNT] = {0};
    for (uint32_t tick = 0; tick < WARM_TICKS + TICKS; tick++)
        run_tick(server, clients, count, tick, tick < WARM_TICKS ? unmeasured : costs);
    printf("%u clients %s a key, ms a tick: receiving %.2f, sending %.2f, all the clients %.2f\n",
           net_peer_count(server), key ? "with" : "without", costs[RECEIVING] / TICKS, costs[SENDING] / TICKS,
           costs[CLIENTS] / TICKS);
    for (uint32_t i = 0; i < count; i++) net_destroy(clients[i]);
    net_destroy(server);
    admission_destroy(admission);
    free(clients);
}

int main(int argc, char **argv) {
    unsigned long count = argc > 1 ? strtoul(argv[1], NULL, 10) : 500;
    if (count < 1 || count > 4000) {
        fputs("usage: transport-costs [CLIENTS], from 1 to 4000\n", stderr);
        return 2;
    }
    allow_many_open_files();
    measure((uint32_t)count, NULL);
    measure((uint32_t)count, &(TokenKey){{1}});
    return EXIT_SUCCESS;
}
