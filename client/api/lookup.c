#include "client/api/lookup.h"

#include "base/clock.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

#ifdef _WIN32
#include <windows.h>
#endif

enum { NAP_NS = 1000000 };

/* No lookup can be cancelled, so this may outlive the client and is none of its blocks. The last to let go of it frees
 * it. */
typedef struct Lookup {
    Transport transport;
    atomic_int holders;
    TumbleClient *client;
    uint64_t deadline_ns;
    UdpClientDef def;
    Token token;
    char address[ADDRESS_BYTES];
    bool found;
    Error err;
} Lookup;

static void let_go(Transport *transport) {
    Lookup *lookup = (Lookup *)transport;
    if (atomic_fetch_sub(&lookup->holders, 1) == 1) free(lookup);
}

static void *look_up(void *context) {
    Lookup *lookup = context;
    lookup->found = net_address_parse(lookup->address, &lookup->def.server, &lookup->err);
    let_go(&lookup->transport);
    return NULL;
}

void lookup_connect(TumbleClient *client, const UdpClientDef *def) {
    Error err;
    Transport *transport = udp_connect(def, &err);
    if (!transport) {
        core_close(client, TUMBLE_CLOSE_UNUSABLE, err.text);
        return;
    }
    net_destroy(client->transport);
    core_attach(client, transport);
    net_flush(transport);
}

static bool poll_events(Transport *transport, NetEvent *event) {
    (void)event;
    Lookup *lookup = (Lookup *)transport;
    if (atomic_load(&lookup->holders) > 1) {
        if (clock_now_ns() > lookup->deadline_ns)
            core_close(lookup->client, TUMBLE_CLOSE_LOST, "the server's name could not be looked up in time");
    } else if (lookup->found) {
        lookup_connect(lookup->client, &lookup->def);
    } else {
        core_close(lookup->client, TUMBLE_CLOSE_UNUSABLE, lookup->err.text);
    }
    return false;
}

static bool refuse(Transport *transport, uint32_t peer, bool reliable, const uint8_t *bytes, size_t count) {
    (void)transport, (void)peer, (void)reliable, (void)bytes, (void)count;
    return false;
}

static void flush(Transport *transport) { (void)transport; }

static NetPeer describe_peer(const Transport *transport, uint32_t peer) {
    (void)transport, (void)peer;
    return (NetPeer){0};
}

static void nap(Transport *transport, uint32_t milliseconds) {
    (void)transport;
    if (milliseconds) nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
}

void lookup_start(TumbleClient *client, const char *address, const UdpClientDef *def) {
    static const TransportMethods methods = {poll_events,       refuse,     flush, .peer = describe_peer,
                                             .destroy = let_go, .wait = nap};
    Lookup *lookup = malloc(sizeof *lookup);
    pthread_t thread;
    if (lookup) {
        *lookup = (Lookup){{&methods}, 2, client, clock_now_ns() + def->handshake_ms * UINT64_C(1000000), *def};
        if (def->token) lookup->token = *def->token, lookup->def.token = &lookup->token;
        snprintf(lookup->address, sizeof lookup->address, "%s", address);
    }
    if (!lookup || pthread_create(&thread, NULL, look_up, lookup) != 0) {
        free(lookup);
        memory_report_failure();
        return;
    }
    pthread_detach(thread);
#ifdef _WIN32
    /* The thread's code must not be unloaded under it. On Linux the linker sees to that, and macOS unloads no library
     * that has thread-local variables. */
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, (const char *)&methods,
                       &(HMODULE){0});
#endif
    core_attach(client, &lookup->transport);
}
