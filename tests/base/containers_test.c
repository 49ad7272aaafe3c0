#include "base/arena.h"
#include "base/map.h"
#include "base/random.h"
#include "base/sort.h"
#include "base/tally.h"
#include "tests/expect.h"

Test(map, agrees_with_an_array_under_random_edits) {
    enum { KEYS = 500 };
    uint32_t values[KEYS] = {0};
    Map map = {0};
    Random random = {1};
    for (uint32_t round = 1; round < 50000; round++) {
        uint32_t key = random_below(&random, KEYS), probed = random_below(&random, KEYS);
        values[key] = random_below(&random, 2) ? round : 0;
        if (values[key])
            map_put(&map, map_key(key, 7), round);
        else
            map_remove(&map, map_key(key, 7));
        expect_near(map_get(&map, map_key(probed, 7)), values[probed] ? values[probed] : NO_INDEX, 0);
    }
    map_free(&map);
}

Test(ids, a_reused_slot_does_not_answer_to_its_old_id) {
    IdPool pool = {0};
    uint32_t index = ids_take(&pool), old = ids_generation(&pool, index);
    ids_release(&pool, index);
    cr_assert_eq(ids_take(&pool), index);
    cr_assert_not(ids_valid(&pool, index, old));
    cr_assert_not(ids_valid(&pool, 0, 0));
    cr_assert(ids_valid(&pool, index, ids_generation(&pool, index)));
    ids_free(&pool);
}

Test(arena, is_aligned_and_stops_allocating_once_a_round_fits) {
    Arena arena = {0};
    for (int round = 0; round < 2; round++) {
        arena_reset(&arena);
        for (int i = 0; i < 100; i++) cr_assert_eq((uintptr_t)arena_take_zeroed(&arena, 1001, 3) % 64, 0);
    }
    cr_assert_eq(arena.blocks.count, 1);
    arena_free(&arena);
}

Test(sort, orders_keys_and_keeps_them_all) {
    enum { MOST = 200 };
    Random random = {3};
    for (uint32_t count = 0; count <= MOST; count++) {
        uint64_t keys[MOST], scratch[MOST], sum = 0;
        for (uint32_t i = 0; i < count; i++) sum += hash_mix(keys[i] = random_below(&random, 50));
        sort_keys(keys, scratch, count);
        for (uint32_t i = 0; i < count; i++) {
            sum -= hash_mix(keys[i]);
            expect_near(i && keys[i - 1] > keys[i], false, 0);
        }
        expect_near(sum != 0, false, 0);
    }
}

Test(tally, keeps_the_whole_sum_in_bounded_rows_and_lists_the_greatest_in_order) {
    Tally tick = {0}, all = {0};
    Random random = {2};
    uint64_t sum = 0;
    for (int round = 0; round < 20; round++, tally_clear(&tick)) {
        for (int i = 0; i < 3000; i++) {
            uint32_t amount = random_below(&random, 1000);
            tally_add(&tick, random_below(&random, 4 * TALLY_MAX_ROWS), amount, 1);
            sum += amount;
        }
        tally_merge(&all, &tick);
    }
    const TallyRow *rows[10];
    cr_assert(all.rows.count == TALLY_MAX_ROWS + 1 && tally_greatest(&all, rows, 10) == 10);
    cr_assert_str_eq(rows[0]->name, "(others)");
    uint32_t greater = 0;
    array_each(const TallyRow, row, &all.rows) sum -= row->amount, greater += row->amount > rows[9]->amount;
    cr_assert(sum == 0 && greater < 10);
    for (int i = 1; i < 10; i++) cr_assert(rows[i - 1]->amount >= rows[i]->amount);
    tally_free(&tick);
    tally_free(&all);
}
