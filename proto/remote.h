/* A RemoteEvent's message on the wire: the remote's id, and then a block for each value. See
 * docs/internals/protocol.md. */
#pragma once

#include "proto/wire.h"
#include "world/remote.h"

enum {
    PROTOCOL_MAX_REMOTE_BYTES = 4096, /* of a whole message from a client */
    PROTOCOL_LEAST_PAYLOAD = 500,     /* what any connection carries unreliably */
};

typedef Array(RemoteValue) RemoteValues;

void remote_write(Wire *w, const RemoteMessage *message);
/* Reads all that is left, and fails `w` unless it is a valid message. The result borrows from `values` and `text`,
 * whose old contents are lost. A value of a later release reads as nil. */
RemoteMessage remote_read(Wire *w, RemoteValues *values, Bytes *text);
