/* A match: the simulation, who is in it, and what each of them is sent. Messages and the time go in, and an outbox for
 * each session comes out. It knows no socket, no transport and no event loop.
 *
 * One tick is: match_set_time; the calls for what has arrived; match_step; match_publish; match_take_outbox until it is
 * false. gateway.h does the second and the last for transports. */
#pragma once

#include "base/log.h"
#include "net/address.h"
#include "net/admission/claims.h"
#include "proto/remote.h"
#include "server/match/gate.h"
#include "server/recording/footage.h"
#include "server/recording/recorder.h"
#include "server/replicate/replicator.h"

typedef struct Session Session;
/* Names one client's connection. It is used again once match_disconnect was called, or its last outbox was taken. */
typedef uint32_t SessionId;

typedef struct MatchLimits {
    uint32_t max_players, max_spectators, max_per_address;
    double max_message_rate, max_remote_rate; /* a second, from one client */
    double hello_seconds;                     /* that a client has to say hello */
    double outage_seconds;                    /* for which the transports keep a silent client's place */
} MatchLimits;

/* It has either a simulation, or the footage of a recorded match to show. It borrows all of these. */
typedef struct MatchDef {
    Sim *sim;
    Footage *footage;
    ReplicatorDef replication;
    MatchLimits limits;
    const Log *log;
    uint64_t seed; /* of the user ids of clients that have none; give each run another */
    bool guests;   /* a client's secret gives it a lasting user id */
    Store *store;  /* may be NULL */
} MatchDef;

/* Since the start, but for the first three. */
typedef struct MatchCounts {
    uint32_t present[ROLE_COUNT], away[ROLE_COUNT]; /* an admitted session is in one of the two */
    uint32_t entering[ROLE_COUNT];
    uint64_t admitted, resumed, closed[CLOSE_REASON_COUNT];
    uint64_t left; /* of their own accord; these are not in `closed` */
    uint64_t remotes_received, remotes_dropped, remotes_sent;
} MatchCounts;

/* Its owner reads it freely, adds events to `input`, and sets `recorder` and `draining`. */
typedef struct Match {
    MatchDef def;
    Replicator *replicator; /* NULL when it shows footage */
    Recorder *recorder;     /* may be NULL */
    SimInput input;         /* for the next step */
    Gate gate;
    bool draining; /* nobody else may join */
    MatchCounts counts;
    double now; /* seconds */

    Array(Session *) sessions; /* by id; NULL where there is none */
    IdPool session_ids;
    Array(Session *) players; /* by the number that the simulation knows them by */
    IdPool player_numbers;
    uint32_t mail_taken; /* the id up to which outboxes have been taken */
    Session *spent;      /* the one whose last outbox is being read */
    uint64_t steps, last_anonymous_id;
    uint32_t spawn_turn;
    uint32_t arrivals;          /* for the next step */
    bool inputs_cached;         /* the players' buffers have been read since the last step */
    Bytes message, remote_text; /* scratch, as is the next */
    RemoteValues remote_values;
} Match;

/* What a transport knows of a client. */
typedef struct MatchClient {
    NetAddress address;
    const Claims *claims; /* from its token; NULL without one */
    uint32_t max_payload; /* of an unreliable message */
} MatchClient;

typedef struct Outbox {
    SessionId session;
    Wire messages;
    bool closes; /* the connection is to be closed after them, for `reason` */
    CloseReason reason;
} Outbox;

typedef struct OutboxMessage {
    bool reliable;
    const uint8_t *bytes;
    size_t count;
} OutboxMessage;

Match *match_create(const MatchDef *def);
void match_destroy(Match *match); /* accepts NULL */

void match_set_time(Match *match, double now);
SessionId match_connect(Match *match, const MatchClient *client);
void match_receive(Match *match, SessionId id, const uint8_t *bytes, size_t count);
/* The client has fallen silent, and its place is kept; or it is back, perhaps at another address. */
void match_note_away(Match *match, SessionId id);
void match_note_back(Match *match, SessionId id, NetAddress address);
void match_note_round_trip(Match *match, SessionId id, uint32_t ms);
/* The connection is gone. */
void match_disconnect(Match *match, SessionId id);
/* Says goodbye. `text` may be NULL for the reason's usual words. */
void match_close(Match *match, SessionId id, CloseReason reason, const char *text);
/* Tells everyone that the server is shutting down, and admits no one else. */
void match_close_all(Match *match);

/* Simulates a tick; or with footage, goes on to its next. False at the end of the footage. */
bool match_step(Match *match);
/* Fills the outboxes, and drops those who were kicked or have broken a limit. */
void match_publish(Match *match);
/* With footage: the bytes that the client who is least behind has yet to get. UINT64_MAX without a client. */
uint64_t match_least_backlog(const Match *match);

/* The outbox lasts until the next call of the match. False when no session has any more. */
bool match_take_outbox(Match *match, Outbox *outbox);
bool outbox_next(Outbox *outbox, OutboxMessage *message);
/* The transport would not take a reliable message of an outbox, so the session is dropped at the next publication. */
void match_note_send_failed(Match *match, SessionId id);
