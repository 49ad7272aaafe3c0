/* What `tumble watch` and `tumble replay --show` print of a client's copy of the world. */
#pragma once

#include "client/tumble_client.h"

/* One JSON line, with the newest poses of loose parts and characters. */
void watch_print(const TumbleClient *client, uint64_t tick);
