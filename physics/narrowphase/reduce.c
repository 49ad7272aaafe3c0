/* Choosing a manifold's few points from a patch's many. */
#include "physics/narrowphase/convex.h"

/* The points chosen so far, in order around the normal. */
typedef struct Polygon {
    const ContactPatch *patch;
    uint32_t count, chosen[MANIFOLD_POINTS];
} Polygon;

/* A later candidate must be better by this much, so that rounding does not choose among equals. */
#define CLEARLY 1.001f

/* Each adds the best candidate no further apart than `reach`, if it adds more than `least` in length or width. */
static bool add_farthest(Polygon *polygon, float reach, float least) {
    const ContactPatch *patch = polygon->patch;
    Vec3 first = patch->points[polygon->chosen[0]];
    float most = least * least;
    for (uint32_t i = 0; i < patch->count; i++) {
        float squared = vec3_length_squared(vec3_across(vec3_sub(patch->points[i], first), patch->normal));
        if (squared <= most || patch->separations[i] > reach) continue;
        most = squared * CLEARLY;
        polygon->chosen[1] = i;
        polygon->count = 2;
    }
    return polygon->count == 2;
}

static bool add_widest(Polygon *polygon, float reach, float least) {
    const ContactPatch *patch = polygon->patch;
    uint32_t best = 0, place = 0;
    float most = 0;
    for (uint32_t edge = 0; edge < polygon->count; edge++) {
        Vec3 from = patch->points[polygon->chosen[edge]];
        Vec3 to = patch->points[polygon->chosen[edge + 1 < polygon->count ? edge + 1 : 0]];
        Vec3 outward = vec3_cross(vec3_sub(to, from), patch->normal);
        most = max_f(most, least * vec3_length(outward));
        for (uint32_t i = 0; i < patch->count; i++) {
            float area = vec3_dot(vec3_sub(patch->points[i], from), outward);
            if (area > most && patch->separations[i] <= reach) most = area * CLEARLY, best = i, place = edge + 1;
        }
    }
    if (place == 0) return false;
    for (uint32_t i = polygon->count++; i > place; i--) polygon->chosen[i] = polygon->chosen[i - 1];
    polygon->chosen[place] = best;
    return true;
}

static void polygon_grow(Polygon *polygon, float reach, float least) {
    if (polygon->count == 1 && !add_farthest(polygon, reach, least)) return;
    while (polygon->count < MANIFOLD_POINTS && add_widest(polygon, reach, least)) continue;
}

static void manifold_take(Manifold *manifold, const ContactPatch *patch, uint32_t i) {
    manifold->points[manifold->count] = patch->points[i];
    manifold->separations[manifold->count++] = patch->separations[i];
}

/* A point that is as good as another takes its place only if it is deeper. */
static void take_distinct(Manifold *manifold, const ContactPatch *patch) {
    for (uint32_t i = 0; i < patch->count; i++) {
        uint32_t same = 0;
        while (same < manifold->count &&
               vec3_length_squared(vec3_sub(manifold->points[same], patch->points[i])) > patch->slop * patch->slop)
            same++;
        if (same == manifold->count)
            manifold_take(manifold, patch, i);
        else
            manifold->separations[same] = min_f(manifold->separations[same], patch->separations[i]);
    }
}

void patch_reduce(const ContactPatch *patch, Manifold *manifold) {
    manifold->normal = patch->normal;
    manifold->count = 0;
    if (patch->count <= MANIFOLD_POINTS) {
        take_distinct(manifold, patch);
        return;
    }
    Polygon polygon = {patch, 1, {0}};
    float deepest = patch->separations[0], highest = deepest;
    for (uint32_t i = 1; i < patch->count; i++) {
        if (patch->separations[i] < deepest - 0.01f * patch->slop)
            deepest = patch->separations[i], polygon.chosen[0] = i;
        highest = max_f(highest, patch->separations[i]);
    }
    float touching = max_f(deepest, 0) + 2 * patch->slop;
    if (highest > touching) polygon_grow(&polygon, touching, 2 * patch->slop);
    polygon_grow(&polygon, INFINITY, patch->slop);
    for (uint32_t i = 0; i < polygon.count; i++) manifold_take(manifold, patch, polygon.chosen[i]);
}
