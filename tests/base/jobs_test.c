#include "tests/base/visits.h"
#include "tests/expect.h"

Test(job_pool, runs_every_item_once_also_after_sleeping) {
    for (uint32_t threads = 1; threads <= 5; threads += 2)
        cr_assert(runs_every_item_once(threads), "on %u threads", threads);
}
