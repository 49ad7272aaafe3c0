/* A player enters the game only once the ground where it is to appear has reached its client. */
#pragma once

#include "server/match/session.h"

/* Each new player is told to every client, so a crowd that arrives together enters a few at a time. */
enum { ARRIVALS_PER_TICK = 8 };

/* Chooses where a player who has just been admitted will appear, and has that sent first. */
void arrival_begin(Session *session);
/* Adds the join to the next tick's input if the ground has arrived, or if too much waits for that. */
void arrival_try_to_end(Session *session);
void arrival_end(Session *session);
/* Between a tick and its publication: tells each player's viewer whose it is. */
void arrivals_tell_viewers(const Match *match);
