/* A server's side of the handshake. Until a cookie has come back from an address, it gets no place, and each
 * answer to it is no longer than its question. */
#include "net/bytes.h"
#include "net/enet/host.h"

#include <sodium.h>
#include <string.h>

enum {
    COOKIE_EPOCH_MS = 15000, /* a cookie is good in its own and in the next */
    PROOF_MS = 10000,        /* that a stock client has to connect again, once it has answered its challenge */
    PROOF_PLACES = 1024,
    CLOSING_PLACES = 1024,
    STOCK_ACKS = 3, /* their sequence numbers and the header's time hold a cookie */
    /* A proved handshake costs a pass over the peers, so one poll takes only so many, and fewer from one address. */
    HANDSHAKES_PER_POLL = 256,
    HANDSHAKES_PER_ADDRESS = 8,
    ADDRESS_BUCKETS = 256,
    ANSWERS_PER_POLL = 256, /* to those without a slot: sending costs several times what receiving does */
};

typedef struct Proof {
    NetAddress address;
    uint64_t until_ms;
} Proof;

/* A stock client's connect, kept so that its answer to the challenge can let it in. */
typedef struct Challenged {
    NetAddress address;
    ENetProtocolConnect connect;
} Challenged;

typedef struct Closing {
    uint8_t nonce[NONCE_BYTES], reason;
} Closing;

typedef struct ServerHandshake {
    uint8_t cookie_key[crypto_shorthash_KEYBYTES];
    uint32_t token_reason;
    uint32_t handshakes, answers; /* in this poll, as is the next */
    uint8_t handshakes_from[ADDRESS_BUCKETS];
    Proof proofs[PROOF_PLACES];
    Challenged challenged[PROOF_PLACES]; /* apart from the proofs, since anyone can overwrite these */
    Closing closings[CLOSING_PLACES];    /* by nonce; a later one takes the place of an earlier */
} ServerHandshake;

ServerHandshake *server_handshake_create(const UdpServerDef *def) {
    ServerHandshake *handshake = memory_new(1, sizeof *handshake);
    secure_random(handshake->cookie_key, sizeof handshake->cookie_key);
    handshake->token_reason = def->token_reason;
    return handshake;
}

void server_handshake_destroy(ServerHandshake *handshake) {
    if (!handshake) return;
    sodium_memzero(handshake, sizeof *handshake);
    memory_free(handshake);
}

void server_handshake_begin_poll(ServerHandshake *handshake) {
    if (handshake->handshakes) memset(handshake->handshakes_from, 0, sizeof handshake->handshakes_from);
    handshake->handshakes = handshake->answers = 0;
}

static NetDrop answer(UdpHost *host, const void *bytes, size_t count) {
    if (host->server->answers == ANSWERS_PER_POLL) return NET_DROP_HANDSHAKE_RATE;
    host->server->answers++;
    outbox_send_now(host, host->sender, bytes, count);
    return NET_KEPT;
}

/* ---- Proof of address ---- */

static uint64_t keyed_hash(const ServerHandshake *handshake, NetAddress address, uint64_t epoch) {
    uint8_t input[sizeof address + sizeof epoch], hash[crypto_shorthash_BYTES];
    memcpy(input, &address, sizeof address);
    put_little(input + sizeof address, epoch, sizeof epoch);
    crypto_shorthash(hash, input, sizeof input, handshake->cookie_key);
    return get_little(hash, sizeof hash);
}

/* For the sender of the present datagram. Epoch 0 is left for placing addresses in tables. */
static uint64_t cookie_of(const UdpHost *host, uint64_t age) {
    return keyed_hash(host->server, host->sender, 2 + host->now_ms / COOKIE_EPOCH_MS - age);
}

static bool is_proved(const UdpHost *host, const uint8_t cookie[COOKIE_BYTES]) {
    uint64_t given = get_little(cookie, COOKIE_BYTES);
    return given == cookie_of(host, 0) || given == cookie_of(host, 1);
}

static bool may_shake_hands(UdpHost *host) {
    ServerHandshake *handshake = host->server;
    NetAddress network = {0};
    put_little(network.ip, net_address_network(host->sender), 8);
    uint8_t *made = &handshake->handshakes_from[keyed_hash(handshake, network, 0) % ADDRESS_BUCKETS];
    if (handshake->handshakes == HANDSHAKES_PER_POLL || *made == HANDSHAKES_PER_ADDRESS) return false;
    handshake->handshakes++;
    *made += !net_address_is_own(host->sender);
    return true;
}

