#include "server/host/listener.h"

#include "proto/messages.h"

#include <uv.h>

enum {
    SPARE_PEERS = 64, /* so that a client beyond the limits can connect, and be told */
    SPARE_PEERS_PER_ADDRESS = 4,
    DATAGRAMS_PER_MESSAGE = 2, /* some hold only acknowledgements */
};

uint32_t listener_peer_count(const Settings *settings) {
    return (uint32_t)(settings->max_players + settings->max_spectators) + SPARE_PEERS;
}

static void answer_to(NetHost *host, const Log *log, const char *id) {
    net_add_server_id(host, id);
    log_write(log, LOG_INFO, "takes tokens made for the server \"%s\"", id);
}

/* Without an id, a token names the address that the server is reached at. */
static void choose_ids(NetHost *host, const Settings *settings) {
    NetAddress bound = net_local_address(host);
    char text[NET_ADDRESS_TEXT_BYTES];
    uv_interface_address_t *interfaces;
    int count;
    if (settings->server_id || bound.host || uv_interface_addresses(&interfaces, &count) != 0) {
        answer_to(host, &settings->log, settings->server_id ? settings->server_id : net_address_format(bound, text));
        return;
    }
    for (int i = 0; i < count; i++) {
        const struct sockaddr_in *own = &interfaces[i].address.address4;
        if (own->sin_family == AF_INET)
            answer_to(host, &settings->log, net_address_format((NetAddress){own->sin_addr.s_addr, bound.port}, text));
    }
    uv_free_interface_addresses(interfaces, count);
}

NetHost *listener_open(const Settings *settings, Error *err) {
    NetLimits limits = {.handshake_ms = (uint32_t)(1000 * settings->handshake_timeout),
                        .timeout_ms = (uint32_t)(1000 * settings->timeout),
                        .grace_ms = (uint32_t)(1000 * settings->resume_grace),
                        .max_peers_per_address = (uint32_t)settings->max_per_address + SPARE_PEERS_PER_ADDRESS,
                        .max_message_bytes = (uint32_t)settings->max_message_bytes,
                        .max_datagram_rate = DATAGRAMS_PER_MESSAGE * (uint32_t)settings->max_message_rate};
    NetServerDef def = {settings->game_address, listener_peer_count(settings), limits,
                        settings->token_key ? &settings->key : NULL, CLOSE_TOKEN};
    NetHost *host = net_listen(&def, err);
    if (!host) {
        error_prefix(err, "cannot listen on UDP %s (--listen): ", settings->listen);
        return NULL;
    }
    if (net_receive_buffer_bytes(host) < NET_SERVER_BUFFER_BYTES && settings->max_players > 200)
        log_write(
            &settings->log, LOG_WARNING,
            "the socket's buffer holds only %u bytes, so input will be lost under load; set net.core.rmem_max to %d",
            net_receive_buffer_bytes(host), NET_SERVER_BUFFER_BYTES);
    if (def.key)
        choose_ids(host, settings);
    else if (settings->server_id)
        log_write(&settings->log, LOG_WARNING, "--server-id does nothing without --token-key: anyone may join");
    return host;
}

uint32_t listener_net_rate(const Settings *settings, int64_t bytes_per_second) {
    int64_t full = bytes_per_second / NET_MAX_DATAGRAM_BYTES;
    int64_t share = NET_CIPHER_BYTES * (full > settings->snapshot_rate ? full : settings->snapshot_rate);
    return (uint32_t)(settings->token_key && share < bytes_per_second ? bytes_per_second - share : bytes_per_second);
}
