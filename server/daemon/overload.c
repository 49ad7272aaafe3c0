#include "server/daemon/overload.h"

/* As shares of a period. Ticks vary, so their mean must stay well under it. */
#define CROWDED 0.78f
#define EASY 0.68f
/* If serving clients takes less than this, less detail would not help. */
#define WORTH_CUTTING 0.15f

#define CUT 0.95f
#define RECOVERY 0.003f

/* Joins fill ticks beyond CROWDED, and so come before detail: one that drags on costs more in the end. */
#define FULL 0.95f
#define JOIN_GAIN 0.1f /* growth in a tick, for a whole period to spare */

static float periods(uint64_t ns) { return (float)ns * 1e-9f * TICKS_PER_SECOND; }

float overload_next_detail(float detail, const TickProfile *tick) {
    float work = periods(tick->work_ns), serving = periods(tick->phase_ns[PHASE_ENCODE] + tick->phase_ns[PHASE_SEND]);
    if (work > CROWDED && serving > WORTH_CUTTING) return max_f(detail * CUT, LEAST_DETAIL);
    return work < EASY || serving < WORTH_CUTTING / 2 ? min_f(detail + RECOVERY, 1) : detail;
}

float overload_next_join_bytes(float bytes, const TickProfile *tick) {
    return bytes * max_f(1 + JOIN_GAIN * (FULL - periods(tick->work_ns)), 0);
}
