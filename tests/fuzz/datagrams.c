/* The transport at both ends, over loopback. The first piece chooses the setting; each other is a datagram behind a
 * byte that says how it is delivered. */
#include "net/bytes.h"
#include "net/enet/host.h"
#include "tests/fuzz/frame.h"

#include <sodium.h>
#include <string.h>
#include <time.h>

enum { WITH_KEY = 1, CONNECTED = 2 };

typedef enum Delivery {
    FROM_STRANGER, /* to the server, from an address that has proved nothing */
    AS_IT_IS,      /* from the other end's address */
    AS_COMMANDS,   /* within the connection: behind ENet's header, and behind the cipher if there is one */
    AS_HANDSHAKE,  /* with the client's nonce and cookie put in */
    AS_TICKET,     /* sealed with the server's key, in a request that is in order */
    AS_TOKEN,      /* as text to the client's parser */
    DELIVERY_MASK = 7,
    TO_CLIENT = 8,
    AFTER_A_WHILE = 16,
    UNANSWERED = 32,
} Delivery;

static const TokenKey key = {{1}};

typedef struct Pair {
    UdpHost *server, *client;
    ENetSocket stranger;
} Pair;

static void poll_all(UdpHost *host) {
    for (NetEvent event; net_poll(&host->transport, &event);) {
        if (event.kind == NET_OVERSIZED) net_close(&host->transport, event.peer, 1);
        if (event.kind == NET_MESSAGE && host->server)
            net_send(&host->transport, event.peer, event.reliable, event.bytes, event.count);
    }
    net_flush(&host->transport);
}

static void send_to(ENetSocket from, const UdpHost *to, const uint8_t *bytes, size_t count) {
    ENetAddress address = {ENET_HOST_TO_NET_32(0x7f000001), udp_local_address(&to->transport).port};
    enet_socket_send(from, &address, &(ENetBuffer){.data = (void *)bytes, .dataLength = count}, 1);
}

static uint32_t places_taken(const UdpHost *host) {
    uint32_t count = 0;
    for (size_t i = 0; i < host->enet->peerCount; i++) count += host->peers[i].state != PEER_VACANT;
    return count;
}

static void send_as_stranger(Pair *pair, const uint8_t *bytes, size_t count) {
    poll_all(pair->server);
    uint32_t taken = places_taken(pair->server);
    send_to(pair->stranger, pair->server, bytes, count);
    poll_all(pair->server);
    uint8_t answer[NET_MAX_DATAGRAM_BYTES];
    ENetBuffer buffer = {.data = answer, .dataLength = sizeof answer};
    size_t answered = 0;
    for (int got; (got = enet_socket_receive(pair->stranger, NULL, &buffer, 1)) > 0;) answered += (size_t)got;
    fuzz_require(answered <= count && places_taken(pair->server) <= taken);
}

static size_t wrap_commands(UdpHost *from, const uint8_t *bytes, size_t count, uint8_t *to) {
    const ENetPeer *peer = from->enet->peers;
    uint8_t *body = to + (from->peers->sealed ? SEALED_PREFIX_BYTES + CIPHER_SEQUENCE_BYTES : 0);
    put_big_16(body, ENET_PROTOCOL_HEADER_FLAG_SENT_TIME | peer->outgoingPeerID |
                         (peer->outgoingSessionID & 3) << ENET_PROTOCOL_HEADER_SESSION_SHIFT);
    memcpy(body + SHORT_HEADER_BYTES, bytes, count);
    if (!from->peers->sealed) return SHORT_HEADER_BYTES + count;
    put_big_16(to, KIND_SEALED << 8 | peer->outgoingPeerID);
    return cipher_seal(&from->peers->cipher, to, SEALED_PREFIX_BYTES, SHORT_HEADER_BYTES + count);
}

static size_t wrap_handshake(UdpHost *client, const uint8_t *bytes, size_t count, uint8_t *to) {
    to[0] = bytes[0];
    memcpy(to + AT_NONCE, client->peers->nonce, NONCE_BYTES);
    memcpy(to + AT_COOKIE, client->client->cookie, COOKIE_BYTES);
    size_t kept = bytes[0] == KIND_REFUSAL ? AT_COOKIE : AT_NUMBER;
    memcpy(to + kept, bytes + 1, count - 1);
    if (bytes[0] == KIND_REQUEST) to[AT_NONCE] ^= (uint8_t)count; /* another connection */
    return bytes[0] == KIND_RETURN && client->peers->sealed ? cipher_seal(&client->peers->cipher, to, RETURN_BYTES, 0)
                                                            : kept + count - 1;
}

