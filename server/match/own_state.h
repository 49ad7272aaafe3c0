/* What goes to a player ahead of each snapshot: the state that tells their client how its prediction fared. */
#pragma once

#include "server/match/session.h"

/* After the tick. `character` may be NO_INSTANCE. */
OwnState own_state_of(const InputBuffer *inputs, const World *world, InstanceId character);
/* Sends that, and what the player owns. Returns the bytes. */
uint32_t own_state_send(Session *session, Bytes *scratch);
