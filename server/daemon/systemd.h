/* Readiness and the watchdog, by the datagrams that sd_notify(3) describes. Without NOTIFY_SOCKET it does nothing. */
#pragma once

#include "base/log.h"

#include <stdint.h>

typedef struct Systemd Systemd;

/* NULL if systemd is not listening; the other functions accept that. */
Systemd *systemd_create(const Log *log);
void systemd_destroy(Systemd *systemd);
/* After each tick. */
void systemd_update(Systemd *systemd, bool healthy, uint32_t players);
void systemd_say_stopping(Systemd *systemd, double drain_seconds);