static ENetProtocolConnect good_connect(void) {
    return (ENetProtocolConnect){{ENET_PROTOCOL_COMMAND_CONNECT | ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE, 0xff},
                                 .channelCount = ENET_HOST_TO_NET_32(CHANNEL_COUNT)};
}

/* The expiry counts from now, so that an input means the same tomorrow. */
static size_t wrap_ticket(UdpHost *client, const uint8_t *bytes, size_t count, uint8_t *to) {
    wrap_handshake(client, (const uint8_t[]){KIND_REQUEST}, 1, to);
    uint8_t *plain = to + AT_TICKET + TOKEN_NONCE_BYTES;
    memcpy(plain, bytes, count);
    put_little(plain + TOKEN_SECRET_BYTES, get_little(plain + TOKEN_SECRET_BYTES, 8) + (uint64_t)time(NULL), 8);
    Cipher cipher = cipher_start(plain, to + AT_NONCE, SALT_BYTES, false);
    crypto_aead_chacha20poly1305_ietf_encrypt(plain, NULL, plain, count, (const uint8_t *)"tumble token 1", 14, NULL,
                                              to + AT_TICKET, key.bytes);
    size_t prefix = AT_TICKET + TOKEN_NONCE_BYTES + count + CIPHER_TAG_BYTES;
    put_little(to + AT_NUMBER, prefix - AT_TICKET, 2);
    ENetProtocolConnect connect = good_connect();
    memcpy(to + prefix + CIPHER_SEQUENCE_BYTES + sizeof(ENetProtocolHeader), &connect, sizeof connect);
    return cipher_seal(&cipher, to, prefix, CONNECT_BYTES);
}

static void deliver(Pair *pair, uint8_t how, const uint8_t *bytes, size_t count) {
    UdpHost *from = how & TO_CLIENT ? pair->server : pair->client, *to = how & TO_CLIENT ? pair->client : pair->server;
    uint8_t datagram[2 * NET_MAX_DATAGRAM_BYTES] = {0};
    if (how & AFTER_A_WHILE) to->now_ms += 600;
    switch (how & DELIVERY_MASK) {
    case FROM_STRANGER: send_as_stranger(pair, bytes, count); return;
    case AS_COMMANDS: count = wrap_commands(from, bytes, count, datagram); break;
    case AS_HANDSHAKE: count = wrap_handshake(pair->client, bytes, count, datagram); break;
    case AS_TICKET: count = wrap_ticket(pair->client, bytes, count, datagram); break;
    case AS_TOKEN: token_parse(memcpy(datagram, bytes, count), &(Token){0}, NULL); return;
    default: memcpy(datagram, bytes, count); break;
    }
    send_to(from->enet->socket, to, datagram, count);
    poll_all(to);
    if (!(how & UNANSWERED)) poll_all(from);
}

static Token good_token(void) { return token_make(&key, &(Claims){(uint64_t)time(NULL) + 600, 7, .name = "Al", "S"}); }

void fuzz_one(const uint8_t *bytes, size_t count) {
    FuzzPieces pieces = {bytes, count};
    uint8_t setting = fuzz_next_piece(&pieces) && pieces.count ? pieces.piece[0] : 0;
    Admission *admission = admission_create(&(AdmissionDef){setting & WITH_KEY ? &key : NULL, 2});
    UdpServerDef def = {
        net_address_from_ipv4(ENET_HOST_TO_NET_32(0x7f000001), 0), 3, {3000, 1000, 2000, 4000, 10}, admission};
    Pair pair = {(UdpHost *)udp_listen(&def, NULL), .stranger = enet_socket_create(ENET_SOCKET_TYPE_DATAGRAM)};
    fuzz_require(pair.server && enet_socket_set_option(pair.stranger, ENET_SOCKOPT_NONBLOCK, 1) == 0);
    admission_add_server_id(admission, "S");
    Token token = good_token();
    pair.client = (UdpHost *)udp_connect(
        &(UdpClientDef){udp_local_address(&pair.server->transport), 3000, 3000, setting & WITH_KEY ? &token : NULL},
        NULL);
    fuzz_require(pair.client);
    poll_all(pair.client);
    for (int round = 0; round < (setting & CONNECTED ? 3 : 1); round++) poll_all(pair.server), poll_all(pair.client);
    while (fuzz_next_piece(&pieces))
        if (pieces.count > 1 && pieces.count < NET_MAX_DATAGRAM_BYTES + 100)
            deliver(&pair, pieces.piece[0], pieces.piece + 1, pieces.count - 1);
    enet_socket_destroy(pair.stranger);
    net_destroy(&pair.client->transport);
    net_destroy(&pair.server->transport);
    admission_destroy(admission);
}

