#include "server/match/gate.h"

#include "server/data/bans.h"

#include <inttypes.h>

/* More waits for the next tick, so that a heap of answers makes none late. */
enum { ANSWER_BYTES_PER_TICK = 128 << 10, ANSWER_OVERHEAD_BYTES = 256 };

static bool has_lease(const Gate *gate, const Entrant *entrant) {
    return gate->store && entrant->lasting && !entrant->spectator;
}

static Entrant *find_entrant(const Gate *gate, uint32_t id) {
    uint32_t place = map_get(&gate->places, id);
    return place == NO_INDEX ? NULL : gate->entrants.items[place];
}

static void notify(Gate *gate, const Entrant *entrant, NoticeKind kind) {
    array_push(&gate->notices, (GateNotice){kind, entrant->id});
}

static void refuse(Gate *gate, const Entrant *entrant, CloseReason reason, const char *text) {
    if (entrant->stage == ENTRANT_LEAVING) return;
    notify(gate, entrant, NOTICE_REFUSED);
    array_last(&gate->notices).reason = reason;
    error_set(&array_last(&gate->notices).why, "%s", text);
}

/* The cause tells of the database, so it is for the log alone. */
static void refuse_without_data(Gate *gate, const Entrant *entrant, const char *cause) {
    log_write(gate->log, LOG_WARNING, "cannot load the data of user %" PRId64 ": %s", (int64_t)entrant->user_id, cause);
    refuse(gate, entrant, CLOSE_DATA, "your data could not be loaded; try again soon");
}

/* A ban takes effect here at once, whatever the database is doing. */
static void submit(Gate *gate, const DataRequest *request) {
    if (gate->store) store_submit(gate->store, request);
    if (request->kind != DATA_BAN) return;
    Error text;
    ban_explain(request->text, request->number, &text);
    array_each(Entrant *const, entrant, &gate->entrants)
        if ((*entrant)->user_id == request->user_id) refuse(gate, *entrant, CLOSE_BANNED, text.text);
}

static void begin_screening(Gate *gate, Entrant *entrant) {
    bool screens = gate->sim && sim_report(gate->sim)->scripts.screens_joins;
    entrant->stage = screens ? ENTRANT_SCREENING : ENTRANT_CLEARED;
    if (screens)
        sim_input_joining(gate->input, &(JoinRequest){entrant->id, entrant->user_id, entrant->name, entrant->claims,
                                                      entrant->data ? entrant->data : "", entrant->spectator});
}

Entrant *gate_apply(Gate *gate, const Entrant *applicant) {
    Entrant *entrant = memory_copy(applicant, sizeof *entrant);
    entrant->id = ++gate->last_id;
    map_put(&gate->places, entrant->id, gate->entrants.count);
    array_push(&gate->entrants, entrant);
    if (!gate->store || !entrant->lasting) {
        begin_screening(gate, entrant);
        return entrant;
    }
    entrant->stage = ENTRANT_LOADING;
    entrant->deadline = gate->now + store_longest_wait_seconds(gate->store);
    submit(gate, &(DataRequest){entrant->spectator ? DATA_CHECK_BAN : DATA_LOAD, entrant->id, .impatient = true,
                                .user_id = entrant->user_id});
    return entrant;
}

void gate_join(Gate *gate, Entrant *entrant, uint32_t session) {
    sim_input_join(gate->input, session, entrant->user_id, entrant->name);
    sim_input_identify_join(gate->input, has_lease(gate, entrant) ? entrant->id : 0, entrant->data ? entrant->data : "",
                            entrant->claims);
    free(entrant->data);
    entrant->data = NULL;
}

void gate_hand_over(Gate *gate, Entrant *entrant) {
    entrant->stage = ENTRANT_LEAVING;
    if (!has_lease(gate, entrant)) {
        notify(gate, entrant, NOTICE_RELEASED);
        return;
    }
    entrant->deadline = gate->now + store_longest_wait_seconds(gate->store);
    array_push(&gate->releases, entrant->id);
}

void gate_leave(Gate *gate, Entrant *entrant) {
    if (!entrant) return;
    if (has_lease(gate, entrant) && entrant->stage != ENTRANT_LEAVING) array_push(&gate->releases, entrant->id);
    uint32_t place = map_get(&gate->places, entrant->id);
    map_put(&gate->places, array_last(&gate->entrants)->id, place);
    map_remove(&gate->places, entrant->id);
    array_swap_remove(&gate->entrants, place);
    free(entrant->data);
    free(entrant);
}

