#include "world/mesh_library.h"

#include "base/hash.h"

#include <string.h>

typedef struct MeshLibrary {
    MeshSource *source;
    void *context;
    Array(MeshFile *) files;
    Map files_by_path;
    uint32_t file_elements, fitted_triangles;
} MeshLibrary;

struct MeshFile {
    MeshLibrary *library;
    char *path;
    MeshData mesh;                      /* its points are scaled to fill a unit cube about the origin */
    IndexArray hull_points, hull_sizes; /* the points that each object uses, and how many */
    Array(MeshFit *) fits;
    Map fits_by_size;
};

void mesh_data_free(MeshData *mesh) {
    array_free(&mesh->points);
    array_free(&mesh->corners);
    array_free(&mesh->object_starts);
}

void world_set_mesh_source(World *world, MeshSource *source, void *context) {
    world->meshes = memory_new(1, sizeof *world->meshes);
    *world->meshes = (MeshLibrary){source, context};
}

void mesh_library_free(MeshLibrary *library) {
    if (!library) return;
    for (uint32_t i = 0; i < library->files.count; i++) {
        MeshFile *file = library->files.items[i];
        mesh_data_free(&file->mesh);
        array_free(&file->hull_points);
        array_free(&file->hull_sizes);
        array_free(&file->fits);
        map_free(&file->fits_by_size);
        free(file->path);
        free(file);
    }
    array_free(&library->files);
    map_free(&library->files_by_path);
    free(library);
}

static void list_hull_points(MeshFile *file) {
    const MeshData *mesh = &file->mesh;
    if (!mesh->corners.count) {
        for (uint32_t i = 0; i < mesh->points.count; i++) array_push(&file->hull_points, i);
        array_push(&file->hull_sizes, mesh->points.count);
        return;
    }
    uint32_t *last_user = memory_new(mesh->points.count, sizeof *last_user), objects = 0;
    for (uint32_t corner = 0; corner < mesh->corners.count; corner++) {
        if (!objects || (objects < mesh->object_starts.count && corner == mesh->object_starts.items[objects])) {
            array_push(&file->hull_sizes, 0);
            objects++;
        }
        uint32_t point = mesh->corners.items[corner];
        if (last_user[point] == objects) continue;
        last_user[point] = objects;
        array_push(&file->hull_points, point);
        array_last(&file->hull_sizes)++;
    }
    free(last_user);
}

/* An axis along which the mesh is flat stays flat. A point that nothing uses is brought inside. */
static void fill_unit_cube(MeshFile *file) {
    Vec3 low = vec3_splat(INFINITY), high = vec3_splat(-INFINITY);
    array_each(uint32_t, index, &file->hull_points) {
        low = vec3_min(low, file->mesh.points.items[*index]);
        high = vec3_max(high, file->mesh.points.items[*index]);
    }
    Vec3 size = vec3_sub(high, low);
    float flat = max_f(1e-6f * vec3_greatest(size), 1e-30f);
    array_each(Vec3, point, &file->mesh.points) {
        Vec3 p = vec3_sub(vec3_min(vec3_max(*point, low), high), low);
        *point = vec3(size.x > flat ? p.x / size.x - 0.5f : 0, size.y > flat ? p.y / size.y - 0.5f : 0,
                      size.z > flat ? p.z / size.z - 0.5f : 0);
    }
}

static bool read_mesh(MeshLibrary *library, const char *path, MeshData *mesh, Error *err) {
    if (!library->source(library->context, path, mesh, err)) return false;
    uint32_t elements = library->file_elements + mesh->points.count + mesh->corners.count / 3;
    if (elements > MESH_MAX_FILE_ELEMENTS)
        return fail(err, "the mesh files of a world have at most %d points and triangles in all",
                    MESH_MAX_FILE_ELEMENTS);
    library->file_elements = elements;
    return true;
}

