#include "tests/script/simulated.h"

Test(allocation, fires_once_and_stays_readable) {
    Sim *sim =
        simulate((SimDef){0},
                 (const char *const[]){"print(game.allocation) game.allocated:connect(function(a) print(a.labels.map, "
                                       "a.labels.none, a.annotations.party, a.labels.party) a.labels.map = 1 end) "
                                       "task.wait() task.wait() print(game.allocation.labels.map)",
                                       NULL});
    cr_assert_str_eq(tick_lines(sim, NULL), "S1: nil\n");
    SimInput input = {0};
    sim_input_allocated(&input, (const char *const[]){"map", "docks", "none", ""}, 2,
                        (const char *const[]){"party", "a,b"}, 1);
    sim_input_allocated(&input, NULL, 0, NULL, 0);
    cr_assert_str_eq(tick_lines(sim, &input), "S1: docks\t\ta,b\tnil\n");
    cr_assert_str_eq(tick_lines(sim, NULL), "S1: docks\n");
    sim_input_free(&input);
    sim_destroy(sim);
}
