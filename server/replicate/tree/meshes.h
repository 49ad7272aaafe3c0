/* Sends the meshes that a viewer asks for, one after another, in the room that the tree leaves. */
#pragma once

#include "base/map.h"
#include "server/replicate/replicator.h"

/* The meshes that a viewer has asked for, in that order. */
typedef struct MeshQueue {
    Array(const struct MeshFile *) files;
    Map asked;
    uint32_t done, elements_done;
    uint32_t element; /* the next of the file after those */
} MeshQueue;

/* A malformed one fails `section`. */
void meshes_ask(Viewer *viewer, Wire *section);
/* `budget_bytes` is the tree's in this snapshot. */
void meshes_send(Viewer *viewer, uint32_t budget_bytes);
void meshes_free(MeshQueue *queue);
