#include "server/daemon/admin/control.h"

#include "base/clock.h"
#include "base/utf8.h"
#include "server/match/session.h"

#include <inttypes.h>
#include <microhttpd.h>
#include <string.h>

enum { LUA_PATIENCE_SECONDS = 30, MAX_OUTPUT_LINES = 1000 };

/* The ways to name a client, from the one that a client can least choose. */
typedef enum Naming { BY_ADDRESS, BY_USER_ID, BY_NAME, NAMING_COUNT } Naming;

static const char *name_by(const Session *session, Naming naming, char text[PROTOCOL_MAX_NAME_BYTES + 1]) {
    if (naming == BY_NAME) return session->name;
    if (naming == BY_ADDRESS) return net_address_format(session->address, text);
    snprintf(text, PROTOCOL_MAX_NAME_BYTES + 1, "%" PRId64, (int64_t)session->user_id);
    return text;
}

static Json *describe(const Session *session) {
    char text[PROTOCOL_MAX_NAME_BYTES + 1];
    Json *client = json_new(JSON_OBJECT);
    json_add(client, "userId", json_new_text(name_by(session, BY_USER_ID, text)));
    json_add(client, "name", json_new_text(session->name));
    json_add(client, "role", json_new_text(session->role == ROLE_PLAYER ? "player" : "spectator"));
    json_add(client, "address", json_new_text(name_by(session, BY_ADDRESS, text)));
    json_add(client, "away", json_new_bool(session->away));
    json_add(client, "pingMs", json_new_number(session->round_trip_ms));
    json_add(client, "seconds", json_new_number(floor(session->match->now - session->connected_at)));
    return client;
}

unsigned control_list(Daemon *daemon, Call *call) {
    Json *clients = json_add(call->answer, "players", json_new(JSON_LIST));
    each_session(session, daemon->match)
        if (session->state == SESSION_ADMITTED) json_add(clients, NULL, describe(session));
    return MHD_HTTP_OK;
}

unsigned control_kick(Daemon *daemon, Call *call) {
    const char *who = call_text(call, "who", ""), *reason = call_text(call, "reason", "");
    if (!who || !who[0] || !reason)
        return call_fail(call, MHD_HTTP_BAD_REQUEST, "expected the string \"who\", and perhaps \"reason\"");
    Session *found = NULL;
    for (Naming naming = 0; !found && naming < NAMING_COUNT; naming++) {
        each_session(session, daemon->match) {
            char text[PROTOCOL_MAX_NAME_BYTES + 1];
            if (session->state != SESSION_ADMITTED || strcmp(name_by(session, naming, text), who) != 0) continue;
            if (found) return call_fail(call, MHD_HTTP_CONFLICT, "several are \"%s\"; give an id or address", who);
            found = session;
        }
    }
    if (!found) return call_fail(call, MHD_HTTP_NOT_FOUND, "no one here has the id, name or address \"%.100s\"", who);
    json_add(call->answer, "kicked", describe(found));
    log_write(&daemon->settings->log, LOG_INFO, "admin: kick %s", who);
    char cut[PROTOCOL_MAX_REASON_BYTES + 1];
    snprintf(cut, sizeof cut, "%s", reason[0] ? reason : "an operator removed the player");
    utf8_repair(cut);
    session_close(found, CLOSE_KICKED, cut);
    return MHD_HTTP_OK;
}

unsigned control_evaluate(Daemon *daemon, Call *call) {
    const char *source = call_text(call, "source", NULL);
    if (!source) return call_fail(call, MHD_HTTP_BAD_REQUEST, "expected the string \"source\"");
    log_write(&daemon->settings->log, LOG_INFO, "admin: lua %.500s", source);
    call->ticket = ++daemon->evaluations;
    sim_input_evaluate(&daemon->match->input, daemon->evaluations, source);
    json_add(call->answer, "output", json_new(JSON_LIST));
    return CALL_GOES_ON;
}

unsigned control_await_result(Daemon *daemon, Call *call) {
    const ScriptsReport *report = &sim_report(daemon->sim)->scripts;
    Json *output = json_member(call->answer, "output");
    int count = (int)json_count(output);
    for (uint32_t i = 0; i < report->console_line_count; i++) {
        const ConsoleLine *line = &report->console_lines[i];
        if (line->request != call->ticket) continue;
        if (line->kind == CONSOLE_ERROR) return call_fail(call, MHD_HTTP_UNPROCESSABLE_CONTENT, "%s", line->text);
        if (line->kind == CONSOLE_RESULT) {
            json_add(call->answer, "result", json_new_text(line->text));
            return MHD_HTTP_OK;
        }
        if (count++ <= MAX_OUTPUT_LINES)
            json_add(output, NULL, json_new_text(count > MAX_OUTPUT_LINES ? "..." : line->text));
    }
    if (clock_now_ns() - call->began < LUA_PATIENCE_SECONDS * UINT64_C(1000000000)) return CALL_GOES_ON;
    return call_fail(call, MHD_HTTP_GATEWAY_TIMEOUT, "no result after %d s; the Lua goes on", LUA_PATIENCE_SECONDS);
}

unsigned control_reload(Daemon *daemon, Call *call) {
    log_write(&daemon->settings->log, LOG_INFO, "admin: reload");
    return control_await_reload(daemon, call);
}

/* The level is read first, since that takes time. Scripts and level then go in together, or neither. */
unsigned control_await_reload(Daemon *daemon, Call *call) {
    /* It would end the waiting handlers of `game.closing`, which does not fire again. */
    if (daemon->drain.stage != DRAIN_NOT_BEGUN)
        return call_fail(call, MHD_HTTP_CONFLICT, "nothing was reloaded: the server is shutting down");
    call->step = call->step || level_watch_begin(daemon->level_watch);
    if (!call->step || !level_watch_has_ended(daemon->level_watch)) return CALL_GOES_ON;
    SimInput *input = &daemon->match->input;
    uint32_t before = input->events.count;
    Error err;
    if (!level_watch_is_good(daemon->level_watch, &err) || !reloader_take_all(daemon->reloader, input, &err)) {
        level_watch_finish(daemon->level_watch, NULL, NULL);
        return call_fail(call, MHD_HTTP_UNPROCESSABLE_CONTENT, "nothing was reloaded: %s", err.text);
    }
    Json *files = json_add(call->answer, "reloaded", json_new(JSON_LIST));
    for (uint32_t i = before; i < input->events.count; i++)
        json_add(files, NULL, json_new_text(input->events.items[i].name));
    level_watch_finish(daemon->level_watch, input, files);
    return MHD_HTTP_OK;
}

unsigned control_drain(Daemon *daemon, Call *call) {
    drain_begin(daemon, "admin");
    json_add(call->answer, "draining", json_new(JSON_TRUE));
    return MHD_HTTP_OK;
}
