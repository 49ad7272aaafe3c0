#include "client/client.h"

/* The server fails a call at its time-out. This much later the client stops waiting to hear even that. */
enum { GRACE_SECONDS = 3 };

static void end_call(TumbleClient *client, OpenCall *call, uint64_t tick, const char *failure) {
    Replica *replica = &client->replica;
    if (failure) array_push(&replica->event_names, memory_copy_text(failure));
    array_push(&replica->events,
               (TumbleEvent){failure ? TUMBLE_EVENT_CALL_FAILED : TUMBLE_EVENT_ANSWER, instance_id_pack(call->remote),
                             tick, failure ? array_last(&replica->event_names) : NULL, call->number});
    *call = array_pop(&client->calls.open);
}

void calls_open(TumbleClient *client, InstanceId remote) {
    const Value *timeout = replica_property(&client->replica, replica_node(&client->replica, remote), "timeout");
    double seconds = timeout && timeout->type == TYPE_NUMBER ? timeout->number : 0;
    array_push(&client->calls.open, (OpenCall){++client->calls.last_number, remote, seconds + GRACE_SECONDS});
}

bool calls_take_answer(TumbleClient *client, InstanceId remote, uint64_t tick) {
    RemoteValues *values = &client->remote_values;
    const RemoteValue *items = values->items;
    if (values->count < 2 || items[0].value.type != TYPE_INTEGER || items[1].value.type != TYPE_BOOL) return false;
    array_each(OpenCall, call, &client->calls.open) {
        if (call->number != items[0].value.integer || !instance_id_equal(call->remote, remote)) continue;
        bool has_reason = values->count > 2 && remote_is_string(&items[2]);
        end_call(client, call, tick,
                 items[1].value.boolean ? NULL
                 : has_reason           ? items[2].value.string
                                        : "the call failed");
        memmove(values->items, items + 2, (values->count -= 2) * sizeof *items);
        return true;
    }
    return false;
}

void calls_advance(TumbleClient *client, double now) {
    for (uint32_t i = client->calls.open.count; i--;) {
        OpenCall *call = &client->calls.open.items[i];
        if (!call->deadline) call->deadline = now + call->patience;
        const char *failure = client->state == TUMBLE_CLOSED                  ? "the connection was closed"
                              : !replica_node(&client->replica, call->remote) ? "the RemoteFunction is gone"
                              : now > call->deadline                          ? "no answer came in time"
                                                                              : NULL;
        if (failure) end_call(client, call, client->replica.tick, failure);
    }
}
