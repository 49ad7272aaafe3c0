#include "server/host/sessions.h"

#include "server/host/arrivals.h"
#include "server/host/listener.h"
#include "server/host/script_link.h"

#include <string.h>

enum {
    MESSAGE_OVERHEAD_BYTES = 8, /* of one that shares a datagram */
    RATE_SECONDS = 4,           /* that the rate of messages is averaged over: after a stall they come in a heap */
};

static const char *const role_names[ROLE_COUNT] = {"player", "spectator"};

Sessions *sessions_create(const Settings *settings, Replicator *replicator, const World *world, Error *err) {
    NetHost *host = listener_open(settings, err);
    if (!host) return NULL;
    Sessions *sessions = memory_new(1, sizeof *sessions);
    *sessions = (Sessions){settings, host, replicator, world};
    for (uint32_t peer = 0; peer < listener_peer_count(settings); peer++)
        array_push(&sessions->by_peer, (Session){sessions, .peer = peer});
    return sessions;
}

void sessions_destroy(Sessions *sessions) {
    if (!sessions) return;
    array_each(Session, session, &sessions->by_peer) {
        viewer_destroy(session->viewer);
        sim_input_free(&session->held);
        free(session->pilot);
    }
    net_destroy(sessions->host);
    array_free(&sessions->by_peer);
    array_free(&sessions->message);
    array_free(&sessions->remote_text);
    array_free(&sessions->remote_values);
    sim_input_free(&sessions->input);
    free(sessions);
}

static void send_message(void *context, bool reliable, const uint8_t *bytes, size_t count) {
    Session *session = context;
    if (!net_send(session->all->host, session->peer, reliable, bytes, count) && reliable) session->choked = true;
}

static void log_session(const Session *session, const char *deed, const char *cause) {
    char address[NET_ADDRESS_TEXT_BYTES];
    log_write(&session->all->settings->log, LOG_INFO, "%s \"%s\" (%s) %s%s%s", role_names[session->role], session->name,
              net_address_format(session->address, address), deed, cause ? ": " : "", cause ? cause : "");
}

static void set_away(Session *session, bool away) {
    int change = away - session->away;
    session->away = away;
    session->all->away[session->role] += (uint32_t)change;
    session->all->counts[session->role] -= (uint32_t)change;
}

static void end(Session *session, CloseReason reason, const char *text) {
    Sessions *all = session->all;
    char address[NET_ADDRESS_TEXT_BYTES];
    bool was_away = session->away;
    if (session->state == SESSION_ADMITTED) {
        log_session(session, "left", text);
        set_away(session, false);
        all->counts[session->role]--;
        if (session->role == ROLE_PLAYER && !session->arriving) sim_input_leave(&all->input, session->peer);
        sim_input_free(&session->held);
        viewer_destroy(session->viewer);
        free(session->pilot);
    } else if (text) {
        log_write(&all->settings->log, LOG_INFO, "refused %s: %s", net_address_format(session->address, address), text);
    }
    /* One that vanishes is away before it is lost. */
    bool said_farewell = reason == CLOSE_LOST && !was_away;
    ++*(said_farewell ? &all->left : &all->closed[reason]);
    *session = (Session){all, .peer = session->peer};
}

static void say_goodbye(Session *session, CloseReason reason, const char *text) {
    Wire w = message_begin(&session->all->message, MESSAGE_GOODBYE);
    wire_goodbye(&w, &(Goodbye){reason, text});
    message_send((Sender){send_message, session}, true, w.out);
    net_close(session->all->host, session->peer, reason);
}

void session_close(Session *session, CloseReason reason, const char *text) {
    char cut[PROTOCOL_MAX_REASON_BYTES + 1];
    snprintf(cut, sizeof cut, "%s", text ? text : close_reason_text(reason));
    say_goodbye(session, reason, cut);
    end(session, reason, cut);
}

static bool address_has_room(const Sessions *all, NetAddress address, const Session *leaving) {
    uint32_t count = 0;
    if (net_address_is_own(address)) return true;
    array_each(const Session, other, &all->by_peer)
        count += other->state == SESSION_ADMITTED && other != leaving && other->address.host == address.host;
    return count < all->settings->max_per_address;
}

