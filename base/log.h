/* One line for each event, as text or JSON. A user's text cannot forge a line, or steer a terminal. */
#pragma once

#include "base/error.h"

#include <stdio.h>

typedef enum LogLevel { LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERROR } LogLevel;

typedef struct Log {
    FILE *to; /* NULL keeps quiet */
    LogLevel least;
    bool json;
} Log;

/* A key of its own in JSON. The text format leaves it out, so the message says the same in words. */
typedef struct LogField {
    const char *name;
    const char *text; /* NULL for the number */
    double number;
} LogField;

/* False if `name` is none of debug, info, warning and error. */
bool log_level_parse(const char *name, LogLevel *level);
/* The line for `text`, with its newline. The caller frees it. `fields` may be NULL. */
char *log_format(bool json, LogLevel level, const LogField *fields, const char *text);
/* Cuts the message at 10,000 bytes. */
void log_write(const Log *log, LogLevel level, const char *format, ...) PRINTF_LIKE(3);
/* `fields` ends with a NULL name. */
void log_write_fields(const Log *log, LogLevel level, const LogField *fields, const char *format, ...) PRINTF_LIKE(4);
