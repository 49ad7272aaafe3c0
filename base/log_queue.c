#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for fopencookie and memrchr
#include "base/log_queue.h"

#include "base/clock.h"
#include "base/thread.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { QUEUE_BYTES = 1 << 20, FLUSH_STALL_MS = 1000, FLUSH_MAX_MS = 5000 };

/* Callers fill one buffer while the thread writes the other. */
typedef struct Buffer {
    char text[QUEUE_BYTES];
    size_t size;
    uint64_t dropped; /* lines that came after `text` */
} Buffer;

/* A process has one standard error, and a signal handler must find this. */
static struct {
    pid_t process;
    const Log *log;
    atomic_bool busy, json;
    atomic_uint_fast64_t writes, dropped;
    pthread_mutex_t lock; /* of `filling` and its buffer; never held during a write */
    pthread_cond_t filled;
    Buffer *filling, buffers[2];
} queue;

static uint64_t count_dropped(const char *text, size_t size) {
    uint64_t lines = 0;
    for (size_t i = 0; i < size; i++) lines += text[i] == '\n';
    queue.dropped += lines;
    return lines;
}

static bool wait_for_room(int timeout_ms) { return poll(&(struct pollfd){STDERR_FILENO, POLLOUT}, 1, timeout_ms) > 0; }

/* In whole lines of at most PIPE_BUF, which a shared pipe keeps in one piece. Returns the bytes written. */
static size_t write_lines(const char *text, size_t size) {
    size_t done = 0;
    while (done < size) {
        size_t piece = size - done < PIPE_BUF ? size - done : PIPE_BUF;
        const char *line_end = memrchr(text + done, '\n', piece);
        ssize_t written = write(STDERR_FILENO, text + done, line_end ? (size_t)(line_end + 1 - text) - done : piece);
        if (written < 0 && (errno == EINTR || (errno == EAGAIN && wait_for_room(-1)))) continue;
        if (written <= 0) break;
        done += (size_t)written;
        queue.writes++;
    }
    return done;
}

static bool report_gap(uint64_t lines) {
    char text[128];
    snprintf(text, sizeof text, "dropped %" PRIu64 " lines of the log, which standard error did not take in time",
             lines);
    char *line = log_format(queue.json, LOG_WARNING, (LogField[]){{"droppedLines", NULL, (double)lines}, {NULL}}, text);
    bool reported = write_lines(line, strlen(line)) == strlen(line);
    free(line);
    return reported;
}

static Buffer *take_buffer(void) {
    pthread_mutex_lock(&queue.lock);
    while (!queue.filling->size && !queue.filling->dropped) {
        queue.busy = false;
        pthread_cond_wait(&queue.filled, &queue.lock);
    }
    Buffer *taken = queue.filling;
    queue.filling = &queue.buffers[taken == queue.buffers];
    queue.filling->size = queue.filling->dropped = 0;
    pthread_mutex_unlock(&queue.lock);
    return taken;
}

static _Noreturn void *write_for_ever(void *unused) {
    (void)unused;
    for (uint64_t unreported = 0;;) {
        const Buffer *buffer = take_buffer();
        size_t written = write_lines(buffer->text, buffer->size);
        unreported += count_dropped(buffer->text + written, buffer->size - written) + buffer->dropped;
        if (unreported && report_gap(unreported)) unreported = 0;
    }
}

static ssize_t enqueue(void *unused, const char *text, size_t size) {
    (void)unused;
    /* A forked child has no thread, and may have been born with the lock held. */
    if (getpid() != queue.process) {
        if (wait_for_room(0)) write_lines(text, size);
        return (ssize_t)size;
    }
    pthread_mutex_lock(&queue.lock);
    Buffer *buffer = queue.filling;
    /* After one line is dropped so are all, even short ones, so that the warning stands where the gap is. */
    if (buffer->dropped || size > QUEUE_BYTES - buffer->size) {
        buffer->dropped += count_dropped(text, size);
    } else {
        memcpy(buffer->text + buffer->size, text, size);
        buffer->size += size;
    }
    queue.json = queue.log->json;
    queue.busy = true;
    pthread_mutex_unlock(&queue.lock);
    pthread_cond_signal(&queue.filled);
    return (ssize_t)size;
}

/* It takes no lock, since a signal handler calls it. */
void log_queue_flush(void) {
    uint64_t began_ms = clock_now_ns() / 1000000, progress_ms = began_ms, writes = queue.writes;
    while (queue.busy && getpid() == queue.process) {
        uint64_t now_ms = clock_now_ns() / 1000000;
        if (writes != queue.writes) writes = queue.writes, progress_ms = now_ms;
        if (now_ms - progress_ms > FLUSH_STALL_MS || now_ms - began_ms > FLUSH_MAX_MS) return;
        poll(NULL, 0, 1);
    }
}

static void on_abort(int number) {
    log_queue_flush();
    raise(number);
}

void log_queue_start(const Log *log) {
    queue.process = getpid();
    queue.log = log;
    queue.filling = queue.buffers;
    pthread_mutex_init(&queue.lock, NULL);
    pthread_cond_init(&queue.filled, NULL);
    FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = enqueue});
    /* The thread takes no signal. With SIGTTOU blocked, a terminal cannot stop the process for writing. */
    pthread_t thread;
    Error err = {"there is no memory"};
    if (!stream || !thread_start(&thread, write_for_ever, NULL, &err)) {
        fprintf(stderr, "cannot start the log: %s\n", err.text);
        exit(EXIT_FAILURE);
    }
    pthread_detach(thread);
    setvbuf(stream, NULL, _IONBF, 0);
    stderr = stream;
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort, .sa_flags = SA_RESETHAND}, NULL);
}

uint64_t log_queue_dropped(void) { return queue.dropped; }
