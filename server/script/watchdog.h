/* Tells a sandbox of the processor time that its scripts take, even in the middle of one slow instruction.
 * It counts this thread's own time, so a stall of the whole machine stops no script. */
#pragma once

#include "script/sandbox/sandbox.h"

typedef struct Watchdog Watchdog;

/* On the thread that runs the sandbox. NULL if the system has no timer left. */
Watchdog *watchdog_create(Sandbox *sandbox, Error *err);
void watchdog_destroy(Watchdog *watchdog); /* accepts NULL */
/* It runs only during a tick, so that an ordinary one ends before its first signal. */
void watchdog_run(Watchdog *watchdog, bool running);
