/* Standard error behind a queue and a thread, so that a stalled pipe, socket, terminal or disk stalls no caller.
 * O_NONBLOCK would not do: files ignore it, and it would also be set for the shell that shares the descriptor. */
#pragma once

#include "base/log.h"

#include <stdint.h>

/* Replaces `stderr`, for the whole process, by a stream that never waits and drops what finds the queue full.
 * The warning of such a gap takes the format of `log`, which must last as long as anything is written. */
void log_queue_start(const Log *log);
/* Before the process ends: waits for what is queued, but not for long if the reader is stalled. abort() calls it. */
void log_queue_flush(void);
/* Lines that found the queue full, or could not be written. */
uint64_t log_queue_dropped(void);
