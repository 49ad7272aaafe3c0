#include "server/daemon/overload.h"

/* As shares of a period. Ticks vary, so their mean must stay well under it. */
#define CROWDED 0.78f
#define EASY 0.68f
/* If serving clients takes less than this, less detail would not help. */
#define WORTH_CUTTING 0.15f

#define CUT 0.95f
#define RECOVERY 0.003f

float overload_next_detail(float detail, const TickProfile *tick) {
    float per_ns = 1e-9f * TICKS_PER_SECOND, work = (float)tick->work_ns * per_ns;
    float serving = (float)(tick->phase_ns[PHASE_ENCODE] + tick->phase_ns[PHASE_SEND]) * per_ns;
    if (work > CROWDED && serving > WORTH_CUTTING) return max_f(detail * CUT, LEAST_DETAIL);
    return work < EASY || serving < WORTH_CUTTING / 2 ? min_f(detail + RECOVERY, 1) : detail;
}
