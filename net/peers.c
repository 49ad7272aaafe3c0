/* The life of a connection: its deadlines, its silences, and the habits of ENet that have to be undone. */
#include "net/host.h"

#include <enet/time.h>

enum { LINGER_MS = 2000, RESEND_FLOOR_MS = 250, LONG_SILENCE_MS = 2000, HOLD_MS = 1000 };

/* ENet doubles the wait before each resend without end, so that a few losses in a row stall a stream for seconds. */
static void limit_backoff(ENetPeer *peer, uint32_t longest) {
    ENetList *sent = &peer->sentReliableCommands;
    for (ENetListIterator at = enet_list_begin(sent); at != enet_list_end(sent); at = enet_list_next(at)) {
        ENetOutgoingCommand *command = (ENetOutgoingCommand *)at;
        if (command->roundTripTimeout <= longest) continue;
        command->roundTripTimeout = longest;
        if (ENET_TIME_LESS(command->sentTime + longest, peer->nextTimeout))
            peer->nextTimeout = command->sentTime + longest;
    }
}

/* With a wait of 0, ENet works the next one out afresh. */
void peer_resend_now(ENetPeer *peer) {
    limit_backoff(peer, 0);
    peer->nextTimeout = peer->host->serviceTime;
}

/* ENet notes the time at each acknowledgement, and takes the first one's round trip in place of its guess. */
uint32_t peer_round_trip_ms(const ENetPeer *peer) { return peer->lastReceiveTime ? peer->roundTripTime : 0; }

static void hold_round_trip(ENetPeer *peer, uint32_t measured) {
    peer->roundTripTime = measured ? measured : FIRST_RESEND_MS;
    peer->roundTripTimeVariance = peer->roundTripTime / 4;
    if (!measured) peer->lastReceiveTime = 0;
}

void peer_heard(NetHost *host, uint32_t index) {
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

void peer_lose(NetHost *host, uint32_t index, uint32_t refusal, uint32_t reason) {
    PeerState was = host->peers[index].state;
    if (was == PEER_OPEN || was == PEER_AWAY || (was == PEER_CONNECTING && host->knocker))
        array_push(&host->notices, (Notice){NET_DISCONNECTED, index, refusal, reason});
    outbox_discard(host, index);
    enet_peer_reset(&host->enet->peers[index]);
    host->peers[index].state = PEER_VACANT;
}

static uint64_t patience_ms(const NetLimits *limits, PeerState state) {
    if (state == PEER_CONNECTING) return limits->handshake_ms;
    return state == PEER_CLOSING ? LINGER_MS : (uint64_t)limits->timeout_ms + limits->grace_ms;
}

static void tend(NetHost *host, uint32_t index) {
    ENetPeer *peer = &host->enet->peers[index];
    Peer *state = &host->peers[index];
    uint64_t waited = host->now_ms - state->since_ms;
    if (peer->state == ENET_PEER_STATE_DISCONNECTED || waited > patience_ms(&host->limits, state->state)) {
        host->traffic.drops[NET_DROP_HANDSHAKE_TIMEOUT] += state->state == PEER_CONNECTING;
        if (state->state == PEER_CLOSING) outgoing_farewell(host, index, peer->eventData);
        peer_lose(host, index, 0, 0);
        return;
    }
    if (state->state == PEER_OPEN && waited > host->limits.timeout_ms) {
        state->state = PEER_AWAY;
        array_push(&host->notices, (Notice){NET_AWAY, index});
    }
    /* The throttle takes rising delay for loss and narrows the window, and the other end can turn it down. */
    peer->packetThrottle = peer->packetThrottleLimit = ENET_PEER_PACKET_THROTTLE_SCALE;
    bool held = host->now_ms < state->held_until_ms;
    if (held) hold_round_trip(peer, state->held_round_trip);
    if (held || peer->packetsLost != state->losses)
        limit_backoff(peer, RESEND_FLOOR_MS + peer->roundTripTime + 4 * peer->roundTripTimeVariance);
    state->losses = peer->packetsLost;
    /* Its address may be another's by now, so nothing is sent again. */
    if (state->state == PEER_AWAY) peer->nextTimeout = host->enet_ms + host->limits.timeout_ms;
}

void peers_tend(NetHost *host) {
    for (uint32_t index = 0; index < host->enet->peerCount; index++)
        if (host->peers[index].state != PEER_VACANT) tend(host, index);
    if (host->knocker) knocker_tend(host);
}
