#include "server/match/admit.h"

#include "server/match/arrivals.h"
#include "server/match/own_state.h"

enum { MESSAGE_OVERHEAD_BYTES = 8 }; /* of one that shares a datagram */

static uint32_t send_own_state(void *session, Bytes *scratch) {
    return MESSAGE_OVERHEAD_BYTES + own_state_send(session, scratch);
}

/* What belongs to one connection, and begins anew with another. */
static void start_streams(Session *session) {
    Match *match = session->match;
    session->state = SESSION_ADMITTED;
    if (match->def.footage) {
        session->feed = replay_feed_create(footage_state(match->def.footage), session_sender(session));
        session->join_bytes = replay_feed_backlog(session->feed);
        return;
    }
    session->viewer = viewer_create(match->replicator, session_sender(session), session->max_payload);
    if (session->role != ROLE_PLAYER) return;
    session->inputs = memory_new(1, sizeof(InputBuffer));
    viewer_set_preface(session->viewer, (Preface){send_own_state, session});
}

static void admit(Session *session) {
    Match *match = session->match;
    match->counts.entering[session->role]--;
    match->counts.present[session->role]++;
    match->counts.admitted++;
    start_streams(session);
    session_log(session, "joined", NULL);
    if (session->role != ROLE_PLAYER) return;
    session->number = ids_take(&match->player_numbers);
    while (match->players.count <= session->number) array_push(&match->players, NULL);
    match->players.items[session->number] = session;
    session->remotes =
        remote_queue_start(match->def.limits.max_remote_rate, session_rate_window(&match->def.limits), match->now);
    arrival_begin(session);
}

/* The simulation keeps its Player, and never learns that the connection is another. */
void admit_in_place_of(Session *session, Session *earlier) {
    Match *match = session->match;
    session_set_away(earlier, false);
    snprintf(session->name, sizeof session->name, "%s", earlier->name);
    session->number = earlier->number;
    session->connected_at = earlier->connected_at;
    session->remotes = earlier->remotes;
    earlier->remotes = (RemoteQueue){0};
    session->entrant = earlier->entrant;
    session->entrant->owner = session;
    earlier->entrant = NULL;
    match->players.items[session->number] = session;
    session_retire(earlier);
    start_streams(session);
    match->counts.resumed++;
    session_log(session, "resumed", NULL);
}

void admit_begin(Session *session, bool lasting) {
    Match *match = session->match;
    Entrant applicant = {session, session->user_id, lasting, session->role == ROLE_SPECTATOR};
    memcpy(applicant.name, session->name, sizeof session->name);
    snprintf(applicant.claims, sizeof applicant.claims, "%s", session->claims ? session->claims : "");
    session->entrant = gate_apply(&match->gate, &applicant);
    session->state = SESSION_ENTERING;
    match->counts.entering[session->role]++;
    if (session->entrant->stage == ENTRANT_CLEARED) admit(session);
}

void admit_take_notices(Match *match) {
    for (GateNotice notice; gate_take_notice(&match->gate, &notice);) {
        Session *session = notice.owner;
        if (notice.kind == NOTICE_RELEASED)
            session_close(session, CLOSE_TRANSFERRED, NULL);
        else if (notice.kind == NOTICE_REFUSED)
            session_close(session, notice.reason, notice.why.text);
        else if (match->draining)
            session_close(session, CLOSE_SHUTDOWN, NULL);
        else
            admit(session);
    }
}
