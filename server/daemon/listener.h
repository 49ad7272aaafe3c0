/* Turns the settings into a match's limits, and opens the game's UDP address. */
#pragma once

#include "net/enet/udp.h"
#include "server/daemon/settings.h"
#include "server/match/match.h"
#include "server/web/web.h"

/* All but the simulation or the footage. */
MatchDef listener_match_def(const Settings *settings);
NetLimits listener_limits(const Settings *settings);
Admission *listener_admission(const Settings *settings);
/* Connections that a transport needs room for. */
uint32_t listener_peer_count(const Settings *settings);
/* It also gives the admission the ids that tokens may name. NULL with a reason. */
Transport *listener_open(const Settings *settings, Admission *admission, Jobs *jobs, Error *err);
/* The same for --web. `bound` gets its address. */
Transport *listener_open_web(const Settings *settings, Admission *admission, const Sim *sim, WebCosts costs,
                             NetAddress *bound, Error *err);
