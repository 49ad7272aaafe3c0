#include "server/host/control.h"

#include "base/clock.h"
#include "base/utf8.h"

#include <inttypes.h>
#include <microhttpd.h>
#include <string.h>

enum { LUA_PATIENCE_SECONDS = 30, MAX_OUTPUT_LINES = 1000 };

/* The ways to name a client, from the one that a client can least choose. */
typedef enum Naming { BY_ADDRESS, BY_USER_ID, BY_NAME, NAMING_COUNT } Naming;

static const char *name_by(const Session *session, Naming naming, char text[PROTOCOL_MAX_NAME_BYTES + 1]) {
    if (naming == BY_NAME) return session->name;
    if (naming == BY_ADDRESS) return net_address_format(session->address, text);
    snprintf(text, PROTOCOL_MAX_NAME_BYTES + 1, "%" PRIu64, session->user_id);
    return text;
}

static cJSON *describe(const Session *session) {
    char text[PROTOCOL_MAX_NAME_BYTES + 1];
    cJSON *client = cJSON_CreateObject();
    cJSON_AddStringToObject(client, "userId", name_by(session, BY_USER_ID, text));
    cJSON_AddStringToObject(client, "name", session->name);
    cJSON_AddStringToObject(client, "role", session->role == ROLE_PLAYER ? "player" : "spectator");
    cJSON_AddStringToObject(client, "address", name_by(session, BY_ADDRESS, text));
    cJSON_AddBoolToObject(client, "away", session->away);
    cJSON_AddNumberToObject(client, "pingMs", net_round_trip_ms(session->all->host, session->peer));
    cJSON_AddNumberToObject(client, "seconds",
                            floor((double)(session->all->tick - session->connected_tick) / TICKS_PER_SECOND));
    return client;
}

unsigned control_list(Daemon *daemon, Call *call) {
    cJSON *clients = cJSON_AddArrayToObject(call->answer, "players");
    array_each(const Session, session, &daemon->sessions->by_peer)
        if (session->state == SESSION_ADMITTED) cJSON_AddItemToArray(clients, describe(session));
    return MHD_HTTP_OK;
}

unsigned control_kick(Daemon *daemon, Call *call) {
    const char *who = call_text(call, "who", ""), *reason = call_text(call, "reason", "");
    if (!who || !who[0] || !reason)
        return call_fail(call, MHD_HTTP_BAD_REQUEST, "expected the string \"who\", and perhaps \"reason\"");
    Session *found = NULL;
    for (Naming naming = 0; !found && naming < NAMING_COUNT; naming++) {
        array_each(Session, session, &daemon->sessions->by_peer) {
            char text[PROTOCOL_MAX_NAME_BYTES + 1];
            if (session->state != SESSION_ADMITTED || strcmp(name_by(session, naming, text), who) != 0) continue;
            if (found) return call_fail(call, MHD_HTTP_CONFLICT, "several are \"%s\"; give an id or address", who);
            found = session;
        }
    }
    if (!found) return call_fail(call, MHD_HTTP_NOT_FOUND, "no one here has the id, name or address \"%.100s\"", who);
    cJSON_AddItemToObject(call->answer, "kicked", describe(found));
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
    sim_input_evaluate(&daemon->sessions->input, daemon->evaluations, source);
    cJSON_AddArrayToObject(call->answer, "output");
    return CALL_GOES_ON;
}

unsigned control_await_result(Daemon *daemon, Call *call) {
    const ScriptsReport *report = &sim_report(daemon->sim)->scripts;
    cJSON *output = cJSON_GetObjectItem(call->answer, "output");
    int count = cJSON_GetArraySize(output);
    for (uint32_t i = 0; i < report->console_line_count; i++) {
        const ConsoleLine *line = &report->console_lines[i];
        if (line->request != call->ticket) continue;
        if (line->kind == CONSOLE_ERROR) return call_fail(call, MHD_HTTP_UNPROCESSABLE_CONTENT, "%s", line->text);
        if (line->kind == CONSOLE_RESULT) {
            cJSON_AddStringToObject(call->answer, "result", line->text);
            return MHD_HTTP_OK;
        }
        if (count++ <= MAX_OUTPUT_LINES)
            cJSON_AddItemToArray(output, cJSON_CreateString(count > MAX_OUTPUT_LINES ? "..." : line->text));
    }
    if (clock_now_ns() - call->began < LUA_PATIENCE_SECONDS * UINT64_C(1000000000)) return CALL_GOES_ON;
    return call_fail(call, MHD_HTTP_GATEWAY_TIMEOUT, "no result after %d s; the Lua goes on", LUA_PATIENCE_SECONDS);
}

unsigned control_reload(Daemon *daemon, Call *call) {
    SimInput *input = &daemon->sessions->input;
    uint32_t before = input->events.count;
    Error err;
    log_write(&daemon->settings->log, LOG_INFO, "admin: reload");
    /* It would end the waiting handlers of `game.closing`, which does not fire again. */
    if (daemon->drain.stage != DRAIN_NOT_BEGUN)
        return call_fail(call, MHD_HTTP_CONFLICT, "nothing was reloaded: the server is shutting down");
    if (!reloader_take_all(daemon->reloader, input, &err))
        return call_fail(call, MHD_HTTP_UNPROCESSABLE_CONTENT, "nothing was reloaded: %s", err.text);
    cJSON *files = cJSON_AddArrayToObject(call->answer, "reloaded");
    for (uint32_t i = before; i < input->events.count; i++)
        cJSON_AddItemToArray(files, cJSON_CreateString(input->events.items[i].name));
    return MHD_HTTP_OK;
}

unsigned control_drain(Daemon *daemon, Call *call) {
    drain_begin(daemon, "admin");
    cJSON_AddTrueToObject(call->answer, "draining");
    return MHD_HTTP_OK;
}
