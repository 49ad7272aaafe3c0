#include "client/present/timeline.h"

#include <math.h>
#include <stdbool.h>

#define OUTAGE 0.5       /* a longer silence says nothing about the link as it will be */
#define SAME_MOMENT 1e-3 /* what waited together in the socket counts as one arrival */
#define MARGIN 0.01
#define MAX_BUFFER 0.5
#define MAX_LAG 0.25  /* further behind its goal than this, the render time skips ahead */
#define SLEW_GAIN 3.0 /* of the error, each second */
#define MAX_SLEW 0.25

/* The quickest recent arrival shows the server's clock best; the buffer covers the longest recent wait. */
static void estimate(Timeline *timeline) {
    uint32_t count = timeline->arrival_count < TIMELINE_ARRIVALS ? timeline->arrival_count : TIMELINE_ARRIVALS;
    double quickest = -INFINITY, slowest = INFINITY;
    for (uint32_t age = 0; age < count; age++) {
        const Arrival *arrival = &timeline->arrivals[(timeline->arrival_count - 1 - age) % TIMELINE_ARRIVALS];
        if (age < TIMELINE_ARRIVALS / 2) quickest = fmax(quickest, arrival->lead);
        slowest = fmin(slowest, arrival->lead_before);
    }
    timeline->lead = quickest;
    timeline->buffer = fmin(quickest - slowest + MARGIN, MAX_BUFFER);
}

void timeline_arrive(Timeline *timeline, double now, double server_time, double period) {
    bool first = !timeline->arrival_count, afresh = first || now - timeline->last_arrival > OUTAGE;
    if (afresh) timeline->arrival_count = 0;
    Arrival arrival = {server_time - now, (afresh ? server_time - period : timeline->newest) - now};
    if (!afresh && now - timeline->last_arrival < SAME_MOMENT && timeline->arrival_count-- > 1)
        arrival.lead_before = timeline->arrivals[timeline->arrival_count % TIMELINE_ARRIVALS].lead_before;
    timeline->arrivals[timeline->arrival_count++ % TIMELINE_ARRIVALS] = arrival;
    timeline->last_arrival = now;
    timeline->newest = server_time;
    estimate(timeline);
    if (first) timeline->render_time = server_time - timeline->buffer;
    timeline_advance(timeline, now);
}

void timeline_advance(Timeline *timeline, double now) {
    double elapsed = fmax(0, now - timeline->now);
    timeline->now = now;
    if (!timeline->arrival_count) return;
    double goal = now + timeline->lead - timeline->buffer, error = goal - (timeline->render_time + elapsed);
    double slew = fmax(-MAX_SLEW, fmin(MAX_SLEW, SLEW_GAIN * error)) * elapsed;
    double next = error > MAX_LAG || fabs(slew) > fabs(error) ? goal : timeline->render_time + elapsed + slew;
    timeline->render_time = fmax(timeline->render_time, fmin(next, timeline->newest));
}
