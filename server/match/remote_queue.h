/* One player's remote events on their way to the scripts. Reliable ones that were held up by an outage arrive
 * together. They are told from a flood by their average rate, and wait here so that no tick gets them all. */
#pragma once

#include "proto/remote.h"
#include "server/match/rate_limit.h"
#include "server/sim/input.h"

enum {
    REMOTE_QUEUE_MAX_BYTES = 1 << 20, /* twice what the client library holds back during an outage */
    REMOTE_CATCH_UP_FACTOR = 2,       /* over the allowed rate, so a backlog is gone within the outage's own length */
};

typedef struct RemoteQueue {
    RateLimit unreliable, reliable, delivery;
    Bytes waiting; /* a block for each message, in its wire form, which is far smaller than the decoded one */
    uint32_t taken, count;
} RemoteQueue;

typedef enum RemoteVerdict { REMOTE_ACCEPTED, REMOTE_DROPPED, REMOTE_FLOOD } RemoteVerdict;

/* `rate` is in events a second. Times are in seconds. */
RemoteQueue remote_queue_start(double rate, double longest_outage, double now);
void remote_queue_free(RemoteQueue *queue);
/* Adds the event to `input` if it need not wait. Everything waits while `input` is NULL. */
RemoteVerdict remote_queue_receive(RemoteQueue *queue, const RemoteMessage *message, bool reliable, double now,
                                   SimInput *input, uint32_t session);
/* Moves the events whose turn has come to `input`. With `now` infinite, that is all of them. */
void remote_queue_deliver(RemoteQueue *queue, double now, SimInput *input, uint32_t session);
