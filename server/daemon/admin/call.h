/* One request to the admin address, and its answer. */
#pragma once

#include "base/error.h"

#include "base/json/writer.h"
#include <stdint.h>
#include <stdio.h>

enum { CALL_GOES_ON = 0 };

typedef struct Call {
    Json *arguments;              /* an object: the query of a GET, or the body of a POST */
    FILE *text;                   /* the answer of an open route */
    Json *answer;                 /* that of a guarded one, an object */
    uint64_t began, ticket, step; /* the last two are the route's own */
} Call;

/* Makes that the answer's "error", and returns `status`. */
unsigned call_fail(Call *call, unsigned status, const char *format, ...) PRINTF_LIKE(3);
/* `fallback` if it is absent, and NULL if it is no string. */
const char *call_text(const Call *call, const char *name, const char *fallback);
