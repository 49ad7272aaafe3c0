/* Lua's standard library, with what is unsafe left out and what is unbounded or unrepeatable replaced. */
#pragma once

#include "script/sandbox/api.h"
#include "script/sandbox/order.h"

/* Fills the globals. */
void library_open(lua_State *lua);
/* Adds the value at `index` to the string on top of the stack: as `print` does, but with what tables hold. */
void library_show(lua_State *lua, int index);
/* Adds text to it, up to a limit of length. */
void library_append(lua_State *lua, const char *text);

/* Each replaces the stock functions of the same names. */
extern const luaL_Reg pattern_functions[], table_functions[], math_functions[];
extern const ApiType math_api;
