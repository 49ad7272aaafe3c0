#include "server/daemon/agones.h"

#include "base/clock.h"
#include "base/flags.h"
#include "server/daemon/http_client.h"

#include "base/json/writer.h"
#include <string.h>

#define MILLISECOND UINT64_C(1000000)

enum { FIRST_RETRY_MS = 100, LAST_RETRY_MS = 1000 };
/* A /ready that was given up too soon may have arrived, and a second would undo an allocation. */
enum { TIMEOUT_SECONDS = 2, READY_TIMEOUT_SECONDS = 30 };

typedef enum CallKind { READY, HEALTH, COUNT, WATCH, SHUTDOWN, CALL_KINDS } CallKind;

static const struct {
    const char *method, *path;
    uint64_t rest_ms; /* after a success */
} calls[CALL_KINDS] = {
    [READY] = {"POST", "/ready"},
    [HEALTH] = {"POST", "/health", 1000},
    [COUNT] = {"PATCH", "/v1beta1/counters/players", 250},
    [WATCH] = {"GET", "/gameserver", 200},
    [SHUTDOWN] = {"POST", "/shutdown"},
};

/* Of each kind one request is under way at a time, so that counts arrive in order. */
typedef struct CallState {
    bool under_way;
    bool done; /* the last request succeeded */
    uint64_t due, retry_ms;
} CallState;

struct Agones {
    const Log *log;
    HttpClient *client;
    int64_t port;
    CallState states[CALL_KINDS];
    uint32_t players_sent;
    bool allocated;
};

bool agones_create(Agones **agones, const Log *log, Error *err) {
    const char *port = getenv("AGONES_SDK_HTTP_PORT");
    if (!port || !port[0]) return true;
    Agones made = {log};
    if (!flag_assign(&(Flag){.type = FLAG_INTEGER, .value = &made.port, .low = 1, .high = 65535}, port, err))
        return fail_in(err, "AGONES_SDK_HTTP_PORT: ");
    made.client = http_client_create(err);
    if (made.client) *agones = memory_copy(&made, sizeof made);
    return made.client != NULL;
}

void agones_destroy(Agones *agones) {
    if (agones) http_client_destroy(agones->client);
    free(agones);
}

typedef Array(const char *) Pairs;

static Pairs pairs_of(const Json *object) {
    Pairs pairs = {0};
    for (const Json *item = json_is(object, JSON_OBJECT) ? object->child : NULL; item; item = item->next) {
        if (!json_is(item, JSON_STRING)) continue;
        array_push(&pairs, item->key);
        array_push(&pairs, item->text);
    }
    return pairs;
}

static void read_game_server(Agones *agones, const char *json, SimInput *input) {
    Json *server = json_parse(json, NULL);
    const char *state = json_text(json_member(json_member(server, "status"), "state"));
    if (state && strcmp(state, "Allocated") == 0) {
        const Json *meta = json_member(server, "object_meta");
        Pairs labels = pairs_of(json_member(meta, "labels"));
        Pairs annotations = pairs_of(json_member(meta, "annotations"));
        sim_input_allocated(input, labels.items, labels.count / 2, annotations.items, annotations.count / 2);
        array_free(&labels);
        array_free(&annotations);
        agones->allocated = true;
        log_write(agones->log, LOG_INFO, "Agones: allocated");
    }
    json_free(server);
}

static void note_response(Agones *agones, const HttpResponse *response, SimInput *input) {
    CallState *call = &agones->states[response->request];
    const char *path = calls[response->request].path;
    bool good = response->status / 100 == 2;
    char status[32] = "";
    if (response->status) snprintf(status, sizeof status, "status %u: ", response->status);
    if (!good && !call->retry_ms)
        log_write(agones->log, LOG_WARNING, "Agones: %s failed, and is tried again: %s%.300s", path, status,
                  response->body);
    if (good && (call->retry_ms || !calls[response->request].rest_ms))
        log_write(agones->log, LOG_INFO, "Agones: %s succeeded", path);
    if (good && response->request == WATCH) read_game_server(agones, response->body, input);
    uint64_t retry_ms = good ? 0 : call->retry_ms ? 2 * call->retry_ms : FIRST_RETRY_MS;
    if (retry_ms > LAST_RETRY_MS) retry_ms = LAST_RETRY_MS;
    uint64_t wait_ms = good ? calls[response->request].rest_ms : retry_ms;
    *call = (CallState){false, good, clock_now_ns() + wait_ms * MILLISECOND, retry_ms};
}

/* False if it is not yet time. */
static bool send_call(Agones *agones, CallKind kind, const char *body) {
    CallState *call = &agones->states[kind];
    if (call->under_way || clock_now_ns() < call->due) return false;
    char url[96];
    snprintf(url, sizeof url, "http://localhost:%d%s", (int)agones->port, calls[kind].path);
    http_client_send(agones->client,
                     &(HttpRequest){kind, NULL, calls[kind].method, url, "Content-Type: application/json", body,
                                    (uint32_t)strlen(body), kind == READY ? READY_TIMEOUT_SECONDS : TIMEOUT_SECONDS});
    call->under_way = true;
    return true;
}

void agones_update(Agones *agones, AgonesState state, SimInput *input) {
    if (!agones) return;
    const CallState *states = agones->states;
    for (HttpResponse response; http_client_take(agones->client, &response);) note_response(agones, &response, input);
    if (state.over) {
        /* A /ready that is still under way must not arrive after it. */
        if (!states[SHUTDOWN].done && !states[READY].under_way) send_call(agones, SHUTDOWN, "{}");
        return;
    }
    /* Once only: another would take an allocated server from its players. */
    if (!states[READY].done && state.healthy && !state.draining) send_call(agones, READY, "{}");
    if (state.healthy) send_call(agones, HEALTH, "{}");
    if (states[READY].done && !agones->allocated) send_call(agones, WATCH, "");
    if (states[COUNT].done && agones->players_sent == state.players) return;
    char body[64];
    snprintf(body, sizeof body, "{\"count\": \"%u\", \"capacity\": \"%u\"}", state.players, state.max_players);
    if (send_call(agones, COUNT, body)) agones->players_sent = state.players;
}

bool agones_awaits_allocation(const Agones *agones) { return agones && !agones->allocated; }

bool agones_knows_of_end(const Agones *agones) { return !agones || agones->states[SHUTDOWN].done; }
