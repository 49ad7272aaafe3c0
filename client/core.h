/* The client without its socket: messages and times go in, messages and events come out. */
#pragma once

#include "client/local.h"
#include "client/play.h"
#include "client/sized.h"
#include "client/timeline.h"
#include "proto/delta.h"
#include "proto/messages.h"
#include "proto/remote.h"

struct TumbleClient {
    struct NetHost *host; /* NULL in a bare core */
    Sender sender;
    int32_t state, close_reason;
    char close_text[PROTOCOL_MAX_REASON_BYTES + 1];
    uint32_t role;
    char name[PROTOCOL_MAX_NAME_BYTES + 1];
    uint32_t ticks_per_second;

    Replica replica;
    uint32_t next_event;
    Bytes unread; /* of the tree stream: the start of a record */
    bool paused;  /* `unread` may hold whole records, which wait until a remote event has been taken */
    double join_progress;
    RemoteValues remote_values; /* of the last remote event */
    Bytes remote_text;

    bool checking;
    uint64_t check_count, failed_checks;

    Array(DeltaCodes) codes;
    Ack ack;
    uint32_t unreported; /* packets */
    uint64_t tick, snapshot_count, packet_count;
    Timeline timeline;
    Vec3 focus;
    bool has_focus;
    Play play;
    Locals locals;

    double round_trip, silence; /* these four are the transport's to keep up */
    uint64_t bytes_received, bytes_sent;
    Bytes message; /* scratch */
};

/* Closed at once if the options are unusable. The caller sets `sender`. */
TumbleClient *core_create(const TumbleOptions *options);
void core_destroy(TumbleClient *client);
void core_say_hello(TumbleClient *client);
void core_receive(TumbleClient *client, double now, const uint8_t *bytes, size_t count);
/* Tells the server what has arrived and what the player does, if there is news. True if it did. */
bool core_report(TumbleClient *client);
bool core_next_event(TumbleClient *client, TumbleEvent *event);
/* The first reason stands. */
void core_close(TumbleClient *client, int32_t reason, const char *text);

/* In snapshot.c. A malformed packet fails `w`. */
void core_read_snapshot(TumbleClient *client, double now, Wire *w);
/* In remotes.c, and the same. */
void core_read_remote(TumbleClient *client, uint64_t tick, Wire *w);
/* Also in remotes.c. What no message can hold becomes a quaternion, which none may. */
RemoteValue core_import_value(const TumbleValue *from);
/* In checks.c, and the same. */
void core_read_check(TumbleClient *client, Wire *w);
/* In queries.c. `value` may be NULL. Returns the type. */
int32_t core_export_value(const TumbleClient *client, const Value *value, TumbleValue *to);
