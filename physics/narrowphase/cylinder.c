/* A cylinder against a box or another cylinder. Each guess at the two features that are nearest has a closed form or
 * nearly, and is right if the gap along its normal is no less than the distance between those features. */
#include "physics/narrowphase/convex.h"

typedef struct AxisSearch {
    const ConvexPair *pair;
    float limit;
    Separation *best;
} AxisSearch;

static inline float rim_reach(float radius, float cosine_a, float cosine_b) {
    return radius * sqrtf(cosine_a * cosine_a + cosine_b * cosine_b);
}

/* `point` is midway between two features that are `distance` apart along the normal. True if the search is over. */
static inline bool try_axis(const AxisSearch *search, Vec3 normal, float distance, Vec3 point) {
    float gap = convex_gap(search->pair, normal), tolerance = 0.01f * search->pair->slop;
    if (gap < search->best->gap - tolerance) return false;
    *search->best = (Separation){normal, gap, point, 0};
    return gap >= distance - tolerance || gap > search->limit;
}

/* The segment belongs to B (`side` 1) or A (-1), and is grown by `radius`. */
static inline bool try_segment(const AxisSearch *search, Segment segment, float radius, float side, Vec3 *normal) {
    Approach near = segment_approach(side > 0 ? &search->pair->a : &search->pair->b, segment);
    float distance = near.gap - radius;
    *normal = vec3_scale(near.normal, side);
    /* Around the end of its axis a cylinder has no side. */
    if (radius > 0 && fabsf(vec3_dot(near.normal, segment_span(segment))) > 0.01f * search->pair->slop)
        distance = INFINITY;
    return try_axis(search, *normal, distance, vec3_add_scaled(near.point, near.normal, -(near.gap + radius) / 2));
}

/* Takes the better of A's cap and B's best face, and says whether the other's extreme lies over it. If not, `lean` is
 * a normal turned a little toward where that extreme overhangs. */
static bool try_faces(const AxisSearch *search, Vec3 *lean) {
    const Convex *a = &search->pair->a, *b = &search->pair->b;
    Vec3 axis = vec3(b->axes.x.y, b->axes.y.y, b->axes.z.y), center = mat3_apply_transposed(b->axes, b->position);
    Vec3 rims = vec3(rim_reach(a->half.x, axis.y, axis.z), rim_reach(a->half.x, axis.z, axis.x),
                     rim_reach(a->half.x, axis.x, axis.y));
    Vec3 gaps = vec3_sub(vec3_sub(vec3_abs(center), b->half), vec3_add_scaled(rims, vec3_abs(axis), a->half.y));
    Vec3 up = vec3(0, copysignf(1, b->position.y), 0), face = vec3(0, 1, 0);
    if (b->kind == CONVEX_BOX && max_f(gaps.x, gaps.z) > gaps.y) face = vec3(gaps.x >= gaps.z, 0, gaps.x < gaps.z);
    float of_a = fabsf(b->position.y) - a->half.y - convex_reach(b, up), of_b = vec3_dot(gaps, face);
    Separation *best = search->best;
    Vec3 overhang;
    if (of_a > of_b + 0.01f * search->pair->slop) {
        Vec3 extreme = vec3_sub(b->position, convex_support(b, up)), aside = vec3(extreme.x, 0, extreme.z);
        *best = (Separation){up, of_a, vec3_add_scaled(extreme, up, -of_a / 2), 0};
        overhang = vec3_sub(aside, vec3_limit_length(aside, a->half.x));
    } else {
        Vec3 normal = mat3_apply(b->axes, vec3_scale(face, copysignf(1, vec3_dot(center, face))));
        Vec3 extreme = convex_support(a, normal);
        Vec3 aside = vec3_across(vec3_sub(center, mat3_apply_transposed(b->axes, extreme)), face);
        *best = (Separation){normal, of_b, vec3_add_scaled(extreme, normal, of_b / 2), 0};
        Vec3 held = b->kind == CONVEX_BOX ? vec3_min(vec3_max(aside, vec3_neg(b->half)), b->half)
                                          : vec3_limit_length(aside, b->half.x);
        overhang = mat3_apply(b->axes, vec3_sub(aside, held));
    }
    if (vec3_is_zero(overhang) || best->gap > search->limit) return true;
    *lean = vec3_add_scaled(best->normal, overhang, 1e-3f / a->half.x);
    return false;
}

/* The edge along an axis that is furthest toward A. */
static inline Segment box_edge(const Convex *box, int axis, Vec3 local_normal) {
    Vec3 corner = box_corner(box->half, vec3_neg(local_normal));
    Vec3 from = vec3_add(box->position, mat3_apply(box->axes, corner));
    return (Segment){from, vec3_add_scaled(from, mat3_column(&box->axes, axis), -2 * vec3_at(corner, axis))};
}

static bool try_edges(const AxisSearch *search, Vec3 start) {
    const Convex *box = &search->pair->b;
    Vec3 local = mat3_apply_transposed(box->axes, start), found;
    int first = greatest_axis(vec3_neg(vec3_abs(local)));
    int second = (first + 1) % 3, third = (first + 2) % 3;
    if (fabsf(vec3_at(local, third)) < fabsf(vec3_at(local, second))) second = third, third = 3 - first - second;
    const int order[3] = {first, second, third};
    for (int i = 0; i < 3; i++) {
        Segment edge = box_edge(box, order[i], local);
        if (try_segment(search, edge, 0, 1, &found)) return true;
        Segment parallel = box_edge(box, order[i], mat3_apply_transposed(box->axes, found));
        bool same = vec3_equal(parallel.from, edge.from) ||
                    vec3_length_squared(vec3_sub(parallel.from, edge.to)) < search->pair->slop * search->pair->slop;
        if (!same && try_segment(search, parallel, 0, 1, &found)) return true;
    }
    return false;
}

