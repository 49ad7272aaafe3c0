#include "base/job_pool.h"
#include "tests/expect.h"

#include <time.h>

static void count_visits(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    for (uint32_t i = begin; i < end; i++) ((uint32_t *)context)[i]++;
}

Test(job_pool, runs_every_item_once_also_after_sleeping) {
    enum { ROUNDS = 600 };
    for (uint32_t threads = 1; threads <= 5; threads += 2) {
        Jobs *jobs = job_pool_create(threads);
        uint32_t visits[ROUNDS] = {0};
        for (uint32_t count = 0; count <= ROUNDS; count++) {
            jobs_run(jobs, count_visits, visits, count, 1 + count % 7);
            if (count % 100 == 0) nanosleep(&(struct timespec){0, 2000000}, NULL);
        }
        job_pool_destroy(jobs);
        for (uint32_t i = 0; i < ROUNDS; i++) expect_near(visits[i], ROUNDS - i, 0);
    }
}
