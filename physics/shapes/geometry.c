#include "physics/shapes/geometry_data.h"

PhysGeometry *geometry_create(PhysShapeKind kind, Aabb bounds) {
    PhysGeometry *geometry = memory_new(1, sizeof *geometry);
    Vec3 half = vec3_max(vec3_abs(bounds.min), vec3_abs(bounds.max));
    *geometry = (PhysGeometry){kind, 1, half, bounds, .outer_radius = vec3_length(half)};
    return geometry;
}

void phys_geometry_retain(PhysGeometry *geometry) {
    if (geometry) geometry->references++;
}

void phys_geometry_release(PhysGeometry *geometry) {
    if (!geometry || --geometry->references) return;
    for (uint32_t i = 0; i < geometry->hulls.count; i++) memory_free((void *)geometry->hulls.hulls[i].points);
    memory_free(geometry->hulls.hulls);
    memory_free(geometry->mesh.triangles);
    tree_free(&geometry->mesh.tree);
    memory_free(geometry->field.heights);
    memory_free(geometry->field.normals);
    array_each(Silhouette, silhouette, &geometry->silhouettes) phys_geometry_release(silhouette->geometry);
    array_free(&geometry->silhouettes);
    memory_free(geometry);
}

PhysShape phys_geometry_shape(PhysGeometry *geometry) { return (PhysShape){geometry->kind, geometry->half, geometry}; }

const Hull *geometry_hulls(const PhysGeometry *hulls, uint32_t *count) {
    *count = hulls->hulls.count;
    return hulls->hulls.hulls;
}
