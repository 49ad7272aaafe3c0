/* POST /save. */
#include "server/host/control.h"

#include <microhttpd.h>

/* Begins a save, and returns CALL_GOES_ON. */
unsigned control_save(Daemon *daemon, Call *call) {
    if (!daemon->keeper.saver) return call_fail(call, MHD_HTTP_CONFLICT, "the server has no --save file");
    call->ticket = saver_request(daemon->keeper.saver);
    return CALL_GOES_ON;
}

/* Once that save is on the disk, answers with the file's name as "saved". */
unsigned control_await_save(Daemon *daemon, Call *call) {
    const Saver *saver = daemon->keeper.saver;
    if (saver->ended < call->ticket && daemon->keeper.started) return CALL_GOES_ON;
    if (saver->fault.text[0])
        return call_fail(call, MHD_HTTP_INTERNAL_SERVER_ERROR, "cannot save %s: %s", saver->name, saver->fault.text);
    cJSON_AddStringToObject(call->answer, "saved", saver->name);
    return MHD_HTTP_OK;
}
