/* Threads and their scheduler. Every piece of script code runs in a thread that belongs to an actor. */
#pragma once

#include "script/sandbox/api.h"

#define TICKET_DEAD UINT32_MAX

/* Replaces the function on top of the stack with a thread that will run it. */
lua_State *task_new(lua_State *lua, const Actor *actor);
/* Resumes the thread, as its own actor, with the `count` values on top of `lua`, which it pops. Errors are reported.
 * The caller keeps the thread on its stack. */
void task_run(lua_State *lua, lua_State *thread, int count);
/* Gives the running thread a new ticket, or raises if it cannot wait here. */
uint32_t task_begin_wait(lua_State *lua);
/* A thread that waits for the host. Its actor holds it, so it ends with that. All zero names none. */
typedef struct ParkedThread {
    uint32_t actor, ticket;
} ParkedThread;
/* As task_begin_wait. The caller then yields. */
ParkedThread task_park(lua_State *lua);
/* Resumes it, unless something else has, with the `count` values on top of the main thread, which it pops. Answers may
 * come in a heap, through no fault of the script, so its work is given back. */
void task_resume_parked(Sandbox *sandbox, ParkedThread parked, int count);
/* Whether it has come to its end without an error, and was not cancelled. */
bool task_has_returned(lua_State *thread);
/* Sleeps until the next tick: `return task_sleep(...)`. */
int task_sleep(lua_State *lua, lua_KFunction then);
/* As coroutine.status. */
const char *task_status(lua_State *lua, lua_State *thread);
/* Resumes the threads that are due at `sandbox->tick`, the earliest first. */
void task_wake_due(Sandbox *sandbox);
/* Lets go of every sleeping thread, which then never wakes. */
void task_cancel_all(Sandbox *sandbox);

extern const luaL_Reg coroutine_functions[];
extern const ApiType task_api;
