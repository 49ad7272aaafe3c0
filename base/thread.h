#pragma once

#include "base/error.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

/* The thread takes no signal, since those are for the tick's. */
static inline bool thread_start(pthread_t *thread, void *(*run)(void *), void *context, Error *err) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int fault = pthread_create(thread, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return !fault || fail(err, "cannot start a thread: %s", strerror(fault));
}
