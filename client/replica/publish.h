/* Shows the program an instance that a script in this client has made, as if the server had sent it. */
#pragma once

#include "client/replica/replica.h"

typedef struct Publisher {
    Replica *replica;
    const World *world;
    /* The id that the program knows an instance of that world by, or none. */
    InstanceId (*known_id)(const void *context, InstanceId local);
    const void *context;
    Bytes scratch; /* the caller frees it */
} Publisher;

/* `id` is a provisional one. Its node is removed if `instance` is NULL or not under `workspace`. */
void publish_instance(Publisher *publisher, InstanceId id, const Instance *instance);
