/* A server's side of the handshake. Until a cookie has come back from an address, nothing is kept about it, and each
 * answer to it is no longer than its question. */
#include "net/bytes.h"
#include "net/host.h"
#include "net/spent.h"

#include <sodium.h>
#include <string.h>
#include <time.h>

enum {
    COOKIE_EPOCH_MS = 15000, /* a cookie is good in its own and in the next */
    PROOF_MS = 10000,        /* that a stock client has to connect again, once it has answered its challenge */
    PROOF_PLACES = 1024,
    CLOSING_PLACES = 1024,
    STOCK_ACKS = 3, /* their sequence numbers and the header's time hold a cookie */
    /* A proved handshake costs a pass over the peers, so one drain takes only so many, and fewer from one address. */
    HANDSHAKES_PER_DRAIN = 256,
    HANDSHAKES_PER_ADDRESS = 8,
    ADDRESS_BUCKETS = 256,
    ANSWERS_PER_DRAIN = 256, /* to those without a slot: sending costs several times what receiving does */
};

typedef struct Proof {
    ENetAddress address;
    uint64_t until_ms;
} Proof;

typedef struct Closing {
    uint8_t nonce[NONCE_BYTES], reason;
} Closing;

typedef struct Gate {
    uint8_t cookie_key[crypto_shorthash_KEYBYTES];
    TokenKey key;
    Array(char *) ids;
    Spent spent;
    uint32_t token_reason;
    uint32_t handshakes, answers; /* in this drain, as is the next */
    uint8_t handshakes_from[ADDRESS_BUCKETS];
    Proof proofs[PROOF_PLACES];
    Closing closings[CLOSING_PLACES]; /* by nonce; a later one takes the place of an earlier */
} Gate;

Gate *gate_create(const NetServerDef *def) {
    Gate *gate = memory_new(1, sizeof *gate);
    secure_random(gate->cookie_key, sizeof gate->cookie_key);
    if (def->key) gate->key = *def->key;
    gate->token_reason = def->token_reason;
    return gate;
}

void gate_destroy(Gate *gate) {
    if (!gate) return;
    array_each(char *, id, &gate->ids) free(*id);
    array_free(&gate->ids);
    spent_free(&gate->spent);
    sodium_memzero(gate, sizeof *gate);
    free(gate);
}

void net_add_server_id(NetHost *host, const char *id) { array_push(&host->gate->ids, memory_copy_text(id)); }

void gate_begin_drain(Gate *gate) {
    if (gate->handshakes) memset(gate->handshakes_from, 0, sizeof gate->handshakes_from);
    gate->handshakes = gate->answers = 0;
}

static NetDrop answer(NetHost *host, const void *bytes, size_t count) {
    if (host->gate->answers == ANSWERS_PER_DRAIN) return NET_DROP_HANDSHAKE_RATE;
    host->gate->answers++;
    outgoing_send(host, host->enet->receivedAddress, bytes, count);
    return NET_KEPT;
}

/* ---- Proof of address ---- */

static uint64_t keyed_hash(const Gate *gate, ENetAddress address, uint64_t epoch) {
    uint8_t input[14], hash[crypto_shorthash_BYTES];
    put_little(input, address.host, 4);
    put_little(input + 4, address.port, 2);
    put_little(input + 6, epoch, 8);
    crypto_shorthash(hash, input, sizeof input, gate->cookie_key);
    return get_little(hash, sizeof hash);
}

/* For the sender of the present datagram. Epoch 0 is left for placing addresses in tables. */
static uint64_t cookie_of(const NetHost *host, uint64_t age) {
    return keyed_hash(host->gate, host->enet->receivedAddress, 2 + host->now_ms / COOKIE_EPOCH_MS - age);
}

static bool is_proved(const NetHost *host, const uint8_t cookie[COOKIE_BYTES]) {
    uint64_t given = get_little(cookie, COOKIE_BYTES);
    return given == cookie_of(host, 0) || given == cookie_of(host, 1);
}

static bool is_unlimited(ENetAddress address) { return net_address_is_own((NetAddress){address.host}); }

static bool may_shake_hands(NetHost *host) {
    Gate *gate = host->gate;
    ENetAddress from = {host->enet->receivedAddress.host};
    uint8_t *made = &gate->handshakes_from[keyed_hash(gate, from, 0) % ADDRESS_BUCKETS];
    if (gate->handshakes == HANDSHAKES_PER_DRAIN || *made == HANDSHAKES_PER_ADDRESS) return false;
    gate->handshakes++;
    *made += !is_unlimited(from);
    return true;
}

/* ---- Places ---- */

