/* A client's transport to a hub. Whoever made it supplies the pipes: each new one takes over from the last. */
#pragma once

#include "net/simulated/link.h"
#include "net/web/channel.h"

typedef struct DialerDef {
    uint8_t key[CHANNEL_KEY_BYTES]; /* random: whoever knows it can resume the connection */
    const char *token;              /* may be NULL */
    uint32_t handshake_ms, timeout_ms;
    uint64_t (*clock_ns)(void);
} DialerDef;

PipeOwner *dialer_create(const DialerDef *def);
/* The dialer owns it from now on. Without one, the pipe's maker calls the dialer as things happen. */
void dialer_set_carrier(PipeOwner *dialer, Carrier *carrier);
/* Impairs frames each way, to try a game on a bad link. A frame that the pipe would send again is not lost, but comes
 * a round trip and a half late, and holds up those behind it. */
void dialer_set_faults(PipeOwner *dialer, LinkFaults faults);
