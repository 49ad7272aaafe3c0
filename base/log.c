#include "base/log.h"

#include "base/array.h"
#include "base/json/writer.h"
#include "base/utf8.h"

#include <stdarg.h>
#include <string.h>
#include <time.h>

enum { MAX_TEXT_BYTES = 10000 };

typedef Array(char) Line;

static const char *const level_names[] = {"debug", "info", "warning", "error"};

bool log_level_parse(const char *name, LogLevel *level) {
    for (*level = LOG_DEBUG; *level <= LOG_ERROR; ++*level)
        if (strcmp(name, level_names[*level]) == 0) return true;
    return false;
}

static void put_bytes(Line *line, const char *bytes, size_t count) {
    array_reserve(line, line->count + (uint32_t)count);
    memcpy(line->items + line->count, bytes, count);
    line->count += (uint32_t)count;
}

static void put(Line *line, const char *text) { put_bytes(line, text, strlen(text)); }

/* The code of a control character or line separator of `size` bytes, or else 0. */
static unsigned control_code(const char *text, size_t size) {
    const unsigned char *byte = (const unsigned char *)text;
    if (size == 1) return byte[0] < ' ' || byte[0] == 0x7f ? byte[0] : 0;
    if (size == 2) return byte[0] == 0xc2 && byte[1] < 0xa0 ? byte[1] : 0;
    return byte[0] == 0xe2 && byte[1] == 0x80 && (byte[2] | 1) == 0xa9 ? 0x2000 + byte[2] - 0x80 : 0;
}

static void put_escaped(Line *line, const char *text, bool json) {
    for (size_t size; *text; text += size ? size : 1) {
        size = utf8_character_bytes(text);
        unsigned code = size ? control_code(text, size) : 0;
        char escape[16];
        if (!size) {
            put(line, "?");
        } else if (json ? code || json_must_escape((unsigned char)*text) : code && size > 1) {
            put(line, json_escape(code ? code : (unsigned char)*text, escape));
        } else if (code && code != '\t') {
            snprintf(escape, sizeof escape, "\\x%02x", code);
            put(line, escape);
        } else {
            put_bytes(line, text, size);
        }
    }
}

static void put_field(Line *line, LogField field) {
    char text[96];
    snprintf(text, sizeof text, field.text ? ",\"%s\":\"" : ",\"%s\":", field.name);
    put(line, text);
    if (field.text) put_escaped(line, field.text, true);
    snprintf(text, sizeof text, "%.15g", field.number);
    put(line, field.text ? "\"" : text);
}

char *log_format(bool json, LogLevel level, const LogField *fields, const char *text) {
    char date[32], start[96];
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &(struct tm){0}));
    snprintf(start, sizeof start, json ? "{\"time\":\"%s.%03dZ\",\"level\":\"%s\"" : "%s.%03dZ %s ", date,
             (int)(now.tv_nsec / 1000000), level_names[level]);
    Line line = {0};
    put(&line, start);
    if (json) {
        put_field(&line, (LogField){"message", text});
        for (; fields && fields->name; fields++) put_field(&line, *fields);
    } else {
        put_escaped(&line, text, false);
    }
    put(&line, json ? "}\n" : "\n");
    array_push(&line, 0);
    return line.items;
}

static void write_line(const Log *log, LogLevel level, const LogField *fields, const char *format, va_list arguments) {
    if (!log->to || level < log->least) return;
    char text[MAX_TEXT_BYTES + 1];
    vsnprintf(text, sizeof text, format, arguments);
    char *line = log_format(log->json, level, fields, text);
    fputs(line, log->to);
    free(line);
}

void log_write(const Log *log, LogLevel level, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line(log, level, NULL, format, arguments);
    va_end(arguments);
}

void log_write_fields(const Log *log, LogLevel level, const LogField *fields, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line(log, level, fields, format, arguments);
    va_end(arguments);
}
