#include "server/match/hello.h"

#include "net/admission/guest.h"
#include "server/match/admit.h"

#include <string.h>

bool claims_check(const char *claims, Error *err) {
    Arena memory = {0};
    DataValue value;
    bool good = data_parse(claims, &memory, &value, err) && data_check_table(value, err) &&
                (value.values->shape == REMOTE_MAP || fail(err, "expected an object"));
    arena_free(&memory);
    return good;
}

static bool address_has_room(const Match *match, NetAddress address, const Session *leaving) {
    if (net_address_is_own(address)) return true;
    uint64_t network = net_address_network(address);
    uint32_t count = 0;
    each_session(other, match)
        count += session_has_place(other) && other != leaving && net_address_network(other->address) == network;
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
    *reason = CLOSE_TOKEN;
    if (session->claims && !claims_check(session->claims, why)) return fail_in(why, "the token's claims: ");
    *reason = CLOSE_SHUTDOWN;
    if (match->draining) return fail(why, "%s", close_reason_text(CLOSE_SHUTDOWN));
    *reason = CLOSE_FULL;
    uint32_t places = hello->role == ROLE_PLAYER ? match->def.limits.max_players : match->def.limits.max_spectators;
    if (!earlier &&
        match->counts.present[hello->role] + match->counts.away[hello->role] + match->counts.entering[hello->role] >=
            places)
        return fail(why, "the server is full: it takes %u %s%s", places, role_names[hello->role],
                    places == 1 ? "" : "s");
    *reason = CLOSE_ADDRESS_LIMIT;
    return address_has_room(match, session->address, earlier) ||
           fail(why, "%s", close_reason_text(CLOSE_ADDRESS_LIMIT));
}

static Session *find_player(const Match *match, uint64_t user_id) {
    each_session(other, match)
        if (session_has_place(other) && other->role == ROLE_PLAYER && other->user_id == user_id) return other;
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
        return;
    }
    session->role = hello.role;
    if (earlier && earlier->state == SESSION_ADMITTED && !earlier->arriving) {
        admit_in_place_of(session, earlier);
        return;
    }
    if (earlier) session_close(earlier, CLOSE_REPLACED, NULL);
    if (!session->vouched) snprintf(session->name, sizeof session->name, "%s", hello.name);
    /* Negative, so that it is no token's. The random start needs no file to survive a crash or an older save. */
    if (!session->vouched && !is_guest) session->user_id = -++session->match->last_anonymous_id;
    admit_begin(session, session->vouched || is_guest);
}
