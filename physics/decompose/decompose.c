/* Convex decomposition: cut the worst piece until all are good, then merge neighbours while the result stays good. That
 * plan is V-HACD's (Mamou), and cutting the triangles themselves by planes is CoACD's (Wei and others, 2022).
 *
 * A hull's error is the greatest distance from a point in it to the whole solid. So a hull may overlap others for free,
 * which lets more of them merge. */
#include "physics/decompose/cut.h"
#include "physics/shapes/hull_shell.h"

#define ROUGHEST_SHARE 0.1 /* of the longest side: the error allowed at precision 0, */
#define FINEST_SHARE 0.005 /* and at 1 */
#define VOXELS_PER_ERROR 2.5
#define CUT_SHARE 0.7f /* of the allowed error. Smaller pieces give the merging a choice. */
enum { LEAST_RESOLUTION = 48, MOST_RESOLUTION = 200, HOLLOW_RESOLUTION = 40, MOST_CLIPPED_CORNERS = 9 };

typedef Array(Vec3) Points;

typedef struct Piece {
    Cell cell;
    IndexArray triangles;
    Hull hull; /* without points if the piece is empty */
    float error;
    bool is_final;
} Piece;

typedef Array(Piece) Pieces;

/* In voxels. The hull is grown by half a voxel, since the distances are to voxels that the surface only passes through.
 */
static float error_of(const Voxels *voxels, const Hull *hull, float enough) {
    Aabb box = aabb_grown(hull->bounds, 0.5f);
    float worst = 0;
    for (int x = (int)ceilf(box.min.x); x <= (int)box.max.x && worst <= enough * enough; x++)
        for (int y = (int)ceilf(box.min.y); y <= (int)box.max.y; y++) {
            float low = box.min.z, high = box.max.z;
            for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count && low <= high; face++) {
                float room = face->offset + 0.5f - face->normal.x * (float)x - face->normal.y * (float)y;
                if (face->normal.z * high > room) high = face->normal.z > 0 ? room / face->normal.z : -1;
                if (face->normal.z * low > room) low = face->normal.z < 0 ? room / face->normal.z : INFINITY;
            }
            const float *column = voxels->squared_distances + voxels_index(voxels, (int[]){x, y, 0});
            for (int z = low <= high ? (int)ceilf(low) : 1; low <= high && z <= (int)high; z++)
                worst = max_f(worst, column[z]);
        }
    return sqrtf(worst);
}

/* Sutherland and Hodgman's clipping. Returns how many corners are left. */
static int clip(Vec3 *corners, int count, int axis, float at, float sign) {
    Vec3 kept[2 * MOST_CLIPPED_CORNERS];
    int left = 0;
    for (int i = 0; i < count; i++) {
        Vec3 a = corners[i], b = corners[(i + 1) % count];
        float over_a = sign * (vec3_at(a, axis) - at), over_b = sign * (vec3_at(b, axis) - at);
        if (over_a <= 0) kept[left++] = a;
        if (over_a * over_b < 0) kept[left++] = vec3_lerp(a, b, over_a / (over_a - over_b));
    }
    left = left < MOST_CLIPPED_CORNERS ? left : MOST_CLIPPED_CORNERS;
    memcpy(corners, kept, (size_t)left * sizeof *kept);
    return left;
}

/* The hull of solid ∩ box has as its corners those of the clipped triangles, and those of the box that are inside. */
static Piece make_piece(const Voxels *voxels, Cell cell, const IndexArray *triangles) {
    Piece piece = {cell};
    Points points = {0};
    array_each(const uint32_t, triangle, triangles) {
        Vec3 corners[MOST_CLIPPED_CORNERS];
        int count = 3;
        voxels_triangle(voxels, *triangle, corners);
        for (int axis = 0; axis < 3; axis++) {
            count = clip(corners, count, axis, vec3_at(cell.bounds.min, axis), -1);
            count = clip(corners, count, axis, vec3_at(cell.bounds.max, axis), 1);
        }
        if (count < 3) continue;
        array_push(&piece.triangles, *triangle);
        for (int i = 0; i < count; i++) array_push(&points, corners[i]);
    }
    for (int i = 0; i < 8; i++) {
        Vec3 corner = {(i & 1 ? cell.bounds.max : cell.bounds.min).x, (i & 2 ? cell.bounds.max : cell.bounds.min).y,
                       (i & 4 ? cell.bounds.max : cell.bounds.min).z};
        if (voxels_contain(voxels, corner)) array_push(&points, corner);
    }
    if (hull_build(&piece.hull, points.items, points.count, NULL))
        piece.error = error_of(voxels, &piece.hull, INFINITY);
    else
        piece.hull = (Hull){0};
    array_free(&points);
    return piece;
}

static Piece whole_piece(const Voxels *voxels, uint32_t first_triangle, uint32_t end) {
    const int *size = voxels->size;
    Cell cell = {{0}, {size[0] - 1, size[1] - 1, size[2] - 1}};
    cell.bounds.max = vec3((float)cell.high[0], (float)cell.high[1], (float)cell.high[2]);
    IndexArray triangles = {0};
    for (uint32_t i = first_triangle; i < end; i++) array_push(&triangles, i);
    Piece piece = make_piece(voxels, cell, &triangles);
    array_free(&triangles);
    return piece;
}

static void free_piece(Piece *piece) {
    array_free(&piece->triangles);
    memory_free((void *)piece->hull.points);
    piece->hull = (Hull){0};
}

