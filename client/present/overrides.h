/* What only this client has: its own parts, and its changes to instances that it owns. The changes lie over the copy of
 * the tree, which stays the server's, so checksums and prediction know nothing of them. */
#pragma once

#include "client/replica/colliders.h"

enum { LOCAL_MAX_PARTS = 1 << 16 };

/* A changed part has a proxy, which rays meet in its place and nothing else does. */
typedef struct RayProxy {
    InstanceId node, collider;
} RayProxy;

/* All zero is empty. */
typedef struct Overrides {
    World *world; /* of the proxies; NULL until a ray needs one */
    IdPool ids;
    uint32_t part_count, prune_at;
    Array(RayProxy) proxies; /* one for each node that has changes, with no collider if it needs none */
    Map by_collider;         /* a collider's index to its proxy's place */
    bool stale;
    double posed_time;
    uint32_t resets; /* of the colliders, when the proxies were made */
} Overrides;

/* NULL unless the game has changed it. */
const Value *overrides_value(const Node *node, bool attribute, const char *name);
/* The game's value, or else the server's. NULL if its class has none of that name. */
const Value *overrides_property(const Replica *replica, const Node *node, const char *name);
/* The game is about to get this event: what the server wrote replaces what the game did. */
void overrides_notice(TumbleClient *client, const TumbleEvent *event);
/* It is the client's own, its player owns it or one of its ancestors, or it binds keys. Accepts NULL. */
bool overrides_may_change(const TumbleClient *client, const Node *node);
/* Of a property or an attribute. The value is finite, and no list. */
bool overrides_set(TumbleClient *client, TumbleId instance, bool attribute, const char *name, Value value);
/* The pose is sound. */
bool overrides_set_pose(TumbleClient *client, TumbleId instance, Pose pose);
void overrides_free(Overrides *overrides);
/* Drops the proxies whose nodes are gone. */
void overrides_prune_proxies(TumbleClient *client);
void overrides_destroy_proxy(TumbleClient *client, RayProxy *proxy);
