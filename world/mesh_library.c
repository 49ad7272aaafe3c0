#include "world/mesh_library.h"

#include "base/hash.h"

#include <stdio.h>
#include <string.h>

typedef struct MeshLibrary {
    MeshSource *source;
    void *context;
    Array(MeshFile *) files;
    Map files_by_path; /* the newest of each */
    MeshDecomposer *decompose;
    void *decomposer;
    Array(HullOrder *) orders;
    Map orders_by_name;
    uint32_t file_elements, fitted_triangles;
    uint32_t level_elements, level_triangles; /* the most of those that loading has left */
    bool loading;
} MeshLibrary;

struct MeshFile {
    MeshLibrary *library;
    char *path, *name;
    Vec3 proportions;
    MeshData mesh;                      /* its points are scaled to fill a unit cube about the origin */
    IndexArray hull_points, hull_sizes; /* the points that each object uses, and how many */
    Array(MeshFit *) fits;
    Map fits_by_size;
};

void mesh_data_free(MeshData *mesh) {
    array_free(&mesh->points);
    array_free(&mesh->corners);
    array_free(&mesh->object_starts);
    mesh->solid = (PhysSolid){0};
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
        memory_free(file->path);
        memory_free(file->name);
        memory_free(file);
    }
    while (library->orders.count) memory_free(array_pop(&library->orders));
    array_free(&library->orders);
    map_free(&library->orders_by_name);
    array_free(&library->files);
    map_free(&library->files_by_path);
    memory_free(library);
}

void mesh_library_set_loading(MeshLibrary *library, bool loading) {
    if (!library) return;
    library->loading = loading;
    library->level_elements = library->file_elements;
    library->level_triangles = library->fitted_triangles;
}

/* `most` is what scripts may add. */
static uint32_t limit_of(const MeshLibrary *library, uint32_t of_level, uint32_t most) {
    uint32_t whole = MESH_LEVEL_FACTOR * most;
    return library->loading || of_level + most > whole ? whole : of_level + most;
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
    memory_free(last_user);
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
    file->proportions =
        vec3_scale(vec3(size.x > flat ? size.x : 0, size.y > flat ? size.y : 0, size.z > flat ? size.z : 0),
                   1 / max_f(vec3_greatest(size), flat));
    array_each(Vec3, point, &file->mesh.points) {
        Vec3 p = vec3_sub(vec3_min(vec3_max(*point, low), high), low);
        *point = vec3(size.x > flat ? p.x / size.x - 0.5f : 0, size.y > flat ? p.y / size.y - 0.5f : 0,
                      size.z > flat ? p.z / size.z - 0.5f : 0);
    }
}

static uint64_t text_key(const char *text) { return hash_bytes(HASH_START, text, strlen(text)); }

/* It takes over `mesh`. A `marked` one's name gets its number, which no other file has. */
static MeshFile *add_file(MeshLibrary *library, const char *path, bool marked, MeshData mesh, Error *err) {
    uint32_t elements = library->file_elements + mesh.points.count + mesh.corners.count / 3;
    uint32_t limit = limit_of(library, library->level_elements, MESH_MAX_FILE_ELEMENTS);
    if (elements > limit) {
        error_set(err, "the mesh files of a world have at most %u points and triangles in all", limit);
        mesh_data_free(&mesh);
        return NULL;
    }
    library->file_elements = elements;
    size_t room = strlen(path) + sizeof "|4294967295";
    MeshFile *file = memory_new(1, sizeof *file);
    *file = (MeshFile){library, memory_copy_text(path), memory_new(room, 1), vec3_splat(1), mesh};
    marked ? snprintf(file->name, room, "%s|%u", path, library->files.count) : snprintf(file->name, room, "%s", path);
    list_hull_points(file);
    if (!mesh.fills_unit_cube) fill_unit_cube(file);
    array_push(&library->files, file);
    return file;
}

static MeshFile *find_file(const MeshLibrary *library, const char *path) {
    uint32_t known = map_get(&library->files_by_path, text_key(path));
    return known != NO_INDEX && !strcmp(library->files.items[known]->path, path) ? library->files.items[known] : NULL;
}

static MeshFile *read_file(MeshLibrary *library, const char *path, bool again, Error *err) {
    MeshData mesh = {0};
    if (!library->source(library->context, path, &mesh, err)) {
        mesh_data_free(&mesh);
        return NULL;
    }
    MeshFile *file = add_file(library, path, again, mesh, err);
    if (file) map_put(&library->files_by_path, text_key(path), library->files.count - 1);
    return file;
}

MeshFile *mesh_library_open(MeshLibrary *library, const char *path, Error *err) {
    MeshFile *known = find_file(library, path);
    return known ? known : read_file(library, path, false, err);
}

bool mesh_library_reopen(MeshLibrary *library, const char *path, Error *err) {
    return !find_file(library, path) || read_file(library, path, true, err);
}

const MeshFile *mesh_library_file(const MeshLibrary *library, uint32_t index) {
    return library && index < library->files.count ? library->files.items[index] : NULL;
}

const char *mesh_file_path(const MeshFile *file) { return file->path; }
const char *mesh_file_name(const MeshFile *file) { return file->name; }
Vec3 mesh_file_proportions(const MeshFile *file) { return file->proportions; }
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
    memory_free(points);
    if (geometry && !triangles) phys_hulls_set_solid(geometry, mesh->solid, size);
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
    uint32_t limit = limit_of(file->library, file->library->level_triangles, MESH_MAX_FITTED_TRIANGLES);
    if (file->library->fitted_triangles + cost > limit) {
        error_set(err, "the meshes of a world, counted once for each size, have at most %u triangles", limit);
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
    memory_free(fit);
}

/* ---- Decompositions ---- */

void world_set_mesh_decomposer(World *world, MeshDecomposer *decompose, void *context) {
    world->meshes->decompose = decompose;
    world->meshes->decomposer = context;
}

HullOrder *mesh_library_find_order(const MeshLibrary *library, const char *name, uint32_t percent) {
    uint32_t place = map_get(&library->orders_by_name, hash_mix(text_key(name)) + percent);
    return place == NO_INDEX ? NULL : library->orders.items[place];
}

HullOrder *mesh_file_order_hulls(MeshFile *file, uint32_t percent) {
    MeshLibrary *library = file->library;
    HullOrder *order = mesh_library_find_order(library, file->name, percent);
    if (order || !library->decompose) return order;
    map_put(&library->orders_by_name, hash_mix(text_key(file->name)) + percent, library->orders.count);
    array_push(&library->orders, memory_copy(&(HullOrder){file, percent}, sizeof *order));
    return array_last(&library->orders);
}

HullOrder *mesh_library_open_order(const MeshLibrary *library, uint32_t *place) {
    while (*place < library->orders.count) {
        HullOrder *order = library->orders.items[(*place)++];
        if (order->users && !order->done) return order;
    }
    return NULL;
}

void hull_order_fill(HullOrder *order) {
    if (order->done) return;
    MeshLibrary *library = order->file->library;
    MeshData hulls = {0};
    library->decompose(library->decomposer, order->file, order->percent, &hulls);
    order->done = true;
    if (hulls.corners.count)
        order->hulls = add_file(library, order->file->path, true, hulls, NULL);
    else
        mesh_data_free(&hulls);
}
