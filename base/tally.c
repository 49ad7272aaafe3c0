#include "base/tally.h"

#include "base/hash.h"

#include <stdio.h>

#define OTHERS_KEY UINT64_MAX

TallyRow *tally_add(Tally *tally, uint64_t key, uint64_t amount, uint64_t count) {
    uint32_t place = map_get(&tally->places, key);
    if (place == NO_INDEX && key != OTHERS_KEY && tally->rows.count >= TALLY_MAX_ROWS)
        return tally_add(tally, OTHERS_KEY, amount, count);
    if (place == NO_INDEX) {
        map_put(&tally->places, key, place = tally->rows.count);
        array_push(&tally->rows, key == OTHERS_KEY ? (TallyRow){key, .name = "(others)"} : (TallyRow){key});
    }
    TallyRow *row = &tally->rows.items[place];
    row->amount += amount;
    row->count += count;
    return row;
}

TallyRow *tally_add_named(Tally *tally, const char *name, uint64_t amount, uint64_t count) {
    TallyRow *row = tally_add(tally, hash_bytes(HASH_START, name, strnlen(name, TALLY_NAME_BYTES - 1)), amount, count);
    if (!row->name[0]) snprintf(row->name, sizeof row->name, "%s", name);
    return row;
}

void tally_merge(Tally *into, const Tally *from) {
    array_each(const TallyRow, added, &from->rows) {
        TallyRow *row = tally_add(into, added->key, added->amount, added->count);
        if (!row->name[0]) memcpy(row->name, added->name, sizeof row->name);
        if (added->amount <= row->most) continue;
        row->most = added->amount;
        memcpy(row->note, added->note, sizeof row->note);
    }
}

uint32_t tally_greatest(const Tally *tally, const TallyRow **rows, uint32_t most) {
    uint32_t count = 0;
    array_each(const TallyRow, row, &tally->rows) {
        uint32_t at = count;
        count += count < most;
        for (; at && rows[at - 1]->amount < row->amount; at--)
            if (at < most) rows[at] = rows[at - 1];
        if (at < most) rows[at] = row;
    }
    return count;
}

void tally_clear(Tally *tally) {
    array_each(const TallyRow, row, &tally->rows) map_remove(&tally->places, row->key);
    tally->rows.count = 0;
}

void tally_free(Tally *tally) {
    array_free(&tally->rows);
    map_free(&tally->places);
}
