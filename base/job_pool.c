#include "base/job_pool.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SHARES_PER_THREAD = 16,
    SPINS_BEFORE_YIELD = 512,
    IDLE_NS_BEFORE_SLEEP = 300000, /* longer than the serial stretches of a step, far shorter than a tick */
};

typedef struct JobPool JobPool;

typedef struct Worker {
    /* The shares of the current job that wait in this worker's queue: first << 16 | end. Its owner takes from the
     * front and others from the back, so an item tends to meet the same cache in every job. */
    _Atomic uint32_t queue;
    uint32_t index;
    JobPool *pool;
    pthread_t thread;
    char own_cache_line[104];
} Worker;

struct JobPool {
    Jobs jobs;
    /* Written only while no share is unfinished; read only by a worker that holds one. */
    JobFunction *function;
    void *context;
    uint32_t count, shares;
    _Atomic uint32_t unfinished, epoch, sleepers, started;
    _Atomic bool stopping;
    pthread_mutex_t mutex;
    pthread_cond_t wake;
    Worker workers[JOB_POOL_MAX_THREADS];
};

static void spin(uint32_t spins) {
    if (spins % SPINS_BEFORE_YIELD == SPINS_BEFORE_YIELD - 1) sched_yield();
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}

static bool take_share(Worker *from, bool own, uint32_t *share) {
    uint32_t queue = atomic_load(&from->queue);
    while (queue >> 16 < (queue & 0xffff)) {
        *share = own ? queue >> 16 : (queue & 0xffff) - 1;
        if (atomic_compare_exchange_weak(&from->queue, &queue, own ? queue + 0x10000 : queue - 1)) return true;
    }
    return false;
}

static void work(JobPool *pool, uint32_t worker) {
    uint32_t threads = atomic_load(&pool->started), done = 0, share;
    for (uint32_t offset = 0; offset < threads; offset++) {
        while (take_share(&pool->workers[(worker + offset) % threads], offset == 0, &share)) {
            uint64_t count = pool->count;
            pool->function(pool->context, (uint32_t)(count * share / pool->shares),
                           (uint32_t)(count * (share + 1) / pool->shares), worker);
            done++;
        }
    }
    if (done) atomic_fetch_sub(&pool->unfinished, done);
}

static void await_job(JobPool *pool, uint32_t seen) {
    uint64_t idle_since = 0;
    for (uint32_t spins = 1; atomic_load(&pool->epoch) == seen; spins++) {
        spin(spins);
        if (spins % SPINS_BEFORE_YIELD) continue;
        if (!idle_since) idle_since = clock_now_ns();
        if (clock_now_ns() - idle_since < IDLE_NS_BEFORE_SLEEP) continue;
        pthread_mutex_lock(&pool->mutex);
        atomic_fetch_add(&pool->sleepers, 1);
        while (atomic_load(&pool->epoch) == seen) pthread_cond_wait(&pool->wake, &pool->mutex);
        atomic_fetch_sub(&pool->sleepers, 1);
        pthread_mutex_unlock(&pool->mutex);
    }
}

static void announce(JobPool *pool) {
    atomic_fetch_add(&pool->epoch, 1);
    if (!atomic_load(&pool->sleepers)) return;
    pthread_mutex_lock(&pool->mutex);
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->mutex);
}

static void *worker_main(void *argument) {
    Worker *worker = argument;
    JobPool *pool = worker->pool;
    for (;;) {
        uint32_t seen = atomic_load(&pool->epoch);
        if (atomic_load(&pool->stopping)) return NULL;
        work(pool, worker->index);
        await_job(pool, seen);
    }
}

static void run(Jobs *jobs, JobFunction *function, void *context, uint32_t count, uint32_t grain) {
    JobPool *pool = (JobPool *)jobs;
    uint32_t threads = jobs->threads, shares = count / (grain ? grain : 1);
    if (shares > threads * SHARES_PER_THREAD) shares = threads * SHARES_PER_THREAD;
    pool->function = function;
    pool->context = context;
    pool->count = count;
    pool->shares = shares;
    atomic_store(&pool->unfinished, shares);
    for (uint32_t i = 0; i < threads; i++) {
        uint32_t first = (shares * i + threads - 1) / threads, end = (shares * (i + 1) + threads - 1) / threads;
        atomic_store_explicit(&pool->workers[i].queue, first << 16 | end, memory_order_release);
    }
    announce(pool);
    work(pool, 0);
    for (uint32_t spins = 0; atomic_load(&pool->unfinished); spins++) spin(spins);
}

Jobs *job_pool_create(uint32_t threads) {
    JobPool *pool = memory_new(1, sizeof *pool);
    pthread_mutex_init(&pool->mutex, NULL);
    pthread_cond_init(&pool->wake, NULL);
    uint32_t started = 1;
    for (; started < threads && started < JOB_POOL_MAX_THREADS; started++) {
        Worker *worker = &pool->workers[started];
        worker->pool = pool;
        worker->index = started;
        if (!thread_start(&worker->thread, worker_main, worker, NULL)) break;
    }
    atomic_store(&pool->started, started);
    pool->jobs = (Jobs){started, run};
    return &pool->jobs;
}

void job_pool_destroy(Jobs *jobs) {
    if (!jobs) return;
    JobPool *pool = (JobPool *)jobs;
    atomic_store(&pool->stopping, true);
    announce(pool);
    for (uint32_t i = 1; i < jobs->threads; i++) pthread_join(pool->workers[i].thread, NULL);
    pthread_cond_destroy(&pool->wake);
    pthread_mutex_destroy(&pool->mutex);
    free(pool);
}

uint32_t job_pool_processors(void) {
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online < 1 ? 1 : online > JOB_POOL_MAX_THREADS ? JOB_POOL_MAX_THREADS : (uint32_t)online;
}
