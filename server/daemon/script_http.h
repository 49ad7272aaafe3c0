/* Carries scripts' HTTP requests out, and their responses into the input. */
#pragma once

#include "server/daemon/http_client.h"
#include "server/daemon/settings.h"
#include "server/sim/input.h"

typedef struct ScriptHttp {
    const Settings *settings;
    HttpClient *client; /* NULL while no host is listed */
    uint64_t answered, failed, refused;
    uint64_t quiet_until; /* the log gets one failure a second */
} ScriptHttp;

bool script_http_start(ScriptHttp *http, const Settings *settings, Error *err);
void script_http_stop(ScriptHttp *http);
/* Before each tick. */
void script_http_receive(ScriptHttp *http, SimInput *input);
/* After it. A request that may not be made gets its response in `input` at once. */
void script_http_send(ScriptHttp *http, const ScriptsReport *report, SimInput *input);
uint32_t script_http_pending(const ScriptHttp *http);
