#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for close_range, flock and MAP_ANONYMOUS
#include "server/daemon/saver.h"

#include "base/clock.h"
#include "server/daemon/older_saves.h"
#include "server/worldfile/save.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LOCK_TRIES = 100, LOCK_PAUSE_NS = 20000000, PATIENCE_SECONDS = 600, NICENESS = 10, MAX_LINKS = 40 };

/* In memory that the child shares. */
typedef struct SaveOutcome {
    bool saved;
    Error fault, older_fault;
} SaveOutcome;

/* Renaming would replace a link, and not the file that it leads to, which need not exist yet. */
static char *follow_links(const char *path) {
    char *followed = memory_copy_text(path), target[PROJECT_PATH_BYTES];
    for (ssize_t links = 0, length; links < MAX_LINKS && (length = readlink(followed, target, sizeof target)) > 0;
         links++) {
        char *folder = project_of(followed);
        size_t size = strlen(folder) + (size_t)length + 2;
        followed = memory_resize(followed, size, 1);
        bool absolute = target[0] == '/';
        snprintf(followed, size, "%s%s%.*s", absolute ? "" : folder, absolute ? "" : "/", (int)length, target);
        free(folder);
    }
    return followed;
}

/* It waits a little, since a server that was just killed may not have let go yet. */
static bool take_lock(Saver *saver, Error *err) {
    char name[PROJECT_PATH_BYTES + 8];
    snprintf(name, sizeof name, "%s.lock", saver->path);
    saver->lock = open(name, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (saver->lock < 0) return errno == ENOSPC || errno == EDQUOT || fail(err, "%s", strerror(errno));
    for (int tries = 0; tries < LOCK_TRIES; tries++) {
        if (flock(saver->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return true;
        nanosleep(&(struct timespec){0, LOCK_PAUSE_NS}, NULL);
    }
    return fail(err, "another server is using it");
}

static bool claim(Saver *saver, bool *exists, Error *err) {
    struct stat about;
    if (!saver->path[0] || strlen(saver->path) >= PROJECT_PATH_BYTES) return fail(err, "expected the name of a file");
    if (stat(saver->path, &about) == 0 && !S_ISREG(about.st_mode)) return fail(err, "it is not a plain file");
    if (!take_lock(saver, err)) return false;
    *exists = stat(saver->path, &about) == 0;
    if (!*exists && errno != ENOENT) return fail(err, "%s", strerror(errno));
    void *shared = mmap(NULL, sizeof(SaveOutcome), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) return fail(err, "%s", strerror(errno));
    saver->outcome = shared;
    return true;
}

Saver *saver_create(const char *path, double interval_seconds, int older_count, const Log *log, bool *exists,
                    Error *err) {
    Saver *saver = memory_new(1, sizeof *saver);
    *saver = (Saver){path,      follow_links(path), log, (uint64_t)(interval_seconds * 1e9), .older_count = older_count,
                     .lock = -1};
    if (claim(saver, exists, err)) return saver;
    error_prefix(err, "cannot save to %s (--save): ", path);
    saver_destroy(saver);
    return NULL;
}

static void note_beginning(Saver *saver) {
    saver->begun++;
    saver->began_ns = clock_now_ns();
    *saver->outcome = (SaveOutcome){0};
}

/* A fault that lasts is logged once, unless `loud`. */
static void note_end(Saver *saver, bool loud) {
    SaveOutcome *outcome = saver->outcome;
    uint64_t now = clock_now_ns();
    if (!outcome->saved && !outcome->fault.text[0]) error_set(&outcome->fault, "the saving process was killed");
    loud |= strcmp(outcome->fault.text, saver->fault.text) != 0;
    char forked[64] = "";
    if (saver->child) snprintf(forked, sizeof forked, ", %.1f ms of it in the fork", (double)saver->fork_ns * 1e-6);
    if (outcome->saved)
        log_write(saver->log, loud ? LOG_INFO : LOG_DEBUG, "saved %s in %.3f s%s", saver->name,
                  (double)(now - saver->began_ns) * 1e-9, forked);
    else
        log_write(saver->log, loud ? LOG_ERROR : LOG_DEBUG, "cannot save %s: %s; any earlier save is left as it is",
                  saver->name, outcome->fault.text);
    if (outcome->older_fault.text[0] && !saver->warned_of_older)
        log_write(saver->log, LOG_WARNING, "cannot keep an older save: %s", outcome->older_fault.text);
    saver->warned_of_older |= outcome->older_fault.text[0] != 0;
    if (outcome->saved) saver->saved_at = (uint64_t)time(NULL);
    saver->failures += !outcome->saved;
    saver->fault = outcome->fault;
    saver->ended = saver->begun;
    saver->child = 0;
    saver->due_ns = now + saver->interval_ns;
}

static void write_world(const Saver *saver, const Sim *sim) {
    older_saves_keep(saver->path, saver->older_count, &saver->outcome->older_fault);
    saver->outcome->saved = save_write(sim_world(sim), sim_source(sim), saver->path, &saver->outcome->fault);
}

/* It must not outlive the server, nor hold its ports, or it would get in the way of the next. */
static _Noreturn void run_child(const Saver *saver, const Sim *sim, pid_t parent) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) _exit(EXIT_FAILURE);
    if (close_range(STDERR_FILENO + 1, ~0U, 0) != 0)
        for (int descriptor = STDERR_FILENO + 1; descriptor < FD_SETSIZE; descriptor++) close(descriptor);
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    write_world(saver, sim);
    _exit(EXIT_SUCCESS);
}

static void begin(Saver *saver, const Sim *sim) {
    note_beginning(saver);
    /* The child keeps them blocked: its handlers would speak for the server. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t parent = getpid();
    saver->child = fork();
    if (saver->child == 0) run_child(saver, sim, parent);
    if (saver->child < 0) error_set(&saver->outcome->fault, "cannot fork: %s", strerror(errno));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    saver->fork_ns = clock_now_ns() - saver->began_ns;
    if (saver->child < 0) note_end(saver, false);
}

void saver_poll(Saver *saver, const Sim *sim) {
    uint64_t now = clock_now_ns();
    if (!saver->due_ns) saver->due_ns = now + saver->interval_ns;
    if (!saver->child) {
        if (saver->wanted > saver->begun || (saver->interval_ns && now >= saver->due_ns)) begin(saver, sim);
    } else if (waitpid(saver->child, NULL, WNOHANG) != 0) {
        note_end(saver, saver->wanted == saver->begun);
    } else if (now - saver->began_ns > PATIENCE_SECONDS * UINT64_C(1000000000)) {
        kill(saver->child, SIGKILL);
    }
}

uint64_t saver_request(Saver *saver) { return saver->wanted = saver->begun + 1; }

static void end_child(Saver *saver) {
    if (!saver->child) return;
    kill(saver->child, SIGKILL);
    while (waitpid(saver->child, NULL, 0) < 0 && errno == EINTR) continue;
    saver->child = 0;
}

bool saver_finish(Saver *saver, const Sim *sim) {
    end_child(saver);
    note_beginning(saver);
    write_world(saver, sim);
    note_end(saver, true);
    return saver->outcome->saved;
}

void saver_destroy(Saver *saver) {
    if (!saver) return;
    end_child(saver);
    if (saver->outcome) munmap(saver->outcome, sizeof *saver->outcome);
    if (saver->lock >= 0) close(saver->lock);
    free(saver->path);
    free(saver);
}
