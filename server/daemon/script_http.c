#include "server/daemon/script_http.h"

#include "base/clock.h"
#include "server/daemon/http_hosts.h"

#include <string.h>

bool script_http_start(ScriptHttp *http, const Settings *settings, Error *err) {
    *http = (ScriptHttp){settings, settings->http_hosts[0] ? http_client_create(err) : NULL};
    return http->client || !settings->http_hosts[0];
}

void script_http_stop(ScriptHttp *http) { http_client_destroy(http->client); }
uint32_t script_http_pending(const ScriptHttp *http) { return http->client ? http_client_pending(http->client) : 0; }

/* Without the URL, whose path or query may hold a secret. */
static void warn(ScriptHttp *http, const char *what, const char *why) {
    if (clock_now_ns() < http->quiet_until) return;
    http->quiet_until = clock_now_ns() + 1000000000;
    log_write(&http->settings->log, LOG_WARNING, "a script's HTTP request %s: %s", what, why);
}

void script_http_receive(ScriptHttp *http, SimInput *input) {
    for (HttpResponse response; http->client && http_client_take(http->client, &response);) {
        sim_input_http_response(input, response.request, response.status, response.headers, response.body,
                                response.size);
        http->answered += response.status != 0;
        http->failed += response.status == 0;
        if (!response.status) warn(http, "failed", response.body);
    }
}

void script_http_send(ScriptHttp *http, const ScriptsReport *report, SimInput *input) {
    for (uint32_t i = 0; i < report->http_request_count; i++) {
        const HttpRequest *request = &report->http_requests[i];
        Error err;
        if (http_hosts_allow(http->settings->http_hosts, request->url, &err)) {
            http_client_send(http->client, request);
            continue;
        }
        http->refused++;
        warn(http, "was refused", err.text);
        sim_input_http_response(input, request->id, 0, "", err.text, (uint32_t)strlen(err.text));
    }
}
