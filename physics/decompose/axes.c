/* Cuts run along the grid, so a tub that lies askew in its file is first turned square. */
#include "base/map.h"
#include "physics/decompose/voxels.h"

#define LEAST_SHARE 0.03f /* of the whole surface, for a direction to count as flat */

/* Faces that are parallel, or nearly so. */
typedef struct Direction {
    Vec3 normal; /* of the largest */
    float area, largest;
} Direction;

typedef Array(Direction) Directions;

static void add_face(Directions *directions, Map *places, Vec3 cross) {
    float area = vec3_length(cross);
    if (!(area > 0)) return;
    Vec3 normal = vec3_scale(cross, (vec3_dot(cross, vec3(0.3f, 0.87f, 0.41f)) < 0 ? -1 : 1) / area);
    uint64_t key = 0;
    for (int i = 0; i < 3; i++) key = key << 12 | (uint64_t)(vec3_at(normal, i) * 200 + 256.5f);
    uint32_t place = map_get(places, key);
    if (place >= directions->count) {
        map_put(places, key, place = directions->count);
        array_push(directions, (Direction){0});
    }
    Direction *direction = &directions->items[place];
    direction->area += area;
    if (area > direction->largest) direction->largest = area, direction->normal = normal;
}

/* The flattest at right angles to `other`. Among equals it is the one nearest to an axis of the file. */
static Direction flattest(const Directions *directions, Vec3 other) {
    Direction best = {0};
    float most = 0;
    array_each(const Direction, each, directions) {
        float score = each->area * (1 + 0.2f * vec3_greatest(vec3_abs(each->normal)));
        if (score > most && fabsf(vec3_dot(each->normal, other)) < 0.01f) most = score, best = *each;
    }
    return best;
}

Mat3 axes_of_faces(const PhysTriangles *mesh) {
    Directions directions = {0};
    Map places = {0};
    for (const uint32_t *c = mesh->corners; c < mesh->corners + 3 * (size_t)mesh->triangle_count; c += 3)
        add_face(&directions, &places,
                 vec3_cross(vec3_sub(mesh->points[c[1]], mesh->points[c[0]]),
                            vec3_sub(mesh->points[c[2]], mesh->points[c[0]])));
    float whole = 0;
    array_each(const Direction, each, &directions) whole += each->area;
    Direction first = flattest(&directions, VEC3_ZERO), second = flattest(&directions, first.normal);
    array_free(&directions);
    map_free(&places);
    if (!(first.area > LEAST_SHARE * whole)) return mat3_diagonal(vec3_splat(1));
    Vec3 x = first.normal, y = second.area > LEAST_SHARE * whole ? second.normal : vec3_perpendicular(x);
    Vec3 z = vec3_unit(vec3_cross(x, y));
    return (Mat3){x, vec3_cross(z, x), z};
}
