#include "base/sort.h"

#include <string.h>

enum { SHORT_RUN = 16 };

static void insertion_sort(uint64_t *keys, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        uint64_t key = keys[i];
        uint32_t at = i;
        for (; at && keys[at - 1] > key; at--) keys[at] = keys[at - 1];
        keys[at] = key;
    }
}

void sort_keys(uint64_t *keys, uint64_t *scratch, uint32_t count) {
    if (count <= SHORT_RUN) {
        insertion_sort(keys, count);
        return;
    }
    uint32_t half = count / 2, left = 0, right = half;
    sort_keys(keys, scratch, half);
    sort_keys(keys + half, scratch, count - half);
    memcpy(scratch, keys, half * sizeof *keys);
    for (uint32_t out = 0; left < half; out++)
        keys[out] = right < count && keys[right] < scratch[left] ? keys[right++] : scratch[left++];
}
