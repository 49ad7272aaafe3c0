/* A mesh file's decomposition. It is worked out in the file's own proportions, and kept in the unit cube. */
#include "world/mesh_library.h"

static Vec3 *points_in_proportion(const MeshFile *file, PhysTriangles *triangles) {
    const MeshData *mesh = mesh_file_data(file);
    Vec3 *points = memory_new(mesh->points.count, sizeof *points);
    for (uint32_t i = 0; i < mesh->points.count; i++)
        points[i] = vec3_mul(mesh->points.items[i], mesh_file_proportions(file));
    *triangles = (PhysTriangles){points, mesh->corners.items, mesh->points.count, mesh->corners.count / 3};
    return points;
}

void mesh_decompose(void *unused, const MeshFile *file, uint32_t percent, MeshData *hulls) {
    (void)unused;
    PhysTriangles triangles;
    Vec3 *points = points_in_proportion(file, &triangles), side = mesh_file_proportions(file);
    PhysDecomposition found = phys_decompose(&triangles, (float)percent / 100);
    memory_free(points);
    Vec3 shrink = {side.x ? 1 / side.x : 0, side.y ? 1 / side.y : 0, side.z ? 1 / side.z : 0};
    array_each(const Vec3, point, &found.points)
        array_push(&hulls->points, vec3_min(vec3_max(vec3_mul(*point, shrink), vec3_splat(-0.5f)), vec3_splat(0.5f)));
    array_free(&found.points);
    hulls->corners = found.corners;
    hulls->object_starts = found.hull_starts;
    hulls->fills_unit_cube = true;
    hulls->solid =
        (PhysSolid){found.solid.volume * shrink.x * shrink.y * shrink.z, vec3_mul(found.solid.center, shrink),
                    mat3_mul(mat3_mul(mat3_diagonal(shrink), found.solid.covariance), mat3_diagonal(shrink))};
}

float mesh_hidden_hollow(const MeshFile *file) {
    PhysTriangles triangles;
    Vec3 *points = points_in_proportion(file, &triangles);
    const IndexArray *starts = &mesh_file_data(file)->object_starts;
    float depth = phys_hidden_hollow(&triangles, starts->items, starts->count);
    memory_free(points);
    return depth;
}
