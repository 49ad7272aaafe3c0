/* What travels in one packet: a kind, and then what that kind says. See docs/internals/protocol.md.
 * Readers ignore kinds, sections and trailing bytes that they do not know; numbers are never reused. */
#pragma once

#include "proto/wire.h"

enum {
    PROTOCOL_VERSION = 1,
    PROTOCOL_OLDEST_VERSION = 1,
    PROTOCOL_MAX_NAME_BYTES = 64,
    PROTOCOL_MIN_SECRET_BYTES = 22, /* 128 bits in base64 */
    PROTOCOL_MAX_SECRET_BYTES = 128,
    PROTOCOL_MAX_REASON_BYTES = 400,
    PROTOCOL_MAX_ADDRESS_BYTES = 512,
    PROTOCOL_MAX_TOKEN_BYTES = 2048,
    PROTOCOL_ACK_WINDOW = 64,
    PROTOCOL_MAX_SNAPSHOT_TICKS = 6,
};

/* Counters never wrap: at a million a second this is 140 years away. */
#define PROTOCOL_MAX_COUNTER (UINT64_C(1) << 52)

typedef enum MessageKind {
    MESSAGE_HELLO = 1,     /* to the server, reliable */
    MESSAGE_WELCOME = 2,   /* to a client, reliable */
    MESSAGE_GOODBYE = 3,   /* to a client, reliable */
    MESSAGE_TREE = 4,      /* to a client, reliable: the next bytes of the tree stream */
    MESSAGE_SNAPSHOT = 5,  /* to a client: a SnapshotHeader and sections */
    MESSAGE_REPORT = 6,    /* to the server: sections */
    MESSAGE_REMOTE = 7,    /* either way: the sender's tick, and a message of proto/remote.h */
    MESSAGE_OWN_STATE = 8, /* to a player, with each snapshot: see proto/play.h */
    MESSAGE_OWNED = 9,     /* to a player who predicts, reliable: see proto/owned.h */
} MessageKind;

typedef enum SectionKind {
    SECTION_MOTION = 1, /* in a snapshot: gravity, a set of codes, a count, and that many records of proto/delta.h */
    SECTION_ACK = 2,    /* in a report */
    SECTION_FOCUS = 3,  /* in a report: the point that the client looks from */
    SECTION_INPUT = 4,  /* in a report: a player's latest inputs */
    SECTION_CHECK = 8,  /* in a report, empty: the client would like a checksum */
    SECTION_MESH = 9,   /* in a report: a count, and the indices of parts whose meshes the client lacks */
} SectionKind;

typedef enum Role { ROLE_PLAYER, ROLE_SPECTATOR, ROLE_COUNT } Role;

typedef enum CloseReason {
    CLOSE_LOST, /* no reason came: the other end left or fell silent */
    CLOSE_VERSION,
    CLOSE_FULL,
    CLOSE_SHUTDOWN,
    CLOSE_MALFORMED,
    CLOSE_TOO_SLOW,
    CLOSE_NO_HELLO,
    CLOSE_ADDRESS_LIMIT,
    CLOSE_FLOOD,
    CLOSE_KICKED,
    CLOSE_TOKEN,
    CLOSE_REPLACED,
    CLOSE_TOO_LARGE,
    CLOSE_BANNED,
    CLOSE_REFUSED,
    CLOSE_DATA,
    CLOSE_TRANSFERRED,
    CLOSE_REASON_COUNT,
} CloseReason;

/* How the layers without sockets hand over a message. `send` is false if it was not taken. */
typedef struct Sender {
    bool (*send)(void *context, bool reliable, const uint8_t *bytes, size_t count);
    void *context;
} Sender;

typedef struct Hello {
    uint32_t newest_version, oldest_version; /* first in every version */
    uint32_t role;
    const char *name;
    const char *guest_secret; /* NULL or empty for none */
} Hello;

typedef struct Welcome {
    uint32_t version;
    uint64_t tick;
    uint32_t ticks_per_second, snapshot_ticks;
    float steps_per_unit;
} Welcome;

/* Another server. Any of the three may be empty. */
typedef struct Destination {
    const char *address, *web_address, *token;
} Destination;

typedef struct Goodbye {
    uint32_t reason;
    const char *text;
    Destination destination; /* only with CLOSE_TRANSFERRED */
} Goodbye;

typedef struct SnapshotHeader {
    uint64_t sequence; /* of this packet, from 1 */
    uint64_t tick;
    uint64_t tree_bytes; /* sent before this packet; a client with fewer skips fresh records */
    bool last;           /* of this tick's packets */
} SnapshotHeader;

/* Bit i is about packet `sequence` - i. */
typedef struct Ack {
    uint64_t sequence;
    uint64_t missing; /* not applied */
    uint64_t early;   /* applied but for its fresh records */
    uint64_t tree_bytes;
} Ack;

/* Empties `out` and writes the kind. */
Wire message_begin(Bytes *out, MessageKind kind);
bool message_send(Sender sender, bool reliable, const Bytes *message);

/* Of a hello in versions that this release does not speak, only those are read. */
void wire_hello(Wire *w, Hello *hello);
bool hello_is_compatible(const Hello *hello);
void wire_welcome(Wire *w, Welcome *welcome);
void wire_goodbye(Wire *w, Goodbye *goodbye);
void wire_snapshot_header(Wire *w, SnapshotHeader *header);
void wire_gravity(Wire *w, int32_t gravity[3]);
void wire_ack(Wire *w, Ack *ack);

/* One word for metrics, and a sentence for people. Both accept reasons of later releases. */
const char *close_reason_label(uint32_t reason);
const char *close_reason_text(uint32_t reason);
/* UTF-8 without control characters, 1 to PROTOCOL_MAX_NAME_BYTES long. */
bool player_name_is_valid(const char *name);
