#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for gettid and SIGEV_THREAD_ID
#include "server/script/watchdog.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { PERIOD_MS = 10 };

struct Watchdog {
    timer_t timer;
    Sandbox *sandbox;
    uint64_t last_ms;
    volatile sig_atomic_t running;
};

static uint64_t thread_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

/* The timer fires once, and is set again when the handler is done. Interrupting Lua walks all of its call frames, which
 * in a deep recursion takes longer than a period, so a repeating timer would leave the script no time to be stopped in.
 */
static void set_timer(Watchdog *watchdog) {
    struct timespec period = {0, watchdog->running ? PERIOD_MS * 1000000L : 0};
    timer_settime(watchdog->timer, 0, &(struct itimerspec){.it_value = period}, NULL);
}

static void on_signal(int number, siginfo_t *about, void *context) {
    (void)number, (void)context;
    if (about->si_code != SI_TIMER) return;
    Watchdog *watchdog = about->si_value.sival_ptr;
    uint64_t now = thread_ms();
    sandbox_add_time(watchdog->sandbox, (uint32_t)(now - watchdog->last_ms));
    watchdog->last_ms = now;
    set_timer(watchdog);
}

Watchdog *watchdog_create(Sandbox *sandbox, Error *err) {
    Watchdog *watchdog = memory_new(1, sizeof *watchdog);
    watchdog->sandbox = sandbox;
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM, .sigev_value.sival_ptr = watchdog};
    event._sigev_un._tid = gettid();
    sigaction(SIGVTALRM, &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART}, NULL);
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &watchdog->timer) == 0) return watchdog;
    error_set(err, "cannot make a timer for scripts: %s", strerror(errno));
    free(watchdog);
    return NULL;
}

void watchdog_destroy(Watchdog *watchdog) {
    if (watchdog) timer_delete(watchdog->timer);
    free(watchdog);
}

void watchdog_run(Watchdog *watchdog, bool running) {
    if (running) watchdog->last_ms = thread_ms();
    watchdog->running = running;
    set_timer(watchdog);
}
