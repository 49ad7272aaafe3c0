/* What a node collides as. Nodes with the same meshes and skew share it, and its files. */
#include "apps/cli/import/importer.h"
#include "base/hash.h"
#include "proto/mesh.h"
#include "server/worldfile/obj.h"

#define SMALL_DENT 0.04f /* of the longest side */
enum { MOST_HULL_POINTS = 64 };

static uint64_t key_of(const Node *node, Mat3 skew) {
    skew = mat3_add(skew, mat3_diagonal(VEC3_ZERO)); /* makes -0 into 0 */
    uint64_t key = hash_bytes(HASH_START, &skew, sizeof skew);
    array_each(const Piece, piece, &node->pieces)
        key = hash_mix(key + (piece->is_whole ? (uintptr_t)piece->mesh : (uintptr_t)piece));
    return key;
}

static uint32_t add_point(Geometry *geometry, Map *places, Vec3 point) {
    point = vec3_add(point, VEC3_ZERO);
    uint64_t key = hash_bytes(HASH_START, &point, sizeof point);
    if (map_get(places, key) != NO_INDEX) return map_get(places, key);
    geometry->bounds =
        geometry->points.count ? aabb_union(geometry->bounds, (Aabb){point, point}) : (Aabb){point, point};
    map_put(places, key, geometry->points.count);
    array_push(&geometry->points, point);
    return geometry->points.count - 1;
}

static bool add_piece(Importer *importer, Geometry *geometry, Map *places, const Piece *piece, Error *err) {
    Affine to_geometry = affine_mul((Affine){geometry->skew}, piece->to_node);
    bool mirrored = mat3_determinant(to_geometry.linear) < 0, has_others = false;
    for (uint32_t i = 0; i < piece_face_count(piece); i++) {
        const unsigned *triangle = piece_triangle(piece, i);
        has_others |= !triangle;
        for (int k = 0; triangle && k < 3; k++) {
            Vec3 point = affine_apply(to_geometry, vec3_of(piece->mesh->mVertices[triangle[mirrored ? 2 - k : k]]));
            if (!vec3_is_finite(point) || vec3_greatest(vec3_abs(point)) > 1e9f)
                return fail(err, "its mesh has a point that is not finite, or is far out");
            uint32_t place = add_point(geometry, places, point);
            array_push(&geometry->corners, place);
        }
    }
    if (has_others) import_skip(importer, "the points and lines of %s", geometry->node->name);
    return (geometry->corners.count / 3 <= OBJ_MAX_TRIANGLES && geometry->points.count <= OBJ_MAX_POINTS) ||
           fail(err, "one mesh has at most %d triangles; split it", OBJ_MAX_TRIANGLES);
}

Geometry *geometry_of(Importer *importer, const Node *node, Mat3 skew, Error *err) {
    uint32_t known = map_get(&importer->geometries_by_key, key_of(node, skew));
    if (known != NO_INDEX) return importer->geometries.items[known];
    Geometry *geometry = memory_copy(&(Geometry){node, skew, .hollow = NAN}, sizeof *geometry);
    map_put(&importer->geometries_by_key, key_of(node, skew), importer->geometries.count);
    array_push(&importer->geometries, geometry);
    Map places = {0};
    bool good = true;
    array_each(const Piece, piece, &node->pieces) good = good && add_piece(importer, geometry, &places, piece, err);
    map_free(&places);
    importer->read_triangles += geometry->corners.count / 3;
    good = good && (importer->read_triangles <= (uint64_t)MESH_LEVEL_FACTOR * MESH_MAX_FITTED_TRIANGLES ||
                    fail(err, "a level has at most %d triangles", MESH_LEVEL_FACTOR * MESH_MAX_FITTED_TRIANGLES));
    return good ? geometry : NULL;
}

const char *geometry_name(const Geometry *geometry) { return geometry->node->name; }

const char *geometry_collision_file(Importer *importer, Geometry *geometry) {
    if (geometry->collision_path) return geometry->collision_path;
    Bytes text = {0};
    char line[128];
    array_each(const Vec3, p, &geometry->points)
        bytes_append(&text, line, (size_t)snprintf(line, sizeof line, "v %.7g %.7g %.7g\n", p->x, p->y, p->z));
    for (const uint32_t *c = geometry->corners.items; c < geometry->corners.items + geometry->corners.count; c += 3)
        bytes_append(&text, line, (size_t)snprintf(line, sizeof line, "f %u %u %u\n", c[0] + 1, c[1] + 1, c[2] + 1));
    uint32_t files = importer->files.count;
    geometry->collision_path = import_add_file(importer, geometry_name(geometry), ".obj", text);
    if (importer->files.count > files) importer->triangles += geometry->corners.count / 3;
    if (geometry->points.count + geometry->corners.count / 3 >= MESH_MAX_SENT_ELEMENTS)
        import_skip(importer, "prediction near %s, whose mesh is too large to send to clients; split it",
                    geometry->node->name);
    return geometry->collision_path;
}

/* Every point is behind every face, and the faces close up around some volume. */
bool geometry_is_convex(const Geometry *geometry) {
    if (geometry->points.count > MOST_HULL_POINTS || geometry->corners.count / 3 != 2 * geometry->points.count - 4)
        return false;
    const Vec3 *points = geometry->points.items;
    float slack = 1e-4f * vec3_length(aabb_half(geometry->bounds)), deepest = 0;
    for (const uint32_t *c = geometry->corners.items; c < geometry->corners.items + geometry->corners.count; c += 3) {
        Vec3 normal = vec3_unit_or(
            vec3_cross(vec3_sub(points[c[1]], points[c[0]]), vec3_sub(points[c[2]], points[c[0]])), VEC3_ZERO);
        array_each(const Vec3, point, &geometry->points) {
            float height = vec3_dot(normal, vec3_sub(*point, points[c[0]]));
            if (height > slack) return false;
            deepest = max_f(deepest, -height);
        }
    }
    return deepest > 10 * slack;
}

bool geometry_is_nearly_convex(Geometry *geometry) {
    PhysTriangles mesh = {geometry->points.items, geometry->corners.items, geometry->points.count,
                          geometry->corners.count / 3};
    if (isnan(geometry->hollow))
        geometry->hollow = geometry_is_convex(geometry) ? 0 : phys_hidden_hollow(&mesh, &(uint32_t){0}, 1);
    return geometry->hollow < SMALL_DENT;
}
