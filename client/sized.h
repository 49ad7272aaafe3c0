/* The public structs that begin with `size`: a game may have been built with fewer members than these, or more. */
#pragma once

#include <stdint.h>
#include <string.h>

static inline size_t sized_common(const void *theirs, size_t our_size) {
    uint32_t their_size;
    memcpy(&their_size, theirs, sizeof their_size);
    return their_size < our_size ? their_size : our_size;
}

/* What the game does not know of is zero, and so is everything if `theirs` is NULL. */
static inline void sized_read(void *ours, size_t our_size, const void *theirs) {
    memset(ours, 0, our_size);
    if (theirs) memcpy(ours, theirs, sized_common(theirs, our_size));
}

/* Leaves their `size`, and what this release does not know of, as it is. */
static inline void sized_write(void *theirs, const void *ours, size_t our_size) {
    size_t common = sized_common(theirs, our_size), skipped = sizeof(uint32_t);
    if (common > skipped) memcpy((char *)theirs + skipped, (const char *)ours + skipped, common - skipped);
}
