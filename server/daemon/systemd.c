#include "server/daemon/systemd.h"

#include "base/clock.h"
#include "base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define SECOND UINT64_C(1000000000)

enum { SECONDS_TO_SAVE = 30 };

struct Systemd {
    int socket;
    struct sockaddr_un address;
    socklen_t address_size;
    bool ready, watched, stopping;
    uint64_t period, due;
};

Systemd *systemd_create(const Log *log) {
    const char *path = getenv("NOTIFY_SOCKET"), *patience = getenv("WATCHDOG_USEC"), *pid = getenv("WATCHDOG_PID");
    if (!path || !path[0]) return NULL;
    Systemd systemd = {.address = {AF_UNIX}, .period = SECOND};
    bool usable = (path[0] == '/' || path[0] == '@') && strlen(path) < sizeof systemd.address.sun_path;
    systemd.socket = usable ? socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0) : -1;
    if (systemd.socket < 0) {
        log_write(log, LOG_WARNING, "cannot use NOTIFY_SOCKET: %s",
                  usable ? strerror(errno) : "it is no socket's path");
        return NULL;
    }
    memcpy(systemd.address.sun_path, path, strlen(path));
    if (path[0] == '@') systemd.address.sun_path[0] = 0;
    systemd.address_size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(path));
    uint64_t patience_us = patience ? strtoull(patience, NULL, 10) : 0;
    systemd.watched = patience_us && (!pid || strtol(pid, NULL, 10) == getpid());
    if (systemd.watched && patience_us < 3000000) systemd.period = patience_us * 1000 / 3;
    return memory_copy(&systemd, sizeof systemd);
}

void systemd_destroy(Systemd *systemd) {
    if (systemd) close(systemd->socket);
    free(systemd);
}

static bool say(const Systemd *systemd, const char *lines) {
    return sendto(systemd->socket, lines, strlen(lines), MSG_NOSIGNAL, (const struct sockaddr *)&systemd->address,
                  systemd->address_size) >= 0;
}

void systemd_update(Systemd *systemd, bool healthy, uint32_t players) {
    if (!systemd || clock_now_ns() < systemd->due) return;
    char lines[128];
    snprintf(lines, sizeof lines, "%s%sSTATUS=%s, %u player%s\n", systemd->ready ? "" : "READY=1\n",
             systemd->watched && healthy ? "WATCHDOG=1\n" : "",
             systemd->stopping ? "draining"
             : healthy         ? "serving"
                               : "stalled",
             players, players == 1 ? "" : "s");
    systemd->ready |= say(systemd, lines);
    systemd->due = clock_now_ns() + systemd->period;
}

void systemd_say_stopping(Systemd *systemd, double drain_seconds) {
    if (!systemd) return;
    char lines[128];
    snprintf(lines, sizeof lines, "STOPPING=1\nEXTEND_TIMEOUT_USEC=%.0f\n", (drain_seconds + SECONDS_TO_SAVE) * 1e6);
    say(systemd, lines);
    systemd->ready = systemd->stopping = true;
}
