#include "server/daemon/listener.h"

#include "base/clock.h"
#include "net/socket_address.h"

#include <uv.h>

enum {
    SPARE_PEERS = 64, /* so that a client beyond the limits can connect, and be told */
    SPARE_PEERS_PER_ADDRESS = 4,
    DATAGRAMS_PER_MESSAGE = 2, /* some hold only acknowledgements */
};

typedef Array(NetAddress) Addresses;

uint32_t listener_peer_count(const Settings *settings) {
    return (uint32_t)(settings->max_players + settings->max_spectators) + SPARE_PEERS;
}

static void answer_to(Admission *admission, const Log *log, const char *id) {
    admission_add_server_id(admission, id);
    log_write(log, LOG_INFO, "takes tokens made for the server \"%s\"", id);
}

/* The addresses that a server on `bound` is reached at. */
static bool find_own_addresses(NetAddress bound, Addresses *found, Error *err) {
    uv_interface_address_t *interfaces = NULL;
    bool one = !net_address_is_wildcard(bound);
    int count = 0, fault = one ? 0 : uv_interface_addresses(&interfaces, &count);
    if (one) array_push(found, bound);
    for (int i = 0; !fault && i < count; i++) {
        const struct sockaddr_in *own = &interfaces[i].address.address4;
        if (own->sin_family == AF_INET || (own->sin_family == AF_INET6 && !net_address_is_ipv4(bound)))
            array_push(found, net_address_from_socket(own));
    }
    if (!fault) uv_free_interface_addresses(interfaces, count);
    return found->count ||
           fail(err,
                "cannot learn this machine's addresses (%s), which tokens name, so all would be refused; give "
                "--server-id, or one address to --listen, or let the server use AF_NETLINK sockets",
                fault ? uv_strerror(fault) : "no interface has such an address");
}

/* It frees the list. */
static void answer_to_addresses(Admission *admission, const Log *log, Addresses *own, uint16_t port) {
    array_each(NetAddress, address, own) {
        address->port = port;
        answer_to(admission, log, net_address_format(*address, (char[NET_ADDRESS_TEXT_BYTES]){0}));
    }
    array_free(own);
}

NetLimits listener_limits(const Settings *settings) {
    return (NetLimits){.handshake_ms = (uint32_t)(1000 * settings->handshake_timeout),
                       .timeout_ms = (uint32_t)(1000 * settings->timeout),
                       .grace_ms = (uint32_t)(1000 * settings->resume_grace),
                       .max_message_bytes = (uint32_t)settings->max_message_bytes,
                       .max_datagram_rate = DATAGRAMS_PER_MESSAGE * (uint32_t)settings->max_message_rate};
}

Admission *listener_admission(const Settings *settings) {
    return admission_create(&(AdmissionDef){settings->token_key ? &settings->key : NULL,
                                            (uint32_t)settings->max_per_address + SPARE_PEERS_PER_ADDRESS,
                                            settings->guests});
}

Transport *listener_open(const Settings *settings, Admission *admission, Jobs *jobs, Error *err) {
    UdpServerDef def = {
        settings->game_address, listener_peer_count(settings), listener_limits(settings), admission, CLOSE_TOKEN, jobs};
    /* Without an id, a token names the address that the server is reached at. */
    Addresses own = {0};
    if (settings->token_key && !settings->server_id && !find_own_addresses(def.address, &own, err)) return NULL;
    Transport *host = udp_listen(&def, err);
    if (!host) {
        array_free(&own);
        error_prefix(err, "cannot listen on UDP %s (--listen): ", settings->listen);
        return NULL;
    }
    if (udp_receive_buffer_bytes(host) < UDP_SERVER_BUFFER_BYTES && settings->max_players > 200)
        log_write(
            &settings->log, LOG_WARNING,
            "the socket's buffer holds only %u bytes, so input will be lost under load; set net.core.rmem_max to %d",
            udp_receive_buffer_bytes(host), UDP_SERVER_BUFFER_BYTES);
    answer_to_addresses(admission, &settings->log, &own, udp_local_address(host).port);
    if (settings->token_key && settings->server_id)
        answer_to(admission, &settings->log, settings->server_id);
    else if (settings->server_id)
        log_write(&settings->log, LOG_WARNING, "--server-id does nothing without --token-key: anyone may join");
    return host;
}

Transport *listener_open_web(const Settings *settings, Admission *admission, const Sim *sim, WebCosts costs,
                             NetAddress *bound, Error *err) {
    Array(const char *) private_files = {0};
    const char *named[] = {settings->world, settings->config, settings->token_key, settings->admin_token_file,
                           settings->save,  settings->record, settings->web_key,   settings->data};
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (named[i]) array_push(&private_files, named[i]);
    array_each(char *const, file, &sim_source(sim)->files) array_push(&private_files, *file);
    array_push(&private_files, NULL);
    WebDef def = {settings->web_address,
                  {listener_peer_count(settings), listener_limits(settings), admission, CLOSE_FULL, CLOSE_ADDRESS_LIMIT,
                   clock_now_ns},
                  !settings->no_webrtc,
                  !settings->token_key && !settings->guests && !settings->open,
                  settings->web_root,
                  private_files.items,
                  settings->web_cert,
                  settings->web_key,
                  settings->web_origins,
                  settings->web_proxies,
                  settings->web_public_address,
                  sim_world(sim),
                  costs};
    def.hub.limits.grace_ms = (uint32_t)(1000 * settings->web_grace);
    Transport *web = web_listen(&def, err);
    array_free(&private_files);
    *bound = def.address;
    Addresses own = {0};
    if (web && settings->token_key && !settings->server_id) find_own_addresses(def.address, &own, NULL);
    answer_to_addresses(admission, &settings->log, &own, def.address.port);
    return web;
}

/* What is left of so many bytes a second once the cipher, if there is one, has had its share. */
static uint32_t net_rate(const Settings *settings, int64_t bytes_per_second) {
    int64_t full = bytes_per_second / NET_MAX_DATAGRAM_BYTES;
    int64_t share = UDP_CIPHER_BYTES * (full > settings->snapshot_rate ? full : settings->snapshot_rate);
    return (uint32_t)(settings->token_key && share < bytes_per_second ? bytes_per_second - share : bytes_per_second);
}

MatchDef listener_match_def(const Settings *settings) {
    MatchDef def = {
        .replication = {(uint32_t)(TICKS_PER_SECOND / settings->snapshot_rate), net_rate(settings, settings->budget),
                        net_rate(settings, settings->burst), (uint32_t)settings->max_backlog},
        .limits = {(uint32_t)settings->max_players, (uint32_t)settings->max_spectators,
                   (uint32_t)settings->max_per_address, (double)settings->max_message_rate,
                   (double)settings->max_remote_rate, settings->handshake_timeout,
                   settings->timeout + fmax(settings->resume_grace, settings->web ? settings->web_grace : 0)},
        .log = &settings->log,
        .guests = settings->guests,
    };
    secure_random(&def.seed, sizeof def.seed);
    return def;
}
