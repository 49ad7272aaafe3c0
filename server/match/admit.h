/* Gives a session its place in the match, once the gate has cleared it. */
#pragma once

#include "server/match/session.h"

/* Its role, name and user id are settled. `lasting` says that the id is the same at each join. */
void admit_begin(Session *session, bool lasting);
/* The same user is in the game already, as `earlier`. */
void admit_in_place_of(Session *session, Session *earlier);
/* Admits, refuses and sends on those whom the gate has news of. */
void admit_take_notices(Match *match);
