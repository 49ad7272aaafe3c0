/* A segment against a box or cylinder, which it may cut. Seen along the segment it is a point beside an outline, and
 * only if the nearest place is beyond one of its ends does that end matter. */
#include "physics/narrowphase/convex.h"

/* In the shape's frame. */
typedef struct LocalSegment {
    Vec3 from, along; /* `along` is unit */
    float length;
} LocalSegment;

/* The way from the shape to the endless line, and the shape's point there. */
typedef struct Passing {
    Vec3 normal, point;
} Passing;

static Passing box_passing(Vec3 h, const LocalSegment *line) {
    Vec3 e = line->along, spread = vec3_abs(e), moment = vec3_cross(line->from, e), squares = vec3_mul(e, e);
    /* Across each of the box's edges in turn: the gap, times the sine of the angle to that edge. */
    Vec3 gaps = vec3_sub(vec3_abs(moment), vec3(h.y * spread.z + h.z * spread.y, h.z * spread.x + h.x * spread.z,
                                                h.x * spread.y + h.y * spread.x));
    const float sines[3] = {squares.y + squares.z, squares.z + squares.x, squares.x + squares.y};
    float scores[3];
    for (int i = 0; i < 3; i++)
        scores[i] = sines[i] > 1e-10f ? vec3_at(gaps, i) * fabsf(vec3_at(gaps, i)) / sines[i] : -INFINITY;
    int best = scores[1] > scores[0];
    best = scores[2] > scores[best] ? 2 : best;
    Vec3 axis = vec3(best == 0, best == 1, best == 2), across = vec3_cross(e, axis);
    Vec3 normal = vec3_scale(across, copysignf(1 / sqrtf(sines[best]), vec3_dot(across, line->from)));
    Vec3 middle = vec3_across(box_corner(h, normal), axis);
    float place = vec3_dot(vec3_across(vec3_sub(line->from, middle), e), axis) / sines[best], end = vec3_dot(h, axis);
    Vec3 point = vec3_add_scaled(middle, axis, clamp_f(place, -end, end));
    if (fabsf(place) > end) normal = vec3_unit_or(vec3_across(vec3_sub(line->from, point), e), normal);
    return (Passing){normal, point};
}

/* The point (minor × x, major × y) of an ellipse that is nearest to (u, v), for v at least 0, on the half where x is
 * positive. It has x = minor u / m and y = major v / (m + major² - minor²) for some m, which Newton's method finds
 * quickly from the reciprocal of their length (More and Sorensen, 1983). */
static Vec3 ellipse_nearest(float minor, float major, float u, float v) {
    float spread = major * major - minor * minor, p = minor * u, q = major * v;
    if (p <= 1e-12f * major * major) {
        Vec3 at = {1, 0, 0};
        for (int round = 0; round < 3; round++) {
            float below = spread + p / at.x;
            if (q >= below) return vec3(0, 1, 0);
            at.y = q / below;
            at.x = sqrtf(1 - at.y * at.y) + 1e-12f;
        }
        return at;
    }
    float m = max_f(p, q - spread);
    for (int round = 0;; round++) {
        float first = 1 / m, second = 1 / (m + spread), x = p * first, y = q * second;
        float squared = x * x + y * y, length = sqrtf(squared);
        if (length < 1 + 2e-6f || round == 16) return vec3(x / length, y / length, 0);
        m += (length - 1) * squared / (x * x * first + y * y * second);
    }
}

