/* Between the clients and the scripts: remote events, kicks, and what scripts say. */
#pragma once

#include "server/host/sessions.h"
#include "server/sim/sim.h"

enum { SCRIPT_LOG_LINES_PER_SECOND = 500 };

/* All zero is new. */
typedef struct ScriptLink {
    uint32_t recent_lines, skipped_lines; /* in this second */
    uint64_t errors, stops, remotes_sent;
} ScriptLink;

/* Takes the rest of a MESSAGE_REMOTE into the next tick's input. A malformed one fails `w`. */
void script_link_read_remote(Session *session, Wire *w);
/* Between a tick and its publication. */
void script_link_pass_on(ScriptLink *link, const Sim *sim, Sessions *sessions);
/* After the publication. */
void script_link_kick(const Sim *sim, Sessions *sessions);
