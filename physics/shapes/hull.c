/* From points to a Hull: thicken them if they are flat, wrap them on a grid, and merge the triangles into faces. */
#include "base/ids.h"
#include "physics/broadphase/bounds.h"
#include "physics/shapes/hull_shell.h"

#include <string.h>

/* Shares of a hull's length. */
#define FLAT_SHARE 2e-4f
#define THICKENED_SHARE 1e-3f

typedef struct Draft {
    Shell shell;
    Vec3 scale;                         /* from lengths to the grid */
    uint32_t across[HULL_MAX_FACES][3]; /* for each edge of each triangle, the triangle on its other side */
    uint32_t face_of[HULL_MAX_FACES];   /* for each triangle */
    uint32_t sources[HULL_MAX_POINTS];  /* the given points that are used, in rising order */
    HullFace faces[HULL_MAX_FACES];
    HullEdge edges[HULL_MAX_EDGES];
    uint8_t corners[2 * HULL_MAX_EDGES];
    uint32_t point_count, face_count, edge_count, corner_count;
} Draft;

/* Floods out from the largest triangle that is left, over those that are within `tolerance` of its plane. */
static void group_triangles(Draft *draft, double tolerance) {
    const Shell *shell = &draft->shell;
    memset(draft->face_of, 0xff, sizeof draft->face_of);
    for (draft->face_count = 0;; draft->face_count++) {
        uint32_t seed = NO_INDEX, stack[HULL_MAX_FACES], height = 0;
        for (uint32_t t = 0; t < shell->face_count; t++)
            if (draft->face_of[t] == NO_INDEX &&
                (seed == NO_INDEX || shell->faces[t].normal_length > shell->faces[seed].normal_length))
                seed = t;
        if (seed == NO_INDEX) return;
        GridPoint n = shell->faces[seed].normal;
        Vec3 normal = vec3_mul(vec3_unit(vec3((float)n.x, (float)n.y, (float)n.z)), draft->scale);
        draft->faces[draft->face_count].normal = vec3_unit(vec3_scale(normal, 1 / vec3_greatest(vec3_abs(normal))));
        draft->face_of[stack[height++] = seed] = draft->face_count;
        while (height) {
            const uint32_t *across = draft->across[stack[--height]];
            for (uint32_t i = 0; i < 3; i++) {
                bool level = draft->face_of[across[i]] == NO_INDEX;
                for (uint32_t k = 0; k < 3 && level; k++)
                    level = shell_height(shell, &shell->faces[seed], shell->faces[across[i]].corners[k]) >= -tolerance;
                if (level) draft->face_of[stack[height++] = across[i]] = draft->face_count;
            }
        }
    }
}

static uint8_t point_index(const Draft *draft, uint32_t source) {
    uint8_t index = 0;
    while (index < draft->point_count && draft->sources[index] < source) index++;
    return index;
}

static void list_points_and_neighbors(Draft *draft) {
    const Shell *shell = &draft->shell;
    draft->point_count = 0;
    for (uint32_t t = 0; t < shell->face_count; t++)
        for (uint32_t i = 0; i < 3; i++) {
            uint32_t source = shell->faces[t].corners[i], at = point_index(draft, source);
            draft->across[t][i] = shell_face_with(shell, shell->faces[t].corners[(i + 1) % 3], source);
            if (at < draft->point_count && draft->sources[at] == source) continue;
            memmove(draft->sources + at + 1, draft->sources + at, (draft->point_count++ - at) * sizeof source);
            draft->sources[at] = source;
        }
}

/* Lists the points at which three faces or more meet. The others are inside a face or along an edge. */
static uint32_t list_true_corners(const Draft *draft, uint32_t corners[HULL_MAX_POINTS]) {
    uint32_t edges[HULL_MAX_POINTS] = {0}, count = 0;
    for (uint32_t t = 0; t < draft->shell.face_count; t++)
        for (uint32_t i = 0; i < 3; i++)
            edges[point_index(draft, draft->shell.faces[t].corners[i])] +=
                draft->face_of[t] != draft->face_of[draft->across[t][i]];
    for (uint32_t i = 0; i < draft->point_count; i++)
        if (edges[i] >= 3) corners[count++] = draft->sources[i];
    return count;
}

/* False unless the face's border is one loop. */
static bool trace_face(Draft *draft, uint32_t face) {
    uint8_t next[HULL_MAX_POINTS] = {0}, start = 0;
    uint16_t count = 0;
    for (uint32_t t = 0; t < draft->shell.face_count; t++)
        for (uint32_t i = 0; i < 3 && draft->face_of[t] == face; i++) {
            const uint32_t *corners = draft->shell.faces[t].corners;
            uint32_t other = draft->face_of[draft->across[t][i]];
            if (other == face) continue;
            start = point_index(draft, corners[i]);
            next[start] = point_index(draft, corners[(i + 1) % 3]);
            count++;
            if (face < other)
                draft->edges[draft->edge_count++] = (HullEdge){{start, next[start]}, {(uint8_t)face, (uint8_t)other}};
        }
    draft->faces[face].first_corner = (uint16_t)draft->corner_count;
    draft->faces[face].corner_count = count;
    for (uint32_t i = 0, at = start; i < count; i++) {
        draft->corners[draft->corner_count++] = (uint8_t)at;
        at = next[at];
        if ((at == start) != (i + 1 == count)) return false;
    }
    return count >= 3;
}

