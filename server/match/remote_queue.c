#include "server/match/remote_queue.h"

#include <assert.h>
#include <string.h>

RemoteQueue remote_queue_start(double rate, double longest_outage, double now) {
    double burst = 1.0 / REMOTE_CATCH_UP_FACTOR; /* one second's worth at the allowed rate */
    return (RemoteQueue){rate_limit_start(rate, 1, 1, now), rate_limit_start(rate, 1, longest_outage, now),
                         rate_limit_start(REMOTE_CATCH_UP_FACTOR * rate, burst, burst, now)};
}

void remote_queue_free(RemoteQueue *queue) { array_free(&queue->waiting); }

RemoteVerdict remote_queue_receive(RemoteQueue *queue, const RemoteMessage *message, bool reliable, double now,
                                   SimInput *input, uint32_t session) {
    if (!rate_limit_take(reliable ? &queue->reliable : &queue->unreliable, now))
        return reliable ? REMOTE_FLOOD : REMOTE_DROPPED;
    /* Unreliable events keep no order, so they pass the backlog. */
    if (input && (!reliable || (!queue->count && rate_limit_take(&queue->delivery, now)))) {
        sim_input_remote(input, session, message);
        return REMOTE_ACCEPTED;
    }
    Wire w = wire_writer(&queue->waiting);
    uint32_t block = wire_open_block(&w, 0);
    remote_write(&w, message);
    wire_close_block(&w, block);
    queue->count++;
    return queue->waiting.count - queue->taken > REMOTE_QUEUE_MAX_BYTES ? REMOTE_FLOOD : REMOTE_ACCEPTED;
}

void remote_queue_deliver(RemoteQueue *queue, double now, SimInput *input, uint32_t session) {
    if (!queue->count) return;
    Wire w = wire_reader(queue->waiting.items + queue->taken, queue->waiting.count - queue->taken), body;
    RemoteValues values = {0};
    Bytes text = {0};
    for (; queue->count && rate_limit_take(&queue->delivery, now); queue->count--) {
        wire_next_block(&w, &(uint32_t){0}, &body);
        assert(!w.failed);
        RemoteMessage message = remote_read(&body, &values, &text);
        sim_input_remote(input, session, &message);
    }
    array_free(&values);
    array_free(&text);
    queue->taken = queue->waiting.count - (uint32_t)w.left;
    /* The rest moves down only once it is the smaller half, so each byte is moved once on average. */
    if (queue->taken < w.left) return;
    memmove(queue->waiting.items, w.at, w.left);
    queue->waiting.count = (uint32_t)w.left;
    queue->taken = 0;
    if (!queue->count) remote_queue_free(queue);
}
