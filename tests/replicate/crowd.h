#pragma once

#include <stdint.h>

/* A hash of all that a crowd is sent, as it joins a world of drifting parts and watches it. */
uint64_t crowd_outcome(uint32_t threads);
