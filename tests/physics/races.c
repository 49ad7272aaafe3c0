/* Work for ThreadSanitizer, under which Criterion cannot start: the job pool alone, and under a physics step. */
#include "base/job_pool.h"
#include "tests/physics/busy.h"

#include <stdio.h>
#include <time.h>

enum { ROUNDS = 600 };

static void count_visits(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    for (uint32_t i = begin; i < end; i++) ((uint32_t *)context)[i]++;
}

/* The pauses let the workers fall asleep. */
static bool runs_every_item_once(uint32_t threads) {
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

int main(void) {
    uint64_t alone = busy_outcome(1, false);
    int failures = 0;
    for (uint32_t threads = 2; threads <= 5; threads += 3) {
        bool once = runs_every_item_once(threads), same = busy_outcome(threads, false) == alone;
        printf("%u threads: every item ran %s, and the step gave %s bits\n", threads, once ? "once" : "NOT once",
               same ? "the same" : "OTHER");
        failures += !once + !same;
    }
    return failures > 0;
}
