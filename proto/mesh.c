#include "proto/mesh.h"

#define MOST_IN_SOLID 1e6f /* within a unit cube, but a skin is given a thickness */

void wire_mesh_head(Wire *w, MeshHead *head) {
    wire_text(w, &head->path, MESH_MAX_PATH_BYTES);
    wire_u32(w, &head->points, MESH_MAX_SENT_ELEMENTS);
    wire_u32(w, &head->triangles, MESH_MAX_SENT_ELEMENTS);
    wire_u32(w, &head->objects, MESH_MAX_OBJECTS);
    wire_u32(w, &head->first, mesh_head_elements(head));
    w->failed |= mesh_head_elements(head) > MESH_MAX_SENT_ELEMENTS || (head->triangles && !head->points) ||
                 head->objects > head->triangles;
}

static void wire_point(Wire *w, MeshData *mesh, uint32_t point) {
    if (!w->out) array_push(&mesh->points, VEC3_ZERO);
    Vec3 *at = &mesh->points.items[point];
    wire_vec3(w, at);
    w->failed |= fabsf(at->x) > 0.5f || fabsf(at->y) > 0.5f || fabsf(at->z) > 0.5f;
}

static void wire_triangle(Wire *w, MeshData *mesh, uint32_t triangle) {
    for (uint32_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
        if (!w->out) array_push(&mesh->corners, 0);
        wire_u32(w, &mesh->corners.items[corner], mesh->points.count - 1);
    }
}

static void wire_object(Wire *w, MeshData *mesh, uint32_t object) {
    IndexArray *starts = &mesh->object_starts;
    uint32_t triangle = w->out ? starts->items[object] / 3 : 0;
    wire_u32(w, &triangle, mesh->corners.count / 3 - 1);
    if (w->out) return;
    w->failed |= object ? 3 * triangle <= array_last(starts) : triangle != 0;
    array_push(starts, 3 * triangle);
}

static void wire_solid(Wire *w, PhysSolid *solid) {
    Vec3 volume = {solid->volume}, *const parts[] = {&volume, &solid->center, &solid->covariance.x,
                                                     &solid->covariance.y, &solid->covariance.z};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        wire_vec3(w, parts[i]);
        w->failed |= !w->out && vec3_greatest(vec3_abs(*parts[i])) > MOST_IN_SOLID;
    }
    solid->volume = volume.x;
}

void wire_mesh_element(Wire *w, const MeshHead *head, MeshData *mesh, uint32_t element) {
    if (element < head->points)
        wire_point(w, mesh, element);
    else if (element < head->points + head->triangles)
        wire_triangle(w, mesh, element - head->points);
    else
        wire_object(w, mesh, element - head->points - head->triangles);
    if (element + 1 == mesh_head_elements(head) && (w->out ? mesh->solid.volume > 0 : w->left > 0))
        wire_solid(w, &mesh->solid);
}
