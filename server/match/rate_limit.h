/* A token bucket. Times are in seconds. */
#pragma once

#include <math.h>
#include <stdbool.h>

typedef struct RateLimit {
    double rate;     /* tokens a second */
    double depth;    /* the most that it saves up, in seconds' worth */
    double empty_at; /* it holds rate * min(now - empty_at, depth) tokens */
} RateLimit;

/* It starts with `initial` seconds' worth. */
static inline RateLimit rate_limit_start(double rate, double initial, double depth, double now) {
    return (RateLimit){rate, depth, now - initial};
}

/* False, and nothing is taken, if there is no token. */
static inline bool rate_limit_take(RateLimit *limit, double now) {
    double empty_at = fmax(limit->empty_at, now - limit->depth) + 1 / limit->rate;
    if (empty_at > now + 0.5 / limit->rate) return false; /* half a token absorbs rounding */
    limit->empty_at = empty_at;
    return true;
}
