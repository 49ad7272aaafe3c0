/* What a client that has got in can make ENet hold or do, and what a silence costs. Over loopback, with a key. */
#include "net/enet/host.h"

#include <criterion/criterion.h>
#include <string.h>
#include <time.h>

static UdpHost *server, *client;
static Admission *admission;
static uint32_t heard[2], events[NET_OVERSIZED + 1]; /* messages by end; the server's events by kind */

static void pump(UdpHost *host) {
    net_wait(&host->transport, 1);
    for (NetEvent event; net_poll(&host->transport, &event);) {
        events[event.kind] += host == server;
        if (event.kind == NET_MESSAGE && event.reliable) cr_assert(event.bytes[0] == heard[host == server] % 256);
        heard[host == server] += event.kind == NET_MESSAGE && event.reliable;
    }
    net_flush(&host->transport);
}

#define PUMP_UNTIL(condition)                                                                                          \
    for (int tries = 0; !(condition); pump(client), pump(server)) cr_assert(++tries < 20000)

static const TokenKey key = {{1}};

static UdpHost *new_client(void) {
    Token token = token_make(&key, &(Claims){(uint64_t)time(NULL) + 600, .server = "S"});
    return (UdpHost *)udp_connect(&(UdpClientDef){udp_local_address(&server->transport), 60000, 600000,
                                                  admission_has_key(admission) ? &token : NULL},
                                  NULL);
}

static void connect_with(const TokenKey *given) {
    admission = admission_create(&(AdmissionDef){given});
    admission_add_server_id(admission, "S");
    server = (UdpHost *)udp_listen(
        &(UdpServerDef){
            net_address_from_ipv4(ENET_HOST_TO_NET_32(0x7f000001), 0), 2, {60000, 60000, 600000}, admission},
        NULL);
    client = new_client();
    PUMP_UNTIL(events[NET_CONNECTED]);
}

static void connect_pair(void) { connect_with(&key); }
static void connect_open_pair(void) { connect_with(NULL); }

static void destroy_pair(void) {
    net_destroy(&client->transport), net_destroy(&server->transport), admission_destroy(admission);
}

TestSuite(screen, .init = connect_pair, .fini = destroy_pair);
TestSuite(no_key, .init = connect_open_pair, .fini = destroy_pair);

static void inject(const void *commands, size_t count) {
    uint64_t before = server->transport.traffic.datagrams_received;
    memcpy(outbox_add(client, 0, count), commands, count);
    outbox_flush(client);
    PUMP_UNTIL(server->transport.traffic.datagrams_received > before);
}

Test(screen, enet_is_made_to_hold_nothing_that_its_own_limit_misses) {
    ENetChannel *channel = server->enet->peers->channels;
    inject("\x08\0\0\2\0\2\0\1\0\x10\0\0\0\0\0\0\0\0\0\1\0\0\0\0x", 25); /* one byte in a million fragments */
    inject("\x06\0\x20\0\0\0", 6);                                       /* far ahead, and empty */
    inject("\x07\0\0\5\0\1\0\0", 8);                                     /* unreliable, waiting for a reliable one */
    inject("\x0c\0\0\0\0\1\0\1\0\0\0\2\0\0\0\0\0\0\2\0\0\0\0\0x", 25);   /* an unreliable fragment */
    cr_assert(enet_list_empty(&channel->incomingReliableCommands) &&
              enet_list_empty(&channel->incomingUnreliableCommands));
    inject("\x06\0\0\2\0\1x", 7);
    PUMP_UNTIL(!enet_list_empty(&channel->incomingReliableCommands));
}

Test(screen, one_datagram_draws_at_most_one_of_acknowledgements) {
    uint8_t pings[33][4] = {0};
    for (size_t i = 0; i < COUNT_OF(pings); i++) pings[i][0] = 0x85;
    inject(pings, sizeof pings);
    PUMP_UNTIL(server->transport.traffic.drops[NET_DROP_MALFORMED] == 1);
}

Test(screen, a_connect_within_a_connection_takes_no_second_slot) {
    client->enet->peers->state = ENET_PEER_STATE_DISCONNECTING; /* sends no pings meanwhile */
    uint8_t datagram[SEALED_OVERHEAD + CONNECT_BYTES] = {KIND_SEALED, 0, [7] = 0x8f, 0xff, 0, 0, 0x82, [30] = 2};
    size_t count = cipher_seal(&client->peers->cipher, datagram, SEALED_PREFIX_BYTES, CONNECT_BYTES);
    outbox_send_now(client, client->peers->address, datagram, count);
    PUMP_UNTIL(server->transport.traffic.drops[NET_DROP_MALFORMED] == 1);
    cr_assert(server->enet->peers[1].state == ENET_PEER_STATE_DISCONNECTED);
}

