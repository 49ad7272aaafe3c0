#include "base/log.h"

#include <stdarg.h>
#include <string.h>
#include <time.h>

enum { MAX_TEXT_BYTES = 2000 };

static const char *const level_names[] = {"debug", "info", "warning", "error"};

bool log_level_parse(const char *name, LogLevel *level) {
    for (*level = LOG_DEBUG; *level <= LOG_ERROR; ++*level)
        if (strcmp(name, level_names[*level]) == 0) return true;
    return false;
}

void log_write(const Log *log, LogLevel level, const char *format, ...) {
    if (!log->to || level < log->least) return;
    char text[MAX_TEXT_BYTES + 1], line[4 * MAX_TEXT_BYTES + 64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    struct timespec now;
    timespec_get(&now, TIME_UTC);
    size_t length = strftime(line, 32, "%Y-%m-%dT%H:%M:%S", gmtime(&now.tv_sec));
    length += (size_t)snprintf(line + length, 32, ".%03dZ %s ", (int)(now.tv_nsec / 1000000), level_names[level]);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c < ' ' || *c == 0x7f)
            length += (size_t)snprintf(line + length, 5, "\\x%02x", *c);
        else
            line[length++] = (char)*c;
    }
    line[length++] = '\n';
    fwrite(line, 1, length, log->to);
}
