/* A MeshPart is drawn as an asset that clients have, and collides as its box or as a file stretched to its size. */
#pragma once

#include "world/classes/part.h"
#include "world/mesh_library.h"

typedef enum Fidelity { FIDELITY_BOX, FIDELITY_HULL, FIDELITY_MESH, FIDELITY_DECOMPOSED } Fidelity;

typedef struct MeshPart {
    Part part;
    const char *mesh, *collision_mesh;
    uint8_t fidelity;
    bool fitted; /* `fit` follows the properties */
    float precision;
    MeshFile *file;
    HullOrder *order; /* NULL unless it is to collide as a decomposition */
    MeshFit *fit;     /* NULL for its box */
} MeshPart;

extern const Class mesh_part_class;

/* What it collides as, unless its fidelity is "box"; or NULL. */
static inline MeshFile *mesh_part_shape_file(const MeshPart *mesh) {
    return mesh->order && mesh->order->hulls ? mesh->order->hulls : mesh->file;
}

/* Fills the order, and has the parts that waited for it collide as its hulls. */
void mesh_parts_take_hulls(World *world, HullOrder *order);
/* Has all parts take the newest reading of their files. */
void mesh_parts_refresh(World *world);
