/* POST /save. */
#include "server/daemon/admin/control.h"

#include <microhttpd.h>

/* Begins a save, and returns CALL_GOES_ON. */
unsigned control_save(Daemon *daemon, Call *call) {
    if (!daemon->storage.saver) return call_fail(call, MHD_HTTP_CONFLICT, "the server has no --save file");
    call->ticket = saver_request(daemon->storage.saver);
    return CALL_GOES_ON;
}

/* Once that save is on the disk, answers with the file's name as "saved". */
unsigned control_await_save(Daemon *daemon, Call *call) {
    const Saver *saver = daemon->storage.saver;
    if (saver->ended < call->ticket && daemon->storage.started) return CALL_GOES_ON;
    if (saver->fault.text[0])
        return call_fail(call, MHD_HTTP_INTERNAL_SERVER_ERROR, "cannot save %s: %s", saver->name, saver->fault.text);
    json_add(call->answer, "saved", json_new_text(saver->name));
    return MHD_HTTP_OK;
}
