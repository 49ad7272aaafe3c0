#include "server/recording/spool.h"

#include "base/thread.h"

#include <errno.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum { ROUND_NS = 50000000, ROUNDS_PER_SYNC = 100, UNTHREADED_BYTES = 1 << 16 };

struct Spool {
    int descriptor;
    bool threaded;
    _Atomic int fault;
    SpoolEncoder encoder;
    Bytes taken, writing; /* the thread's: before the encoder, and after it */
    uint32_t written;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t wake;
    Bytes waiting; /* under the mutex, as is the next */
    bool closing;
};

static bool write_rest(Spool *spool) {
    while (spool->written < spool->writing.count) {
        ssize_t count =
            write(spool->descriptor, spool->writing.items + spool->written, spool->writing.count - spool->written);
        if (count < 0 && errno == EINTR) continue;
        atomic_store(&spool->fault, count > 0 ? 0 : count < 0 ? errno : ENOSPC);
        if (count <= 0) return false;
        spool->written += (uint32_t)count;
    }
    spool->written = spool->writing.count = 0;
    return true;
}

static bool write_taken(Spool *spool) {
    if (spool->taken.count) spool->encoder.encode(spool->encoder.context, &spool->taken, &spool->writing);
    spool->taken.count = 0;
    return write_rest(spool);
}

/* While the disk fails nothing more is taken, so that all that piles up is in `waiting`, which has a limit. */
static void write_round(Spool *spool) {
    if (!write_taken(spool)) return;
    pthread_mutex_lock(&spool->mutex);
    Bytes emptied = spool->taken;
    spool->taken = spool->waiting;
    spool->waiting = emptied;
    pthread_mutex_unlock(&spool->mutex);
    write_taken(spool);
}

static void *run(void *argument) {
    Spool *spool = argument;
    for (uint32_t round = 1;; round++) {
        struct timespec until;
        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_sec += (until.tv_nsec + ROUND_NS) / 1000000000;
        until.tv_nsec = (until.tv_nsec + ROUND_NS) % 1000000000;
        pthread_mutex_lock(&spool->mutex);
        if (!spool->closing) pthread_cond_timedwait(&spool->wake, &spool->mutex, &until);
        bool closing = spool->closing;
        pthread_mutex_unlock(&spool->mutex);
        write_round(spool);
        if (closing || round % ROUNDS_PER_SYNC == 0) fdatasync(spool->descriptor);
        if (closing) return NULL;
    }
}

Spool *spool_create(int descriptor, SpoolEncoder encoder, Bytes *first, bool patient) {
    Spool *spool = memory_new(1, sizeof *spool);
    spool->descriptor = descriptor;
    spool->encoder = encoder;
    spool->taken = *first;
    *first = (Bytes){0};
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&spool->wake, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&spool->mutex, NULL);
    /* With SIGXFSZ and SIGPIPE blocked, a write only fails. */
    spool->threaded = !patient && thread_start(&spool->thread, run, spool, NULL);
    return spool;
}

bool spool_add(Spool *spool, const void *bytes, size_t count) {
    pthread_mutex_lock(&spool->mutex);
    bool room = spool->waiting.count < SPOOL_MAX_WAITING_BYTES;
    if (room) bytes_append(&spool->waiting, bytes, count);
    pthread_mutex_unlock(&spool->mutex);
    if (!spool->threaded && spool->waiting.count >= UNTHREADED_BYTES) write_round(spool);
    return room;
}

int spool_fault(Spool *spool) { return atomic_load(&spool->fault); }

int spool_close(Spool *spool) {
    pthread_mutex_lock(&spool->mutex);
    spool->closing = true;
    pthread_cond_signal(&spool->wake);
    pthread_mutex_unlock(&spool->mutex);
    if (spool->threaded)
        pthread_join(spool->thread, NULL);
    else
        write_round(spool);
    int fault = spool_fault(spool);
    if (close(spool->descriptor) != 0 && !fault) fault = errno;
    pthread_cond_destroy(&spool->wake);
    pthread_mutex_destroy(&spool->mutex);
    array_free(&spool->taken);
    array_free(&spool->writing);
    array_free(&spool->waiting);
    free(spool);
    return fault;
}
