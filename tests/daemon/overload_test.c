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

Test(overload, slow_physics_costs_a_few_clients_nothing) { cr_assert_eq(settle(1, 30, 1, 600), 1); }
