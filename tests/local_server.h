/* A match and the simulated transport, whose time is the world's tick. */
#pragma once

#include "client/client.h"
#include "net/simulated/simulated.h"
#include "server/match/arrivals.h"
#include "server/match/gateway.h"

/* It stays where it is. */
typedef struct LocalServer {
    Sim *sim;
    Match *match;
    Gateway gateway;
    Log log;
    double now;
} LocalServer;

static inline bool local_server_open(LocalServer *server, const char *world_path, Error *err) {
    *server = (LocalServer){sim_create(&(SimDef){world_path}, err), .log = {stderr, LOG_ERROR}};
    if (!server->sim) return false;
    MatchDef def = {server->sim, NULL, {3, 24000, 256000, 8 << 20}, {64, 16, 16, 1000, 120, 5, 30}, &server->log};
    server->gateway.match = server->match = match_create(&def);
    gateway_add(&server->gateway, simulated_listen(&server->now));
    return true;
}

/* After its clients have been destroyed. */
static inline void local_server_close(LocalServer *server) {
    gateway_free(&server->gateway);
    match_destroy(server->match);
    sim_destroy(server->sim);
}

static inline TumbleClient *local_server_connect(LocalServer *server, LinkFaults faults, uint64_t seed,
                                                 const Claims *claims) {
    TumbleClient *client = core_create(&(TumbleOptions){0});
    core_attach(client, simulated_connect(server->gateway.transports[0], faults, seed, claims));
    return client;
}

/* The hello takes no time and the player enters in the next tick, so that a test knows when and where that is. */
static inline TumbleClient *local_server_join(LocalServer *server, LinkFaults faults, Random *random,
                                              const Claims *claims, Vec3 position) {
    TumbleClient *client = local_server_connect(server, (LinkFaults){0}, 0, claims);
    tumble_poll(client, 0, &(TumbleEvent){0});
    gateway_receive(&server->gateway, server->now);
    arrival_end(array_last(&server->match->sessions));
    sim_input_place_join(&server->match->input, position);
    *simulated_link(client->transport, false) = (Link){faults, {random_bits(random)}};
    *simulated_link(client->transport, true) = (Link){faults, {random_bits(random)}};
    return client;
}

static inline void local_server_tick(LocalServer *server) {
    server->now += 1.0 / TICKS_PER_SECOND;
    gateway_receive(&server->gateway, server->now);
    match_step(server->match);
    match_publish(server->match);
    gateway_send(&server->gateway);
}
