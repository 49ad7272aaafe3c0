/* Who is playing. The host knows each by a session number of its own choice. */
#pragma once

#include "server/game/characters.h"

enum { KICK_REASON_BYTES = 200 };

typedef struct Kick {
    uint32_t session;
    char reason[KICK_REASON_BYTES];
    const char *address, *web_address, *token; /* of the server that they are sent on to; or all NULL */
} Kick;

typedef struct Players {
    Instance *instance; /* their parent */
    Map by_session;     /* to the Player's index */
    Array(Kick) kicks;  /* at most one for each player; whoever reads these clears them */
    Characters characters;
} Players;

void players_init(Players *players, World *world);
void players_free(Players *players);
/* The name is made fit for an instance. NULL if the session has joined already, or the world is full. */
Player *players_join(Players *players, World *world, uint32_t session, uint64_t user_id, const char *name);
/* NULL if that session is not playing. */
Player *players_find(const Players *players, const World *world, uint32_t session);
/* Asks for the session to be ended. The player stays until players_leave. NULL if that was asked before. */
Kick *players_kick(Players *players, Player *player, const char *reason);
void players_leave(Players *players, World *world, Player *player);
