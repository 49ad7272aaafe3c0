#include "server/data/queue.h"

#include <criterion/criterion.h>

static void add_save(DataQueue *queue, uint32_t id, int64_t coins, uint32_t first_lease, uint32_t count) {
    RemoteValue item = {.value = value_integer(coins)};
    DataWrite writes[] = {{first_lease, {.values = &item, 1}}, {first_lease + 1, {.values = &item, 1}}};
    data_queue_add(queue, data_request_copy(&(DataRequest){DATA_SAVE, id, .write_count = count, .writes = writes}));
}

Test(data_queue, keeps_only_the_newest_autosave_but_moves_none_before_a_trade) {
    DataQueue queue = {0};
    for (int coins = 1; coins <= 1000; coins++) add_save(&queue, 0, coins, 1, 1);
    add_save(&queue, 7, 2000, 1, 2);
    for (int coins = 2001; coins <= 3000; coins++) add_save(&queue, 0, coins, 1, 1);
    cr_assert_eq(queue.count, 3);
    for (int coins = 1000; coins <= 3000; coins += 1000) {
        DataRequest *request = data_queue_take(&queue);
        cr_assert_eq(request->writes->value.values->value.integer, coins);
        free(request);
    }
    add_save(&queue, 0, 1, 1, 1);
    cr_assert_eq(queue.count, 1);
    data_queue_free(&queue);
}
