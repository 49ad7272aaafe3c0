#include "server/data/store.h"

#include "base/clock.h"
#include "base/thread.h"
#include "server/data/link.h"
#include "server/data/queue.h"
#include "server/data/schema.h"

enum {
    MAX_BATCH = 64,
    MAX_ANSWER_BYTES = 16 << 20, /* while more waits to be taken, no request is begun */
    /* These are within one lease. A holder must connect again well within the quarter that users.c gives it. */
    RENEWALS = 4,
    RETRIES = 20,
    POLLS = 40,
};

struct Store {
    DataLink link; /* the thread's own, as are the next two */
    uint32_t failures_in_a_row;
    uint64_t renewed_ns;
    const Log *log;
    uint64_t lease_ns;

    pthread_t thread;
    pthread_mutex_t lock; /* of all below */
    pthread_cond_t changed;
    DataQueue queue;
    uint32_t in_flight;
    DataAnswers answers;
    uint32_t answers_taken;
    size_t answer_bytes;
    uint64_t attended_ns; /* when answers were last asked for */
    bool urgent, stopping;
    StoreStatus status;
};

static bool has_thread(const Store *store) { return store->link.def.location; }

/* ---- One round of work. The lock is held, but for the calls that block. ---- */

static void fail_request(Store *store, const DataRequest *request) {
    if (request->id)
        array_push(&store->answers, (DataAnswer){DATA_FAILED, request->id, request->of_script, 0,
                                                 memory_copy_text(store->link.fault.text)});
    free((void *)request);
}

/* A batch that is in doubt has to stay as it is. */
static void fail_impatient_requests(Store *store) {
    Batch *batch = &store->link.batch;
    uint32_t place = 0, kept = 0;
    for (DataRequest *request; (request = data_queue_take_impatient(&store->queue, &place));)
        fail_request(store, request);
    if (store->link.in_doubt) return;
    array_each(const DataRequest *, request, &batch->requests) {
        if ((*request)->impatient)
            fail_request(store, *request);
        else
            batch->requests.items[kept++] = *request;
    }
    store->in_flight = batch->requests.count = kept;
    data_link_stop_waiting(&store->link, &store->answers);
}

/* One failure alone may be only an idle connection that was closed. */
static void note_failure(Store *store) {
    store->status.failures++;
    if (++store->failures_in_a_row < 2) return;
    if (store->status.reachable)
        log_write(store->log, LOG_ERROR,
                  "cannot use %s: %s; saves are held in memory, and joins that need it are refused",
                  data_location_name(store->link.def.location), store->link.fault.text);
    store->status.reachable = false;
    fail_impatient_requests(store);
}

static void note_commit(Store *store) {
    Batch *batch = &store->link.batch;
    array_each(const DataAnswer, answer, &batch->answers) {
        array_push(&store->answers, *answer);
        store->answer_bytes += strlen(answer->text);
    }
    while (batch->requests.count) free((void *)array_pop(&batch->requests));
    store->in_flight = batch->answers.count = 0;
    store->status.saves += batch->saves;
    if (!store->status.reachable)
        log_write(store->log, LOG_INFO, "%s works again, and nothing was lost",
                  data_location_name(store->link.def.location));
    store->status.reachable = true;
    store->failures_in_a_row = 0;
    store->renewed_ns = clock_now_ns();
}

static bool may_begin_more(const Store *store) { return store->queue.count && store->answer_bytes < MAX_ANSWER_BYTES; }

static void work(Store *store) {
    DataLink *link = &store->link;
    Batch *batch = &link->batch;
    while (!link->in_doubt && batch->requests.count < MAX_BATCH && may_begin_more(store))
        array_push(&batch->requests, data_queue_take(&store->queue));
    store->in_flight = batch->requests.count;
    store->urgent &= may_begin_more(store);
    uint64_t now = clock_now_ns();
    bool holds = link->leases.count && now < store->attended_ns + store->lease_ns / RENEWALS;
    bool due = batch->requests.count || store->failures_in_a_row;
    due |= holds && (now > store->renewed_ns + store->lease_ns / RENEWALS || data_link_count_leases(link, false));
    pthread_mutex_unlock(&store->lock);
    bool review_is_due = false;
    bool good = !holds || link->in_doubt || data_link_poll(link, &review_is_due);
    due |= review_is_due;
    good = good && (!due || data_link_commit(link));
    pthread_mutex_lock(&store->lock);
    if (!good)
        note_failure(store);
    else if (due)
        note_commit(store);
}

/* False at the deadline. */
static bool wait_until(Store *store, uint64_t deadline_ns) {
    struct timespec when = {(time_t)(deadline_ns / 1000000000), (long)(deadline_ns % 1000000000)};
    return pthread_cond_timedwait(&store->changed, &store->lock, &when) == 0;
}

