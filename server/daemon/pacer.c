#include "server/daemon/pacer.h"

#include "world/world.h"

#include <string.h>

#define SECOND UINT64_C(1000000000)
#define PERIOD (SECOND / TICKS_PER_SECOND)

Pacer pacer_start(uint64_t now) { return (Pacer){now, 1}; }

uint64_t pacer_deadline(const Pacer *pacer) {
    return pacer->start + pacer->due / TICKS_PER_SECOND * SECOND +
           pacer->due % TICKS_PER_SECOND * SECOND / TICKS_PER_SECOND;
}

uint64_t pacer_note_tick(Pacer *pacer, uint64_t began, uint64_t ended) {
    pacer->late_ticks += began > pacer_deadline(pacer) + PERIOD;
    pacer->recent_ends[pacer->ticks % PACER_HEALTHY_TICKS] = ended;
    pacer->recent_ms[pacer->ticks++ % PACER_RECENT_TICKS] = (float)(ended - began) * 1e-6f;
    pacer->busy += ended - began;
    pacer->due++;
    uint64_t behind = ended > pacer_deadline(pacer) ? (ended - pacer_deadline(pacer)) / PERIOD : 0;
    if (behind <= PACER_MAX_CATCH_UP_TICKS) return 0;
    pacer->due += behind;
    pacer->skipped_ticks += behind;
    return behind;
}

bool pacer_is_healthy(const Pacer *pacer, uint64_t now) {
    bool young = pacer->ticks < PACER_HEALTHY_TICKS;
    uint64_t since = young ? pacer->start : pacer->recent_ends[pacer->ticks % PACER_HEALTHY_TICKS];
    return now - since < PACER_HEALTH_SECONDS * SECOND;
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

TickTimes pacer_recent_times(const Pacer *pacer) {
    size_t count = pacer->ticks < PACER_RECENT_TICKS ? pacer->ticks : PACER_RECENT_TICKS;
    if (!count) return (TickTimes){0};
    float sorted[PACER_RECENT_TICKS];
    memcpy(sorted, pacer->recent_ms, sizeof sorted);
    qsort(sorted, count, sizeof *sorted, compare_floats);
    return (TickTimes){sorted[count / 2], sorted[count * 99 / 100], sorted[count - 1]};
}
