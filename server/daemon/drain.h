/* The way from serving to exiting. Ticks go on through all of it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Daemon Daemon;

typedef enum DrainStage {
    DRAIN_NOT_BEGUN,
    DRAIN_CLOSING, /* no one may join, and the handlers of `game.closing` run */
    DRAIN_LEAVING, /* clients are told why, scripts hear of their leaving, their data is saved, and HTTP requests end */
    DRAIN_OVER,    /* the world is saved, and Agones is told */
    DRAIN_DONE,
} DrainStage;

/* All zero has not begun. */
typedef struct Drain {
    DrainStage stage;
    uint64_t closing_ends, leaving_ends, over_ends; /* at the latest */
} Drain;

/* `cause` goes to the log and to `game.closing`. Only the first call counts. */
void drain_begin(Daemon *daemon, const char *cause);
/* Each stage that is left gets one tick. */
void drain_hurry(Drain *drain);
/* After each tick's publication, before its flush. */
void drain_advance(Daemon *daemon);
