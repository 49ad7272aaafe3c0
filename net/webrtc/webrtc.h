/* WebRTC pipes on one UDP port: ICE proves the path, DTLS encrypts, and SCTP carries the frames.
 * The server is a lite agent, which only answers, so it needs no STUN server. */
#pragma once

#include "net/web/pipe.h"
#include "net/webrtc/dtls.h"
#include "net/webrtc/stun.h"

/* What a client needs of the server's session description. The server keeps nothing until it is used. */
typedef struct RtcTicket {
    char name[STUN_MAX_NAME_BYTES + 1], password[33], fingerprint[DTLS_FINGERPRINT_BYTES];
} RtcTicket;

/* Both return NULL with a reason. The first fills in the port, if that is 0. */
Carrier *webrtc_listen(PipeOwner *owner, NetAddress *address, uint32_t handshake_ms, Error *err);
Carrier *webrtc_connect(PipeOwner *owner, NetAddress server, const RtcTicket *ticket, Error *err);
/* Of a server. It is good for one connection, begun within half a minute. */
RtcTicket webrtc_ticket(const Carrier *carrier);
