/* Frames to a hub through several pipes, and to a dialer. Each piece is a frame behind a byte that says where it goes.
 */
#include "net/web/hub.h"
#include "net/web/dialer.h"
#include "tests/fuzz/frame.h"

enum { PIPE_MASK = 3, TO_DIALER = 3, BREAKS = 4, AFTER_A_WHILE = 8, IS_KICKED = 16 };

typedef struct FakePipe {
    Pipe pipe;
    bool open;
} FakePipe;

static uint64_t now_ns;

static uint64_t clock_ns(void) { return now_ns; }

static void check_frame(Pipe *pipe, bool reliable, const uint8_t *bytes, size_t count) {
    (void)reliable;
    fuzz_require(((FakePipe *)pipe)->open && count && count <= PIPE_MAX_FRAME_BYTES);
    for (ChannelRecord record; count;) fuzz_require(channel_next_record(&bytes, &count, &record));
}

static void close_pipe(Pipe *pipe) {
    fuzz_require(((FakePipe *)pipe)->open);
    ((FakePipe *)pipe)->open = false;
}

static void echo_all(Transport *transport, bool kicks) {
    for (NetEvent event; net_poll(transport, &event);) {
        if (event.kind == NET_MESSAGE) net_send(transport, event.peer, event.reliable, event.bytes, event.count);
        if (event.kind == NET_OVERSIZED || (kicks && event.kind == NET_MESSAGE)) net_close(transport, event.peer, 9);
    }
    net_flush(transport);
}

static const TokenKey key = {{1}};

void fuzz_one(const uint8_t *bytes, size_t count) {
    static const PipeMethods methods = {check_frame, close_pipe};
    now_ns = 0;
    Admission *admission = admission_create(&(AdmissionDef){&key, 1, .guests = true});
    admission_add_server_id(admission, "S");
    PipeOwner *hub = hub_create(&(HubDef){2, {1000, 1000, 1000, 1200}, admission, 2, 7, clock_ns});
    PipeOwner *dialer = dialer_create(&(DialerDef){.handshake_ms = 3000, 3000, clock_ns});
    FakePipe pipes[PIPE_MASK + 1] = {0};
    for (FuzzPieces pieces = {bytes, count}; fuzz_next_piece(&pieces);) {
        if (!pieces.count) continue;
        uint8_t how = pieces.piece[0], which = how & PIPE_MASK;
        PipeOwner *owner = which == TO_DIALER ? dialer : hub;
        FakePipe *fake = &pipes[which];
        if (!fake->open) {
            *fake = (FakePipe){{&methods, net_address_from_ipv4(10 + which / 2, 1), .ordered = which % 2}, true};
            owner->opened(owner, &fake->pipe);
        }
        if (fake->open) owner->received(owner, &fake->pipe, pieces.piece + 1, pieces.count - 1);
        if (fake->open && how & BREAKS) owner->lost(owner, &fake->pipe, NET_KEPT), fake->open = false;
        now_ns += how & AFTER_A_WHILE ? 700000000 : 1000000;
        echo_all(&owner->transport, how & IS_KICKED);
    }
    net_destroy(&dialer->transport);
    net_destroy(&hub->transport);
    for (int i = 0; i <= PIPE_MASK; i++) fuzz_require(!pipes[i].open);
    admission_destroy(admission);
}

#define SEED_TEXT(literal) fuzz_seed_piece(literal, sizeof(literal) - 1)

void fuzz_make_seeds(void) {
    SEED_TEXT("\0\1\x16\0\1\0the key of a tab\0\0\0\0");
    SEED_TEXT("\x0c\3\2\0hi\4\1\0!\5\x08\0time\0\0\0\0");
    SEED_TEXT("\2\1\x16\0\1\1the key of a tab\1\0\0\0");
    SEED_TEXT("\x0a\6\x08\0time\1\0\0\0\7\5\0\0\0\0\0\0");
    SEED_TEXT("\1\1\x1e\0\1\0a key of another\0\0\0\0AQAtoken");
    fuzz_end_seed();
    SEED_TEXT("\3\2\4\0\0\0\0\0\3\2\0hi\5\x08\0time\0\0\0\0");
    SEED_TEXT("\x0f\4\1\0!");
    SEED_TEXT("\3\2\4\0\1\0\0\0\7\5\0\x09\0\0\0\0");
    fuzz_end_seed();
}