static void *serve(void *context) {
    Store *store = context;
    pthread_mutex_lock(&store->lock);
    while (!store->stopping) {
        work(store);
        bool is_down = store->failures_in_a_row > 1;
        if (!is_down && (store->failures_in_a_row || (store->queue.count >= MAX_BATCH && may_begin_more(store))))
            continue;
        pthread_cond_broadcast(&store->changed);
        uint64_t next = clock_now_ns() + store->lease_ns / (is_down ? RETRIES : POLLS);
        while (!store->stopping && (is_down || !store->urgent) && wait_until(store, next)) continue;
    }
    pthread_mutex_unlock(&store->lock);
    return NULL;
}

/* ---- The tick's side ---- */

static void destroy(Store *store) {
    array_each(const DataRequest *, request, &store->link.batch.requests) free((void *)*request);
    for (uint32_t i = store->answers_taken; i < store->answers.count; i++) free(store->answers.items[i].text);
    data_link_close(&store->link);
    data_queue_free(&store->queue);
    array_free(&store->answers);
    pthread_cond_destroy(&store->changed);
    pthread_mutex_destroy(&store->lock);
    free(store);
}

Store *store_open(const StoreDef *def, Error *err) {
    double lease = def->lease_seconds ? def->lease_seconds : STORE_DEFAULT_LEASE_SECONDS;
    Store *store = memory_new(1, sizeof *store);
    store->link.def = (DataLinkDef){def->location, def->lazy, (int64_t)(lease * 1e3), def->clock_ms};
    store->log = def->log;
    store->lease_ns = (uint64_t)(lease * 1e9);
    store->status.reachable = true;
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&store->changed, &steady);
    pthread_condattr_destroy(&steady);
    pthread_mutex_init(&store->lock, NULL);
    if (data_link_open(&store->link, err) && (!has_thread(store) || thread_start(&store->thread, serve, store, err)))
        return store;
    destroy(store);
    return NULL;
}

static bool is_write(const DataRequest *request) {
    DataKind kind = request->kind;
    return kind == DATA_SAVE || (kind >= DATA_ERASE && kind <= DATA_INCREMENT && kind != DATA_GET);
}

uint32_t store_close(Store *store, double seconds) {
    if (!store) return 0;
    if (has_thread(store)) {
        uint64_t deadline = clock_now_ns() + (uint64_t)(seconds * 1e9);
        pthread_mutex_lock(&store->lock);
        do store->urgent = true, store->answer_bytes = 0, pthread_cond_broadcast(&store->changed);
        while (store->queue.count + store->in_flight && wait_until(store, deadline));
        store->stopping = true;
        store->link.abandoned = store->queue.count + store->in_flight || !store->status.reachable;
        pthread_cond_broadcast(&store->changed);
        pthread_mutex_unlock(&store->lock);
        pthread_join(store->thread, NULL);
    }
    uint32_t unwritten = 0;
    array_each(const DataRequest *, request, &store->link.batch.requests) unwritten += is_write(*request);
    array_each(DataRequest *, request, &store->queue.requests) unwritten += *request && is_write(*request);
    destroy(store);
    return unwritten;
}

/* What nobody waits for goes with the next round, so that many saves share one flush to the disk. */
void store_submit(Store *store, const DataRequest *request) {
    DataRequest *copy = data_request_copy(request);
    bool urgent = request->id || request->kind != DATA_SAVE;
    pthread_mutex_lock(&store->lock);
    data_queue_add(&store->queue, copy);
    store->urgent |= urgent;
    pthread_mutex_unlock(&store->lock);
    if (urgent) pthread_cond_broadcast(&store->changed);
}

/* In memory nobody else takes a lease, so only a request can change anything. */
static void work_off(Store *store) {
    while (may_begin_more(store) && !store->failures_in_a_row) work(store);
}

bool store_take(Store *store, DataAnswer *answer) {
    pthread_mutex_lock(&store->lock);
    if (has_thread(store))
        store->attended_ns = clock_now_ns();
    else
        work_off(store);
    bool any = store->answers_taken < store->answers.count;
    if (any)
        *answer = store->answers.items[store->answers_taken++];
    else
        store->answers.count = store->answers_taken = 0, store->answer_bytes = 0;
    pthread_mutex_unlock(&store->lock);
    return any;
}

StoreStatus store_status(Store *store) {
    pthread_mutex_lock(&store->lock);
    StoreStatus status = store->status;
    status.pending = store->queue.count + store->in_flight + store->answers.count - store->answers_taken;
    pthread_mutex_unlock(&store->lock);
    return status;
}

double store_longest_wait_seconds(const Store *store) {
    return 1.5e-9 * (double)store->lease_ns + 2 * DATABASE_PATIENCE_SECONDS;
}
