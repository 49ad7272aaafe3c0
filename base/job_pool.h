/* Threads behind `Jobs`. They spin briefly between jobs and sleep between ticks. */
#pragma once

#include "base/jobs.h"

enum { JOB_POOL_MAX_THREADS = 64 };

/* `threads` counts the caller's. The pool has fewer if the system will not start that many. */
Jobs *job_pool_create(uint32_t threads);
void job_pool_destroy(Jobs *jobs);
/* The processors that are online, at most JOB_POOL_MAX_THREADS. */
uint32_t job_pool_processors(void);
