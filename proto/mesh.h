/* A collision mesh on its way to a client that has asked for it, a piece in each record. */
#pragma once

#include "proto/wire.h"
#include "world/mesh_library.h"

/* A mesh's elements are its points, then its triangles, then its objects. A decomposition's solid follows the last. */
enum {
    MESH_MAX_SENT_ELEMENTS = 1 << 18, /* of one file */
    MESH_MAX_CLIENT_ELEMENTS = 1 << 21,
    MESH_MAX_CLIENT_FILES = 4096,
    MESH_MAX_ASKED = 16, /* in one report */
    MESH_MAX_PATH_BYTES = 4096,
};

/* The counts are all 0 for a mesh that will not be sent. */
typedef struct MeshHead {
    const char *path;
    uint32_t points, triangles, objects;
    uint32_t first; /* the element that this piece begins with */
} MeshHead;

static inline uint32_t mesh_head_elements(const MeshHead *head) {
    return head->points + head->triangles + head->objects;
}

void wire_mesh_head(Wire *w, MeshHead *head);
/* Reading adds it to `mesh`, which holds the elements before it. */
void wire_mesh_element(Wire *w, const MeshHead *head, MeshData *mesh, uint32_t element);
