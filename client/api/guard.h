/* Running out of memory closes one client, and not the game. Every public function that takes a client which it may
 * change begins with GUARD, which calls that function again within a MemoryScope. The others allocate nothing. */
#pragma once

#include "client/client.h"

/* False for a client that is closed for want of memory. */
bool guard_enter(TumbleClient *client, MemoryScope *scope);
/* False if memory ran out. The client is then closed and empty, but what it has lent out stays until the next poll. */
bool guard_leave(TumbleClient *client, MemoryScope *scope);
/* What tumble_poll does from then on. */
int32_t guard_poll(TumbleClient *client, TumbleEvent *event);
/* Closed for want of memory from the start. It is constant, and all share it. */
TumbleClient *guard_stand_in(void);

#ifdef __EMSCRIPTEN__
/* There a module is one client, and aborting throws an exception that leaves the page running. */
#define GUARD_STATEMENT(client, statement, on_success, on_failure) (void)0
#else
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are statements
#define GUARD_STATEMENT(client, statement, on_success, on_failure)                                                     \
    if ((client)->guarded && !memory_in_scope()) {                                                                     \
        MemoryScope scope;                                                                                             \
        if (!guard_enter(client, &scope)) on_failure;                                                                  \
        if (!setjmp(scope.escape)) {                                                                                   \
            statement;                                                                                                 \
            if (guard_leave(client, &scope)) on_success;                                                               \
        } else {                                                                                                       \
            guard_leave(client, &scope);                                                                               \
        }                                                                                                              \
        on_failure;                                                                                                    \
    }                                                                                                                  \
    (void)0
// NOLINTEND(bugprone-macro-parentheses)
#endif

#define GUARD(client, call) GUARD_STATEMENT(client, __typeof__(call) result = (call), return result, return 0)
#define GUARD_VOID(client, call) GUARD_STATEMENT(client, call, return, return )
