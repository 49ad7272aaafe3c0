#pragma once

#include "base/error.h"

#include <stdint.h>

/* As a request has it: 0 for more than a hundred years, which is for ever. `seconds` is above 0. */
int64_t ban_span_ms(double seconds);

/* What a banned user is told. `ms_left` is 0 for a ban without end. */
void ban_explain(const char *reason, int64_t ms_left, Error *text);
