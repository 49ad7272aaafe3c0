/* One client's share of a replay. The recorded motion is coded for a client that loses nothing, so every message is
 * sent reliably, a window at a time. */
#pragma once

#include "server/recording/stream_state.h"

typedef struct ReplayFeed ReplayFeed;

/* It begins with a key frame of the state, which must outlive it. */
ReplayFeed *replay_feed_create(const StreamState *state, Sender sender);
void replay_feed_destroy(ReplayFeed *feed); /* accepts NULL */
/* Queues the messages of each entry that the state takes from then on. */
void replay_feed_add(ReplayFeed *feed, Fields entry);
/* Takes one section of a report, and ignores kinds that are not its own. False if it is malformed. */
bool replay_feed_receive(ReplayFeed *feed, uint32_t section, Wire *body);
/* Sends what the window allows. */
void replay_feed_send(ReplayFeed *feed);
/* The bytes that the client has yet to acknowledge, sent or not. */
uint64_t replay_feed_backlog(const ReplayFeed *feed);