/* False, with the reason and words for it, if the client may not join. `earlier` is whose place it would take. */
static bool judge(const Session *session, const Hello *hello, const Session *earlier, CloseReason *reason, Error *why) {
    const Sessions *all = session->all;
    *reason = CLOSE_VERSION;
    if (!hello_is_compatible(hello))
        return fail(why, "this server (Tumble %s) speaks protocol versions %d to %d, and the client %u to %u",
                    TUMBLE_VERSION, PROTOCOL_OLDEST_VERSION, PROTOCOL_VERSION, hello->oldest_version,
                    hello->newest_version);
    *reason = CLOSE_MALFORMED;
    if (!player_name_is_valid(hello->name))
        return fail(why, "a name is 1 to %d bytes of UTF-8 without control characters", PROTOCOL_MAX_NAME_BYTES);
    *reason = CLOSE_SHUTDOWN;
    if (all->draining) return fail(why, "%s", close_reason_text(CLOSE_SHUTDOWN));
    *reason = CLOSE_FULL;
    int64_t places = hello->role == ROLE_PLAYER ? all->settings->max_players : all->settings->max_spectators;
    if (!earlier && all->counts[hello->role] + all->away[hello->role] >= places)
        return fail(why, "the server is full: it takes %d %s%s", (int)places, role_names[hello->role],
                    places == 1 ? "" : "s");
    *reason = CLOSE_ADDRESS_LIMIT;
    return address_has_room(all, session->address, earlier) || fail(why, "%s", close_reason_text(CLOSE_ADDRESS_LIMIT));
}

static uint32_t send_own_state(void *context) {
    Session *session = context;
    Sessions *all = session->all;
    const Player *player = all->players ? players_find(all->players, all->world, session->peer) : NULL;
    return MESSAGE_OVERHEAD_BYTES + pilot_send_state(session->pilot, all->world, player, session->viewer,
                                                     (Sender){send_message, session}, &all->message);
}

/* What belongs to one connection, and begins anew with another. */
static void start_streams(Session *session) {
    Sessions *all = session->all;
    session->viewer =
        viewer_create(all->replicator, (Sender){send_message, session}, net_max_payload(all->host, session->peer));
    if (session->role != ROLE_PLAYER) return;
    session->pilot = memory_new(1, sizeof(Pilot));
    viewer_set_preface(session->viewer, (Preface){send_own_state, session});
}

static void admit(Session *session, const Hello *hello, const Claims *claims) {
    Sessions *all = session->all;
    session->state = SESSION_ADMITTED;
    session->role = hello->role;
    snprintf(session->name, sizeof session->name, "%s", hello->name);
    all->counts[session->role]++;
    all->admitted++;
    session->user_id = claims ? claims->user_id : all->admitted;
    start_streams(session);
    if (session->role == ROLE_PLAYER) arrival_begin(session);
    log_session(session, "joined", NULL);
}

static void resume(Session *session) {
    session->address = net_peer_address(session->all->host, session->peer);
    if (session->state != SESSION_ADMITTED) return;
    set_away(session, false);
    session->all->resumed++;
    log_session(session, "resumed", NULL);
}

/* The game knows a Player by the number of its session, so the new connection moves there. */
static void take_over(Session *earlier, Session *newcomer) {
    Sessions *all = earlier->all;
    say_goodbye(earlier, CLOSE_REPLACED, close_reason_text(CLOSE_REPLACED));
    all->closed[CLOSE_REPLACED]++;
    net_swap(all->host, earlier->peer, newcomer->peer);
    *newcomer = (Session){all, .peer = newcomer->peer};
    viewer_destroy(earlier->viewer);
    free(earlier->pilot);
    earlier->choked = false;
    start_streams(earlier);
    resume(earlier);
}

static Session *find_player(Sessions *all, uint64_t user_id) {
    array_each(Session, session, &all->by_peer)
        if (session->state == SESSION_ADMITTED && session->role == ROLE_PLAYER && session->user_id == user_id)
            return session;
    return NULL;
}

static void read_hello(Session *session, Wire *w) {
    Hello hello = {.name = ""};
    wire_hello(w, &hello);
    if (w->failed) return;
    const Claims *claims = net_peer_claims(session->all->host, session->peer);
    if (claims) hello.name = claims->name, hello.role = claims->spectator ? ROLE_SPECTATOR : ROLE_PLAYER;
    Session *earlier = claims && !claims->spectator ? find_player(session->all, claims->user_id) : NULL;
    CloseReason reason;
    Error why;
    if (!judge(session, &hello, earlier, &reason, &why)) {
        session_close(session, reason, why.text);
    } else if (earlier && !earlier->arriving) {
        take_over(earlier, session);
    } else {
        if (earlier) session_close(earlier, CLOSE_REPLACED, NULL);
        admit(session, &hello, claims);
    }
}

