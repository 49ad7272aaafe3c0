/* Closed forms for a sphere or capsule as B: the nearest point of A to a point or a segment. */
#include "physics/narrowphase/convex.h"

static Nearest nearest_along(Vec3 offset, Vec3 fallback) {
    float distance = vec3_length(offset);
    return (Nearest){distance > 1e-15f ? vec3_scale(offset, 1 / distance) : fallback, distance};
}

static Vec3 beyond_box(Vec3 half, Vec3 point) {
    return vec3_sub(point, vec3_min(vec3_max(point, vec3_neg(half)), half));
}

static Nearest box_nearest(Vec3 half, Vec3 point) {
    Vec3 out = vec3_sub(vec3_abs(point), half);
    if ((out.x > 0) + (out.y > 0) + (out.z > 0) > 1) return nearest_along(beyond_box(half, point), vec3(0, 1, 0));
    if (out.y >= out.x && out.y >= out.z) return (Nearest){{0, copysignf(1, point.y), 0}, out.y};
    if (out.x >= out.z) return (Nearest){{copysignf(1, point.x), 0, 0}, out.x};
    return (Nearest){{0, 0, copysignf(1, point.z)}, out.z};
}

/* The outline of a cone in the half plane of radius (X) and height (Y). */
static Nearest cone_outline_nearest(Vec3 half, Vec3 point) {
    Vec3 rim = {half.x, -half.y, 0}, from_rim = vec3_sub(point, rim);
    float length = sqrtf(half.x * half.x + 4 * half.y * half.y);
    Vec3 up = {-half.x / length, 2 * half.y / length, 0}, out = {up.y, -up.x, 0};
    float side = vec3_dot(from_rim, out), below = -from_rim.y, along = vec3_dot(from_rim, up);
    if (from_rim.x <= 0 && (below > 0 || (side <= 0 && below > side))) return (Nearest){{0, -1, 0}, below};
    if (along < 0) return nearest_along(from_rim, out);
    if (along > length) return nearest_along(vec3(point.x, point.y - half.y, 0), vec3(0, 1, 0));
    return (Nearest){out, side};
}

static Nearest revolved_nearest(const Convex *a, Vec3 point) {
    Nearest radial = nearest_along(vec3(point.x, 0, point.z), vec3(1, 0, 0));
    Vec3 flat = vec3(radial.distance, point.y, 0);
    Nearest near = a->kind == CONVEX_CONE ? cone_outline_nearest(a->half, flat) : box_nearest(a->half, flat);
    near.normal = vec3(radial.normal.x * near.normal.x, near.normal.y, radial.normal.z * near.normal.x);
    return near;
}

static Nearest triangle_nearest(const Triangle *triangle, Vec3 point) {
    Vec3 best = VEC3_ZERO;
    float least = INFINITY;
    for (int i = 0, j = 2; i < 3; j = i++) {
        Vec3 span = vec3_sub(triangle->corners[i], triangle->corners[j]);
        Vec3 offset = vec3_sub(point, triangle->corners[j]);
        if (vec3_dot(vec3_cross(span, offset), triangle->normal) >= 0) continue;
        offset = vec3_add_scaled(offset, span, -clamp_f(vec3_dot(offset, span) / vec3_dot(span, span), 0, 1));
        if (vec3_length_squared(offset) < least) least = vec3_length_squared(offset), best = offset;
    }
    if (least < INFINITY) return nearest_along(best, triangle->normal);
    float height = vec3_dot(vec3_sub(point, triangle->corners[0]), triangle->normal);
    return (Nearest){height < 0 ? vec3_neg(triangle->normal) : triangle->normal, fabsf(height)};
}

static inline Nearest core_nearest(const Convex *a, Vec3 point) {
    switch (a->kind) {
    case CONVEX_SPHERE: return nearest_along(point, vec3(0, 1, 0));
    case CONVEX_CAPSULE: return nearest_along(beyond_box(a->half, point), vec3(1, 0, 0));
    case CONVEX_BOX: return box_nearest(a->half, point);
    case CONVEX_TRIANGLE: return triangle_nearest(a->triangle, point);
    default: return revolved_nearest(a, point);
    }
}

Nearest convex_nearest(const Convex *convex, Vec3 point) { return core_nearest(convex, point); }

static void separate_at(const ConvexPair *pair, Vec3 center, Nearest near, Separation *out) {
    float gap = near.distance - pair->a.radius - pair->b.radius;
    *out = (Separation){near.normal, gap, vec3_add_scaled(center, near.normal, -pair->b.radius - gap / 2), 0};
}

bool sphere_separate(const ConvexPair *pair, Separation *out) {
    if (pair->a.kind == CONVEX_HULL) return false;
    separate_at(pair, pair->b.position, core_nearest(&pair->a, pair->b.position), out);
    return true;
}

static void capsules_separate(const ConvexPair *pair, Segment stem, Separation *out) {
    Segment own = {vec3_neg(pair->a.half), pair->a.half};
    float share_a, share_b;
    segments_nearest(own, stem, &share_a, &share_b);
    Vec3 center = segment_at(stem, share_b);
    Nearest near = core_nearest(&pair->a, center);
    if (near.distance < 0.01f * pair->slop)
        near.normal = vec3_unit_or(vec3_cross(pair->a.axes.y, pair->b.axes.y), vec3(1, 0, 0));
    separate_at(pair, center, near, out);
}

