#pragma once

#include <stdint.h>

/* Ascending. `scratch` has room for as many keys; unlike qsort, this never allocates. */
void sort_keys(uint64_t *keys, uint64_t *scratch, uint32_t count);
