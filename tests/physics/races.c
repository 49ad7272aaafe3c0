/* Work for ThreadSanitizer, under which Criterion cannot start: the job pool alone, and under a physics step. */
#include "tests/base/visits.h"
#include "tests/physics/busy.h"

#include <stdio.h>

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
