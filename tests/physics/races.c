/* Work for ThreadSanitizer, under which Criterion cannot start: the job pool alone, under a physics step, and under
 * replication. */
#include "tests/base/visits.h"
#include "tests/physics/busy.h"
#include "tests/replicate/crowd.h"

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
    bool alike = crowd_outcome(3) == crowd_outcome(1);
    printf("a crowd was sent %s bytes on 3 threads\n", alike ? "the same" : "OTHER");
    failures += !alike;
    return failures > 0;
}
