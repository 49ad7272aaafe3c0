#include "server/match/session.h"

#include "base/utf8.h"

#include <assert.h>

const char *const role_names[ROLE_COUNT] = {"player", "spectator"};

enum {
    CLIENT_TIMEOUT_SECONDS = 30, /* the client library's default, and so the longest stall that a client sits out */
    RESEND_SECONDS = 5,          /* what an outage held up may take this long to get through afterwards */
};

double session_rate_window(const MatchLimits *limits) {
    return fmax(limits->outage_seconds, CLIENT_TIMEOUT_SECONDS) + RESEND_SECONDS;
}

static bool add_to_outbox(void *context, bool reliable, const uint8_t *bytes, size_t count) {
    Session *session = context;
    /* Only its goodbye follows a gap. */
    if (session->send_failed && bytes[0] != MESSAGE_GOODBYE) return false;
    session->has_mail = true;
    Wire w = wire_writer(&session->outbox);
    wire_put(&w, 2 * count + reliable);
    bytes_append(&session->outbox, bytes, count);
    return true;
}

Sender session_sender(Session *session) { return (Sender){add_to_outbox, session}; }

void session_log(const Session *session, const char *what, const char *cause) {
    char address[NET_ADDRESS_TEXT_BYTES];
    log_write(session->match->def.log, LOG_INFO, "%s \"%s\" (%s) %s%s%s", role_names[session->role], session->name,
              net_address_format(session->address, address), what, cause ? ": " : "", cause ? cause : "");
}

void session_set_away(Session *session, bool away) {
    int change = away - session->away;
    session->away = away;
    session->match->counts.away[session->role] += (uint32_t)change;
    session->match->counts.present[session->role] -= (uint32_t)change;
}

static void stop_streams(Session *session, SessionState state) {
    viewer_destroy(session->viewer);
    replay_feed_destroy(session->feed);
    free(session->inputs);
    free(session->owned);
    remote_queue_free(&session->remotes);
    session->viewer = NULL, session->feed = NULL, session->inputs = NULL, session->owned = NULL;
    session->state = state;
    if (state != SESSION_CLOSED) return;
    gate_leave(&session->match->gate, session->entrant);
    session->entrant = NULL;
}

static void remove_player(Session *session, CloseReason reason) {
    Match *match = session->match;
    assert(match->players.items[session->number] == session);
    if (!session->arriving) {
        /* What was accepted still arrives, unless its sender is thrown out. */
        if (reason != CLOSE_FLOOD && reason != CLOSE_KICKED && reason != CLOSE_BANNED)
            remote_queue_deliver(&session->remotes, INFINITY, &match->input, session->number);
        sim_input_leave(&match->input, session->number);
    }
    match->players.items[session->number] = NULL;
    ids_release(&match->player_numbers, session->number);
}

static void end(Session *session, CloseReason reason, const char *text) {
    MatchCounts *counts = &session->match->counts;
    /* One that vanishes is away before it is lost. */
    bool said_farewell = reason == CLOSE_LOST && !session->away;
    ++*(said_farewell ? &counts->left : &counts->closed[reason]);
    counts->entering[session->role] -= session->state == SESSION_ENTERING;
    if (session->state == SESSION_ADMITTED) {
        session_log(session, "left", text);
        session_set_away(session, false);
        counts->present[session->role]--;
        if (session->role == ROLE_PLAYER) remove_player(session, reason);
    } else if (text && session->state == SESSION_ENTERING) {
        session_log(session, "was refused", text);
    } else if (text) {
        char address[NET_ADDRESS_TEXT_BYTES];
        log_write(session->match->def.log, LOG_INFO, "refused %s: %s", net_address_format(session->address, address),
                  text);
    }
}

static void say_goodbye(Session *session, CloseReason reason, const char *text) {
    Wire w = message_begin(&session->match->message, MESSAGE_GOODBYE);
    wire_goodbye(&w, &(Goodbye){reason, text});
    message_send(session_sender(session), true, w.out);
    session->close_reason = reason;
}

void session_lose(Session *session) {
    if (session->state < SESSION_DEPARTING) end(session, CLOSE_LOST, NULL);
    stop_streams(session, SESSION_CLOSED);
}

void session_close(Session *session, CloseReason reason, const char *text) {
    if (session->state == SESSION_DEPARTING) {
        message_send(session_sender(session), true, &session->goodbye);
    } else if (session->state != SESSION_CLOSED) {
        char cut[PROTOCOL_MAX_REASON_BYTES + 1];
        snprintf(cut, sizeof cut, "%s", text ? text : close_reason_text(reason));
        utf8_repair(cut);
        say_goodbye(session, reason, cut);
        end(session, reason, cut);
    }
    stop_streams(session, SESSION_CLOSED);
}

void session_transfer(Session *session, const Destination *destination) {
    const char *text = close_reason_text(session->close_reason = CLOSE_TRANSFERRED);
    Wire w = message_begin(&session->goodbye, MESSAGE_GOODBYE);
    wire_goodbye(&w, &(Goodbye){CLOSE_TRANSFERRED, text, *destination});
    end(session, CLOSE_TRANSFERRED, text);
    stop_streams(session, SESSION_DEPARTING);
    gate_hand_over(&session->match->gate, session->entrant);
}

void session_retire(Session *session) {
    say_goodbye(session, CLOSE_REPLACED, close_reason_text(CLOSE_REPLACED));
    session->match->counts.closed[CLOSE_REPLACED]++;
    stop_streams(session, SESSION_CLOSED);
}

void session_free(Session *session) {
    if (!session) return;
    stop_streams(session, SESSION_CLOSED);
    array_free(&session->outbox);
    array_free(&session->goodbye);
    free(session->claims);
    free(session);
}
