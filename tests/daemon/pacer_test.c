#include "server/daemon/pacer.h"
#include "tests/expect.h"

#define MS UINT64_C(1000000)

/* Runs ticks of 2 ms, each as soon as it is due, until `end`. Returns the time then. */
static uint64_t run_until(Pacer *pacer, uint64_t now, uint64_t end) {
    while (pacer_deadline(pacer) <= end && now <= end) {
        if (now < pacer_deadline(pacer)) now = pacer_deadline(pacer);
        pacer_note_tick(pacer, now, now + 2 * MS);
        now += 2 * MS;
    }
    return now;
}

Test(pacer, does_not_drift_in_an_hour) {
    Pacer pacer = pacer_start(0);
    run_until(&pacer, 0, 3600000 * MS);
    cr_assert(pacer.ticks == 216000 && !pacer.late_ticks);
    expect_near(pacer_recent_times(&pacer).p99, 2, 1e-6);
}

Test(pacer, catches_up_after_a_short_stall) {
    Pacer pacer = pacer_start(0);
    run_until(&pacer, 300 * MS, 1000 * MS);
    cr_assert(pacer.ticks == 60 && !pacer.skipped_ticks);
    expect_near((double)pacer.late_ticks, (300 - 2 * 16.67) / (16.67 - 2), 1);
}

Test(pacer, gives_up_the_time_of_a_long_stall) {
    Pacer pacer = pacer_start(0);
    run_until(&pacer, 3000 * MS, 4000 * MS);
    expect_near((double)pacer.ticks, 61, 1);
    cr_assert(pacer.ticks + pacer.skipped_ticks == 240);
}
