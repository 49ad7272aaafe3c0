/* Tells a page what has changed in a client's copy of the world since it last asked. page/world.js reads it. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "client/tumble_client.h"

#include <stdio.h>

/* What the page has been told of one instance. */
typedef struct Told {
    TumbleId id;
    TumblePose pose;
    bool resting, stale, lists_stale;
    uint32_t nil_count; /* of its properties, which falls when something that one refers to arrives */
} Told;

/* All zero is a page that knows nothing. */
typedef struct Mirror {
    Array(Told) told;
    Map told_by_id;
    Array(TumbleId) stale, removed, ids;
    Array(TumblePose) poses;
    Array(char *) meshes_sent, messages; /* paths, and remote events as JSON */
    bool has_grown, has_new_mesh;
    double next_review;
} Mirror;

/* The page's name for an instance: the bits that a JavaScript number holds, which include the index. */
static inline uint64_t mirror_key(TumbleId id) { return id & ((UINT64_C(1) << 53) - 1); }

/* For each event, as soon as it is polled. */
void mirror_notice(Mirror *mirror, const TumbleClient *client, const TumbleEvent *event);
/* Writes members of a JSON object, with no comma at either end. Long lists go to `blob`, as [offset, count]. */
void mirror_write(Mirror *mirror, TumbleClient *client, double now, FILE *json, FILE *blob);
void mirror_free(Mirror *mirror);
