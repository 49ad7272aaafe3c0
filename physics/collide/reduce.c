/* Choosing a manifold's few points from a patch's many. */
#include "physics/collide/convex.h"

/* The points chosen so far, in order around the normal. */
typedef struct Outline {
    const Patch *patch;
    uint32_t count, chosen[MANIFOLD_POINTS];
} Outline;

/* A later candidate must be better by this much, so that rounding does not choose among equals. */
#define CLEARLY 1.001f

/* Each adds the best candidate no further apart than `reach`, if it adds more than `least` in length or width. */
static bool add_farthest(Outline *outline, float reach, float least) {
    const Patch *patch = outline->patch;
    Vec3 first = patch->points[outline->chosen[0]];
    float most = least * least;
    for (uint32_t i = 0; i < patch->count; i++) {
        float squared = vec3_length_squared(vec3_across(vec3_sub(patch->points[i], first), patch->normal));
        if (squared <= most || patch->separations[i] > reach) continue;
        most = squared * CLEARLY;
        outline->chosen[1] = i;
        outline->count = 2;
    }
    return outline->count == 2;
}

static bool add_widest(Outline *outline, float reach, float least) {
    const Patch *patch = outline->patch;
    uint32_t best = 0, place = 0;
    float most = 0;
    for (uint32_t edge = 0; edge < outline->count; edge++) {
        Vec3 from = patch->points[outline->chosen[edge]];
        Vec3 to = patch->points[outline->chosen[edge + 1 < outline->count ? edge + 1 : 0]];
        Vec3 outward = vec3_cross(vec3_sub(to, from), patch->normal);
        most = max_f(most, least * vec3_length(outward));
        for (uint32_t i = 0; i < patch->count; i++) {
            float area = vec3_dot(vec3_sub(patch->points[i], from), outward);
            if (area > most && patch->separations[i] <= reach) most = area * CLEARLY, best = i, place = edge + 1;
        }
    }
    if (place == 0) return false;
    for (uint32_t i = outline->count++; i > place; i--) outline->chosen[i] = outline->chosen[i - 1];
    outline->chosen[place] = best;
    return true;
}

static void outline_grow(Outline *outline, float reach, float least) {
    if (outline->count == 1 && !add_farthest(outline, reach, least)) return;
    while (outline->count < MANIFOLD_POINTS && add_widest(outline, reach, least)) continue;
}

static void manifold_take(Manifold *manifold, const Patch *patch, uint32_t i) {
    manifold->points[manifold->count] = patch->points[i];
    manifold->separations[manifold->count++] = patch->separations[i];
}

/* A point that is as good as another takes its place only if it is deeper. */
static void take_distinct(Manifold *manifold, const Patch *patch) {
    for (uint32_t i = 0; i < patch->count; i++) {
        uint32_t twin = 0;
        while (twin < manifold->count &&
               vec3_length_squared(vec3_sub(manifold->points[twin], patch->points[i])) > patch->slop * patch->slop)
            twin++;
        if (twin == manifold->count)
            manifold_take(manifold, patch, i);
        else
            manifold->separations[twin] = min_f(manifold->separations[twin], patch->separations[i]);
    }
}

void patch_reduce(const Patch *patch, Manifold *manifold) {
    manifold->normal = patch->normal;
    manifold->count = 0;
    if (patch->count <= MANIFOLD_POINTS) {
        take_distinct(manifold, patch);
        return;
    }
    Outline outline = {patch, 1, {0}};
    float deepest = patch->separations[0], highest = deepest;
    for (uint32_t i = 1; i < patch->count; i++) {
        if (patch->separations[i] < deepest - 0.01f * patch->slop)
            deepest = patch->separations[i], outline.chosen[0] = i;
        highest = max_f(highest, patch->separations[i]);
    }
    float touching = max_f(deepest, 0) + 2 * patch->slop;
    if (highest > touching) outline_grow(&outline, touching, 2 * patch->slop);
    outline_grow(&outline, INFINITY, patch->slop);
    for (uint32_t i = 0; i < outline.count; i++) manifold_take(manifold, patch, outline.chosen[i]);
}