static bool address_has_room(const NetHost *host) {
    ENetAddress from = host->enet->receivedAddress;
    uint32_t count = 0;
    if (is_unlimited(from)) return true;
    for (const ENetPeer *peer = host->enet->peers; peer < host->enet->peers + host->enet->peerCount; peer++)
        count += peer->state != ENET_PEER_STATE_DISCONNECTED && peer->address.host == from.host;
    return count < host->limits.max_peers_per_address;
}

static bool is_connected(const NetHost *host, const uint8_t nonce[NONCE_BYTES]) {
    for (const Peer *state = host->peers; state < host->peers + host->enet->peerCount; state++)
        if (state->state != PEER_VACANT && sodium_memcmp(state->nonce, nonce, NONCE_BYTES) == 0) return true;
    return false;
}

static bool read_connect(const uint8_t *bytes, size_t count, ENetProtocolConnect *connect) {
    if (count < sizeof *connect) return false;
    memcpy(connect, bytes, sizeof *connect);
    uint32_t channels = ENET_NET_TO_HOST_32(connect->channelCount);
    return (connect->header.command & ENET_PROTOCOL_COMMAND_MASK) == ENET_PROTOCOL_COMMAND_CONNECT &&
           ENET_NET_TO_HOST_16(connect->outgoingPeerID) < NO_PEER_ID && channels >= 1 &&
           channels <= ENET_PROTOCOL_MAXIMUM_CHANNEL_COUNT;
}

/* Passes the connect on to ENet, which gives it the first free peer. */
static NetDrop admit(NetHost *host, Peer fresh, ENetProtocolConnect connect) {
    if (!address_has_room(host)) return NET_DROP_ADDRESS_LIMIT;
    uint32_t index = 0;
    while (index < host->enet->peerCount && host->enet->peers[index].state != ENET_PEER_STATE_DISCONNECTED) index++;
    if (index == host->enet->peerCount) return NET_DROP_NO_ROOM;
    peer_lose(host, index, 0, 0);
    fresh.state = PEER_CONNECTING;
    fresh.number = host->peers[index].number;
    fresh.since_ms = host->now_ms;
    fresh.connect_id = connect.connectID;
    host->peers[index] = fresh;
    connect.connectID = index;
    if (ENET_NET_TO_HOST_32(connect.mtu) > host_mtu(host)) connect.mtu = ENET_HOST_TO_NET_32(host_mtu(host));
    incoming_hand_over(host, (const uint8_t[]){NO_PEER_ID >> 8, NO_PEER_ID & 0xff}, &connect, sizeof connect);
    return NET_KEPT;
}

/* ---- Our own clients ---- */

static Closing *closing_of(Gate *gate, const uint8_t nonce[NONCE_BYTES]) {
    return &gate->closings[get_little(nonce, 2) % CLOSING_PLACES];
}

void gate_note_closing(Gate *gate, const Peer *state, uint32_t reason) {
    if (state->stock) return; /* it cannot ask */
    Closing *closing = closing_of(gate, state->nonce);
    memcpy(closing->nonce, state->nonce, NONCE_BYTES);
    closing->reason = (uint8_t)reason;
}

static NetDrop refuse(NetHost *host, const uint8_t *question, NetDrop why) {
    uint8_t refusal[REFUSAL_BYTES] = {KIND_REFUSAL, [AT_COOKIE] = (uint8_t)why};
    memcpy(refusal + AT_NONCE, question + AT_NONCE, NONCE_BYTES);
    const Closing *closing = closing_of(host->gate, question + AT_NONCE);
    if (why == NET_DROP_GONE && sodium_memcmp(closing->nonce, question + AT_NONCE, NONCE_BYTES) == 0)
        refusal[AT_REASON] = closing->reason;
    if (why <= NET_DROP_GONE) answer(host, refusal, sizeof refusal);
    return why;
}

static NetDrop read_knock(NetHost *host, const uint8_t *bytes) {
    if (bytes[AT_COOKIE] != HANDSHAKE_VERSION) return refuse(host, bytes, NET_DROP_VERSION);
    uint8_t challenge[CHALLENGE_BYTES] = {KIND_CHALLENGE};
    memcpy(challenge + AT_NONCE, bytes + AT_NONCE, NONCE_BYTES);
    put_little(challenge + AT_COOKIE, cookie_of(host, 0), COOKIE_BYTES);
    return answer(host, challenge, sizeof challenge);
}

static bool answers_to(const Gate *gate, const char *server) {
    array_each(char *const, id, &gate->ids)
        if (strcmp(*id, server) == 0) return true;
    return false;
}

