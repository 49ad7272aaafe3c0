#include "server/match/hello.h"

#include "net/admission/guest.h"
#include "server/match/arrivals.h"
#include "server/match/own_state.h"

#include <string.h>

enum {
    MESSAGE_OVERHEAD_BYTES = 8,  /* of one that shares a datagram */
    CLIENT_TIMEOUT_SECONDS = 30, /* the client library's default, and so the longest stall that a client sits out */
    RESEND_SECONDS = 5,          /* what an outage held up may take this long to get through afterwards */
};

double hello_rate_window(const MatchLimits *limits) {
    return fmax(limits->outage_seconds, CLIENT_TIMEOUT_SECONDS) + RESEND_SECONDS;
}

static bool address_has_room(const Match *match, NetAddress address, const Session *leaving) {
    if (net_address_is_own(address)) return true;
    uint64_t network = net_address_network(address);
    uint32_t count = 0;
    each_session(other, match)
        count += other->state == SESSION_ADMITTED && other != leaving && net_address_network(other->address) == network;
    return count < match->def.limits.max_per_address;
}

/* False, with the reason and words for it, if the client may not join. `earlier` is whose place it would take. */
static bool judge(const Session *session, const Hello *hello, const Session *earlier, CloseReason *reason, Error *why) {
    const Match *match = session->match;
    *reason = CLOSE_VERSION;
    if (!hello_is_compatible(hello))
        return fail(why, "this server (Tumble %s) speaks protocol versions %d to %d, and the client %u to %u",
                    TUMBLE_VERSION, PROTOCOL_OLDEST_VERSION, PROTOCOL_VERSION, hello->oldest_version,
                    hello->newest_version);
    *reason = CLOSE_MALFORMED;
    if (!player_name_is_valid(hello->name))
        return fail(why, "a name is 1 to %d bytes of UTF-8 without control characters", PROTOCOL_MAX_NAME_BYTES);
    *reason = CLOSE_SHUTDOWN;
    if (match->draining) return fail(why, "%s", close_reason_text(CLOSE_SHUTDOWN));
    *reason = CLOSE_FULL;
    uint32_t places = hello->role == ROLE_PLAYER ? match->def.limits.max_players : match->def.limits.max_spectators;
    if (!earlier && match->counts.present[hello->role] + match->counts.away[hello->role] >= places)
        return fail(why, "the server is full: it takes %u %s%s", places, role_names[hello->role],
                    places == 1 ? "" : "s");
    *reason = CLOSE_ADDRESS_LIMIT;
    return address_has_room(match, session->address, earlier) ||
           fail(why, "%s", close_reason_text(CLOSE_ADDRESS_LIMIT));
}

static uint32_t send_own_state(void *session) { return MESSAGE_OVERHEAD_BYTES + own_state_send(session); }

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

static void admit(Session *session, const Hello *hello) {
    Match *match = session->match;
    session->role = hello->role;
    if (!session->vouched) snprintf(session->name, sizeof session->name, "%s", hello->name);
    /* Negative, so that it is no token's. The random start needs no file to survive a crash or an older save. */
    if (!session->vouched && !session->user_id) session->user_id = -++match->last_anonymous_id;
    match->counts.present[session->role]++;
    match->counts.admitted++;
    start_streams(session);
    session_log(session, "joined", NULL);
    if (session->role != ROLE_PLAYER) return;
    session->number = ids_take(&match->player_numbers);
    while (match->players.count <= session->number) array_push(&match->players, NULL);
    match->players.items[session->number] = session;
    session->remotes =
        remote_queue_start(match->def.limits.max_remote_rate, hello_rate_window(&match->def.limits), match->now);
    arrival_begin(session);
}

/* The simulation keeps its Player, and never learns that the connection is another. */
static void take_over(Session *earlier, Session *session) {
    Match *match = session->match;
    session_set_away(earlier, false);
    snprintf(session->name, sizeof session->name, "%s", earlier->name);
    session->number = earlier->number;
    session->connected_at = earlier->connected_at;
    session->remotes = earlier->remotes;
    earlier->remotes = (RemoteQueue){0};
    match->players.items[session->number] = session;
    session_retire(earlier);
    start_streams(session);
    match->counts.resumed++;
    session_log(session, "resumed", NULL);
}

static Session *find_player(const Match *match, uint64_t user_id) {
    array_each(Session *const, player, &match->players)
        if (*player && (*player)->user_id == user_id) return *player;
    return NULL;
}

void hello_receive(Session *session, Wire *w) {
    Hello hello = {.name = ""};
    wire_hello(w, &hello);
    if (w->failed) return;
    if (session->vouched) hello.name = session->name, hello.role = session->role;
    if (session->match->def.footage) hello.role = ROLE_SPECTATOR;
    bool is_guest = !session->vouched && session->match->def.guests && hello.guest_secret &&
                    strlen(hello.guest_secret) >= PROTOCOL_MIN_SECRET_BYTES;
    if (is_guest) session->user_id = guest_user_id(hello.guest_secret);
    Session *earlier = (session->vouched || is_guest) && hello.role == ROLE_PLAYER
                           ? find_player(session->match, session->user_id)
                           : NULL;
    CloseReason reason;
    Error why;
    if (!judge(session, &hello, earlier, &reason, &why)) {
        session_close(session, reason, why.text);
    } else if (earlier && !earlier->arriving) {
        take_over(earlier, session);
    } else {
        if (earlier) session_close(earlier, CLOSE_REPLACED, NULL);
        admit(session, &hello);
    }
}
