/* A pipe is one WebSocket or one WebRTC connection. It carries whole frames, and may break at any time. */
#pragma once

#include "net/transport.h"

enum {
    PIPE_MAX_FRAME_BYTES = NET_MAX_MESSAGE_BYTES + 64,
    PIPE_MAX_UNRELIABLE_BYTES = 1128, /* with SCTP's 28 bytes and DTLS's 37, it fits a datagram */
    PIPE_MAX_QUEUED_BYTES =
        2 * NET_MAX_QUEUED_BYTES, /* beyond this a pipe breaks: its reader lies about what it has read */
};

typedef struct Pipe Pipe;
typedef struct PipeOwner PipeOwner;

typedef struct PipeMethods {
    /* It never calls the owner. A pipe that cannot go on says so in its carrier's next poll. */
    void (*send)(Pipe *pipe, bool reliable, const uint8_t *bytes, size_t count);
    /* The owner lets go of it, and hears no more. What is queued is still given a moment to leave. */
    void (*close)(Pipe *pipe);
} PipeMethods;

/* An implementation's own struct begins with this. */
struct Pipe {
    const PipeMethods *methods;
    NetAddress address;
    bool ordered;  /* it loses nothing, so even an unreliable frame waits behind all that came before it */
    bool blocked;  /* what it was last given has yet to leave */
    uint32_t peer; /* the owner's */
};

/* A hub or a dialer begins with this. Carriers call these only from their `poll`, or when they are given a pipe. */
struct PipeOwner {
    Transport transport;
    void (*opened)(PipeOwner *owner, Pipe *pipe);
    void (*received)(PipeOwner *owner, Pipe *pipe, const uint8_t *bytes, size_t count);
    /* The pipe is freed after this. `why` is NET_KEPT unless it was broken off for that fault. */
    void (*lost)(PipeOwner *owner, Pipe *pipe, NetDrop why);
};

/* What makes pipes of one kind and moves their bytes. An implementation's own struct begins with this. */
typedef struct Carrier {
    void (*poll)(struct Carrier *carrier, uint64_t now_ms);
    void (*flush)(struct Carrier *carrier);
    void (*destroy)(struct Carrier *carrier); /* after the owner has closed its pipes */
} Carrier;
