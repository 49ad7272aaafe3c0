/* A MeshPart is drawn as an asset that clients have, and collides as its box or as a file stretched to its size. */
#pragma once

#include "world/classes/part.h"
#include "world/mesh_library.h"

typedef enum Fidelity { FIDELITY_BOX, FIDELITY_HULL, FIDELITY_MESH } Fidelity;

typedef struct MeshPart {
    Part part;
    const char *mesh, *collision_mesh;
    uint8_t fidelity;
    bool fitted; /* `fit` follows the properties */
    MeshFile *file;
    MeshFit *fit; /* NULL for its box */
} MeshPart;

extern const Class mesh_part_class;
