/* The client without its socket: messages and times go in, messages and events come out. */
#pragma once

#include "client/calls.h"
#include "client/local/controls.h"
#include "client/local/local_scripts.h"
#include "client/predict/inputs.h"
#include "client/present/motors.h"
#include "client/present/overrides.h"
#include "client/present/timeline.h"
#include "client/sized.h"
#include "client/values.h"
#include "net/transport.h"
#include "proto/delta.h"
#include "proto/messages.h"
#include "proto/remote.h"

struct TumbleClient {
    Transport *transport; /* NULL in a bare core, and once it is closed */
    Sender sender;
    bool guarded, exhausted, exhaustion_untold; /* see api/guard.h; only tumble_connect makes a guarded one */
    BlockSet blocks;
    int32_t state, close_reason;
    char close_text[PROTOCOL_MAX_REASON_BYTES + 1];
    uint32_t role;
    char name[PROTOCOL_MAX_NAME_BYTES + 1];
    char guest_secret[PROTOCOL_MAX_SECRET_BYTES + 1];
    uint32_t timeout_ms, ping_ms;                       /* as the options had them */
    char *next_address, *next_web_address, *next_token; /* NULL unless it was transferred */
    uint32_t ticks_per_second;

    Replica replica;
    uint32_t next_event;
    Bytes unread; /* of the tree stream: the start of a record */
    bool paused;  /* `unread` may hold whole records, which wait until a remote event has been taken */
    double join_progress;
    RemoteValues remote_values; /* of the last remote event */
    Bytes remote_text;
    Calls calls;

    /* For a bot that only makes load. It reads and acknowledges all that comes, but holds no instance and decodes no
     * pose. */
    bool without_copy;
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
    Overrides overrides;
    Motors motors;
    Meshes meshes;
    Controls controls;
    LocalScripts *local_scripts; /* NULL until one has come */
    bool frame_ended;            /* this poll has done the work of its frame, and only has events left */

    double round_trip, silence; /* these four are the transport's to keep up */
    uint64_t bytes_received, bytes_sent;
    Bytes message; /* scratch */
};

/* Closed at once if the options are unusable. The caller then attaches a transport, or sets `sender`. */
TumbleClient *core_create(const TumbleOptions *options);
/* The same in a struct that is all zero. */
void core_start(TumbleClient *client, const TumbleOptions *options);
/* In connection.c. The client owns the transport from now on. */
void core_attach(TumbleClient *client, Transport *transport);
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
/* Into `client->message`. False if no client could send it, since it is ill-formed or too large. */
bool core_write_remote(TumbleClient *client, TumbleId remote, const TumbleValue *values, uint32_t count);
/* False if it is too large, or this client cannot send. A call of a RemoteFunction becomes the last in `calls`. */
bool core_send_remote(TumbleClient *client, const RemoteMessage *message);
/* In checks.c. A malformed message fails `w`. */
void core_read_check(TumbleClient *client, Wire *w);