typedef struct Rim {
    Vec3 center, axis, radial; /* `axis` points out of the cap, and `radial` to the point in question */
    float radius;
} Rim;

static inline Rim rim_toward(const Convex *cylinder, Vec3 direction) {
    Vec3 axis = vec3_scale(cylinder->axes.y, copysignf(1, vec3_dot(cylinder->axes.y, direction)));
    return (Rim){vec3_add_scaled(cylinder->position, axis, cylinder->half.y), axis,
                 vec3_unit_or(vec3_across(direction, axis), cylinder->axes.x), cylinder->half.x};
}

/* Caps that nearly face each other meet about where their rims cross, whatever the normal says. */
static void aim_at_crossing(Rim *a, Rim *b) {
    Vec3 offset = vec3_across(vec3_sub(b->center, a->center), a->axis);
    float apart = vec3_length(offset) + 1e-20f;
    float cosine = (apart * apart + a->radius * a->radius - b->radius * b->radius) / (2 * apart * a->radius);
    if (!(fabsf(cosine) < 1)) return;
    Vec3 along = vec3_scale(offset, 1 / apart), across = vec3_cross(a->axis, along);
    a->radial = vec3_add_scaled(vec3_scale(along, cosine), across,
                                copysignf(sqrtf(1 - cosine * cosine), -vec3_dot(across, b->axis)));
    b->radial = vec3_unit_or(
        vec3_across(vec3_sub(vec3_add_scaled(a->center, a->radial, a->radius), b->center), b->axis), b->radial);
}

/* Newton's method on the distance between a point of each rim. */
static bool try_rims(const AxisSearch *search, Vec3 start) {
    Rim a = rim_toward(&search->pair->a, start), b = rim_toward(&search->pair->b, vec3_neg(start));
    if (vec3_dot(a.axis, b.axis) < -0.97f) aim_at_crossing(&a, &b);
    float tolerance = 0.05f * search->pair->slop;
    for (int round = 0; round < 8; round++) {
        Vec3 on_a = vec3_add_scaled(a.center, a.radial, a.radius), on_b = vec3_add_scaled(b.center, b.radial, b.radius);
        Vec3 u = vec3_cross(a.axis, a.radial), v = vec3_cross(b.axis, b.radial), offset = vec3_sub(on_b, on_a);
        float pull_a = vec3_dot(offset, u), pull_b = -vec3_dot(offset, v), uv = vec3_dot(u, v);
        float bend_a = 1 + vec3_dot(offset, a.radial) / a.radius, bend_b = 1 - vec3_dot(offset, b.radial) / b.radius;
        if (bend_a * bend_b - uv * uv < 0.5f * (1 - uv * uv) || bend_a < 0)
            bend_a = max_f(bend_a, 1), bend_b = max_f(bend_b, 1);
        float inverse = 1 / (bend_a * bend_b - uv * uv + 1e-6f);
        float step_a = (bend_b * pull_a + uv * pull_b) * inverse, step_b = (bend_a * pull_b + uv * pull_a) * inverse;
        if (fabsf(step_a) + fabsf(step_b) < tolerance) {
            Vec3 normal = vec3_unit_or(vec3_cross(u, v), start);
            normal = vec3_scale(normal, copysignf(1, vec3_dot(normal, start)));
            return vec3_length_squared(vec3_across(offset, normal)) < 4 * tolerance * tolerance &&
                   try_axis(search, normal, vec3_dot(offset, normal), vec3_lerp(on_a, on_b, 0.5f));
        }
        a.radial = vec3_unit(vec3_add_scaled(a.radial, u, clamp_f(step_a / a.radius, -0.5f, 0.5f)));
        b.radial = vec3_unit(vec3_add_scaled(b.radial, v, clamp_f(step_b / b.radius, -0.5f, 0.5f)));
    }
    return false;
}

static bool try_cylinders(const AxisSearch *search, Vec3 start) {
    const Convex *a = &search->pair->a, *b = &search->pair->b;
    float along_a = fabsf(start.y), along_b = fabsf(vec3_dot(start, b->axes.y));
    bool rims_first = min_f(along_a, along_b) > 0.06f;
    if (rims_first && try_rims(search, start)) return true;
    Vec3 found;
    for (int i = 0; i < 2; i++) {
        bool of_b = (along_b < along_a) == (i == 0);
        const Convex *own = of_b ? b : a;
        if (try_segment(search, convex_stem(own), own->half.x, of_b ? 1 : -1, &found)) return true;
    }
    return !rims_first && try_rims(search, search->best->normal);
}

bool cylinder_separate(const ConvexPair *pair, float limit, Vec3 guess, Separation *out) {
    AxisSearch search = {pair, limit, out};
    Vec3 start;
    if (try_faces(&search, &start)) return true;
    if (vec3_is_zero(guess)) guess = vec3_unit_or(pair->b.position, out->normal);
    float guessed = convex_gap(pair, guess);
    if (guessed > out->gap - 4 * pair->slop && vec3_dot(guess, out->normal) < 0.999f) start = guess;
    return pair->b.kind == CONVEX_BOX ? try_edges(&search, start) : try_cylinders(&search, start);
}
