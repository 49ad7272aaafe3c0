/* Inside and outside, by counting the faces that a ray passes. A point is inside if the faces that the ray entered
 * outnumber those that it left, which unites parts that overlap; or if their count is odd, which forgives faces that
 * are wound the wrong way. */
#include "physics/decompose/voxels.h"

typedef struct Crossing {
    int across[2], sign;
    float along;
} Crossing;

/* Swapping the edge's ends gives exactly the negative, so a ray passes one of the two triangles that share it. */
static double side_of(Vec3 a, Vec3 b, int axis, double u, double v) {
    int i = (axis + 1) % 3, k = (axis + 2) % 3;
    double au = vec3_at(a, i) - u, av = vec3_at(a, k) - v, bu = vec3_at(b, i) - u, bv = vec3_at(b, k) - v;
    double side = au * bv - av * bu;
    return side ? side : 1e-30 * (av != bv ? av - bv : bu - au);
}

/* 0 for a miss. */
static int cross_triangle(const Vec3 corners[3], int axis, double u, double v, float *along) {
    double weights[3], sum = 0, height = 0;
    for (int i = 0; i < 3; i++) {
        weights[i] = side_of(corners[(i + 1) % 3], corners[(i + 2) % 3], axis, u, v);
        if (!weights[i] || (weights[i] > 0) != (weights[0] > 0)) return 0;
        sum += weights[i];
        height += weights[i] * vec3_at(corners[i], axis);
    }
    *along = (float)(height / sum);
    return sum > 0 ? -1 : 1;
}

static int compare_crossings(const void *first, const void *second) {
    const Crossing *a = first, *b = second;
    for (int i = 0; i < 2; i++)
        if (a->across[i] != b->across[i]) return a->across[i] - b->across[i];
    return a->along != b->along ? (a->along > b->along) - (a->along < b->along) : a->sign - b->sign;
}

static void follow_ray(RayHits *hits, const Crossing *crossings, uint32_t count) {
    int total = 0, winding = 0;
    for (uint32_t i = 0; i < count; i++) total += crossings[i].sign;
    hits->rays++;
    hits->open_rays += count % 2;
    hits->overlaps |= total != 0;
    for (uint32_t i = 0; count % 2 == 0 && i + 1 < count; i++) {
        winding += crossings[i].sign;
        hits->overlaps |= abs(winding) > 1 || (winding && winding != crossings[0].sign);
        if (total ? i % 2 == 0 : winding != 0)
            array_push(&hits->spans, (RaySpan){{crossings[i].across[0], crossings[i].across[1]},
                                               crossings[i].along,
                                               crossings[i + 1].along});
    }
}

RayHits rays_cast(const Voxels *voxels, int axis, int density) {
    Array(Crossing) crossings = {0};
    int i = (axis + 1) % 3, k = (axis + 2) % 3;
    for (uint32_t triangle = 0; triangle < voxels->mesh->triangle_count; triangle++) {
        Vec3 c[3];
        voxels_triangle(voxels, triangle, c);
        Vec3 low = vec3_scale(vec3_min(c[0], vec3_min(c[1], c[2])), (float)density);
        Vec3 high = vec3_scale(vec3_max(c[0], vec3_max(c[1], c[2])), (float)density);
        for (int u = (int)ceilf(vec3_at(low, i)); u <= (int)vec3_at(high, i); u++)
            for (int v = (int)ceilf(vec3_at(low, k)); v <= (int)vec3_at(high, k); v++) {
                Crossing crossing = {{u, v}};
                crossing.sign = cross_triangle(c, axis, (double)u / density, (double)v / density, &crossing.along);
                if (crossing.sign) array_push(&crossings, crossing);
            }
    }
    RayHits hits = {0};
    if (crossings.count) qsort(crossings.items, crossings.count, sizeof(Crossing), compare_crossings);
    for (uint32_t first = 0, next = 0; first < crossings.count; first = next) {
        while (next < crossings.count &&
               !memcmp(crossings.items[next].across, crossings.items[first].across, sizeof(int[2])))
            next++;
        follow_ray(&hits, crossings.items + first, next - first);
    }
    array_free(&crossings);
    return hits;
}

bool ray_is_inside(const Voxels *voxels, int axis, Vec3 point) {
    int winding = 0;
    for (uint32_t triangle = 0; triangle < voxels->mesh->triangle_count; triangle++) {
        Vec3 corners[3];
        float along = 0;
        voxels_triangle(voxels, triangle, corners);
        int sign =
            cross_triangle(corners, axis, vec3_at(point, (axis + 1) % 3), vec3_at(point, (axis + 2) % 3), &along);
        if (along < vec3_at(point, axis)) winding += sign;
    }
    return winding;
}
