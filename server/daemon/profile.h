/* Where the time of each tick went, and what made a tick late. In nanoseconds. */
#pragma once

#include "base/log.h"
#include "server/sim/sim.h"

typedef enum TickPhase {
    PHASE_RECEIVE,
    PHASE_SCRIPTS,
    PHASE_PHYSICS,
    PHASE_CHARACTERS,
    PHASE_ENCODE,
    PHASE_SEND,
    PHASE_COUNT
} TickPhase;

extern const char *const phase_names[PHASE_COUNT];

typedef struct TickProfile {
    uint64_t tick, began, work_ns, phase_ns[PHASE_COUNT];
    uint64_t script_ns;
    char script[200]; /* the slowest; empty if none ran */
} TickProfile;

/* All zero is new. */
typedef struct Profile {
    TickProfile current, previous;
    uint64_t total_ns[PHASE_COUNT];
    /* The worst that has not been logged yet, since the log gets one a second. */
    struct {
        TickProfile cause;
        uint64_t by_ns, gap_ns; /* how late the next tick began, and how long after its cause */
    } late;
    uint64_t quiet_until;
} Profile;

/* All of sim_tick has been counted as physics; this gives scripts and characters their shares. */
void profile_split_simulation(Profile *profile, const SimReport *report);
void profile_end_tick(Profile *profile, uint64_t tick, uint64_t deadline, uint64_t began, const Log *log);
