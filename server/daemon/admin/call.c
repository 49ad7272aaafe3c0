#include "server/daemon/admin/call.h"

#include <stdarg.h>

static void drop_text(Call *call) {
    if (call->text) fclose(call->text);
    free(call->body);
    call->text = NULL, call->body = NULL;
}

unsigned call_fail(Call *call, unsigned status, const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    drop_text(call);
    json_add(call->answer, "error", json_new_text(text));
    return status;
}

const char *call_text(const Call *call, const char *name, const char *fallback) {
    const Json *item = json_member(call->arguments, name);
    return item ? json_text(item) : fallback;
}

bool call_open_text(Call *call) {
    call->text = open_memstream(&call->body, &call->size);
    if (!call->text) call_fail(call, 0, "out of memory");
    return call->text;
}

void call_free(Call *call) {
    drop_text(call);
    json_free(call->arguments);
    json_free(call->answer);
    costs_free(&call->costs);
}
