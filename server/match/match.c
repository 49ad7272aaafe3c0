#include "server/match/match.h"

#include "base/prefetch.h"
#include "server/match/admit.h"
#include "server/match/arrivals.h"
#include "server/match/hello.h"
#include "world/classes/script.h"

#include <assert.h>

enum {
    FIRST_MESSAGE_SECONDS = 4, /* a new connection may send this many seconds' worth at once */
    ANONYMOUS_ID_BITS = 52,    /* so that a double, as in JavaScript, holds such an id exactly */
};

Match *match_create(const MatchDef *def) {
    assert(!def->sim != !def->footage);
    Match *match = memory_new(1, sizeof *match);
    *match = (Match){*def, .last_anonymous_id = def->seed >> (64 - ANONYMOUS_ID_BITS)};
    match->gate = (Gate){def->store, def->sim, &match->input, def->log};
    if (!def->sim) return match;
    match->replicator = replicator_create(sim_world(def->sim), &def->replication);
    sim_observe(def->sim, replicator_observer(match->replicator));
    return match;
}

void match_destroy(Match *match) {
    if (!match) return;
    array_each(Session *, session, &match->sessions) session_free(*session);
    session_free(match->spent);
    gate_free(&match->gate);
    if (match->def.sim) sim_unobserve(match->def.sim, match->replicator);
    replicator_destroy(match->replicator);
    sim_input_free(&match->input);
    array_free(&match->sessions);
    array_free(&match->players);
    ids_free(&match->session_ids);
    ids_free(&match->player_numbers);
    array_free(&match->message);
    array_free(&match->remote_text);
    array_free(&match->remote_values);
    free(match);
}

/* ---- What comes in ---- */

void match_set_time(Match *match, double now) { match->now = match->gate.now = now; }

static Session *session_of(const Match *match, SessionId id) {
    assert(id < match->sessions.count && match->sessions.items[id]);
    return match->sessions.items[id];
}

static void release_id(Match *match, SessionId id) {
    match->sessions.items[id] = NULL;
    ids_release(&match->session_ids, id);
}

SessionId match_connect(Match *match, const MatchClient *client) {
    SessionId id = ids_take(&match->session_ids);
    while (match->sessions.count <= id) array_push(&match->sessions, NULL);
    Session *session = match->sessions.items[id] = memory_new(1, sizeof *session);
    *session = (Session){match, id, SESSION_GREETING, client->address, client->max_payload, .connected_at = match->now};
    const MatchLimits *limits = &match->def.limits;
    session->messages =
        rate_limit_start(limits->max_message_rate, FIRST_MESSAGE_SECONDS, session_rate_window(limits), match->now);
    if (client->claims) {
        session->vouched = true;
        session->user_id = client->claims->user_id;
        session->role = client->claims->spectator ? ROLE_SPECTATOR : ROLE_PLAYER;
        snprintf(session->name, sizeof session->name, "%s", client->claims->name);
        if (client->claims->json[0]) session->claims = memory_copy_text(client->claims->json);
    }
    if (match->draining) session_close(session, CLOSE_SHUTDOWN, NULL);
    return id;
}

/* Little of a crowd is left in the cache after a tick, and fetching it at once is far cheaper than piece by piece. */
static void prefetch_input_buffers(Match *match) {
    match->inputs_cached = true;
    array_each(Session *const, player, &match->players) {
        if (!*player) continue;
        preload_bytes((*player)->inputs, offsetof(InputBuffer, current.actions));
        preload_bytes(&(*player)->inputs->owed, offsetof(PlayerInput, actions));
    }
}

static void read_report(Session *session, Wire *w) {
    if (!session->match->inputs_cached) prefetch_input_buffers(session->match);
    Wire section;
    for (uint32_t kind; wire_next_block(w, &kind, &section);) {
        if (session->feed)
            w->failed = !replay_feed_receive(session->feed, kind, &section);
        else if (kind == SECTION_INPUT && session->inputs)
            w->failed = !input_buffer_receive(session->inputs, &section);
        else
            w->failed = !viewer_receive(session->viewer, kind, &section);
    }
}

