#include "client/api/guard.h"

static const TumbleClient exhausted = {.guarded = true,
                                       .exhausted = true,
                                       .state = TUMBLE_CLOSED,
                                       .close_reason = TUMBLE_CLOSE_NO_MEMORY,
                                       .close_text = "this program ran out of memory"};

TumbleClient *guard_stand_in(void) { return (TumbleClient *)&exhausted; }

bool guard_enter(TumbleClient *client, MemoryScope *scope) {
    if (client->exhausted) return false;
    scope->blocks = &client->blocks;
    scope->exhausted = false;
    memory_set_scope(scope);
    return true;
}

bool guard_leave(TumbleClient *client, MemoryScope *scope) {
    /* A transport is whole between any two of its allocations, and needs none to say goodbye. */
    if (scope->exhausted) net_destroy(client->transport);
    memory_set_scope(NULL);
    if (!scope->exhausted) return true;
    BlockSet blocks = client->blocks;
    *client = exhausted;
    client->blocks = blocks;
    client->exhaustion_untold = true;
    return false;
}

int32_t guard_poll(TumbleClient *client, TumbleEvent *event) {
    if (!client->exhaustion_untold) return 0;
    client->exhaustion_untold = false;
    block_set_free(&client->blocks);
    *event = (TumbleEvent){TUMBLE_EVENT_STATE};
    return 1;
}
