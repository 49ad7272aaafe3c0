/* The meshes that a client holds: those that the game gave it, and those that it asked the server for. */
#pragma once

#include "client/replica/replica.h"
#include "proto/mesh.h"

typedef enum MeshState { MESH_WANTED, MESH_ARRIVING, MESH_WHOLE, MESH_REFUSED } MeshState;

typedef struct HeldMesh {
    char *name, *path; /* as mesh_file_name and mesh_file_path give them */
    MeshState state;
    InstanceId part; /* while it is wanted: one that has it, or none if there is none now */
    MeshData data;
    IndexArray first_triangles; /* of its objects */
} HeldMesh;

/* All zero is empty. */
typedef struct Meshes {
    Array(HeldMesh) held;
    MeshHead head; /* these two are of the one that is arriving; `first` is its next element */
    MeshData arriving;
    uint32_t elements; /* of all that the server has begun to send */
} Meshes;

/* NULL unless it is whole. */
const HeldMesh *meshes_find(const Meshes *meshes, const char *path);
/* The mesh of this part. NULL if it has none or that is not here, which then has it asked for. */
const HeldMesh *meshes_need(Meshes *meshes, const Replica *replica, const Node *part);
/* It takes over the data. */
void meshes_give(Meshes *meshes, const char *path, MeshData data);
/* Adds what is wanted to a report. */
void meshes_report(Meshes *meshes, const Replica *replica, Wire *w);
/* Takes a record, which fails if it is malformed. The last piece gives an event. */
void meshes_read(Meshes *meshes, Replica *replica, Wire *record);
/* Of the mesh that the node collides as; or empty. */
const char *meshes_name_of(const Replica *replica, const Node *node);
/* Whether the node's `collisionMesh` is this. */
bool meshes_is_used_by(const Replica *replica, const Node *node, const char *path);
void meshes_release(Meshes *meshes);
