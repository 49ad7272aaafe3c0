/* What the admin address answers. */
#pragma once

#include "server/host/daemon.h"

#include <cjson/cJSON.h>

enum { CALL_GOES_ON = 0 };

/* One request and its answer. */
typedef struct Call {
    cJSON *arguments;       /* an object: the query of a GET, or the body of a POST */
    FILE *text;             /* the answer of an open route */
    cJSON *answer;          /* that of a guarded one, an object */
    uint64_t began, ticket; /* the second is the route's own */
} Call;

/* Returns the HTTP status, or CALL_GOES_ON. */
typedef unsigned (*CallStep)(Daemon *daemon, Call *call);

typedef struct Route {
    const char *method, *path;
    const char *open_type; /* the content type of a route that needs no token; NULL for a guarded one */
    CallStep begin;
    CallStep go_on; /* after each tick, while the call goes on */
} Route;

/* Ends with a NULL path. */
extern const Route routes[];

/* Makes that the answer's "error", and returns `status`. */
unsigned call_fail(Call *call, unsigned status, const char *format, ...) PRINTF_LIKE(3);
/* `fallback` if it is absent, and NULL if it is no string. */
const char *call_text(const Call *call, const char *name, const char *fallback);
