/* A client's first message: whether it may join, and as whom. */
#pragma once

#include "server/match/session.h"

/* Admits the session or closes it. A malformed hello fails `w`. */
void hello_receive(Session *session, Wire *w);
/* The time over which a client's rates are averaged, since all that it sent during an outage arrives together. */
double hello_rate_window(const MatchLimits *limits);
