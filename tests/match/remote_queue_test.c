#include "server/match/remote_queue.h"
#include "tests/expect.h"
#include "world/world.h"

enum { RATE = 120, OUTAGE_SECONDS = 35 };

static RemoteVerdict send_number(RemoteQueue *queue, int64_t number, bool reliable, double now, SimInput *input) {
    RemoteValue value = {.value = value_integer(number)};
    return remote_queue_receive(queue, &(RemoteMessage){{1, 1}, &value, 1}, reliable, now, input, 0);
}

Test(remote_queue, what_an_outage_held_up_arrives_in_order_and_paced) {
    RemoteQueue queue = remote_queue_start(RATE, OUTAGE_SECONDS, 0);
    SimInput input = {0};
    int64_t sent = 0, heard = 0;
    /* At the full rate for 70 s, with the link down from 5 to 35 s. Twice the rate catches up by 65 s. */
    for (int tick = 1; tick <= 70 * TICKS_PER_SECOND; tick++) {
        double now = (double)tick / TICKS_PER_SECOND;
        while ((now < 5 || now >= 35) && sent < tick * RATE / TICKS_PER_SECOND)
            cr_assert(send_number(&queue, sent++, true, now, &input) == REMOTE_ACCEPTED);
        remote_queue_deliver(&queue, now, &input, 0);
        cr_assert(input.events.count <= (now == 35 ? RATE : 2 * RATE / TICKS_PER_SECOND));
        array_each(const SimEvent, event, &input.events) cr_assert(event->message.values[0].value.integer == heard++);
        sim_input_clear(&input);
        cr_assert(now < 65 || heard == sent);
    }
    cr_assert(heard == 70 * RATE && !queue.waiting.capacity);
    sim_input_free(&input);
}

Test(remote_queue, a_flood_is_refused_however_long_its_sender_saved_up) {
    SimInput input = {0};
    const int idle_seconds[] = {0, 3600}, allowed[] = {RATE, RATE * OUTAGE_SECONDS};
    for (int i = 0; i < 2; i++) {
        RemoteQueue queue = remote_queue_start(RATE, OUTAGE_SECONDS, 0);
        int accepted = 0;
        while (send_number(&queue, 0, true, idle_seconds[i], &input) != REMOTE_FLOOD) accepted++;
        cr_assert(accepted == allowed[i] && input.events.count == RATE);
        remote_queue_free(&queue);
        sim_input_free(&input);
    }
}

Test(remote_queue, the_bytes_that_wait_are_bounded) {
    RemoteQueue queue = remote_queue_start(RATE, OUTAGE_SECONDS, 0);
    static const char text[4000];
    RemoteValue value = {REMOTE_PLAIN, sizeof text, value_string(text)};
    while (remote_queue_receive(&queue, &(RemoteMessage){{1, 1}, &value, 1}, true, 60, NULL, 0) != REMOTE_FLOOD)
        continue;
    expect_near(queue.waiting.count, REMOTE_QUEUE_MAX_BYTES, PROTOCOL_MAX_REMOTE_BYTES);
    remote_queue_free(&queue);
}

Test(remote_queue, too_many_unreliable_events_cost_no_reliable_one) {
    RemoteQueue queue = remote_queue_start(RATE, OUTAGE_SECONDS, 0);
    SimInput input = {0};
    for (int i = 0; i < 5 * RATE; i++)
        cr_assert(send_number(&queue, i, false, 60, &input) == (i < RATE ? REMOTE_ACCEPTED : REMOTE_DROPPED));
    cr_assert(send_number(&queue, 0, true, 60, &input) == REMOTE_ACCEPTED && input.events.count == RATE + 1);
    sim_input_free(&input);
}
