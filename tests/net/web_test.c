/* A dialer and a hub, joined by pipes that lose datagrams and break at random. */
#include "net/bytes.h"
#include "net/web/dialer.h"
#include "net/web/hub.h"

#include <criterion/criterion.h>

typedef struct End {
    Pipe pipe;
    PipeOwner *owner;
    bool open;
    Link out;
    uint32_t sent, received, connects, reason;
} End;

static uint64_t now_ns;
static Random dice;

static uint64_t clock_ns(void) { return now_ns; }

static void send_frame(Pipe *pipe, bool reliable, const uint8_t *bytes, size_t count) {
    if (reliable || pipe->ordered || random_unit(&dice) > 0.2)
        link_send(&((End *)pipe)->out, (double)now_ns / 1e9, bytes, count);
}

static void close_pipe(Pipe *pipe) { ((End *)pipe)->open = false; }

/* What was on its way through the last one is lost. */
static void lay_pipe(End *ends, bool ordered) {
    static const PipeMethods methods = {send_frame, close_pipe};
    for (End *end = ends; end < ends + 2; end++) {
        if (end->open) end->owner->lost(end->owner, &end->pipe, NET_KEPT);
        link_free(&end->out);
        end->out = (Link){.faults = {.latency = 0.045}};
        end->pipe = (Pipe){&methods, .ordered = ordered}, end->open = true;
        end->owner->opened(end->owner, &end->pipe);
    }
}

/* Each reliable message holds its own number. */
static void step(End *ends, bool sends) {
    now_ns += 20000000;
    for (int i = 0; i < 2; i++) {
        End *end = &ends[i];
        for (LinkDatagram frame; link_receive(&ends[!i].out, (double)now_ns / 1e9, &frame); free(frame.bytes))
            if (end->open) end->owner->received(end->owner, &end->pipe, frame.bytes, frame.count);
        for (NetEvent event; net_poll(&end->owner->transport, &event);) {
            end->connects += event.kind == NET_CONNECTED;
            if (event.kind == NET_DISCONNECTED) end->reason = event.reason;
            if (event.kind == NET_MESSAGE && event.reliable) cr_assert_eq(get_little(event.bytes, 4), end->received++);
        }
        uint8_t message[3000] = {0};
        put_little(message, end->sent, 4);
        if (sends && end->connects)
            end->sent += net_send(&end->owner->transport, 0, true, message, 4 + random_bits(&dice) % 2900);
        if (sends && end->connects) net_send(&end->owner->transport, 0, false, message, 100);
        net_flush(&end->owner->transport);
    }
}

Test(web, reliable_messages_and_the_last_word_arrive_once_and_in_order_however_pipes_break) {
    for (uint64_t seed = 1; seed <= 20; seed++) {
        dice = (Random){seed};
        Admission *admission = admission_create(&(AdmissionDef){0});
        End ends[2] = {{.owner = hub_create(&(HubDef){1, {5000, 10000, 20000}, admission, .clock_ns = clock_ns})},
                       {.owner = dialer_create(&(DialerDef){{(uint8_t)seed}, NULL, 5000, 30000, clock_ns})}};
        for (int tick = 0; tick < 600; tick++) {
            if (!tick || (tick < 500 && random_unit(&dice) < 0.06)) lay_pipe(ends, random_unit(&dice) < 0.5);
            step(ends, tick < 550);
        }
        for (int i = 0; i < 2; i++)
            cr_assert(ends[i].connects == 1 && ends[i].sent > 400 && ends[!i].received == ends[i].sent, "seed %d",
                      (int)seed);

        net_close(&ends[0].owner->transport, 0, 9);
        lay_pipe(ends, true);
        for (int tick = 0; tick < 10; tick++) step(ends, false);
        cr_assert(ends[1].reason == 9 && ends[0].connects == 1);
        for (int i = 0; i < 2; i++) net_destroy(&ends[i].owner->transport), link_free(&ends[i].out);
        admission_destroy(admission);
    }
}
