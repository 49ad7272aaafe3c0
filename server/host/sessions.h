/* Who is connected: the handshake, limits, and each client's messages. */
#pragma once

#include "net/transport.h"
#include "proto/remote.h"
#include "server/game/players.h"
#include "server/host/pilot.h"
#include "server/host/settings.h"
#include "server/replicate/replicator.h"
#include "server/sim/input.h"

typedef struct Sessions Sessions;

typedef enum SessionState { SESSION_VACANT, SESSION_GREETING, SESSION_ADMITTED } SessionState;

typedef struct Session {
    Sessions *all;
    SessionState state;
    uint32_t peer;
    NetAddress address;
    uint64_t connected_tick;
    uint32_t recent_messages;
    bool choked; /* the transport would not take a reliable message */
    /* Once admitted: */
    bool away; /* silent, but its place is kept */
    Role role;
    char name[PROTOCOL_MAX_NAME_BYTES + 1];
    Viewer *viewer;
    Pilot *pilot;       /* NULL for a spectator */
    double remotes_due; /* seconds: when its remote events so far would have been sent at the allowed rate */
    bool arriving;      /* a player that the game does not know of yet; see arrivals.h */
    uint64_t user_id;
    InstanceId spawn;
    SimInput held; /* its remote events until then */
} Session;

struct Sessions {
    const Settings *settings;
    NetHost *host;
    Replicator *replicator;
    const World *world;
    const Players *players; /* the simulation's; may be NULL */
    SimInput input;         /* for the next tick, which knows a player by its `peer` */
    Array(Session) by_peer;
    uint64_t tick; /* rounds of sessions_receive */
    bool draining;
    Bytes message, remote_text; /* scratch, as is the next */
    RemoteValues remote_values;

    uint32_t counts[ROLE_COUNT], away[ROLE_COUNT]; /* an admitted session is in one of the two */
    uint32_t spawn_turn;
    uint64_t admitted, resumed, closed[CLOSE_REASON_COUNT], remotes_received, remotes_dropped;
    uint64_t left; /* of their own accord; these are not in `closed` */
};

/* NULL if the game address cannot be used. */
Sessions *sessions_create(const Settings *settings, Replicator *replicator, const World *world, Error *err);
void sessions_destroy(Sessions *sessions);
/* Before each tick: reads all that has arrived, and gives `input` one input of each player. */
void sessions_receive(Sessions *sessions);
/* After the tick was published: drops those who broke a limit, and sends. */
void sessions_flush(Sessions *sessions);
/* Tells everyone that the server is shutting down, and admits no one else. */
void sessions_drain(Sessions *sessions);
/* `text` may be NULL for the reason's usual words. */
void session_close(Session *session, CloseReason reason, const char *text);
