/* Opens the game's address as the settings say. */
#pragma once

#include "net/transport.h"
#include "server/host/settings.h"

/* Connections that it has room for. */
uint32_t listener_peer_count(const Settings *settings);
/* NULL with a reason. */
NetHost *listener_open(const Settings *settings, Error *err);
/* What is left of so many bytes a second once the cipher, if there is one, has had its share. */
uint32_t listener_net_rate(const Settings *settings, int64_t bytes_per_second);
