/* Lua's standard library, with what is unsafe left out and what is unbounded or unrepeatable replaced. */
#pragma once

#include "script/sandbox/api.h"

/* Fills the globals. */
void library_open(lua_State *lua);
/* As tostring, which never shows an address. Pushes the result. */
const char *library_to_text(lua_State *lua, int index, size_t *length);
/* Pushes a list of the table's keys in the order of `pairs`, and returns their number. */
lua_Integer order_push_keys(lua_State *lua, int index);

/* Each replaces the stock functions of the same names. */
extern const luaL_Reg order_functions[], pattern_functions[], table_functions[], math_functions[];
extern const ApiType math_api;
