/* The routes for players' data and bans. A call's ticket is the id of its request of the store. */
#include "base/clock.h"
#include "base/utf8.h"
#include "server/daemon/admin/control.h"
#include "server/data/bans.h"
#include "server/data/schema.h"

#include <errno.h>
#include <inttypes.h>
#include <microhttpd.h>
#include <unistd.h>

/* A string too, since JavaScript would round a number. */
static bool read_user_id(const Call *call, uint64_t *user_id) {
    const Json *item = json_member(call->arguments, "userId");
    const char *text = json_text(item);
    char *end = NULL;
    errno = 0;
    *user_id = (uint64_t)(text ? strtoll(text, &end, 10) : item ? item->integer : 0);
    return text ? end > text && !*end && !errno : item && item->is_integer;
}

/* `action` is for the log, and NULL for what only reads. */
static unsigned ask_about_user(Daemon *daemon, Call *call, DataRequest request, const char *action) {
    if (!read_user_id(call, &request.user_id))
        return call_fail(call, MHD_HTTP_BAD_REQUEST, "expected a \"userId\", which is a whole number of 64 bits");
    if (action)
        log_write(&daemon->settings->log, LOG_INFO, "admin: %s user %" PRId64, action, (int64_t)request.user_id);
    call->ticket = gate_ask(&daemon->match->gate, request);
    return CALL_GOES_ON;
}

/* MHD_HTTP_OK once it has come, and then the caller frees `text`. */
static unsigned await_answer(Daemon *daemon, Call *call, char **text) {
    Gate *gate = &daemon->match->gate;
    DataAnswer answer;
    if (gate_take_answer(gate, (uint32_t)call->ticket, &answer)) {
        if (answer.outcome == DATA_DONE) return *text = answer.text, MHD_HTTP_OK;
        call_fail(call, 0, "%s: %s", data_location_name(daemon->settings->data), answer.text);
        free(answer.text);
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    }
    if ((double)(clock_now_ns() - call->began) * 1e-9 < store_longest_wait_seconds(daemon->store)) return CALL_GOES_ON;
    gate_forget(gate, (uint32_t)call->ticket);
    return call_fail(call, MHD_HTTP_GATEWAY_TIMEOUT,
                     "the database has not answered; a change may still be made when it does");
}

unsigned control_await_data(Daemon *daemon, Call *call) {
    char *text = NULL;
    unsigned status = await_answer(daemon, call, &text);
    Json *result = text ? json_parse(text, NULL) : NULL;
    if (result) json_add(call->answer, "result", result);
    free(text);
    return status;
}

unsigned control_read_data(Daemon *daemon, Call *call) {
    return ask_about_user(daemon, call, (DataRequest){DATA_READ, .impatient = true}, NULL);
}

unsigned control_export_data(Daemon *daemon, Call *call) {
    return ask_about_user(daemon, call, (DataRequest){DATA_EXPORT, .impatient = true}, "export");
}

/* ---- Changes take the user's lease first, as another server would. Whoever is playing on it is dropped. ---- */

static bool read_data(const Call *call, Arena *memory, DataValue *value, Error *err) {
    const Json *data = json_member(call->arguments, "data");
    return (data || fail(err, "expected an object")) && data_from_json(data, memory, value, err) &&
           data_check_table(*value, err);
}

unsigned control_write_data(Daemon *daemon, Call *call) {
    Arena memory = {0};
    Error err;
    bool good = read_data(call, &memory, &(DataValue){0}, &err);
    arena_free(&memory);
    return good ? ask_about_user(daemon, call, (DataRequest){DATA_SEIZE, .impatient = true}, "write the data of")
                : call_fail(call, MHD_HTTP_BAD_REQUEST, "data: %s", err.text);
}

unsigned control_erase_data(Daemon *daemon, Call *call) {
    return ask_about_user(daemon, call, (DataRequest){DATA_SEIZE, .impatient = true}, "erase");
}

static unsigned change_under_lease(Daemon *daemon, Call *call, bool erases) {
    if (call->step) return control_await_data(daemon, call);
    Gate *gate = &daemon->match->gate;
    char *text = NULL;
    unsigned status = await_answer(daemon, call, &text);
    free(text);
    if (status == CALL_GOES_ON) return status;
    DataWrite write = {(uint32_t)call->ticket};
    Arena memory = {0};
    if (status == MHD_HTTP_OK && (erases || read_data(call, &memory, &write.value, NULL))) {
        call->ticket = gate_ask(gate, erases ? (DataRequest){DATA_ERASE, .lease = write.lease}
                                             : (DataRequest){DATA_SAVE, .write_count = 1, .writes = &write});
        call->step++;
        status = CALL_GOES_ON;
    }
    arena_free(&memory);
    store_submit(daemon->store, &(DataRequest){DATA_RELEASE, .lease = write.lease});
    return status;
}

unsigned control_await_write(Daemon *daemon, Call *call) { return change_under_lease(daemon, call, false); }
unsigned control_await_erasure(Daemon *daemon, Call *call) { return change_under_lease(daemon, call, true); }

/* ---- Bans ---- */

unsigned control_ban(Daemon *daemon, Call *call) {
    const Json *span = json_member(call->arguments, "seconds");
    const char *reason = call_text(call, "reason", "");
    double seconds = INFINITY;
    if (!reason || (span && !(json_as_number(span, &seconds) && seconds > 0)))
        return call_fail(call, MHD_HTTP_BAD_REQUEST, "\"seconds\" is a number above 0, and \"reason\" a string");
    char cut[DATA_MAX_REASON_BYTES + 1];
    snprintf(cut, sizeof cut, "%s", reason);
    utf8_repair(cut);
    return ask_about_user(daemon, call, (DataRequest){DATA_BAN, .number = ban_span_ms(seconds), .text = cut}, "ban");
}

unsigned control_unban(Daemon *daemon, Call *call) {
    return ask_about_user(daemon, call, (DataRequest){DATA_UNBAN}, "unban");
}

unsigned control_list_bans(Daemon *daemon, Call *call) {
    call->ticket = gate_ask(&daemon->match->gate, (DataRequest){DATA_LIST_BANS, .impatient = true});
    return CALL_GOES_ON;
}

/* ---- Backups ---- */

unsigned control_back_up(Daemon *daemon, Call *call) {
    const char *path = call_text(call, "file", NULL), *location = daemon->settings->data;
    Error err;
    if (!path || !path[0]) return call_fail(call, MHD_HTTP_BAD_REQUEST, "expected the string \"file\"");
    if (daemon->backup) return call_fail(call, MHD_HTTP_CONFLICT, "another backup is being made");
    if (!data_is_postgres(location) && access(location, F_OK) != 0)
        return call_fail(call, MHD_HTTP_CONFLICT, "nothing has been stored yet, so there is no %s", location);
    log_write(&daemon->settings->log, LOG_INFO, "admin: back up to %.500s", path);
    daemon->backup = backup_begin(location, path, &err);
    return daemon->backup ? CALL_GOES_ON : call_fail(call, MHD_HTTP_CONFLICT, "cannot write %s: %s", path, err.text);
}

unsigned control_await_backup(Daemon *daemon, Call *call) {
    if (!backup_has_ended(daemon->backup)) return CALL_GOES_ON;
    const char *path = call_text(call, "file", NULL);
    Error err;
    bool whole = backup_finish(daemon->backup, &err);
    daemon->backup = NULL;
    if (!whole) return call_fail(call, MHD_HTTP_INTERNAL_SERVER_ERROR, "cannot back up to %s: %s", path, err.text);
    json_add(call->answer, "saved", json_new_text(path));
    return MHD_HTTP_OK;
}
