/* What only this client has: its own parts, and its changes to instances that it owns. The changes lie over the copy of
 * the tree, which stays the server's, so checksums and prediction know nothing of them. */
#pragma once

#include "client/colliders.h"

enum { LOCAL_MAX_PARTS = 1 << 16 };

/* A changed part has a twin among the colliders, which rays meet in its place and nothing else does. */
typedef struct Twin {
    InstanceId node, collider;
} Twin;

/* All zero is empty. */
typedef struct Locals {
    IdPool ids;
    uint32_t part_count, prune_at;
    Array(Twin) twins; /* one for each node that has changes, with no collider if it needs none */
    Map by_collider;   /* a collider's index to its twin's place */
    bool stale;
    double posed_time;
    uint32_t resets; /* of the colliders, when the twins were made */
} Locals;

/* ---- local.c ---- */

/* NULL unless the game has changed it. */
const Value *local_value(const Node *node, bool attribute, const char *name);
/* The game is about to get this event: what the server wrote replaces what the game did. */
void local_notice(TumbleClient *client, const TumbleEvent *event);
/* The pose is sound. */
bool local_set_pose(TumbleClient *client, TumbleId instance, Pose pose);
void local_free(Locals *locals);

/* ---- twins.c ---- */

/* Drops those whose nodes are gone. */
void twins_prune(TumbleClient *client);
/* Follows colliders_pose. */
void twins_sync(TumbleClient *client);
/* For QueryOptions, with the client as its context. */
bool twins_accept(void *context, const Instance *collider);
/* The id by which the game knows one of the colliders. */
InstanceId twins_original(const TumbleClient *client, InstanceId collider);