static void keep(Pieces *pieces, Piece piece) {
    if (piece.hull.points)
        array_push(pieces, piece);
    else
        free_piece(&piece);
}

static void cut_pieces(const Voxels *voxels, Pieces *pieces, float allowed, uint32_t most) {
    for (uint32_t cuts = 0; pieces->count < most && cuts < 2 * most; cuts++) {
        Piece *worst = NULL;
        array_each(Piece, piece, pieces)
            if (!piece->is_final && piece->error > (worst ? worst->error : allowed)) worst = piece;
        if (!worst) return;
        Cell sides[2];
        if ((worst->is_final = !cut_cell(voxels, &worst->cell, &worst->triangles, sides))) continue;
        Piece whole = *worst;
        *worst = array_pop(pieces);
        for (int i = 0; i < 2; i++) keep(pieces, make_piece(voxels, sides[i], &whole.triangles));
        free_piece(&whole);
    }
}

/* ---- Merging ---- */

typedef struct Merger {
    uint32_t a, b;
    float error, cost;
} Merger;

typedef Array(Merger) Mergers;

static bool hull_of_both(const Hull *a, const Hull *b, Hull *both) {
    Vec3 points[2 * HULL_MAX_POINTS];
    memcpy(points, a->points, a->point_count * sizeof *points);
    memcpy(points + a->point_count, b->points, b->point_count * sizeof *points);
    return hull_build(both, points, a->point_count + b->point_count, NULL);
}

/* Among equal errors the smaller pair goes first, so that slivers are taken up before there is no room for them. */
static void list_mergers(const Voxels *voxels, const Pieces *pieces, uint32_t b, float allowed, Mergers *mergers) {
    for (uint32_t a = 0; a < b; a++) {
        const Hull *first = &pieces->items[a].hull, *second = &pieces->items[b].hull;
        Hull both;
        if (!first->points || !aabb_overlaps(aabb_grown(first->bounds, 1), second->bounds) ||
            !hull_of_both(first, second, &both))
            continue;
        float error = error_of(voxels, &both, allowed), reach = vec3_length(aabb_half(both.bounds));
        if (error <= allowed) array_push(mergers, (Merger){a, b, error, error + reach / voxels->longest});
        memory_free((void *)both.points);
    }
}

/* Those that were merged stay in the list, without a hull. */
static void merge_pieces(const Voxels *voxels, Pieces *pieces, float allowed) {
    Mergers mergers = {0};
    for (uint32_t listed = 0;;) {
        while (listed < pieces->count) list_mergers(voxels, pieces, listed++, allowed, &mergers);
        const Merger *best = NULL;
        array_each(const Merger, each, &mergers)
            if (pieces->items[each->a].hull.points && pieces->items[each->b].hull.points &&
                (!best || each->cost < best->cost))
                best = each;
        if (!best) break;
        Piece both = {.error = best->error};
        hull_of_both(&pieces->items[best->a].hull, &pieces->items[best->b].hull, &both.hull);
        free_piece(&pieces->items[best->a]);
        free_piece(&pieces->items[best->b]);
        array_push(pieces, both);
    }
    array_free(&mergers);
}

/* Faces are fans of triangles. */
static void put_hull(const Voxels *voxels, const Hull *hull, PhysDecomposition *result) {
    uint32_t first = result->points.count;
    array_push(&result->hull_starts, result->corners.count);
    for (uint32_t i = 0; i < hull->point_count; i++)
        array_push(&result->points, voxels_to_mesh(voxels, hull->points[i]));
    for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++)
        for (uint32_t i = 2; i < face->corner_count; i++)
            for (int c = 0; c < 3; c++)
                array_push(&result->corners, first + hull->corners[face->first_corner + (c ? i + c - 2 : 0)]);
}

PhysDecomposition phys_decompose(const PhysTriangles *mesh, float precision) {
    double share = ROUGHEST_SHARE * maths_pow(FINEST_SHARE / ROUGHEST_SHARE, precision);
    PhysDecomposition result = {0};
    Voxels voxels;
    Pieces pieces = {0};
    if (voxels_create(&voxels, mesh, (int)fmax(LEAST_RESOLUTION, fmin(MOST_RESOLUTION, VOXELS_PER_ERROR / share)))) {
        float allowed = max_f(1, (float)share * voxels.longest);
        keep(&pieces, whole_piece(&voxels, 0, mesh->triangle_count));
        cut_pieces(&voxels, &pieces, max_f(1, CUT_SHARE * allowed),
                   (uint32_t)(32 + precision * (PHYS_MAX_PIECES - 32)));
        merge_pieces(&voxels, &pieces, allowed);
        result.solid = voxels_solid(&voxels);
    }
    array_each(Piece, piece, &pieces) {
        if (piece->hull.points) put_hull(&voxels, &piece->hull, &result);
        free_piece(piece);
    }
    array_free(&pieces);
    voxels_free(&voxels);
    return result;
}

float phys_hidden_hollow(const PhysTriangles *mesh, const uint32_t *object_starts, uint32_t object_count) {
    Voxels voxels;
    float worst = 0;
    for (uint32_t i = 0, count = voxels_create(&voxels, mesh, HOLLOW_RESOLUTION) ? object_count : 0; i < count; i++) {
        Piece piece =
            whole_piece(&voxels, object_starts[i] / 3, i + 1 < count ? object_starts[i + 1] / 3 : mesh->triangle_count);
        worst = max_f(worst, piece.error / voxels.longest);
        free_piece(&piece);
    }
    voxels_free(&voxels);
    return worst;
}
