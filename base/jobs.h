/* Fork and join. Code that takes a `Jobs` runs on the calling thread when given NULL. */
#pragma once

#include <stdint.h>

/* Handles items [begin, end). `worker` is below jobs_threads() and is for scratch space only: to give the same
 * result on any number of threads, a job writes nothing but what belongs to its items. */
typedef void JobFunction(void *context, uint32_t begin, uint32_t end, uint32_t worker);

typedef struct Jobs {
    uint32_t threads; /* the caller's included */
    void (*run)(struct Jobs *jobs, JobFunction *function, void *context, uint32_t count, uint32_t grain);
} Jobs;

static inline uint32_t jobs_threads(const Jobs *jobs) { return jobs ? jobs->threads : 1; }

/* Returns when all `count` items are done. A share is at least `grain` items. Jobs do not nest. */
static inline void jobs_run(Jobs *jobs, JobFunction *function, void *context, uint32_t count, uint32_t grain) {
    if (jobs && jobs->threads > 1 && count > grain)
        jobs->run(jobs, function, context, count, grain);
    else if (count)
        function(context, 0, count, 0);
}
