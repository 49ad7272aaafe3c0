/* When ticks are due, and how long they took. Deadlines are absolute, so errors do not add up. In nanoseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    PACER_MAX_CATCH_UP_TICKS = 30, /* after a longer stall the lost time is given up */
    PACER_RECENT_TICKS = 600,
    PACER_HEALTHY_TICKS = 30, /* the fewest that a healthy loop runs in PACER_HEALTH_SECONDS */
    PACER_HEALTH_SECONDS = 5,
};

typedef struct Pacer {
    uint64_t start, due; /* tick number `due` from `start` is the next */
    uint64_t ticks, late_ticks, skipped_ticks;
    uint64_t busy;
    uint64_t recent_ends[PACER_HEALTHY_TICKS]; /* around a ring, as is the next */
    float recent_ms[PACER_RECENT_TICKS];
} Pacer;

typedef struct TickTimes {
    double p50, p99, max; /* ms */
} TickTimes;

Pacer pacer_start(uint64_t now);
uint64_t pacer_deadline(const Pacer *pacer);
/* Accounts for a tick, and moves the deadline on. Returns how many ticks' time was given up. */
uint64_t pacer_note_tick(Pacer *pacer, uint64_t began, uint64_t ended);
/* False if the loop is stalled, or runs at less than a tenth of its rate. */
bool pacer_is_healthy(const Pacer *pacer, uint64_t now);
TickTimes pacer_recent_times(const Pacer *pacer);