/* Seen along the line, a cylinder is two straight sides between two halves of an ellipse. */
static Passing cylinder_passing(Vec3 h, const LocalSegment *line) {
    Vec3 e = line->along, p = line->from;
    float sine = sqrtf(e.x * e.x + e.z * e.z);
    if (sine < 1e-5f) {
        Vec3 radial = vec3_unit_or(vec3(p.x, 0, p.z), vec3(1, 0, 0));
        return (Passing){radial,
                         vec3(radial.x * h.x, clamp_f(p.y + e.y * line->length / 2, -h.y, h.y), radial.z * h.x)};
    }
    Vec3 level = vec3(e.x / sine, 0, e.z / sine), side = vec3(level.z, 0, -level.x);
    Vec3 up = vec3(-level.x * e.y, sine, -level.z * e.y);
    float u = vec3_dot(p, up), v = vec3_dot(p, side), cap = copysignf(1, u), cosine = max_f(fabsf(e.y), 1e-7f);
    side = vec3_scale(side, copysignf(1, v));
    u = fabsf(u) - h.y * sine;
    v = fabsf(v);
    if (u > 0 || u > v - h.x) {
        Vec3 at = ellipse_nearest(h.x * cosine, h.x, u, v), way = vec3_unit(vec3(at.x, cosine * at.y, 0));
        if (u > 0 || (u - h.x * cosine * at.x) * way.x + (v - h.x * at.y) * way.y > v - h.x) {
            Vec3 radial = vec3_add_scaled(vec3_scale(side, at.y), level, -cap * copysignf(at.x, e.y));
            return (Passing){vec3_add_scaled(vec3_scale(side, way.y), up, cap * way.x),
                             vec3(radial.x * h.x, cap * h.y, radial.z * h.x)};
        }
    }
    return (Passing){side, vec3(side.x * h.x, cap * (h.y + u / sine), side.z * h.x)};
}

Approach segment_approach(const Convex *shape, Segment segment) {
    Vec3 span = mat3_apply_transposed(shape->axes, segment_span(segment));
    float length = vec3_length(span) + 1e-30f;
    LocalSegment line = {mat3_apply_transposed(shape->axes, vec3_sub(segment.from, shape->position)),
                         vec3_scale(span, 1 / length), length};
    Passing passing =
        shape->kind == CONVEX_BOX ? box_passing(shape->half, &line) : cylinder_passing(shape->half, &line);
    Vec3 offset = vec3_sub(line.from, passing.point);
    float place = -vec3_dot(offset, line.along) / length, share = clamp_f(place, 0, 1);
    Nearest near = {passing.normal, vec3_dot(offset, passing.normal)};
    if (share != place) near = convex_nearest(shape, vec3_add_scaled(line.from, span, share));
    /* An end that has only just gone in leaves by the way it came, though the endless line goes right through. */
    for (int end = 0; end < 2; end++) {
        Vec3 point = vec3_add_scaled(line.from, span, (float)end);
        if (vec3_greatest(vec3_sub(vec3_abs(point), shape->half)) >= 0 || near.distance >= 0) continue;
        Nearest out = convex_nearest(shape, point);
        bool leads = vec3_dot(out.normal, span) * (end ? -1.0f : 1.0f) >= 0;
        if (leads && out.distance > near.distance) near = out, share = (float)end;
    }
    return (Approach){mat3_apply(shape->axes, near.normal), near.distance, segment_at(segment, share)};
}

bool ridge_separate(const ConvexPair *pair, Separation *out) {
    const Convex *b = &pair->b;
    if (b->kind > CONVEX_CYLINDER) return false;
    Segment ridge = convex_stem(&pair->a);
    Approach near;
    if (convex_is_round(b)) {
        Segment stem = convex_stem(b);
        float on_ridge = clamp_f(0.5f + vec3_dot(b->position, pair->a.axes.y) / (2 * pair->a.half.y), 0, 1),
              on_stem = 0;
        if (b->kind == CONVEX_CAPSULE) segments_nearest(ridge, stem, &on_ridge, &on_stem);
        near.point = segment_at(ridge, on_ridge);
        Vec3 offset = vec3_sub(near.point, segment_at(stem, on_stem));
        float distance = vec3_length(offset);
        if (distance < 0.05f * b->radius) return false;
        near.normal = vec3_scale(offset, 1 / distance);
        near.gap = distance - b->radius;
    } else {
        near = segment_approach(b, ridge);
    }
    *out = (Separation){vec3_neg(near.normal), near.gap, vec3_add_scaled(near.point, near.normal, -near.gap / 2), 0};
    return convex_is_round(b) || convex_gap(pair, out->normal) >= near.gap - 0.02f * pair->slop;
}