static void seed_piece(uint8_t how, const void *head, size_t head_bytes, const void *rest, size_t rest_bytes) {
    uint8_t piece[NET_MAX_DATAGRAM_BYTES] = {how};
    memcpy(piece + 1, head, head_bytes);
    memcpy(piece + 1 + head_bytes, rest, rest_bytes);
    fuzz_seed_piece(piece, 1 + head_bytes + rest_bytes);
}

#define SEED_TEXT(how, literal) seed_piece(how, literal, sizeof(literal) - 1, "", 0)

/* Each begins with the time of ENet's header. */
static void seed_commands(uint8_t how) {
    static const uint8_t data[300] = {0};
    SEED_TEXT(how, "\0\0\x86\0\0\2\0\2hi\x86\0\0\1\0\1!\x49\1\0\0\0\1\0\2yo\x07\1\0\0\0\1\0\1?");
    seed_piece(how, "\0\0\x88\0\0\3\0\3\1\x2c\0\0\0\2\0\0\0\0\0\0\2\x58\0\0\0\0", 26, data, sizeof data);
    seed_piece(how, "\0\0\x88\0\0\4\0\3\1\x2c\0\0\0\2\0\0\0\1\0\0\2\x58\0\0\1\x2c", 26, data, sizeof data);
    SEED_TEXT(how, "\0\0\x85\xff\0\2\1\0\0\1\0\1\0\0\x8a\xff\0\3\0\0\0\1\0\0\0\1");
    SEED_TEXT(how | AFTER_A_WHILE, "\0\0\x84\xff\0\4\0\0\0\x09");
}

static void seed_handshakes(void) {
    ENetProtocolConnect connect = good_connect();
    Token token = good_token();
    char text[TOKEN_TEXT_BYTES];
    SEED_TEXT(FROM_STRANGER, "A0123456789abcdef\1\0\0\0\0\0\0\0");
    SEED_TEXT(FROM_STRANGER, "\x0f\xff\1.......\1.......\1.......");
    seed_piece(FROM_STRANGER, "\x8f\xff\0\0", 4, &connect, sizeof connect);
    seed_piece(AS_HANDSHAKE, "C\0\0\x8f\xff\0\0", 7, &connect, sizeof connect);
    SEED_TEXT(AS_TICKET, "a secret of just thirty-two byte\x40\0\0\0\0\0\0\0\x08\0\0\0\0\0\0\0\0Bo\0S\0");
    SEED_TEXT(AS_HANDSHAKE | AFTER_A_WHILE, "E\0\0");
    SEED_TEXT(AS_HANDSHAKE | AFTER_A_WHILE | TO_CLIENT, "B");
    SEED_TEXT(AS_HANDSHAKE | AFTER_A_WHILE | TO_CLIENT, "D\x09");
    token_format(&token, text);
    seed_piece(AS_TOKEN, text, strlen(text), "", 0);
}

void fuzz_make_seeds(void) {
    for (uint8_t setting = 0; setting <= (uint8_t)(WITH_KEY | CONNECTED); setting++) {
        for (int kind = 0; kind < 3; kind++) {
            fuzz_seed_piece(&setting, 1);
            if (kind == 2)
                seed_handshakes();
            else
                seed_commands(AS_COMMANDS | (kind ? TO_CLIENT : 0));
            fuzz_end_seed();
        }
    }
}
