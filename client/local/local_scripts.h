/* Runs a player's LocalScripts. A client without Lua has no_local_scripts.c in place of the rest. */
#pragma once

#include "client/tumble_client.h"

#include <stdbool.h>

typedef struct LocalScripts LocalScripts;

/* The program is about to get this event. */
void local_scripts_notice(TumbleClient *client, const TumbleEvent *event);
/* True if the event ends a call that a LocalScript made, and so is not for the program. */
bool local_scripts_take_answer(TumbleClient *client, const TumbleEvent *event);
/* Once a frame, when the poses to draw are known. */
void local_scripts_advance(TumbleClient *client, double now);
/* Accepts NULL. */
void local_scripts_destroy(LocalScripts *local);