MeshFile *mesh_library_open(MeshLibrary *library, const char *path, Error *err) {
    uint64_t key = hash_bytes(HASH_START, path, strlen(path));
    uint32_t known = map_get(&library->files_by_path, key);
    if (known != NO_INDEX && strcmp(library->files.items[known]->path, path) == 0) return library->files.items[known];
    MeshData mesh = {0};
    if (!read_mesh(library, path, &mesh, err)) {
        mesh_data_free(&mesh);
        return NULL;
    }
    MeshFile *file = memory_new(1, sizeof *file);
    *file = (MeshFile){library, memory_copy_text(path), mesh};
    list_hull_points(file);
    if (!mesh.fills_unit_cube) fill_unit_cube(file);
    map_put(&library->files_by_path, key, library->files.count);
    array_push(&library->files, file);
    return file;
}

const MeshFile *mesh_library_file(const MeshLibrary *library, uint32_t index) {
    return library && index < library->files.count ? library->files.items[index] : NULL;
}

const char *mesh_file_path(const MeshFile *file) { return file->path; }
const MeshData *mesh_file_data(const MeshFile *file) { return &file->mesh; }

static uint64_t fit_key(Vec3 size, bool triangles) { return hash_bytes(HASH_START + triangles, &size, sizeof size); }

static PhysGeometry *stretch(const MeshFile *file, Vec3 size, bool triangles, Error *err) {
    const MeshData *mesh = &file->mesh;
    uint32_t count = triangles ? mesh->points.count : file->hull_points.count;
    Vec3 *points = memory_new(count, sizeof *points);
    for (uint32_t i = 0; i < count; i++)
        points[i] = vec3_mul(mesh->points.items[triangles ? i : file->hull_points.items[i]], size);
    PhysGeometry *geometry = triangles
                                 ? phys_mesh_create(points, count, mesh->corners.items, mesh->corners.count / 3, err)
                                 : phys_hulls_create(points, file->hull_sizes.items, file->hull_sizes.count, err);
    free(points);
    if (!geometry) error_prefix(err, "%.200s: ", file->path);
    return geometry;
}

MeshFit *mesh_fit_take(MeshFile *file, Vec3 size, bool triangles, Error *err) {
    uint32_t known = map_get(&file->fits_by_size, fit_key(size, triangles));
    MeshFit *fit = known == NO_INDEX ? NULL : file->fits.items[known];
    if (fit && fit->triangles == triangles && vec3_equal(fit->size, size)) {
        fit->users++;
        return fit;
    }
    uint32_t cost = triangles ? file->mesh.corners.count / 3 : file->hull_sizes.count * MESH_TRIANGLES_PER_HULL;
    if (file->library->fitted_triangles + cost > MESH_MAX_FITTED_TRIANGLES) {
        error_set(err, "the meshes of a world, counted once for each size, have at most %d triangles",
                  MESH_MAX_FITTED_TRIANGLES);
        return NULL;
    }
    PhysGeometry *geometry = stretch(file, size, triangles, err);
    if (!geometry) return NULL;
    fit = memory_new(1, sizeof *fit);
    *fit = (MeshFit){file, size, triangles, geometry, 1, file->fits.count, cost};
    file->library->fitted_triangles += cost;
    map_put(&file->fits_by_size, fit_key(size, triangles), fit->index);
    array_push(&file->fits, fit);
    return fit;
}

void mesh_fit_drop(MeshFit *fit) {
    if (!fit || --fit->users) return;
    MeshFile *file = fit->file;
    MeshFit *last = array_last(&file->fits);
    array_swap_remove(&file->fits, fit->index);
    last->index = fit->index;
    map_put(&file->fits_by_size, fit_key(last->size, last->triangles), last->index);
    map_remove(&file->fits_by_size, fit_key(fit->size, fit->triangles));
    file->library->fitted_triangles -= fit->cost;
    phys_geometry_release(fit->geometry);
    free(fit);
}