/* The ticket travels in the open. Only the seal behind it shows that the sender was given the token. */
static NetDrop read_ticket(NetHost *host, const uint8_t *bytes, size_t count, size_t prefix, Peer *fresh) {
    Gate *gate = host->gate;
    uint8_t secret[TOKEN_SECRET_BYTES], body[NET_MAX_DATAGRAM_BYTES];
    if (!ticket_open(&gate->key, bytes + AT_TICKET, prefix - AT_TICKET, &fresh->claims, secret))
        return NET_DROP_TOKEN_FORGED;
    fresh->cipher = cipher_start(secret, bytes + AT_NONCE, SALT_BYTES, true);
    if (cipher_open(&fresh->cipher, bytes, count, prefix, body)) return NET_DROP_TOKEN_FORGED;
    if (!answers_to(gate, fresh->claims.server)) return NET_DROP_TOKEN_WRONG_SERVER;
    SpentToken token = {get_little(bytes + prefix - 8, 8), fresh->claims.expires}; /* known by the end of its tag */
    NetDrop drop = spent_judge(&gate->spent, token, (uint64_t)time(NULL));
    if (drop) return drop;
    ENetProtocolConnect connect;
    if (count - prefix != CONNECT_BYTES + CIPHER_OVERHEAD ||
        !read_connect(body + sizeof(ENetProtocolHeader), sizeof connect, &connect))
        return NET_DROP_MALFORMED;
    if (!(drop = admit(host, *fresh, connect))) spent_add(&gate->spent, token);
    return drop;
}

static NetDrop read_request(NetHost *host, const uint8_t *bytes, size_t count) {
    size_t prefix = AT_TICKET + get_little(bytes + AT_NUMBER, 2);
    if (prefix + CONNECT_BYTES > count) return NET_DROP_MALFORMED;
    if (is_connected(host, bytes + AT_NONCE)) return NET_KEPT; /* sent again, and ENet repeats its answer unasked */
    if (host->sealed != (prefix > AT_TICKET))
        return refuse(host, bytes, host->sealed ? NET_DROP_TOKEN_MISSING : NET_DROP_TOKEN_UNWANTED);
    Peer fresh = {0};
    memcpy(fresh.nonce, bytes + AT_NONCE, NONCE_BYTES);
    if (host->sealed) {
        NetDrop drop = read_ticket(host, bytes, count, prefix, &fresh);
        return drop ? refuse(host, bytes, drop) : NET_KEPT;
    }
    ENetProtocolConnect connect;
    return read_connect(bytes + prefix + sizeof(ENetProtocolHeader), sizeof connect, &connect)
               ? admit(host, fresh, connect)
               : NET_DROP_MALFORMED;
}

/* The seal covers the cookie, and so the address: a copy sent from elsewhere is worthless. */
static NetDrop read_return(NetHost *host, const uint8_t *bytes, size_t count) {
    uint32_t index = (uint32_t)get_little(bytes + AT_NUMBER, 2);
    Peer *state = index < host->enet->peerCount ? &host->peers[index] : NULL;
    if (!state || state->state == PEER_VACANT || state->stock ||
        sodium_memcmp(state->nonce, bytes + AT_NONCE, NONCE_BYTES) != 0)
        return refuse(host, bytes, NET_DROP_GONE);
    uint8_t body[NET_MAX_DATAGRAM_BYTES];
    NetDrop drop = host->sealed ? cipher_open(&state->cipher, bytes, count, RETURN_BYTES, body) : NET_KEPT;
    if (drop) return drop;
    ENetPeer *peer = &host->enet->peers[index];
    ENetAddress from = host->enet->receivedAddress;
    if (!same_address(peer->address, from)) {
        if (!may_shake_hands(host)) return NET_DROP_HANDSHAKE_RATE;
        if (peer->address.host != from.host && !address_has_room(host)) return NET_DROP_ADDRESS_LIMIT;
        peer->address = from;
        if (state->state == PEER_OPEN) state->state = PEER_AWAY; /* so that the caller hears of it */
    }
    peer_heard(host, index);
    return NET_KEPT;
}

/* ---- Stock ENet clients ----
 * One that is connecting ignores all but acknowledgements. If those ask to be acknowledged in turn, it echoes their
 * sequence numbers and their datagram's time. That proves its address, and its next connect is let through. */

typedef struct StockChallenge {
    uint8_t header[sizeof(ENetProtocolHeader)];
    ENetProtocolAcknowledge acks[STOCK_ACKS];
} StockChallenge;

_Static_assert(sizeof(StockChallenge) == 28 && sizeof(StockChallenge) <= CONNECT_BYTES, "no padding, no amplification");

