/* When ticks are due, and how long they took. Deadlines are absolute, so errors do not add up. In nanoseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    PACER_MAX_CATCH_UP_TICKS = 30, /* after a longer stall the lost time is given up */
    PACER_RECENT_TICKS = 600,
};

typedef struct Pacer {
    uint64_t start, due; /* tick number `due` from `start` is the next */
    uint64_t ticks, late_ticks, skipped_ticks;
    uint64_t busy, last_end;
    float recent_ms[PACER_RECENT_TICKS]; /* around a ring */
} Pacer;

typedef struct TickTimes {
    double p50, p99, max; /* ms */
} TickTimes;

Pacer pacer_start(uint64_t now);
uint64_t pacer_deadline(const Pacer *pacer);
/* Accounts for a tick, and moves the deadline on. Returns how many ticks' time was given up. */
uint64_t pacer_note_tick(Pacer *pacer, uint64_t began, uint64_t ended);
TickTimes pacer_recent_times(const Pacer *pacer);