Test(screen, an_unreliable_message_that_comes_twice_is_given_once) {
    inject("\x49\1\0\0\0\2\0\1x\x49\1\0\0\0\2\0\1x\x49\1\0\0\0\1\0\0", 26);
    PUMP_UNTIL(events[NET_MESSAGE]);
    cr_assert(events[NET_MESSAGE] == 2);
}

Test(screen, a_flood_of_knocks_gets_only_so_many_answers_in_a_poll) {
    const uint8_t knock[KNOCK_BYTES] = {KIND_KNOCK, [AT_COOKIE] = HANDSHAKE_VERSION};
    for (int i = 0; i < 300; i++) outbox_send_now(client, client->peers->address, knock, sizeof knock);
    pump(server);
    cr_assert(server->transport.traffic.drops[NET_DROP_HANDSHAKE_RATE] >= 300 - 256);
}

Test(screen, reliable_messages_outlast_a_silence_and_a_new_port) {
    static const uint8_t filler[NET_MAX_DATAGRAM_BYTES];
    for (int i = 0; i < 300; i++) {
        uint8_t message[300] = {(uint8_t)i};
        cr_assert(net_send(&server->transport, 0, true, message, sizeof message) &&
                  net_send(&client->transport, 0, true, message, 1));
    }
    pump(server);
    server->now_ms += 61000;
    pump(server);
    cr_assert(events[NET_AWAY] == 1 && !net_send(&server->transport, 0, false, filler, 1));
    ENetSocket earlier = client->enet->socket;
    client->enet->socket = enet_socket_create(ENET_SOCKET_TYPE_DATAGRAM);
    enet_socket_set_option(client->enet->socket, ENET_SOCKOPT_NONBLOCK, 1);
    PUMP_UNTIL(heard[0] == 300 && heard[1] == 300);
    cr_assert(events[NET_BACK] == 1 &&
              net_peer(&server->transport, 0).address.port == udp_local_address(&client->transport).port);
    cr_assert(net_send(&server->transport, 0, false, filler, net_peer(&server->transport, 0).max_payload));
    enet_socket_destroy(earlier);
}

Test(screen, acknowledgements_that_waited_out_a_stall_do_not_count_as_round_trips) {
    uint32_t before = net_peer(&server->transport, 0).round_trip_ms;
    net_send(&server->transport, 0, true, (const uint8_t[]){0}, 1);
    net_flush(&server->transport);
    pump(client);
    enet_time_set(enet_time_get() + 20000);
    server->now_ms += 20000;
    pump(server);
    cr_assert(!server->peers->queued_bytes && net_peer(&server->transport, 0).round_trip_ms == before);
}

static void start_another_client(void) {
    net_destroy(&client->transport);
    client = new_client();
}

Test(screen, there_is_no_round_trip_until_one_is_measured) {
    start_another_client();
    cr_assert(net_peer(&client->transport, 0).round_trip_ms == 0);
    PUMP_UNTIL(client->peers->state == PEER_OPEN);
    net_send(&client->transport, 0, true, (const uint8_t[]){0}, 1);
    PUMP_UNTIL(net_peer(&client->transport, 0).round_trip_ms);
}

Test(screen, the_first_round_trip_stands_in_place_of_the_guess) {
    start_another_client();
    for (int tries = 0; client->peers->state != PEER_OPEN; pump(server), pump(client)) cr_assert(++tries < 20000);
    uint32_t began = enet_time_get();
    net_send(&client->transport, 0, true, (const uint8_t[]){0}, 1);
    PUMP_UNTIL(net_peer(&client->transport, 0).round_trip_ms);
    cr_assert(net_peer(&client->transport, 0).round_trip_ms <= enet_time_get() - began + 1);
}

Test(screen, a_stall_before_the_first_round_trip_does_not_make_one_up) {
    start_another_client();
    for (int tries = 0; client->peers->state != PEER_OPEN; pump(server), pump(client)) cr_assert(++tries < 20000);
    net_send(&client->transport, 0, true, (const uint8_t[]){0}, 1);
    net_flush(&client->transport);
    client->now_ms += 20000;
    PUMP_UNTIL(!client->peers->queued_bytes);
    cr_assert(net_peer(&client->transport, 0).round_trip_ms == 0);
    client->now_ms += 1000;
    PUMP_UNTIL(net_peer(&client->transport, 0).round_trip_ms);
}

