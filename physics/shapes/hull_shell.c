/* Quickhull (Barber, Dobkin and Huhdanpaa, 1996), always taking the farthest point of all, so that it can stop early.
 */
#include "physics/shapes/hull_shell.h"

#include "base/ids.h"

#include <string.h>

/* A point that is still outside, and the face that it is known to be above. */
typedef struct OutsidePoint {
    uint32_t point, face;
    double height;
} OutsidePoint;

static GridPoint grid_sub(GridPoint a, GridPoint b) { return (GridPoint){a.x - b.x, a.y - b.y, a.z - b.z}; }
static int64_t grid_dot(GridPoint a, GridPoint b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static ShellFace make_face(const Shell *shell, uint32_t a, uint32_t b, uint32_t c) {
    GridPoint u = grid_sub(shell->points[b], shell->points[a]), v = grid_sub(shell->points[c], shell->points[a]);
    GridPoint n = {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
    double x = (double)n.x, y = (double)n.y, z = (double)n.z;
    return (ShellFace){{a, b, c}, n, sqrt(x * x + y * y + z * z)};
}

double shell_height(const Shell *shell, const ShellFace *face, uint32_t point) {
    return (double)grid_dot(face->normal, grid_sub(shell->points[point], shell->points[face->corners[0]])) /
           face->normal_length;
}

uint32_t shell_face_with(const Shell *shell, uint32_t from, uint32_t to) {
    for (uint32_t f = 0; f < shell->face_count; f++)
        for (uint32_t i = 0; i < 3; i++)
            if (shell->faces[f].corners[i] == from && shell->faces[f].corners[(i + 1) % 3] == to) return f;
    return 0; /* not reached: the shell is closed */
}

/* How far a point is from the origin, or from the point, line or plane of the `known` corners. */
static double remoteness(const Shell *shell, const uint32_t corners[4], uint32_t known, uint32_t point) {
    GridPoint p = known ? grid_sub(shell->points[point], shell->points[corners[0]]) : shell->points[point];
    if (known < 2) return (double)grid_dot(p, p);
    ShellFace face = make_face(shell, corners[0], corners[1], known == 2 ? point : corners[2]);
    return known == 2 ? face.normal_length : fabs(shell_height(shell, &face, point));
}

static bool start_with_tetrahedron(Shell *shell, const uint32_t *chosen, uint32_t count) {
    uint32_t c[4] = {0};
    for (uint32_t known = 0; known < 4; known++) {
        double farthest = 0;
        for (uint32_t i = 0; i < count; i++) {
            double distance = remoteness(shell, c, known, chosen[i]);
            if (distance > farthest) farthest = distance, c[known] = chosen[i];
        }
        if (farthest == 0) return false;
    }
    ShellFace base = make_face(shell, c[0], c[1], c[2]);
    if (shell_height(shell, &base, c[3]) > 0) base = make_face(shell, c[0], c[2], c[1]);
    shell->faces[3] = base;
    for (uint32_t i = 0; i < 3; i++)
        shell->faces[i] = make_face(shell, base.corners[(i + 1) % 3], base.corners[i], c[3]);
    shell->face_count = 4;
    return true;
}

/* Replaces the faces that a point sees by a fan from it. `renamed` gets each old face's new index, or NO_INDEX.
 * Returns the index of the fan's first face. */
static uint32_t add_point(Shell *shell, uint32_t point, uint32_t renamed[HULL_MAX_FACES]) {
    ShellFace faces[HULL_MAX_FACES];
    uint32_t count = 0;
    for (uint32_t f = 0; f < shell->face_count; f++) {
        renamed[f] = shell_height(shell, &shell->faces[f], point) > 0 ? NO_INDEX : count;
        if (renamed[f] != NO_INDEX) faces[count++] = shell->faces[f];
    }
    uint32_t first_new = count;
    for (uint32_t f = 0; f < shell->face_count; f++)
        for (uint32_t i = 0; i < 3 && renamed[f] == NO_INDEX; i++) {
            uint32_t from = shell->faces[f].corners[i], to = shell->faces[f].corners[(i + 1) % 3];
            if (renamed[shell_face_with(shell, to, from)] != NO_INDEX)
                faces[count++] = make_face(shell, from, to, point);
        }
    memcpy(shell->faces, faces, count * sizeof *faces);
    shell->face_count = count;
    return first_new;
}

/* Finds a face from `first` on for each point that has none, and drops those that are now inside. */
static uint32_t assign_faces(const Shell *shell, uint32_t first, OutsidePoint *outside, uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        OutsidePoint each = outside[i];
        if (each.face == NO_INDEX) {
            each.height = 0;
            for (uint32_t f = first; f < shell->face_count; f++) {
                double height = shell_height(shell, &shell->faces[f], each.point);
                if (height > each.height) each.height = height, each.face = f;
            }
        }
        if (each.face != NO_INDEX) outside[kept++] = each;
    }
    return kept;
}

/* Among equals, the one farthest from the centre is a corner, where the others may be on an edge or a face. */
static const OutsidePoint *farthest_outside(const Shell *shell, const OutsidePoint *outside, uint32_t count) {
    const OutsidePoint *best = outside;
    for (const OutsidePoint *other = outside + 1; other < outside + count; other++)
        if (other->height > best->height ||
            (other->height == best->height &&
             remoteness(shell, NULL, 0, other->point) > remoteness(shell, NULL, 0, best->point)))
            best = other;
    return best;
}

bool shell_wrap(Shell *shell, const uint32_t *chosen, uint32_t count) {
    if (!start_with_tetrahedron(shell, chosen, count)) return false;
    OutsidePoint *outside = memory_new(count, sizeof *outside);
    for (uint32_t i = 0; i < count; i++) outside[i] = (OutsidePoint){chosen[i], NO_INDEX};
    count = assign_faces(shell, 0, outside, count);
    for (uint32_t round = 0; count && shell->face_count < HULL_MAX_FACES && round < 4 * HULL_MAX_POINTS; round++) {
        const OutsidePoint *next = farthest_outside(shell, outside, count);
        if (next->height <= SHELL_TOLERANCE) break;
        uint32_t renamed[HULL_MAX_FACES], first_new = add_point(shell, next->point, renamed);
        for (uint32_t i = 0; i < count; i++) outside[i].face = renamed[outside[i].face];
        count = assign_faces(shell, first_new, outside, count);
    }
    memory_free(outside);
    return true;
}
