/* One client of a match: its state, its outbox, and its end. */
#pragma once

#include "server/match/input_buffer.h"
#include "server/match/match.h"
#include "server/match/remote_queue.h"
#include "server/recording/replay_feed.h"
#include "server/replicate/owned/owned_feed.h"

typedef enum SessionState {
    SESSION_GREETING,
    SESSION_ENTERING, /* it waits at the gate, and has been sent nothing */
    SESSION_ADMITTED,
    SESSION_DEPARTING, /* it has left for another server, and is told where once its data is released */
    SESSION_CLOSED
} SessionState;

struct Session {
    Match *match;
    SessionId id;
    SessionState state;
    NetAddress address;
    uint32_t max_payload, round_trip_ms;
    double connected_at;
    RateLimit messages;
    Bytes outbox; /* each message as its length times two, plus one if it is reliable, and then its bytes */
    bool has_mail, send_failed;
    CloseReason close_reason;
    char *claims;     /* its token's; may be NULL */
    Entrant *entrant; /* from its hello on */
    Bytes goodbye;    /* while it is departing */

    /* Once admitted: */
    bool away; /* silent, but its place is kept */
    Role role;
    char name[PROTOCOL_MAX_NAME_BYTES + 1];
    uint64_t user_id;
    bool vouched; /* a token gave the three above */
    Viewer *viewer;
    ReplayFeed *feed;    /* in place of the viewer, with footage */
    uint64_t join_bytes; /* of the feed */

    /* A player's: */
    InputBuffer *inputs;
    uint32_t number; /* by which the simulation knows them */
    bool arriving;   /* it does not know of them yet; see arrivals.h */
    InstanceId spawn;
    RemoteQueue remotes;
    OwnedFeed *owned; /* NULL until their client predicts */
    uint64_t own_state_bytes;
};

// NOLINTBEGIN(bugprone-macro-parentheses): declared names take no parentheses
/* Those that are closed are left out. */
#define each_session(session, match)                                                                                   \
    array_each(Session *const, slot, &(match)->sessions)                                                               \
        for (Session *session = *slot; session && session->state != SESSION_CLOSED; session = NULL)
// NOLINTEND(bugprone-macro-parentheses)

extern const char *const role_names[ROLE_COUNT];

static inline bool session_has_place(const Session *session) {
    return session->state == SESSION_ENTERING || session->state == SESSION_ADMITTED;
}

/* The time over which a client's rates are averaged, since all that it sent during an outage arrives together. */
double session_rate_window(const MatchLimits *limits);
Sender session_sender(Session *session);
void session_log(const Session *session, const char *what, const char *cause);
void session_set_away(Session *session, bool away);
/* Ends it as a client whose connection is gone. */
void session_lose(Session *session);
/* `text` may be NULL for the reason's usual words. */
void session_close(Session *session, CloseReason reason, const char *text);
/* Its player leaves now, and its goodbye follows when the gate has released their data. */
void session_transfer(Session *session, const Destination *destination);
/* Says goodbye, and nothing else: another session has taken its Player. */
void session_retire(Session *session);
void session_free(Session *session);