static bool wrap_into_faces(Draft *draft, const uint32_t *chosen, uint32_t count, double tolerance) {
    uint32_t corners[HULL_MAX_POINTS];
    do {
        if (!shell_wrap(&draft->shell, chosen, count)) return false;
        list_points_and_neighbors(draft);
        group_triangles(draft, tolerance);
        count = list_true_corners(draft, corners);
        chosen = corners;
    } while (count < draft->point_count);
    draft->edge_count = draft->corner_count = 0;
    for (uint32_t face = 0; face < draft->face_count; face++)
        if (!trace_face(draft, face)) return false;
    return draft->point_count + draft->face_count == draft->edge_count + 2;
}

static Hull pack(const Draft *draft, const Vec3 *given) {
    Vec3 *points = memory_new(1, draft->point_count * sizeof(Vec3) + draft->face_count * sizeof(HullFace) +
                                     draft->edge_count * sizeof(HullEdge) + draft->corner_count);
    HullFace *faces = (HullFace *)(points + draft->point_count);
    HullEdge *edges = memcpy(faces + draft->face_count, draft->edges, draft->edge_count * sizeof *edges);
    uint8_t *corners = memcpy(edges + draft->edge_count, draft->corners, draft->corner_count);
    for (uint32_t i = 0; i < draft->point_count; i++) points[i] = given[draft->sources[i]];
    for (uint32_t f = 0; f < draft->face_count; f++) {
        faces[f] = draft->faces[f];
        faces[f].offset = -INFINITY;
        for (uint32_t i = 0; i < draft->point_count; i++)
            faces[f].offset = max_f(faces[f].offset, vec3_dot(faces[f].normal, points[i]));
    }
    return (Hull){points,
                  faces,
                  corners,
                  edges,
                  draft->point_count,
                  draft->face_count,
                  draft->edge_count,
                  .bounds = bounds_of(points, draft->point_count)};
}

static bool wrap_solid(Hull *hull, const Vec3 *points, uint32_t count, Error *err) {
    Aabb bounds = bounds_of(points, count);
    Vec3 center = aabb_center(bounds), half = vec3_max(vec3_sub(bounds.max, center), vec3_sub(center, bounds.min));
    if (!(vec3_least(half) > 1e-20f)) return fail(err, "it is too thin for its distance from the origin");
    GridPoint *grid = memory_new(count, sizeof *grid);
    uint32_t *all = memory_new(count, sizeof *all);
    Draft draft = {{grid}, {SHELL_GRID / half.x, SHELL_GRID / half.y, SHELL_GRID / half.z}};
    for (uint32_t i = 0; i < count; i++) {
        Vec3 at = vec3_mul(vec3_sub(points[i], center), draft.scale);
        grid[i] = (GridPoint){(int64_t)roundf(at.x), (int64_t)roundf(at.y), (int64_t)roundf(at.z)};
        all[i] = i;
    }
    /* Merging with a tolerance can go wrong on a surface that is barely curved; without one it cannot. */
    bool wrapped = wrap_into_faces(&draft, all, count, SHELL_TOLERANCE) || wrap_into_faces(&draft, all, count, 0);
    if (wrapped) *hull = pack(&draft, points);
    memory_free(grid);
    memory_free(all);
    return wrapped || fail(err, "its points hold no volume");
}

/* The longest way from `start` to a point, leaving out what is along two unit or zero vectors. */
static Vec3 longest_way(const Vec3 *points, uint32_t count, Vec3 start, Vec3 along, Vec3 across) {
    Vec3 longest = VEC3_ZERO;
    for (uint32_t i = 0; i < count; i++) {
        Vec3 way = vec3_sub(points[i], start);
        way = vec3_add_scaled(way, along, -vec3_dot(way, along));
        way = vec3_add_scaled(way, across, -vec3_dot(way, across));
        if (vec3_length_squared(way) > vec3_length_squared(longest)) longest = way;
    }
    return longest;
}

bool hull_build(Hull *hull, const Vec3 *points, uint32_t count, Error *err) {
    if (count < 3) return fail(err, "it needs 3 points or more, and has %u", count);
    Vec3 end = vec3_add(points[0], longest_way(points, count, points[0], VEC3_ZERO, VEC3_ZERO));
    Vec3 along = longest_way(points, count, end, VEC3_ZERO, VEC3_ZERO);
    Vec3 across = longest_way(points, count, end, vec3_unit(along), VEC3_ZERO);
    float length = vec3_length(along);
    if (!(vec3_length(across) > FLAT_SHARE * length)) return fail(err, "its points are all on one line");
    along = vec3_unit(along), across = vec3_unit(across);
    if (vec3_length(longest_way(points, count, end, along, across)) > FLAT_SHARE * length)
        return wrap_solid(hull, points, count, err);
    Vec3 lift = vec3_scale(vec3_unit(vec3_cross(along, across)), THICKENED_SHARE * length / 2);
    Vec3 *doubled = memory_new(count, 2 * sizeof *doubled);
    for (uint32_t i = 0; i < count; i++)
        doubled[i] = vec3_add(points[i], lift), doubled[count + i] = vec3_sub(points[i], lift);
    bool wrapped = wrap_solid(hull, doubled, 2 * count, err);
    memory_free(doubled);
    return wrapped;
}
