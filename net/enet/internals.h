/* All that reads or writes the fields that ENet does not document. It is known to hold for ENet 1.3.13 to 1.3.18, so
 * this is the file to check against a new release. */
#pragma once

#include <enet/enet.h>
#include <enet/time.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* ---- A host ---- */

/* ENet's hooks have no context, but its compressor does, which is not used. */
static inline void *host_context(const ENetHost *enet) { return enet->compressor.context; }

static inline void host_prepare(ENetHost *enet, void *context, uint32_t mtu) {
    enet->compressor.context = context;
    enet->mtu = mtu;
    for (size_t i = 0; i < enet->peerCount; i++) enet->peers[i].mtu = mtu;
}

/* Else every join and leave sends a command to all. */
static inline void host_keep_bandwidth_limits(ENetHost *enet) { enet->recalculateBandwidthLimits = 0; }

/* These three are for the intercept hook, and are of the datagram that has just arrived. */
static inline ENetAddress host_route(const ENetHost *enet) { return enet->receivedAddress; }

static inline ENetBuffer host_received(const ENetHost *enet) {
    return (ENetBuffer){.data = enet->receivedData, .dataLength = enet->receivedDataLength};
}

static inline void host_replace_received(ENetHost *enet, uint8_t *bytes, size_t count) {
    enet->receivedData = bytes;
    enet->receivedDataLength = count;
}

/* These three are for the checksum hook, and are of the datagram that is about to leave. */
static inline ENetHost *host_of_buffers(const ENetBuffer *buffers) {
    return (ENetHost *)((const char *)buffers - offsetof(ENetHost, buffers));
}

static inline void host_set_verified_id(ENetHost *enet, uint32_t connect_id) {
    for (ENetProtocol *command = enet->commands; command < enet->commands + enet->commandCount; command++)
        if ((command->header.command & ENET_PROTOCOL_COMMAND_MASK) == ENET_PROTOCOL_COMMAND_VERIFY_CONNECT)
            command->verifyConnect.connectID = connect_id;
}

static inline void host_replace_sent(ENetHost *enet, uint8_t *bytes, size_t count) {
    enet->buffers[0] = (ENetBuffer){.data = bytes, .dataLength = count};
    enet->bufferCount = 1;
}

/* ---- A peer ---- */

static inline uint32_t peer_mtu(const ENetPeer *peer) { return peer->mtu; }
static inline uint32_t peer_connect_id(const ENetPeer *peer) { return peer->connectID; }
/* The numbers by which the other end knows this one. */
static inline uint16_t peer_remote_id(const ENetPeer *peer) { return peer->outgoingPeerID; }
static inline uint8_t peer_remote_session(const ENetPeer *peer) { return peer->outgoingSessionID; }
static inline uint16_t peer_next_unsequenced_group(ENetPeer *peer) { return ++peer->outgoingUnsequencedGroup; }
static inline size_t peer_waiting_bytes(const ENetPeer *peer) { return peer->totalWaitingData; }
static inline uint32_t peer_losses(const ENetPeer *peer) { return peer->packetsLost; }

/* Of the last reliable command that was delivered in that channel, which the peer has. */
static inline uint16_t peer_delivered_sequence(const ENetPeer *peer, uint8_t channel) {
    return peer->channels[channel].incomingReliableSequenceNumber;
}

/* The throttle takes rising delay for loss and narrows the window, and the other end can turn it down. */
static inline void peer_open_throttle(ENetPeer *peer) {
    peer->packetThrottle = peer->packetThrottleLimit = ENET_PEER_PACKET_THROTTLE_SCALE;
}

/* Nothing is waiting for an acknowledgement, and none has come for so long. */
static inline bool peer_is_quiet(const ENetPeer *peer, uint32_t enet_ms, int32_t quiet_ms) {
    return (int32_t)(enet_ms - peer->lastReceiveTime) >= quiet_ms && enet_list_empty(&peer->sentReliableCommands);
}

/* ENet notes the time at each acknowledgement, so until the first its round trip is a guess. 0 until then. */
static inline uint32_t peer_round_trip_ms(const ENetPeer *peer) {
    return peer->lastReceiveTime ? peer->roundTripTime : 0;
}

static inline void peer_set_round_trip(ENetPeer *peer, uint32_t ms, bool measured) {
    peer->roundTripTime = ms;
    peer->roundTripTimeVariance = ms / 4;
    if (!measured) peer->lastReceiveTime = 0;
}

/* As ENet works it out from the round trip. */
static inline uint32_t peer_resend_wait_ms(const ENetPeer *peer) {
    return peer->roundTripTime + 4 * peer->roundTripTimeVariance;
}

/* ENet doubles the wait before each resend without end, so that a few losses in a row stall a stream for seconds. */
static inline void peer_limit_resend_wait(ENetPeer *peer, uint32_t longest) {
    ENetList *sent = &peer->sentReliableCommands;
    for (ENetListIterator at = enet_list_begin(sent); at != enet_list_end(sent); at = enet_list_next(at)) {
        ENetOutgoingCommand *command = (ENetOutgoingCommand *)at;
        if (command->roundTripTimeout <= longest) continue;
        command->roundTripTimeout = longest;
        if (ENET_TIME_LESS(command->sentTime + longest, peer->nextTimeout))
            peer->nextTimeout = command->sentTime + longest;
    }
}

static inline void peer_resend_at(ENetPeer *peer, uint32_t enet_ms) { peer->nextTimeout = enet_ms; }

/* With a wait of 0, ENet works the next one out afresh. */
static inline void peer_resend_now(ENetPeer *peer) {
    peer_limit_resend_wait(peer, 0);
    peer_resend_at(peer, peer->host->serviceTime);
}
