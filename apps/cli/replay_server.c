#include "apps/cli/replay_server.h"

#include "base/clock.h"
#include "server/daemon/listener.h"
#include "server/match/gateway.h"

#include <inttypes.h>
#include <signal.h>

enum {
    ROUND_NS = 1000000000 / TICKS_PER_SECOND,
    LINGER_ROUNDS = TICKS_PER_SECOND / 2,
    CLOSING_ROUNDS = 2 * TICKS_PER_SECOND,
    /* The replay waits while every client is this far behind, as during the join of a large world. */
    PAUSE_BACKLOG_BYTES = 256 << 10,
};

typedef struct Server {
    Match *match;
    Gateway gateway;
    sigset_t endings;
    uint64_t deadline;
} Server;

/* Sends, waits for the next round, and hears the clients. False at a signal. */
static bool next_round(Server *server) {
    match_publish(server->match);
    gateway_send(&server->gateway);
    uint64_t now = clock_now_ns();
    server->deadline = now < server->deadline + ROUND_NS ? server->deadline + ROUND_NS : now;
    bool ended = sigtimedwait(&server->endings, NULL, &(struct timespec){0, (long)(server->deadline - now)}) > 0;
    gateway_receive(&server->gateway, (double)clock_now_ns() * 1e-9);
    return !ended;
}

static bool everyone_is_behind(const Match *match) {
    return match_least_backlog(match) > PAUSE_BACKLOG_BYTES && match_least_backlog(match) != UINT64_MAX;
}

static void run(Server *server, const ReplayServerDef *def) {
    Match *match = server->match;
    bool going = true;
    while (going && !match->counts.admitted) going = next_round(server);
    for (double owed = 0; going && next_round(server);)
        for (owed += everyone_is_behind(match) ? 0 : def->speed; going && owed >= 1;) {
            going = footage_current_tick(match->def.footage) < def->last_tick && match_step(match);
            owed--;
        }
    for (int round = 0; round < LINGER_ROUNDS; round++) next_round(server);
    match_close_all(match);
    for (int round = 0; round < CLOSING_ROUNDS && gateway_peer_count(&server->gateway); round++) next_round(server);
}

static void serve(Footage *footage, const Settings *settings, Transport *udp, const ReplayServerDef *def) {
    MatchDef match_def = listener_match_def(settings);
    match_def.footage = footage;
    Server server = {match_create(&match_def)};
    server.gateway.match = server.match;
    gateway_add(&server.gateway, udp);
    sigemptyset(&server.endings);
    sigaddset(&server.endings, SIGINT);
    sigaddset(&server.endings, SIGTERM);
    sigprocmask(SIG_BLOCK, &server.endings, NULL);
    run(&server, def);
    gateway_free(&server.gateway);
    match_destroy(server.match);
}

bool replay_serve(Footage *footage, const char *path, const ReplayServerDef *def, Error *err) {
    Settings settings = settings_defaults();
    settings.listen = def->listen;
    /* Those who come to play watch too. */
    settings.max_spectators += settings.max_players;
    settings.max_players = 0;
    if (!net_address_parse(def->listen, &settings.game_address, err)) return fail_in(err, "--listen: ");
    if (!def->open && !net_address_is_loopback(settings.game_address))
        return fail(err,
                    "--listen: %s is not a loopback address, so anyone who can reach it could watch; add --open to "
                    "allow that",
                    def->listen);
    Admission *admission = listener_admission(&settings);
    Transport *udp = listener_open(&settings, admission, NULL, err);
    if (udp) {
        char address[NET_ADDRESS_TEXT_BYTES];
        log_write(&settings.log, LOG_INFO, "serving %s on udp://%s, from tick %" PRIu64 " once someone joins", path,
                  net_address_format(udp_local_address(udp), address), footage_current_tick(footage));
        serve(footage, &settings, udp, def);
    }
    admission_destroy(admission);
    return udp != NULL;
}
