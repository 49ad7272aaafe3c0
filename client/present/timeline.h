/* Follows the server's clock from the arrivals of snapshots, and chooses how far behind it to draw. In seconds. */
#pragma once

#include <stdint.h>

enum { TIMELINE_ARRIVALS = 32 };

/* Server time less local time: of what came, and of the newest that was there until then. */
typedef struct Arrival {
    double lead, lead_before;
} Arrival;

/* All zero is before the first snapshot. */
typedef struct Timeline {
    Arrival arrivals[TIMELINE_ARRIVALS]; /* around a ring */
    uint32_t arrival_count;
    double last_arrival, newest; /* local time, and server time */
    double lead, buffer;
    double now, render_time;
} Timeline;

void timeline_arrive(Timeline *timeline, double now, double server_time, double period);
void timeline_advance(Timeline *timeline, double now);
