/* A guest is known by a random secret that their client keeps. */
#pragma once

#include <stdint.h>

/* From -2^63 to -2^62 - 1: below those of tokens, which are not negative, and of clients without a secret. */
uint64_t guest_user_id(const char *secret);
