/* A client's first message: whether it may join, and as whom. */
#pragma once

#include "server/match/session.h"

/* Admits the session or closes it. A malformed hello fails `w`. */
void hello_receive(Session *session, Wire *w);
/* Whether a token's claims are a JSON object that scripts can be given. */
bool claims_check(const char *claims, Error *err);