static void take_entrants_answer(Gate *gate, Entrant *entrant, const DataAnswer *answer) {
    switch (answer->outcome) {
    case DATA_BANNED: refuse(gate, entrant, CLOSE_BANNED, answer->text); break;
    case DATA_WANTED: refuse(gate, entrant, CLOSE_REPLACED, answer->text); break;
    case DATA_LOST: refuse(gate, entrant, CLOSE_DATA, answer->text); break;
    case DATA_FAILED: refuse_without_data(gate, entrant, answer->text); break;
    default:
        if (entrant->stage == ENTRANT_LEAVING) notify(gate, entrant, NOTICE_RELEASED);
        if (entrant->stage != ENTRANT_LOADING) break;
        if (!entrant->spectator) entrant->data = memory_copy_text(answer->text);
        begin_screening(gate, entrant);
        if (entrant->stage == ENTRANT_CLEARED) notify(gate, entrant, NOTICE_CLEARED);
    }
}

static DataAnswer *find_awaited(const Gate *gate, uint32_t id) {
    array_each(DataAnswer, awaited, &gate->awaited)
        if (awaited->id == id) return awaited;
    return NULL;
}

static void take_answer(Gate *gate, DataAnswer answer) {
    Entrant *entrant = find_entrant(gate, answer.id);
    DataAnswer *awaited = answer.of_script ? NULL : find_awaited(gate, answer.id);
    if (answer.of_script)
        sim_input_data_answer(gate->input, &answer);
    else if (entrant)
        take_entrants_answer(gate, entrant, &answer);
    if (awaited && !awaited->text)
        *awaited = answer;
    else
        free(answer.text);
}

void gate_receive(Gate *gate, double now) {
    gate->now = now;
    if (!gate->store) return;
    DataAnswer answer;
    for (size_t bytes = 0; bytes < ANSWER_BYTES_PER_TICK && store_take(gate->store, &answer);) {
        bytes += strlen(answer.text) + ANSWER_OVERHEAD_BYTES;
        take_answer(gate, answer);
    }
    if (sim_world(gate->sim)->tick % TICKS_PER_SECOND) return;
    array_each(Entrant *const, each, &gate->entrants) {
        if (now < (*each)->deadline) continue;
        if ((*each)->stage == ENTRANT_LOADING) refuse_without_data(gate, *each, "it did not come free in time");
        /* The next server waits for the lease in any case. */
        if ((*each)->stage == ENTRANT_LEAVING) notify(gate, *each, NOTICE_RELEASED);
    }
}

void gate_send(Gate *gate) {
    const ScriptsReport *report = &sim_report(gate->sim)->scripts;

    for (uint32_t i = 0; i < report->data_request_count; i++) submit(gate, &report->data_requests[i]);
    array_each(const uint32_t, lease, &gate->releases)
        submit(gate, &(DataRequest){DATA_RELEASE, *lease, .lease = *lease});
    gate->releases.count = 0;
    for (const JoinVerdict *verdict = report->verdicts; verdict && verdict < report->verdicts + report->verdict_count;
         verdict++) {
        Entrant *entrant = find_entrant(gate, verdict->request);
        if (!entrant) continue;
        entrant->stage = ENTRANT_CLEARED;
        verdict->refusal ? refuse(gate, entrant, CLOSE_REFUSED, verdict->refusal)
                         : notify(gate, entrant, NOTICE_CLEARED);
    }
}

bool gate_take_notice(Gate *gate, GateNotice *notice) {
    while (gate->notices_taken < gate->notices.count) {
        *notice = gate->notices.items[gate->notices_taken++];
        const Entrant *entrant = find_entrant(gate, notice->id);
        if (entrant) return notice->owner = entrant->owner, true;
    }
    gate->notices.count = gate->notices_taken = 0;
    return false;
}

bool gate_is_idle(const Gate *gate) { return !gate->releases.count && !store_status(gate->store).pending; }

uint32_t gate_ask(Gate *gate, DataRequest request) {
    request.id = ++gate->last_id;
    array_push(&gate->awaited, (DataAnswer){.id = request.id});
    submit(gate, &request);
    return request.id;
}

bool gate_take_answer(Gate *gate, uint32_t id, DataAnswer *answer) {
    DataAnswer *awaited = find_awaited(gate, id);
    if (!awaited || !awaited->text) return false;
    *answer = *awaited;
    *awaited = array_pop(&gate->awaited);
    return true;
}

void gate_forget(Gate *gate, uint32_t id) {
    DataAnswer *awaited = find_awaited(gate, id);
    if (!awaited) return;
    free(awaited->text);
    *awaited = array_pop(&gate->awaited);
}

void gate_free(Gate *gate) {
    while (gate->entrants.count) gate_leave(gate, array_last(&gate->entrants));
    array_each(DataAnswer, awaited, &gate->awaited) free(awaited->text);
    array_free(&gate->awaited);
    array_free(&gate->entrants);
    map_free(&gate->places);
    array_free(&gate->notices);
    array_free(&gate->releases);
}
