/* Saves the world while it runs. A forked process does the work on its frozen copy of memory, as Redis does, so a tick
 * pays only for the fork. */
#pragma once

#include "base/log.h"
#include "server/sim/sim.h"

#include <sys/types.h>

typedef struct Saver {
    const char *name; /* as the operator gave it */
    char *path;       /* with links followed */
    const Log *log;
    uint64_t interval_ns, due_ns, began_ns, fork_ns;
    int older_count; /* of earlier saves to keep */
    bool warned_of_older;
    int lock;
    pid_t child; /* 0 between saves */
    struct SaveOutcome *outcome;

    uint64_t begun, ended, failures; /* counts of saves */
    uint64_t wanted;                 /* one is begun as soon as it can be while `begun` is less */
    uint64_t saved_at;               /* the last good one, in Unix time; 0 before it */
    Error fault;                     /* of the last that ended; empty if that was good */
} Saver;

/* Takes the file for this server alone. NULL if it cannot be used. `exists` says whether there is one to resume from.
 */
Saver *saver_create(const char *path, double interval_seconds, int older_count, const Log *log, bool *exists,
                    Error *err);
/* Between ticks. */
void saver_poll(Saver *saver, const Sim *sim);
/* Asks for a save of the world as it is now or later. It has ended once `ended` reaches the result. */
uint64_t saver_request(Saver *saver);
/* The last save, which it waits for. False if it failed. */
bool saver_finish(Saver *saver, const Sim *sim);
void saver_destroy(Saver *saver); /* accepts NULL */
