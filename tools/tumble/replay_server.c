#include "tools/tumble/replay_server.h"

#include "base/clock.h"
#include "server/host/sessions.h"

#include <inttypes.h>
#include <signal.h>

enum {
    ROUND_NS = 1000000000 / TICKS_PER_SECOND,
    LINGER_ROUNDS = TICKS_PER_SECOND / 2,
    DRAIN_ROUNDS = 2 * TICKS_PER_SECOND
};

typedef struct Server {
    Playback *playback;
    Replicator *replicator;
    Sessions *sessions;
    sigset_t endings;
    uint64_t deadline;
} Server;

/* Waits for the next round, and hears the clients. False at a signal. */
static bool next_round(Server *server) {
    sessions_flush(server->sessions);
    uint64_t now = clock_now_ns();
    server->deadline = now < server->deadline + ROUND_NS ? server->deadline + ROUND_NS : now;
    bool ended = sigtimedwait(&server->endings, NULL, &(struct timespec){0, (long)(server->deadline - now)}) > 0;
    sessions_receive(server->sessions);
    sim_input_clear(&server->sessions->input);
    /* One who came to play gets no Player, and its join must not wait for one. */
    array_each(const Session, session, &server->sessions->by_peer)
        if (session->state == SESSION_ADMITTED && session->role == ROLE_PLAYER && !session->arriving)
            viewer_set_player(session->viewer, NO_INSTANCE, NO_INSTANCE);
    return !ended;
}

static bool show_tick(Server *server, uint64_t last_tick) {
    const Sim *sim = playback_sim(server->playback);
    if (sim_world(sim)->tick >= last_tick || !playback_tick(server->playback)) return false;
    const ScriptsReport *report = &sim_report(sim)->scripts;
    for (uint32_t i = 0; i < report->post_count; i++) {
        const RemotePost *post = &report->posts[i];
        if (!post->player.generation) replicator_post(server->replicator, NULL, &post->message, post->reliable);
    }
    replicator_publish(server->replicator);
    return true;
}

static void run(Server *server, const ReplayServerDef *def) {
    const uint32_t *counts = server->sessions->counts;
    bool going = true;
    while (going && !counts[ROLE_PLAYER] && !counts[ROLE_SPECTATOR]) going = next_round(server);
    for (double owed = 0; going && next_round(server);)
        for (owed += def->speed; going && owed >= 1;) {
            going = show_tick(server, def->last_tick);
            owed--;
        }
    for (int round = 0; round < LINGER_ROUNDS; round++) next_round(server);
    sessions_drain(server->sessions);
    for (int round = 0; round < DRAIN_ROUNDS && net_peer_count(server->sessions->host); round++) next_round(server);
}

static bool serve(Playback *playback, const Settings *settings, const ReplayServerDef *def) {
    Sim *sim = playback_sim(playback);
    for (bool going = true; going && sim_world(sim)->tick < (uint64_t)def->from;) going = playback_tick(playback);
    Server server = {playback};
    server.replicator =
        replicator_create(sim_world(sim), &(ReplicatorDef){(uint32_t)(TICKS_PER_SECOND / settings->snapshot_rate),
                                                           (uint32_t)settings->budget, (uint32_t)settings->burst,
                                                           (uint32_t)settings->max_backlog});
    sim_observe(sim, replicator_observer(server.replicator));
    Error err;
    server.sessions = sessions_create(settings, server.replicator, sim_world(sim), &err);
    bool listening = server.sessions != NULL;
    if (listening) {
        sigemptyset(&server.endings);
        sigaddset(&server.endings, SIGINT);
        sigaddset(&server.endings, SIGTERM);
        sigprocmask(SIG_BLOCK, &server.endings, NULL);
        char address[NET_ADDRESS_TEXT_BYTES];
        log_write(&settings->log, LOG_INFO, "serving %s on udp://%s, from tick %" PRIu64 " once someone joins",
                  settings->world, net_address_format(net_local_address(server.sessions->host), address),
                  sim_world(sim)->tick);
        run(&server, def);
    } else {
        fprintf(stderr, "tumble replay: %s\n", err.text);
    }
    sessions_destroy(server.sessions);
    sim_unobserve(sim, server.replicator);
    replicator_destroy(server.replicator);
    return listening;
}

bool replay_serve(Playback *playback, const char *path, const ReplayServerDef *def) {
    Settings settings = settings_defaults();
    settings.world = path;
    settings.listen = def->listen;
    settings.open = def->open;
    settings.budget = settings.burst;
    Error err;
    if (net_address_parse(def->listen, &settings.game_address, &err) &&
        (def->open || net_address_is_loopback(settings.game_address) ||
         fail(&err, "%s is not a loopback address, so anyone who can reach it could watch; add --open to allow that",
              def->listen)))
        return serve(playback, &settings, def);
    fprintf(stderr, "tumble replay: --listen: %s\n", err.text);
    return false;
}
