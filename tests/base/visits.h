/* A trial of the job pool, for the tests and for ThreadSanitizer. */
#pragma once

#include "base/job_pool.h"

#include <stdbool.h>
#include <time.h>

static inline void count_visits(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    for (uint32_t i = begin; i < end; i++) ((uint32_t *)context)[i]++;
}

/* The pauses let the workers fall asleep. */
static inline bool runs_every_item_once(uint32_t threads) {
    enum { ROUNDS = 600 };
    Jobs *jobs = job_pool_create(threads);
    uint32_t visits[ROUNDS] = {0};
    for (uint32_t count = 0; count <= ROUNDS; count++) {
        jobs_run(jobs, count_visits, visits, count, 1 + count % 7);
        if (count % 100 == 0) nanosleep(&(struct timespec){0, 2000000}, NULL);
    }
    job_pool_destroy(jobs);
    for (uint32_t i = 0; i < ROUNDS; i++)
        if (visits[i] != ROUNDS - i) return false;
    return true;
}