static void read_remote(Session *session, Wire *w) {
    Match *match = session->match;
    w->failed |= w->left >= PROTOCOL_MAX_REMOTE_BYTES;
    wire_u64(w, &(uint64_t){0}, PROTOCOL_MAX_COUNTER);
    RemoteMessage message = remote_read(w, &match->remote_values, &match->remote_text);
    if (w->failed) return;
    const Instance *remote = NULL;
    if (session->role == ROLE_PLAYER && viewer_may_see(session->viewer, message.remote))
        remote = world_instance(sim_world(match->def.sim), message.remote);
    RemoteVerdict verdict = REMOTE_DROPPED;
    if (remote && (remote->class == &remote_event_class || remote->class == &remote_function_class)) {
        bool reliable = remote->class == &remote_function_class || ((const RemoteEvent *)remote)->reliable;
        viewer_blank_hidden(session->viewer, match->remote_values.items, message.count);
        verdict = remote_queue_receive(&session->remotes, &message, reliable, match->now,
                                       session->arriving ? NULL : &match->input, session->number);
    }
    ++*(verdict == REMOTE_ACCEPTED ? &match->counts.remotes_received : &match->counts.remotes_dropped);
    /* A reliable message is never lost in silence. */
    if (verdict == REMOTE_FLOOD) session_close(session, CLOSE_FLOOD, "the client sent too many remote events");
}

void match_receive(Match *match, SessionId id, const uint8_t *bytes, size_t count) {
    Session *session = session_of(match, id);
    if (!rate_limit_take(&session->messages, match->now)) session_close(session, CLOSE_FLOOD, NULL);
    Wire w = wire_reader(bytes, count);
    uint32_t kind = wire_get(&w, UINT32_MAX);
    if (session->state == SESSION_GREETING && kind == MESSAGE_HELLO)
        hello_receive(session, &w);
    else if (session->state == SESSION_ADMITTED && kind == MESSAGE_REPORT)
        read_report(session, &w);
    else if (session->state == SESSION_ADMITTED && kind == MESSAGE_REMOTE)
        read_remote(session, &w);
    if (w.failed) session_close(session, CLOSE_MALFORMED, NULL);
    if (session->state == SESSION_ADMITTED && session->arriving) arrival_try_to_end(session);
}

void match_note_away(Match *match, SessionId id) {
    Session *session = session_of(match, id);
    if (session->state != SESSION_ADMITTED) return;
    session_set_away(session, true);
    session_log(session, "fell silent", NULL);
}

void match_note_back(Match *match, SessionId id, NetAddress address) {
    Session *session = session_of(match, id);
    session->address = address;
    if (session->state != SESSION_ADMITTED) return;
    session_set_away(session, false);
    match->counts.resumed++;
    session_log(session, "resumed", NULL);
}

void match_note_round_trip(Match *match, SessionId id, uint32_t ms) { session_of(match, id)->round_trip_ms = ms; }

void match_disconnect(Match *match, SessionId id) {
    Session *session = session_of(match, id);
    session_lose(session);
    release_id(match, id);
    session_free(session);
}

void match_close(Match *match, SessionId id, CloseReason reason, const char *text) {
    session_close(session_of(match, id), reason, text);
}

void match_close_all(Match *match) {
    match->draining = true;
    each_session(session, match) session_close(session, CLOSE_SHUTDOWN, NULL);
}

/* ---- A tick ---- */

/* Each player gives one input. One who has none still has their ping brought up to date each second. */
static void take_inputs(Match *match) {
    match->inputs_cached = false;
    array_each(Session *const, player, &match->players) {
        const InputBuffer *buffer = *player ? (*player)->inputs : NULL;
        if (buffer)
            preload_bytes(&buffer->waiting[(buffer->used + 1) % INPUT_BUFFER_MAX_WAITING],
                          offsetof(PlayerInput, actions));
    }
    array_each(Session *const, player, &match->players) {
        Session *session = *player;
        if (!session) continue;
        if (!session->arriving) remote_queue_deliver(&session->remotes, match->now, &match->input, session->number);
        const PlayerInput *input = input_buffer_next(session->inputs);
        if (input || match->steps % TICKS_PER_SECOND == 0)
            sim_input_play(&match->input, session->number, input ? input : &session->inputs->current,
                           (float)session->round_trip_ms / 1000);
    }
}

