/* One request to the admin address, and its answer. */
#pragma once

#include "base/error.h"
#include "base/json/writer.h"
#include "server/daemon/costs/costs.h"

#include <stdint.h>
#include <stdio.h>

enum { CALL_GOES_ON = 0 };

typedef struct Call {
    Json *arguments; /* an object: the query of a GET, or the body of a POST */
    bool has_token;  /* the right one, which an open route does not need */
    FILE *text;      /* the answer of an open route, or of one that has asked for it */
    char *body;      /* what that has written */
    size_t size;
    Json *answer;                 /* that of any other, an object */
    uint64_t began, ticket, step; /* the last two are the route's own, as is the next */
    Costs costs;
} Call;

/* False, having failed the call, if memory has run out. */
bool call_open_text(Call *call);
void call_free(Call *call);
/* Makes that the answer's "error", and returns `status`. */
unsigned call_fail(Call *call, unsigned status, const char *format, ...) PRINTF_LIKE(3);
/* `fallback` if it is absent, and NULL if it is no string. */
const char *call_text(const Call *call, const char *name, const char *fallback);