/* ---- Places ---- */

static bool is_connected(const UdpHost *host, const uint8_t nonce[NONCE_BYTES]) {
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

/* A client that crashed leaves its peer behind, and another may get the same port. The old one's Player waits as
 * usual, since it may only have moved, but the newcomer must hear nothing of it. */
static void displace_earlier(UdpHost *host, ENetProtocolConnect *connect) {
    for (uint32_t index = 0; index < host->enet->peerCount; index++) {
        const ENetPeer *peer = &host->enet->peers[index];
        Peer *state = &host->peers[index];
        if (state->state == PEER_VACANT || state->displaced || !net_address_equal(state->address, host->sender) ||
            peer_remote_id(peer) != ENET_NET_TO_HOST_16(connect->outgoingPeerID))
            continue;
        state->displaced = true;
        outbox_discard(host, index);
        if (state->state == PEER_OPEN) {
            state->state = PEER_AWAY;
            array_push(&host->notices, (Notice){NET_AWAY, index});
        }
        /* ENet then picks another session number, so that the client drops what is still on its way. */
        connect->incomingSessionID = peer_remote_session(peer);
    }
}

/* Passes the connect on to ENet, which gives it the first free peer. `ticket` may be NULL. */
static NetDrop admit(UdpHost *host, Peer fresh, const OpenTicket *ticket, ENetProtocolConnect connect) {
    fresh.address = host->sender;
    NetDrop drop = admission_judge(host->admission, ticket, fresh.address);
    if (drop) return drop;
    uint32_t index = 0;
    while (index < host->enet->peerCount && host->enet->peers[index].state != ENET_PEER_STATE_DISCONNECTED) index++;
    if (index == host->enet->peerCount) return NET_DROP_NO_ROOM;
    peer_lose(host, index, 0, 0);
    displace_earlier(host, &connect);
    admission_enter(host->admission, ticket, fresh.address);
    fresh.state = PEER_CONNECTING;
    fresh.since_ms = host->now_ms;
    fresh.connect_id = connect.connectID;
    fresh.sealed = ticket;
    if (ticket) fresh.claims = ticket->claims;
    host->peers[index] = fresh;
    connect.connectID = index;
    uint32_t longest = longest_body(fresh.sealed);
    if (ENET_NET_TO_HOST_32(connect.mtu) > longest) connect.mtu = ENET_HOST_TO_NET_32(longest);
    hand_to_enet(host, (const uint8_t[]){NO_PEER_ID >> 8, NO_PEER_ID & 0xff}, &connect, sizeof connect);
    return NET_KEPT;
}

/* ---- Our own clients ---- */

static Closing *closing_of(ServerHandshake *handshake, const uint8_t nonce[NONCE_BYTES]) {
    return &handshake->closings[get_little(nonce, 2) % CLOSING_PLACES];
}

void server_handshake_note_closing(ServerHandshake *handshake, const Peer *state, uint32_t reason) {
    if (state->stock) return; /* it cannot ask */
    Closing *closing = closing_of(handshake, state->nonce);
    memcpy(closing->nonce, state->nonce, NONCE_BYTES);
    closing->reason = (uint8_t)reason;
}

static NetDrop refuse(UdpHost *host, const uint8_t *question, NetDrop why) {
    uint8_t refusal[REFUSAL_BYTES] = {KIND_REFUSAL, [AT_COOKIE] = (uint8_t)why};
    memcpy(refusal + AT_NONCE, question + AT_NONCE, NONCE_BYTES);
    const Closing *closing = closing_of(host->server, question + AT_NONCE);
    if (why == NET_DROP_GONE && sodium_memcmp(closing->nonce, question + AT_NONCE, NONCE_BYTES) == 0)
        refusal[AT_REASON] = closing->reason;
    if (why <= NET_DROP_GONE) answer(host, refusal, sizeof refusal);
    return why;
}

static NetDrop read_knock(UdpHost *host, const uint8_t *bytes) {
    if (bytes[AT_COOKIE] != HANDSHAKE_VERSION) return refuse(host, bytes, NET_DROP_VERSION);
    uint8_t challenge[CHALLENGE_BYTES] = {KIND_CHALLENGE};
    memcpy(challenge + AT_NONCE, bytes + AT_NONCE, NONCE_BYTES);
    put_little(challenge + AT_COOKIE, cookie_of(host, 0), COOKIE_BYTES);
    return answer(host, challenge, sizeof challenge);
}

/* The ticket travels in the open. Only the seal behind it shows that the sender was given the token. */
static NetDrop read_ticket(UdpHost *host, const uint8_t *bytes, size_t count, size_t prefix, Peer *fresh) {
    OpenTicket ticket;
    uint8_t body[NET_MAX_DATAGRAM_BYTES];
    NetDrop drop = admission_open(host->admission, bytes + AT_TICKET, prefix - AT_TICKET, &ticket);
    if (drop) return drop;
    fresh->cipher = cipher_start(ticket.secret, bytes + AT_NONCE, SALT_BYTES, true);
    if (cipher_open(&fresh->cipher, bytes, count, prefix, body)) return NET_DROP_TOKEN_FORGED;
    ENetProtocolConnect connect;
    if (count - prefix != CONNECT_BYTES + CIPHER_OVERHEAD ||
        !read_connect(body + sizeof(ENetProtocolHeader), sizeof connect, &connect))
        return NET_DROP_MALFORMED;
    return admit(host, *fresh, &ticket, connect);
}

static NetDrop read_request(UdpHost *host, const uint8_t *bytes, size_t count) {
    size_t prefix = AT_TICKET + get_little(bytes + AT_NUMBER, 2);
    if (prefix + CONNECT_BYTES > count) return NET_DROP_MALFORMED;
    if (is_connected(host, bytes + AT_NONCE)) return NET_KEPT; /* sent again, and ENet repeats its answer unasked */
    NetDrop drop = admission_check_kind(host->admission, prefix > AT_TICKET);
    if (drop) return refuse(host, bytes, drop);
    Peer fresh = {0};
    memcpy(fresh.nonce, bytes + AT_NONCE, NONCE_BYTES);
    if (prefix > AT_TICKET) {
        drop = read_ticket(host, bytes, count, prefix, &fresh);
        return drop ? refuse(host, bytes, drop) : NET_KEPT;
    }
    ENetProtocolConnect connect;
    return read_connect(bytes + prefix + sizeof(ENetProtocolHeader), sizeof connect, &connect)
               ? admit(host, fresh, NULL, connect)
               : NET_DROP_MALFORMED;
}

/* The seal covers the cookie, and so the address: a copy sent from elsewhere is worthless. */
static NetDrop read_return(UdpHost *host, const uint8_t *bytes, size_t count) {
    uint32_t index = (uint32_t)get_little(bytes + AT_NUMBER, 2);
    Peer *state = index < host->enet->peerCount ? &host->peers[index] : NULL;
    if (!state || state->state == PEER_VACANT || state->stock ||
        sodium_memcmp(state->nonce, bytes + AT_NONCE, NONCE_BYTES) != 0)
        return refuse(host, bytes, NET_DROP_GONE);
    uint8_t body[NET_MAX_DATAGRAM_BYTES];
    NetDrop drop = state->sealed ? cipher_open(&state->cipher, bytes, count, RETURN_BYTES, body) : NET_KEPT;
    if (drop) return drop;
    NetAddress from = host->sender;
    if (!net_address_equal(state->address, from)) {
        if (!may_shake_hands(host)) return NET_DROP_HANDSHAKE_RATE;
        if (net_address_network(state->address) != net_address_network(from) &&
            (drop = admission_judge(host->admission, NULL, from)))
            return drop;
        admission_leave(host->admission, state->address);
        admission_enter(host->admission, NULL, from);
        state->address = from;
        host->enet->peers[index].address = host_route(host->enet);
        if (state->state == PEER_OPEN) state->state = PEER_AWAY; /* so that the caller hears of it */
    }
    state->displaced = false;
    peer_heard(host, index);
    return NET_KEPT;
}

/* ---- Stock ENet clients ----
 * One that is connecting ignores all but acknowledgements. If those ask to be acknowledged in turn, it echoes their
 * sequence numbers and their datagram's time. That proves its address. It is let in then if its connect is still at
 * hand, since it does not send another within one blocking call; or else with its next. */

typedef struct StockChallenge {
    uint8_t header[sizeof(ENetProtocolHeader)];
    ENetProtocolAcknowledge acks[STOCK_ACKS];
} StockChallenge;

_Static_assert(sizeof(StockChallenge) == 28 && sizeof(StockChallenge) <= CONNECT_BYTES, "no padding, no amplification");

static NetDrop challenge_stock(UdpHost *host, const uint8_t *header, const ENetProtocolConnect *connect) {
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

static NetDrop read_stock_echo(UdpHost *host, const uint8_t *commands, Proof *proof) {
    ENetProtocolAcknowledge acks[STOCK_ACKS];
    uint8_t cookie[COOKIE_BYTES];
    memcpy(acks, commands, sizeof acks);
    for (size_t i = 0; i < STOCK_ACKS; i++) memcpy(cookie + 2 * i, &acks[i].receivedReliableSequenceNumber, 2);
    memcpy(cookie + 2 * STOCK_ACKS, &acks->receivedSentTime, 2);
    if (!is_proved(host, cookie)) return NET_DROP_UNPROVED;
    *proof = (Proof){host->sender, host->now_ms + PROOF_MS};
    return NET_KEPT;
}

static NetDrop refuse_stock(UdpHost *host, const ENetProtocolConnect *connect) {
    ENetProtocolDisconnect command = {{FAREWELL_COMMAND, 0xff}, ENET_HOST_TO_NET_32(host->server->token_reason)};
    uint8_t refusal[SHORT_HEADER_BYTES + sizeof command];
    put_big_16(refusal, ENET_NET_TO_HOST_16(connect->outgoingPeerID));
    memcpy(refusal + SHORT_HEADER_BYTES, &command, sizeof command);
    answer(host, refusal, sizeof refusal);
    return NET_DROP_TOKEN_MISSING;
}

static NetDrop admit_stock(UdpHost *host, ENetProtocolConnect connect) {
    if (!may_shake_hands(host)) return NET_DROP_HANDSHAKE_RATE;
    Peer fresh = {.stock = true};
    put_little(fresh.nonce, keyed_hash(host->server, host->sender, 0), 8);
    put_little(fresh.nonce + 8, connect.connectID, 4);
    return is_connected(host, fresh.nonce) ? NET_KEPT : admit(host, fresh, NULL, connect);
}

static NetDrop read_stock(UdpHost *host, const uint8_t *bytes, size_t count) {
    enum { ECHO_BYTES = STOCK_ACKS * sizeof(ENetProtocolAcknowledge) };
    NetAddress from = host->sender;
    uint64_t place = keyed_hash(host->server, from, 0) % PROOF_PLACES;
    Proof *proof = &host->server->proofs[place];
    Challenged *challenged = &host->server->challenged[place];
    size_t at = header_bytes_of(bytes);
    if (at + ECHO_BYTES <= count && bytes[at] == ENET_PROTOCOL_COMMAND_ACKNOWLEDGE) {
        NetDrop drop = read_stock_echo(host, bytes + at, proof);
        if (drop) return drop;
        bool at_hand = net_address_equal(challenged->address, from);
        if (at_hand) challenged->address.port = 0;
        if ((at += ECHO_BYTES) == count) return at_hand ? admit_stock(host, challenged->connect) : NET_KEPT;
    }
    ENetProtocolConnect connect;
    if (count < CONNECT_BYTES || !read_connect(bytes + at, count - at, &connect)) return NET_DROP_MALFORMED;
    if (admission_check_kind(host->admission, false)) return refuse_stock(host, &connect);
    if (net_address_equal(proof->address, from) && host->now_ms < proof->until_ms) return admit_stock(host, connect);
    *challenged = (Challenged){from, connect};
    return challenge_stock(host, bytes, &connect);
}

NetDrop server_handshake_receive(UdpHost *host, const uint8_t *bytes, size_t count) {
    if (count < KNOCK_BYTES || !host->sender.port) return NET_DROP_MALFORMED;
    if (!(bytes[0] & KIND_NOT_ENET)) return read_stock(host, bytes, count);
    if (bytes[0] == KIND_KNOCK) return read_knock(host, bytes);
    if ((bytes[0] != KIND_REQUEST && bytes[0] != KIND_RETURN) || count < AT_TICKET) return NET_DROP_MALFORMED;
    if (!is_proved(host, bytes + AT_COOKIE)) return NET_DROP_UNPROVED;
    if (bytes[0] == KIND_RETURN) return read_return(host, bytes, count);
    return may_shake_hands(host) ? read_request(host, bytes, count) : NET_DROP_HANDSHAKE_RATE;
}
