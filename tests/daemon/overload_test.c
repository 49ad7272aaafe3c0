#include "server/daemon/overload.h"
#include "tests/expect.h"

/* Where detail comes to rest, when a tick takes `fixed_ms` and at full detail `serving_ms` more. */
static float settle(float detail, float fixed_ms, float serving_ms, int ticks) {
    while (ticks--) {
        TickProfile tick = {.work_ns = (uint64_t)(1e6f * (fixed_ms + detail * serving_ms))};
        tick.phase_ns[PHASE_ENCODE] = (uint64_t)(1e6f * detail * serving_ms);
        detail = overload_next_detail(detail, &tick);
    }
    return detail;
}

Test(overload, detail_falls_until_ticks_fit_and_comes_back) {
    float detail = settle(1, 5, 20, 60);
    cr_assert(5 + 20 * detail < 0.8f * 1000 / 60 && detail > 0.25f);
    cr_assert_eq(settle(detail, 5, 3, 600), 1);
    cr_assert_eq(settle(1, 5, 500, 600), LEAST_DETAIL);
}

/* Where the joins' bytes come to rest, when a tick takes `fixed_ms` and 10 ms more for each million of them. */
static float settle_joins(float bytes, float fixed_ms) {
    for (int tick = 0; tick < 600; tick++)
        bytes = overload_next_join_bytes(bytes, &(TickProfile){.work_ns = (uint64_t)(1e6f * fixed_ms + 10 * bytes)});
    return bytes;
}

Test(overload, joins_take_most_of_the_time_that_is_left_and_no_more) {
    for (int fixed_ms = 0; fixed_ms <= 12; fixed_ms += 4) {
        float from_below = settle_joins(1e5f, (float)fixed_ms), tick_ms = (float)fixed_ms + from_below / 1e5f;
        cr_assert(tick_ms > 15 && tick_ms < 1000 / 60.0f);
        expect_near(settle_joins(4e6f, (float)fixed_ms), from_below, 0.01 * from_below);
    }
    cr_assert_eq(settle_joins(1e5f, 1000), 0);
}

Test(overload, slow_physics_costs_a_few_clients_nothing) { cr_assert_eq(settle(1, 30, 1, 600), 1); }
