#include "proto/messages.h"

#include "base/utf8.h"
#include "proto/motion.h"

#include <string.h>

Wire message_begin(Bytes *out, MessageKind kind) {
    out->count = 0;
    Wire w = wire_writer(out);
    wire_put(&w, kind);
    return w;
}

bool message_send(Sender sender, bool reliable, const Bytes *message) {
    return sender.send(sender.context, reliable, message->items, message->count);
}

bool hello_is_compatible(const Hello *hello) {
    return hello->oldest_version <= PROTOCOL_VERSION && hello->newest_version >= PROTOCOL_OLDEST_VERSION;
}

void wire_hello(Wire *w, Hello *hello) {
    wire_u32(w, &hello->newest_version, UINT32_MAX);
    wire_u32(w, &hello->oldest_version, UINT32_MAX);
    if (!w->out && !hello_is_compatible(hello)) return;
    wire_u32(w, &hello->role, ROLE_COUNT - 1);
    wire_text(w, &hello->name, PROTOCOL_MAX_NAME_BYTES);
    if (w->out ? hello->guest_secret && hello->guest_secret[0] : w->left)
        wire_text(w, &hello->guest_secret, PROTOCOL_MAX_SECRET_BYTES);
}

void wire_welcome(Wire *w, Welcome *welcome) {
    wire_u32(w, &welcome->version, PROTOCOL_VERSION);
    wire_u64(w, &welcome->tick, PROTOCOL_MAX_COUNTER);
    wire_u32(w, &welcome->ticks_per_second, 1000);
    wire_u32(w, &welcome->snapshot_ticks, 1000);
    wire_float(w, &welcome->steps_per_unit);
    w->failed |= welcome->version < PROTOCOL_OLDEST_VERSION || !welcome->ticks_per_second || !welcome->snapshot_ticks ||
                 welcome->steps_per_unit < 1;
}

void wire_goodbye(Wire *w, Goodbye *goodbye) {
    wire_u32(w, &goodbye->reason, INT32_MAX);
    wire_text(w, &goodbye->text, PROTOCOL_MAX_REASON_BYTES);
    if (goodbye->reason != CLOSE_TRANSFERRED) return;
    wire_text(w, &goodbye->destination.address, PROTOCOL_MAX_ADDRESS_BYTES);
    wire_text(w, &goodbye->destination.web_address, PROTOCOL_MAX_ADDRESS_BYTES);
    wire_text(w, &goodbye->destination.token, PROTOCOL_MAX_TOKEN_BYTES);
}

void wire_snapshot_header(Wire *w, SnapshotHeader *header) {
    wire_u64(w, &header->sequence, PROTOCOL_MAX_COUNTER);
    wire_u64(w, &header->tick, PROTOCOL_MAX_COUNTER);
    wire_u64(w, &header->tree_bytes, PROTOCOL_MAX_COUNTER);
    wire_bool(w, &header->last);
}

void wire_gravity(Wire *w, int32_t gravity[3]) {
    for (int i = 0; i < 3; i++) {
        int64_t wide = gravity[i];
        wire_i64(w, &wide);
        w->failed |= wide < -MOTION_MAX_GRAVITY || wide > MOTION_MAX_GRAVITY;
        gravity[i] = w->failed ? 0 : (int32_t)wide;
    }
}

void wire_ack(Wire *w, Ack *ack) {
    wire_u64(w, &ack->sequence, PROTOCOL_MAX_COUNTER);
    wire_u64(w, &ack->missing, UINT64_MAX);
    wire_u64(w, &ack->early, UINT64_MAX);
    wire_u64(w, &ack->tree_bytes, PROTOCOL_MAX_COUNTER);
}

static const struct {
    const char *label, *text;
} reasons[CLOSE_REASON_COUNT] = {
    [CLOSE_LOST] = {"lost", "the connection was lost"},
    [CLOSE_VERSION] = {"version", "client and server share no protocol version"},
    [CLOSE_FULL] = {"full", "the server is full"},
    [CLOSE_SHUTDOWN] = {"shutdown", "the server is shutting down"},
    [CLOSE_MALFORMED] = {"malformed", "a message was malformed"},
    [CLOSE_TOO_SLOW] = {"too_slow", "the client fell too far behind the world's changes"},
    [CLOSE_NO_HELLO] = {"no_hello", "the client did not say hello in time"},
    [CLOSE_ADDRESS_LIMIT] = {"address_limit", "too many clients have this address"},
    [CLOSE_FLOOD] = {"flood", "the client sent too many messages"},
    [CLOSE_KICKED] = {"kicked", "the game removed the player"},
    [CLOSE_TOKEN] = {"token", "the server needs a token"},
    [CLOSE_REPLACED] = {"replaced", "the same user joined again"},
    [CLOSE_TOO_LARGE] = {"too_large", "the client sent too long a message"},
    [CLOSE_BANNED] = {"banned", "the user is banned"},
    [CLOSE_REFUSED] = {"refused", "the game refused the join"},
    [CLOSE_DATA] = {"data", "the server cannot keep the player's data"},
    [CLOSE_TRANSFERRED] = {"transferred", "the game sent the player to another server"},
};

const char *close_reason_label(uint32_t reason) {
    return reason < CLOSE_REASON_COUNT ? reasons[reason].label : "other";
}

const char *close_reason_text(uint32_t reason) {
    return reason < CLOSE_REASON_COUNT ? reasons[reason].text : "the server closed the connection";
}

bool player_name_is_valid(const char *name) {
    if (!utf8_is_valid(name)) return false;
    /* The controls U+0080 to U+009F are the bytes C2 80 to C2 9F. */
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        if (at[0] < ' ' || at[0] == 0x7f || (at[0] == 0xc2 && at[1] < 0xa0)) return false;
    return name[0] && strlen(name) <= PROTOCOL_MAX_NAME_BYTES;
}
