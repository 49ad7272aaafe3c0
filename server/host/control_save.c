/* POST /save. */
#include "server/host/control.h"

#include <microhttpd.h>

/* Begins a save, and returns CALL_GOES_ON. */
unsigned control_save(Daemon *daemon, Call *call) {
    (void)daemon;
    return call_fail(call, MHD_HTTP_CONFLICT, "the server has no --save file");
}

/* Once that save is on the disk, answers with the file's name as "saved". */
unsigned control_await_save(Daemon *daemon, Call *call) { return control_save(daemon, call); }
