/* tumble view */
#include "apps/cli/bridge.h"
#include "apps/cli/commands.h"
#include "base/clock.h"
#include "proto/messages.h"
#include "server/web/web.h"

#include <signal.h>
#include <time.h>

#define DEFAULT_LISTEN "127.0.0.1:7780"

enum { MAX_PAGES = 64, HANDSHAKE_MS = 5000, TIMEOUT_MS = 10000, GRACE_MS = 20000, ROUND_NS = 4000000 };

static bool start(Bridge *bridge, const char *server, const char *listen, WebDef *def, Error *err) {
    if (!net_address_parse(server, &bridge->server, err) || !credentials_load(bridge->credentials, server, err))
        return false;
    if (!bridge->server.port) return fail(err, "%s: a server's port is not 0", server);
    if (!net_address_parse(listen ? listen : DEFAULT_LISTEN, &def->address, err)) return fail_in(err, "--listen: ");
    if (!net_address_is_loopback(def->address))
        return fail(err, "--listen: whoever reaches the viewer can play, so it listens only on loopback");
    if ((bridge->web = web_listen(def, err)) || listen) return bridge->web;
    def->address.port = 0;
    return (bridge->web = web_listen(def, err));
}

static void serve(Bridge *bridge, NetAddress address, const char *server) {
    sigset_t stops;
    sigemptyset(&stops);
    for (const int *stop = (const int[]){SIGINT, SIGTERM, SIGHUP, 0}; *stop; stop++) sigaddset(&stops, *stop);
    sigprocmask(SIG_BLOCK, &stops, NULL);
    signal(SIGPIPE, SIG_IGN);
    printf("Open http://%s/ to watch and play %s\n", net_address_format(address, (char[NET_ADDRESS_TEXT_BYTES]){0}),
           server);
    fflush(stdout);
    while (sigtimedwait(&stops, NULL, &(struct timespec){0, ROUND_NS}) < 0) bridge_pump(bridge);
}

int command_view(int count, char **words) {
    const char *server = NULL, *listen = NULL;
    Credentials credentials = {0};
    const Flag flags[] = {
        {"HOST:PORT", .type = FLAG_TEXT, .value = &server, .required = true, .help = "the server's game address"},
        {"--listen", "HOST:PORT", FLAG_TEXT, &listen,
         .help = "the page's address, on loopback (" DEFAULT_LISTEN ", or else a free port)"},
        CREDENTIALS_TOKEN_FLAG(&credentials),
        CREDENTIALS_KEY_FLAGS(&credentials),
    };
    CommandLine line = {"tumble view", "Serves the page for a server without --web, or for a replay.", flags,
                        COUNT_OF(flags)};
    int status;
    if (!flags_parse(&line, count, words, &status)) return status;

    Bridge bridge = {.credentials = &credentials};
    WebDef def = {.hub = {MAX_PAGES,
                          {HANDSHAKE_MS, TIMEOUT_MS, GRACE_MS},
                          admission_create(&(AdmissionDef){0}),
                          CLOSE_FULL,
                          CLOSE_ADDRESS_LIMIT,
                          clock_now_ns},
                  .is_private = true};
    Error err;
    bool started = start(&bridge, server, listen, &def, &err);
    if (started)
        serve(&bridge, def.address, server);
    else
        fprintf(stderr, "tumble view: %s\n", err.text);
    bridge_free(&bridge);
    admission_destroy(def.hub.admission);
    return started ? EXIT_SUCCESS : EXIT_REFUSED;
}