static bool step_footage(Match *match) {
    Fields entry;
    if (!footage_tick(match->def.footage, &entry)) return false;
    each_session(session, match)
        if (session->feed) replay_feed_add(session->feed, entry);
    return true;
}

bool match_step(Match *match) {
    match->steps++;
    match->arrivals = 0;
    if (match->def.footage) return step_footage(match);
    gate_receive(&match->gate, match->now);
    admit_take_notices(match);
    take_inputs(match);
    recorder_tick(match->recorder, match->def.sim, &match->input);
    sim_input_clear(&match->input);
    gate_send(&match->gate);
    return true;
}

static Session *player_numbered(const Match *match, uint32_t number) {
    return number < match->players.count ? match->players.items[number] : NULL;
}

static void post_remote_events(Match *match) {
    const ScriptsReport *report = &sim_report(match->def.sim)->scripts;
    for (uint32_t i = 0; i < report->post_count; i++) {
        const RemotePost *post = &report->posts[i];
        const Player *player = world_instance_of(sim_world(match->def.sim), post->player, &player_class);
        const Session *session = player ? player_numbered(match, player->session) : NULL;
        if (post->player.generation && !session) continue;
        replicator_post(match->replicator, session ? session->viewer : NULL, &post->message, post->reliable);
        match->counts.remotes_sent++;
    }
}

static void publish_simulation(Match *match) {
    post_remote_events(match);
    arrivals_tell_viewers(match);
    replicator_publish(match->replicator);
    const SimReport *report = sim_report(match->def.sim);
    for (uint32_t i = 0; i < report->kick_count; i++) {
        /* A number that was given up in this tick may already be a newcomer's. */
        const Kick *kick = &report->kicks[i];
        Session *session = player_numbered(match, kick->session);
        if (!session || session->arriving) continue;
        if (session->viewer) viewer_flush(session->viewer);
        if (kick->token)
            session_transfer(session, &(Destination){kick->address, kick->web_address, kick->token});
        else
            session_close(session, CLOSE_KICKED, kick->reason);
    }
    admit_take_notices(match);
}

static bool is_too_slow(const Session *session) {
    if (!session->feed) return session->send_failed || viewer_is_too_slow(session->viewer);
    uint64_t most = session->join_bytes + session->match->def.replication.max_backlog_bytes;
    return session->send_failed || replay_feed_backlog(session->feed) > most;
}

void match_publish(Match *match) {
    if (match->def.sim) publish_simulation(match);
    each_session(session, match) {
        if (session->state == SESSION_GREETING && match->now - session->connected_at > match->def.limits.hello_seconds)
            session_close(session, CLOSE_NO_HELLO, NULL);
        else if (session->state == SESSION_ADMITTED && is_too_slow(session))
            session_close(session, CLOSE_TOO_SLOW, NULL);
        else if (session->feed)
            replay_feed_send(session->feed);
    }
}

uint64_t match_least_backlog(const Match *match) {
    uint64_t least = UINT64_MAX;
    each_session(session, match)
        if (session->feed && replay_feed_backlog(session->feed) < least) least = replay_feed_backlog(session->feed);
    return least;
}

/* ---- What goes out ---- */

bool match_take_outbox(Match *match, Outbox *outbox) {
    session_free(match->spent);
    match->spent = NULL;
    while (match->mail_taken < match->sessions.count) {
        Session *session = match->sessions.items[match->mail_taken++];
        if (!session || !session->has_mail) continue;
        *outbox = (Outbox){session->id, wire_reader(session->outbox.items, session->outbox.count),
                           session->state == SESSION_CLOSED, session->close_reason};
        session->has_mail = false;
        session->outbox.count = 0;
        if (outbox->closes) {
            release_id(match, session->id);
            match->spent = session;
        }
        return true;
    }
    match->mail_taken = 0;
    return false;
}

bool outbox_next(Outbox *outbox, OutboxMessage *message) {
    Wire *w = &outbox->messages;
    if (!w->left) return false;
    uint32_t head = wire_get(w, UINT32_MAX);
    *message = (OutboxMessage){head % 2, w->at, head / 2};
    w->at += message->count, w->left -= message->count;
    return true;
}

void match_note_send_failed(Match *match, SessionId id) { session_of(match, id)->send_failed = true; }