Test(screen, a_reliable_and_an_unreliable_message_share_a_datagram) {
    uint64_t before = server->transport.traffic.datagrams_sent;
    const uint8_t message[300] = {0};
    for (int i = 0; i < 3; i++) net_send(&server->transport, 0, i == 1, message, sizeof message);
    net_flush(&server->transport);
    cr_assert(server->transport.traffic.datagrams_sent == before + 1);
}

Test(screen, a_client_that_missed_its_goodbye_learns_the_reason_when_it_returns) {
    net_close(&server->transport, 0, 5);
    server->now_ms += 3000;
    pump(server);
    cr_assert(net_peer_count(&server->transport) == 0);
    uint8_t lost[NET_MAX_DATAGRAM_BYTES];
    do net_wait(&client->transport, 20);
    while (enet_socket_receive(client->enet->socket, NULL, &(ENetBuffer){.data = lost, .dataLength = sizeof lost}, 1));
    client->now_ms += 3000;
    NetEvent event;
    for (int tries = 0; !net_poll(&client->transport, &event); pump(server)) cr_assert(++tries < 20000);
    cr_assert(event.kind == NET_DISCONNECTED && event.refusal == NET_DROP_GONE && event.reason == 5);
}

Test(screen, a_full_queue_behind_one_lost_datagram_still_arrives) {
    uint8_t message[1000] = {0}, lost[NET_MAX_DATAGRAM_BYTES];
    client->enet->peers->roundTripTime = 5000; /* so that all the rest goes before it is sent again */
    net_send(&client->transport, 0, true, message, sizeof message);
    net_flush(&client->transport);
    do net_wait(&server->transport, 20);
    while (enet_socket_receive(server->enet->socket, NULL, &(ENetBuffer){.data = lost, .dataLength = sizeof lost}, 1));
    uint32_t accepted = 1;
    for (message[0] = 1; net_send(&client->transport, 0, true, message, sizeof message); message[0]++) accepted++;
    cr_assert(accepted == NET_MAX_QUEUED_BYTES / sizeof message);
    PUMP_UNTIL(server->enet->peers->totalWaitingData >= 250000);
    for (int i = 0; i < 5; i++) pump(client), pump(server);
    enet_time_set(enet_time_get() + 6000);
    PUMP_UNTIL(heard[1] == accepted);
}

/* The client vanishes without a word, and another gets its socket. */
static void crash_client(void) {
    UdpHost *crashed = client;
    ENetSocket same = crashed->enet->socket;
    client = new_client();
    crashed->enet->socket = client->enet->socket, client->enet->socket = same;
    crashed->peers->state = PEER_VACANT;
    net_destroy(&crashed->transport);
}

Test(no_key, a_new_client_at_a_crashed_ones_port_hears_nothing_that_was_meant_for_that_one) {
    crash_client();
    uint32_t rounds_connected = 0;
    for (int tries = 0; rounds_connected < 20; rounds_connected += events[NET_CONNECTED] == 2) {
        cr_assert(++tries < 2000);
        net_send(&server->transport, 0, true, (const uint8_t *)"old", 3),
            net_send(&server->transport, 0, false, (const uint8_t *)"old", 3);
        pump(server);
        for (NetEvent event; net_poll(&client->transport, &event);) cr_assert(event.kind == NET_CONNECTED);
    }
    cr_assert(events[NET_AWAY] == 1 && !events[NET_BACK] && !events[NET_DISCONNECTED]);
    net_send(&server->transport, 1, true, (const uint8_t[]){0}, 1);
    PUMP_UNTIL(heard[0] == 1);
}

Test(no_key, a_goodbye_to_a_crashed_client_does_not_end_the_next_at_its_port) {
    crash_client();
    for (int tries = 0; !client->client->challenged; pump(server), pump(client)) cr_assert(++tries < 20000);
    outbox_send_farewell(server, 0, 5);
    net_close(&server->transport, 0, 5);
    PUMP_UNTIL(events[NET_CONNECTED] == 2);
    server->now_ms += 3000;
    pump(server), pump(client);
    cr_assert(client->peers->state == PEER_OPEN && net_peer_count(&server->transport) == 1);
}
