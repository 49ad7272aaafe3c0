#include "server/host/agones.h"

#include "base/clock.h"
#include "base/flags.h"
#include "server/host/http_client.h"

#include <string.h>

#define MILLISECOND UINT64_C(1000000)

enum { FIRST_RETRY_MS = 100, LAST_RETRY_MS = 1000 };
/* A /ready that was given up too soon may have arrived, and a second would undo an allocation. */
enum { TIMEOUT_SECONDS = 2, READY_TIMEOUT_SECONDS = 30 };

typedef enum ErrandKind { READY, HEALTH, COUNT, SHUTDOWN, ERRAND_KINDS } ErrandKind;

static const struct {
    const char *method, *path;
    uint64_t rest_ms; /* after a success */
} calls[ERRAND_KINDS] = {
    [READY] = {"POST", "/ready"},
    [HEALTH] = {"POST", "/health", 1000},
    [COUNT] = {"PATCH", "/v1beta1/counters/players", 250},
    [SHUTDOWN] = {"POST", "/shutdown"},
};

/* Of each kind one request is under way at a time, so that counts arrive in order. */
typedef struct Errand {
    bool under_way;
    bool done; /* the last request succeeded */
    uint64_t due, retry_ms;
} Errand;

struct Agones {
    const Log *log;
    HttpClient *client;
    int64_t port;
    Errand errands[ERRAND_KINDS];
    uint32_t players_sent;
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

static void note_response(Agones *agones, const HttpResponse *response) {
    Errand *errand = &agones->errands[response->request];
    const char *path = calls[response->request].path;
    bool good = response->status / 100 == 2;
    char status[32] = "";
    if (response->status) snprintf(status, sizeof status, "status %u: ", response->status);
    if (!good && !errand->retry_ms)
        log_write(agones->log, LOG_WARNING, "Agones: %s failed, and is tried again: %s%.300s", path, status,
                  response->body);
    if (good && (errand->retry_ms || !calls[response->request].rest_ms))
        log_write(agones->log, LOG_INFO, "Agones: %s succeeded", path);
    uint64_t retry_ms = good ? 0 : errand->retry_ms ? 2 * errand->retry_ms : FIRST_RETRY_MS;
    if (retry_ms > LAST_RETRY_MS) retry_ms = LAST_RETRY_MS;
    uint64_t wait_ms = good ? calls[response->request].rest_ms : retry_ms;
    *errand = (Errand){false, good, clock_now_ns() + wait_ms * MILLISECOND, retry_ms};
}

/* False if it is not yet time. */
static bool send_errand(Agones *agones, ErrandKind kind, const char *body) {
    Errand *errand = &agones->errands[kind];
    if (errand->under_way || clock_now_ns() < errand->due) return false;
    char url[96];
    snprintf(url, sizeof url, "http://localhost:%d%s", (int)agones->port, calls[kind].path);
    http_client_send(agones->client,
                     &(HttpRequest){kind, NULL, calls[kind].method, url, "Content-Type: application/json", body,
                                    (uint32_t)strlen(body), kind == READY ? READY_TIMEOUT_SECONDS : TIMEOUT_SECONDS});
    errand->under_way = true;
    return true;
}

void agones_update(Agones *agones, AgonesState state) {
    if (!agones) return;
    const Errand *errands = agones->errands;
    for (HttpResponse response; http_client_take(agones->client, &response);) note_response(agones, &response);
    if (state.over) {
        /* A /ready that is still under way must not arrive after it. */
        if (!errands[SHUTDOWN].done && !errands[READY].under_way) send_errand(agones, SHUTDOWN, "{}");
        return;
    }
    /* Once only: another would take an allocated server from its players. */
    if (!errands[READY].done && state.healthy && !state.draining) send_errand(agones, READY, "{}");
    if (state.healthy) send_errand(agones, HEALTH, "{}");
    if (errands[COUNT].done && agones->players_sent == state.players) return;
    char body[64];
    snprintf(body, sizeof body, "{\"count\": \"%u\", \"capacity\": \"%u\"}", state.players, state.max_players);
    if (send_errand(agones, COUNT, body)) agones->players_sent = state.players;
}

bool agones_knows_of_end(const Agones *agones) { return !agones || agones->errands[SHUTDOWN].done; }
