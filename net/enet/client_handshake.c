/* A client's side of the handshake, and of coming back from another address. */
#include "net/bytes.h"
#include "net/enet/host.h"

#include <string.h>

enum { SILENCE_MS = 500 }; /* a server sends ten times a second or more */

static size_t begin(const UdpHost *host, uint8_t kind, const uint8_t cookie[COOKIE_BYTES], uint8_t *to) {
    to[0] = kind;
    memcpy(to + AT_NONCE, host->peers->nonce, NONCE_BYTES);
    memcpy(to + AT_COOKIE, cookie, COOKIE_BYTES);
    return CHALLENGE_BYTES;
}

static size_t write_knock(const UdpHost *host, uint8_t *to) {
    return begin(host, KIND_KNOCK, (const uint8_t[COOKIE_BYTES]){HANDSHAKE_VERSION}, to);
}

size_t client_handshake_wrap(UdpHost *host, const uint8_t connect[CONNECT_BYTES], uint8_t *to) {
    const ClientHandshake *handshake = host->client;
    if (!handshake->challenged) return write_knock(host, to);
    begin(host, KIND_REQUEST, handshake->cookie, to);
    put_little(to + AT_NUMBER, handshake->token.ticket_bytes, 2);
    memcpy(to + AT_TICKET, handshake->token.ticket, handshake->token.ticket_bytes);
    size_t prefix = AT_TICKET + handshake->token.ticket_bytes;
    memcpy(to + prefix + (host->peers->sealed ? CIPHER_SEQUENCE_BYTES : 0), connect, CONNECT_BYTES);
    return host->peers->sealed ? cipher_seal(&host->peers->cipher, to, prefix, CONNECT_BYTES) : prefix + CONNECT_BYTES;
}

static bool is_cut_off(const UdpHost *host) {
    return host->peers->state == PEER_OPEN && host->now_ms - host->peers->since_ms >= SILENCE_MS;
}

void client_handshake_tend(UdpHost *host) {
    if (!is_cut_off(host) || host->now_ms - host->client->knocked_ms < SILENCE_MS / 2) return;
    host->client->knocked_ms = host->now_ms;
    uint8_t knock[KNOCK_BYTES];
    outbox_send_now(host, host->peers->address, knock, write_knock(host, knock));
}

static void answer(UdpHost *host, const uint8_t challenge[CHALLENGE_BYTES]) {
    ClientHandshake *handshake = host->client;
    if (is_cut_off(host)) {
        uint8_t back[RETURN_BYTES + CIPHER_OVERHEAD];
        begin(host, KIND_RETURN, challenge + AT_COOKIE, back);
        put_little(back + AT_NUMBER, peer_remote_id(host->enet->peers), 2);
        size_t count = host->peers->sealed ? cipher_seal(&host->peers->cipher, back, RETURN_BYTES, 0) : RETURN_BYTES;
        outbox_send_now(host, host->peers->address, back, count);
    } else if (!handshake->challenged) { /* the keys depend on the cookie, so the first one stands */
        handshake->challenged = true;
        memcpy(handshake->cookie, challenge + AT_COOKIE, COOKIE_BYTES);
        host->peers->cipher = cipher_start(handshake->token.secret, challenge + AT_NONCE, SALT_BYTES, false);
        peer_resend_now(host->enet->peers);
    }
}

/* Neither answer is authenticated. The nonce shows that it comes from someone who saw the question. */
NetDrop client_handshake_receive(UdpHost *host, const uint8_t *bytes, size_t count) {
    if (count < REFUSAL_BYTES || !net_address_equal(host->sender, host->peers->address) ||
        memcmp(bytes + AT_NONCE, host->peers->nonce, NONCE_BYTES) != 0)
        return NET_DROP_STRANGER;
    bool connecting = host->enet->peers->state == ENET_PEER_STATE_CONNECTING;
    if (bytes[0] == KIND_CHALLENGE && count >= CHALLENGE_BYTES)
        answer(host, bytes);
    else if (bytes[0] == KIND_REFUSAL && (connecting || (is_cut_off(host) && bytes[AT_COOKIE] == NET_DROP_GONE)))
        peer_lose(host, 0, bytes[AT_COOKIE], bytes[AT_REASON]);
    else
        return NET_DROP_MALFORMED;
    return NET_KEPT;
}
