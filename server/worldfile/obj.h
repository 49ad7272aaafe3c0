/* Wavefront OBJ files, for their points, faces and objects. All else in them is skipped. */
#pragma once

#include "world/mesh_library.h"

enum {
    OBJ_MAX_BYTES = 1 << 27,
    OBJ_MAX_POINTS = 1 << 20,
    OBJ_MAX_TRIANGLES = 1 << 20,
    OBJ_MAX_FACE_CORNERS = 1024,
};

/* `text` is as text.h gives it. The reason begins "NAME:LINE: ". The caller frees `mesh`, whatever the outcome. */
bool obj_parse(const char *name, const char *text, MeshData *mesh, Error *err);
/* A MeshSource whose context is a Project. */
bool obj_read_from_project(void *project, const char *path, MeshData *mesh, Error *err);
