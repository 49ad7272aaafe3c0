/* A key frame is a join: the messages that bring a new client to where the footage stands, so that all that follows in
 * it applies unchanged. */
#pragma once

#include "server/recording/stream_state.h"

/* Appends the fields of an entry of footage. The state has had a key frame of its own. */
void key_frame_put(const StreamState *state, Bytes *entry);
