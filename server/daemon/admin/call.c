#include "server/daemon/admin/call.h"

#include <stdarg.h>

unsigned call_fail(Call *call, unsigned status, const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    json_add(call->answer, "error", json_new_text(text));
    return status;
}

const char *call_text(const Call *call, const char *name, const char *fallback) {
    const Json *item = json_member(call->arguments, name);
    return item ? json_text(item) : fallback;
}
