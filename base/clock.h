#pragma once

#include <stdint.h>

/* Monotonic. For pacing and measuring only: nothing simulated may depend on it. */
uint64_t clock_now_ns(void);