/* Along a segment, the slope of half the squared distance to A never falls; the nearest point is where it is zero. */
typedef struct Bracket {
    const Convex *a;
    Vec3 from, span;
    float low, high, low_slope, high_slope;
} Bracket;

static inline float slope_at(const Bracket *bracket, float share) {
    Vec3 point = vec3_add_scaled(bracket->from, bracket->span, share);
    if (bracket->a->kind == CONVEX_BOX) return vec3_dot(beyond_box(bracket->a->half, point), bracket->span);
    Nearest near = core_nearest(bracket->a, point);
    return max_f(near.distance, 0) * vec3_dot(near.normal, bracket->span);
}

static inline void bracket_split(Bracket *bracket, float share) {
    if (!(share > bracket->low && share < bracket->high)) return;
    float slope = slope_at(bracket, share);
    if (slope < 0)
        bracket->low = share, bracket->low_slope = slope;
    else
        bracket->high = share, bracket->high_slope = slope;
}

static inline void bracket_split_slab(Bracket *bracket, float from, float span, float half) {
    if (span == 0) return;
    bracket_split(bracket, (half - from) / span);
    bracket_split(bracket, (-half - from) / span);
}

static void bracket_split_tube(Bracket *bracket, float radius) {
    Vec3 from = vec3(bracket->from.x, 0, bracket->from.z), span = vec3(bracket->span.x, 0, bracket->span.z);
    float squared = vec3_length_squared(span);
    if (squared < 1e-20f) return;
    float middle = -vec3_dot(from, span) / squared;
    float inside = radius * radius - vec3_length_squared(vec3_add_scaled(from, span, middle));
    float reach = sqrtf(max_f(inside, 0) / squared);
    bracket_split(bracket, middle - reach);
    bracket_split(bracket, middle + reach);
}

static float bracket_root(const Bracket *bracket) {
    return bracket->low +
           (bracket->high - bracket->low) * bracket->low_slope / (bracket->low_slope - bracket->high_slope);
}

/* False position, in the Illinois manner: the end that stays put counts for less each time. */
static float bracket_converge(Bracket *bracket, float tolerance) {
    float share = bracket_root(bracket), last = 0;
    for (int round = 0; round < 24; round++) {
        float slope = slope_at(bracket, share);
        if (fabsf(slope) <= tolerance) break;
        float fade = slope * last > 0 ? 0.5f : 1;
        if (slope < 0)
            bracket->low = share, bracket->low_slope = slope, bracket->high_slope *= fade;
        else
            bracket->high = share, bracket->high_slope = slope, bracket->low_slope *= fade;
        last = slope;
        share = bracket_root(bracket);
    }
    return share;
}

static float stem_nearest_share(const ConvexPair *pair, Segment stem) {
    const Convex *a = &pair->a;
    Bracket bracket = {a, stem.from, segment_span(stem), 0, 1, 0, 0};
    bracket.low_slope = slope_at(&bracket, 0);
    if (bracket.low_slope >= 0) return 0;
    bracket.high_slope = slope_at(&bracket, 1);
    if (bracket.high_slope <= 0) return 1;
    /* Between the places where the nearest feature changes the slope is smooth, and for a box straight. */
    bracket_split_slab(&bracket, stem.from.y, bracket.span.y, a->half.y);
    if (a->kind == CONVEX_BOX) {
        bracket_split_slab(&bracket, stem.from.x, bracket.span.x, a->half.x);
        bracket_split_slab(&bracket, stem.from.z, bracket.span.z, a->half.z);
        return bracket_root(&bracket);
    }
    bracket_split_tube(&bracket, a->half.x);
    return bracket_converge(&bracket, 2e-5f * pair->b.radius * pair->b.half.y);
}

static float triangle_nearest_share(const Triangle *triangle, Segment stem) {
    float from = vec3_dot(vec3_sub(stem.from, triangle->corners[0]), triangle->normal);
    float to = vec3_dot(vec3_sub(stem.to, triangle->corners[0]), triangle->normal);
    float best = from * to < 0 ? from / (from - to) : fabsf(to) < fabsf(from);
    float least = triangle_nearest(triangle, segment_at(stem, best)).distance;
    if (least <= min_f(fabsf(from), fabsf(to)) && from * to >= 0) return best;
    least *= least;
    for (int i = 0, j = 2; i < 3; j = i++) {
        Segment edge = {triangle->corners[j], triangle->corners[i]};
        float on_edge, share;
        segments_nearest(edge, stem, &on_edge, &share);
        float squared = vec3_length_squared(vec3_sub(segment_at(edge, on_edge), segment_at(stem, share)));
        if (squared < least) least = squared, best = share;
    }
    return best;
}

bool capsule_separate(const ConvexPair *pair, Separation *out) {
    const Convex *a = &pair->a, *b = &pair->b;
    if (a->kind == CONVEX_HULL) return false;
    Segment stem = convex_stem(b);
    if (a->kind == CONVEX_CAPSULE) {
        capsules_separate(pair, stem, out);
        return true;
    }
    float share =
        a->kind == CONVEX_TRIANGLE ? triangle_nearest_share(a->triangle, stem) : stem_nearest_share(pair, stem);
    Vec3 center = segment_at(stem, share);
    Nearest near = core_nearest(a, center);
    separate_at(pair, center, near, out);
    return near.distance > 0.05f * b->radius; /* a stem that is in A, or nearly, tells no direction */
}