static NetDrop challenge_stock(NetHost *host, const uint8_t *header, const ENetProtocolConnect *connect) {
    uint8_t cookie[COOKIE_BYTES];
    put_little(cookie, cookie_of(host, 0), COOKIE_BYTES);
    StockChallenge challenge = {0};
    put_big_16(challenge.header, ENET_PROTOCOL_HEADER_FLAG_SENT_TIME | ENET_NET_TO_HOST_16(connect->outgoingPeerID));
    memcpy(challenge.header + SHORT_HEADER_BYTES, cookie + 2 * STOCK_ACKS, 2);
    for (size_t i = 0; i < STOCK_ACKS; i++) {
        ENetProtocolAcknowledge *ack = &challenge.acks[i];
        ack->header.command = ENET_PROTOCOL_COMMAND_ACKNOWLEDGE | ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE;
        ack->header.channelID = 0xff;
        memcpy(&ack->header.reliableSequenceNumber, cookie + 2 * i, 2);
        memcpy(&ack->receivedSentTime, header + SHORT_HEADER_BYTES, 2);
    }
    return answer(host, &challenge, sizeof challenge);
}

static NetDrop read_stock_echo(NetHost *host, const uint8_t *commands, Proof *proof) {
    ENetProtocolAcknowledge acks[STOCK_ACKS];
    uint8_t cookie[COOKIE_BYTES];
    memcpy(acks, commands, sizeof acks);
    for (size_t i = 0; i < STOCK_ACKS; i++) memcpy(cookie + 2 * i, &acks[i].receivedReliableSequenceNumber, 2);
    memcpy(cookie + 2 * STOCK_ACKS, &acks->receivedSentTime, 2);
    if (!is_proved(host, cookie)) return NET_DROP_UNPROVED;
    *proof = (Proof){host->enet->receivedAddress, host->now_ms + PROOF_MS};
    return NET_KEPT;
}

static NetDrop refuse_stock(NetHost *host, const ENetProtocolConnect *connect) {
    ENetProtocolDisconnect command = {{ENET_PROTOCOL_COMMAND_DISCONNECT | ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED, 0xff},
                                      ENET_HOST_TO_NET_32(host->gate->token_reason)};
    uint8_t refusal[SHORT_HEADER_BYTES + sizeof command];
    put_big_16(refusal, ENET_NET_TO_HOST_16(connect->outgoingPeerID));
    memcpy(refusal + SHORT_HEADER_BYTES, &command, sizeof command);
    answer(host, refusal, sizeof refusal);
    return NET_DROP_TOKEN_MISSING;
}

static NetDrop read_stock(NetHost *host, const uint8_t *bytes, size_t count) {
    enum { ECHO_BYTES = STOCK_ACKS * sizeof(ENetProtocolAcknowledge) };
    ENetAddress from = host->enet->receivedAddress;
    Proof *proof = &host->gate->proofs[keyed_hash(host->gate, from, 0) % PROOF_PLACES];
    size_t at = header_bytes_of(bytes);
    if (at + ECHO_BYTES <= count && bytes[at] == ENET_PROTOCOL_COMMAND_ACKNOWLEDGE) {
        NetDrop drop = read_stock_echo(host, bytes + at, proof);
        if (drop || (at += ECHO_BYTES) == count) return drop;
    }
    ENetProtocolConnect connect;
    if (count < CONNECT_BYTES || !read_connect(bytes + at, count - at, &connect)) return NET_DROP_MALFORMED;
    if (host->sealed) return refuse_stock(host, &connect);
    if (!same_address(proof->address, from) || host->now_ms >= proof->until_ms)
        return challenge_stock(host, bytes, &connect);
    if (!may_shake_hands(host)) return NET_DROP_HANDSHAKE_RATE;
    Peer fresh = {.stock = true};
    put_little(fresh.nonce, from.host, 4);
    put_little(fresh.nonce + 4, from.port, 2);
    put_little(fresh.nonce + 6, connect.connectID, 4);
    return is_connected(host, fresh.nonce) ? NET_KEPT : admit(host, fresh, connect);
}

NetDrop gate_receive(NetHost *host, const uint8_t *bytes, size_t count) {
    if (count < KNOCK_BYTES || !host->enet->receivedAddress.port) return NET_DROP_MALFORMED;
    if (!(bytes[0] & KIND_NOT_ENET)) return read_stock(host, bytes, count);
    if (bytes[0] == KIND_KNOCK) return read_knock(host, bytes);
    if ((bytes[0] != KIND_REQUEST && bytes[0] != KIND_RETURN) || count < AT_TICKET) return NET_DROP_MALFORMED;
    if (!is_proved(host, bytes + AT_COOKIE)) return NET_DROP_UNPROVED;
    if (bytes[0] == KIND_RETURN) return read_return(host, bytes, count);
    return may_shake_hands(host) ? read_request(host, bytes, count) : NET_DROP_HANDSHAKE_RATE;
}
