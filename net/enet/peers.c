/* The life of a connection: its deadlines, its silences, and the habits of ENet that have to be undone. */
#include "net/enet/host.h"

enum { LINGER_MS = 2000, RESEND_FLOOR_MS = 250, LONG_SILENCE_MS = 2000, HOLD_MS = 1000 };

void peer_heard(UdpHost *host, uint32_t index) {
    Peer *state = &host->peers[index];
    /* One that was stalled now acknowledges all that waited for it, which would pass for round trips of many seconds.
     */
    if (state->state != PEER_CONNECTING && host->now_ms - state->since_ms > LONG_SILENCE_MS) {
        state->held_round_trip = peer_round_trip_ms(&host->enet->peers[index]);
        state->held_until_ms = host->now_ms + HOLD_MS;
    }
    if (state->state == PEER_AWAY) {
        state->state = PEER_OPEN;
        peer_resend_now(&host->enet->peers[index]);
        array_push(&host->notices, (Notice){NET_BACK, index});
    }
    if (state->state == PEER_OPEN) state->since_ms = host->now_ms;
}

void peer_vacate(UdpHost *host, uint32_t index) {
    Peer *state = &host->peers[index];
    if (host->admission && state->state != PEER_VACANT) admission_leave(host->admission, state->address);
    state->state = PEER_VACANT;
    outbox_discard(host, index);
}

void peer_lose(UdpHost *host, uint32_t index, uint32_t refusal, uint32_t reason) {
    PeerState was = host->peers[index].state;
    if (was == PEER_OPEN || was == PEER_AWAY || (was == PEER_CONNECTING && host->client))
        array_push(&host->notices, (Notice){NET_DISCONNECTED, index, refusal, reason});
    enet_peer_reset(&host->enet->peers[index]);
    peer_vacate(host, index);
}

static uint64_t patience_ms(const NetLimits *limits, PeerState state) {
    if (state == PEER_CONNECTING) return limits->handshake_ms;
    return state == PEER_CLOSING ? LINGER_MS : (uint64_t)limits->timeout_ms + limits->grace_ms;
}

static void tend(UdpHost *host, uint32_t index) {
    ENetPeer *peer = &host->enet->peers[index];
    Peer *state = &host->peers[index];
    uint64_t waited = host->now_ms - state->since_ms;
    if (state->has_left) {
        peer_lose(host, index, 0, state->close_reason);
        return;
    }
    if (peer->state == ENET_PEER_STATE_DISCONNECTED || waited > patience_ms(&host->limits, state->state)) {
        host->transport.traffic.drops[NET_DROP_HANDSHAKE_TIMEOUT] += state->state == PEER_CONNECTING;
        if (state->state == PEER_CLOSING) outbox_send_farewell(host, index, state->close_reason);
        peer_lose(host, index, 0, 0);
        return;
    }
    if (state->state == PEER_OPEN && waited > host->limits.timeout_ms) {
        state->state = PEER_AWAY;
        array_push(&host->notices, (Notice){NET_AWAY, index});
    }
    peer_open_throttle(peer);
    bool held = host->now_ms < state->held_until_ms;
    if (held)
        peer_set_round_trip(peer, state->held_round_trip ? state->held_round_trip : FIRST_RESEND_MS,
                            state->held_round_trip);
    if (held || peer_losses(peer) != state->losses)
        peer_limit_resend_wait(peer, RESEND_FLOOR_MS + peer_resend_wait_ms(peer));
    state->losses = peer_losses(peer);
    /* Its address may be another's by now, so nothing is sent again. */
    if (state->state == PEER_AWAY) peer_resend_at(peer, host->enet_ms + host->limits.timeout_ms);
}

void peers_tend(UdpHost *host) {
    for (uint32_t index = 0; index < host->enet->peerCount; index++)
        if (host->peers[index].state != PEER_VACANT) tend(host, index);
}
