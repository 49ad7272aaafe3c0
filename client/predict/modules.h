/* Runs shared modules on the copy of the colliders, and undoes what they did at each rollback.
 * A client without Lua has no_modules.c in place of modules.c. All but the last need a prediction. */
#pragma once

#include "client/replica/replica.h"
#include "world/character/character.h"

typedef struct Modules Modules;

/* Makes the copy what the server's tree says. Begins to run modules once there are any. */
void modules_roll_back(TumbleClient *client);
/* Calls the bound functions. `character` may be NULL. */
void modules_step(TumbleClient *client, uint64_t number, Character *character, const PlayerInput *input);
/* Shows the game what they have made. */
void modules_publish(TumbleClient *client);
/* A new instance of the server's may be the one that they foresaw. */
void modules_notice(TumbleClient *client, const TumbleEvent *event);
/* False unless they have written an attribute of that instance. */
bool modules_attribute(const TumbleClient *client, InstanceId id, const char *name, Value *value);
/* The id that the game knows an instance of the copy by, if they made it. */
InstanceId modules_made_id(const TumbleClient *client, InstanceId local);
/* Accepts NULL. */
void modules_destroy(Modules *modules);