static void read_report(Session *session, Wire *w) {
    Wire section;
    for (uint32_t kind; wire_next_block(w, &kind, &section);) {
        w->failed = kind == SECTION_INPUT && session->pilot ? !pilot_receive(session->pilot, &section)
                                                            : !viewer_receive(session->viewer, kind, &section);
    }
}

static void read_message(Session *session, const NetEvent *event) {
    if (++session->recent_messages > RATE_SECONDS * session->all->settings->max_message_rate) {
        session_close(session, CLOSE_FLOOD, NULL);
        return;
    }
    Wire w = wire_reader(event->bytes, event->count);
    uint32_t kind = wire_get(&w, UINT32_MAX);
    if (session->state == SESSION_GREETING && kind == MESSAGE_HELLO)
        read_hello(session, &w);
    else if (session->state == SESSION_ADMITTED && kind == MESSAGE_REPORT)
        read_report(session, &w);
    else if (session->state == SESSION_ADMITTED && kind == MESSAGE_REMOTE)
        script_link_read_remote(session, &w);
    if (w.failed) session_close(session, CLOSE_MALFORMED, NULL);
    if (session->arriving) arrival_try_to_end(session);
}

static void greet(Session *session) {
    Sessions *all = session->all;
    if (session->state != SESSION_VACANT) end(session, CLOSE_LOST, NULL);
    session->state = SESSION_GREETING;
    session->address = net_peer_address(all->host, session->peer);
    session->connected_tick = all->tick;
    if (all->draining) session_close(session, CLOSE_SHUTDOWN, NULL);
}

static void note_silence(Session *session) {
    if (session->state != SESSION_ADMITTED) return;
    set_away(session, true);
    log_session(session, "fell silent", NULL);
}

/* Little of a crowd is left in the cache after a tick, and fetching it at once is far cheaper than piece by piece. */
static void expect_reports(const Sessions *sessions) {
    replicator_expect_reports(sessions->replicator);
    array_each(const Session, session, &sessions->by_peer)
        if (session->pilot) pilot_expect(session->pilot);
}

void sessions_receive(Sessions *sessions) {
    sessions->tick++;
    bool first = true;
    for (NetEvent event; net_poll(sessions->host, &event); first = false) {
        if (first) expect_reports(sessions); /* not before: reading the socket would push them out again */
        Session *session = &sessions->by_peer.items[event.peer];
        switch (event.kind) {
        case NET_CONNECTED: greet(session); break;
        case NET_MESSAGE: read_message(session, &event); break;
        case NET_AWAY: note_silence(session); break;
        case NET_BACK: resume(session); break;
        case NET_OVERSIZED: session_close(session, CLOSE_TOO_LARGE, NULL); break;
        case NET_DISCONNECTED: end(session, CLOSE_LOST, NULL); break;
        }
    }
    array_each(const Session, session, &sessions->by_peer)
        if (session->pilot) pilot_expect_next(session->pilot);
    array_each(Session, session, &sessions->by_peer) {
        if (!session->pilot) continue;
        const PlayerInput *input = pilot_next(session->pilot);
        float ping = (float)net_round_trip_ms(sessions->host, session->peer) / 1000;
        if (input || sessions->tick % TICKS_PER_SECOND == 0)
            sim_input_play(&sessions->input, session->peer, input ? input : &session->pilot->current, ping);
    }
}

void sessions_flush(Sessions *sessions) {
    double patience = sessions->settings->handshake_timeout * TICKS_PER_SECOND;
    array_each(Session, session, &sessions->by_peer) {
        if (sessions->tick % (RATE_SECONDS * TICKS_PER_SECOND) == 0) session->recent_messages = 0;
        if (session->state == SESSION_GREETING && (double)(sessions->tick - session->connected_tick) > patience)
            session_close(session, CLOSE_NO_HELLO, NULL);
        if (session->state == SESSION_ADMITTED && (session->choked || viewer_is_too_slow(session->viewer)))
            session_close(session, CLOSE_TOO_SLOW, NULL);
    }
    net_flush(sessions->host);
}

void sessions_drain(Sessions *sessions) {
    sessions->draining = true;
    array_each(Session, session, &sessions->by_peer)
        if (session->state != SESSION_VACANT) session_close(session, CLOSE_SHUTDOWN, NULL);
}
