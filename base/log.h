/* One line for each event. Control characters are escaped, so that a user's text cannot forge a line. */
#pragma once

#include "base/error.h"

#include <stdio.h>

typedef enum LogLevel { LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERROR } LogLevel;

typedef struct Log {
    FILE *to; /* NULL keeps quiet */
    LogLevel least;
} Log;

/* False if `name` is none of debug, info, warning and error. */
bool log_level_parse(const char *name, LogLevel *level);
/* Cuts the text at 2,000 bytes. */
void log_write(const Log *log, LogLevel level, const char *format, ...) PRINTF_LIKE(3);
