/* Calls of RemoteFunctions that await their answers. See docs/internals/protocol.md. */
#pragma once

#include "client/tumble_client.h"
#include "world/remote.h"

typedef struct OpenCall {
    uint32_t number;
    InstanceId remote;
    double patience, deadline; /* seconds; the second is 0 until the next frame */
} OpenCall;

/* All zero is empty. */
typedef struct Calls {
    Array(OpenCall) open;
    uint32_t last_number;
} Calls;

/* Once a frame: fails those that can no longer be answered. */
void calls_advance(TumbleClient *client, double now);
/* Whether the message in the client's `remote_values` answers an open call, for which it then makes an event. */
bool calls_take_answer(TumbleClient *client, InstanceId remote, uint64_t tick);
void calls_open(TumbleClient *client, InstanceId remote);
