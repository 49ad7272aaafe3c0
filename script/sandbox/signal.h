/* Signals call their handlers in the order of connection, each in a thread of its own. */
#pragma once

#include "script/sandbox/api.h"

/* Pushes a new one. Scripts can fire only those that they made. */
void signal_new(lua_State *lua);
/* The method `connect`. */
int signal_connect(lua_State *lua);
/* False without handlers. Else what the host allocates from now on, the arguments, counts for the first one's script.
 */
bool signal_prepare(lua_State *lua, int index);
/* Calls the handlers of the signal that lies below `count` arguments, and pops it all. */
void signal_fire(lua_State *lua, int count);
/* The same, and pushes a list of the handlers' threads. */
void signal_fire_and_list(lua_State *lua, int count);
/* As signal_fire, for an event that outsiders cause, so that no number of them adds up to a script's budget. */
void signal_fire_for_outsider(lua_State *lua, int count);
/* Disconnects all handlers, and those that come later. */
void signal_end(lua_State *lua, int index);
/* Fires the signal on top for the only time, and ends it. A later wait gives the same outcome at once. */
void signal_settle(lua_State *lua, bool outcome);
void signal_disconnect_actor(lua_State *lua, Actor *actor);

extern const ApiType signal_api, connection_api;
