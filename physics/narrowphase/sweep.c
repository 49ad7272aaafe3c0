/* Time of impact by conservative advancement (Mirtich, 1996). B advances to the plane that parts it from A, again and
 * again: it cannot touch A sooner, and once it would no longer cross such a plane it never will. */
#include "physics/narrowphase/convex.h"

enum { MAX_ADVANCES = 32 };

/* In slops. */
#define FACE_BIAS 0.1f    /* how much better than a face's normal an edge's must be */
#define SHORT_SWEEP 12.0f /* a shorter one is not followed */
#define ARRIVED 0.25f

/* False if there is none, or if it finds an overlap deeper than `trusted`, where it may have missed a shorter way out.
 */
static inline bool closed_form(const ConvexPair *pair, float limit, Vec3 guess, float trusted, Separation *out) {
    if (pair->a.kind == CONVEX_CAPSULE && pair->a.radius == 0) return ridge_separate(pair, out);
    if (pair->b.kind == CONVEX_SPHERE) return sphere_separate(pair, out);
    if (pair->b.kind == CONVEX_CAPSULE) return capsule_separate(pair, out);
    return pair->a.kind == CONVEX_CYLINDER && cylinder_separate(pair, limit, guess, out) && out->gap >= -trusted;
}

static inline bool are_boxes(const ConvexPair *pair) {
    return pair->a.kind == CONVEX_BOX && pair->b.kind == CONVEX_BOX;
}

/* Down to this depth the nearest way out from the last normal is taken for the shortest. With no such normal it may
 * be far from that, most of all where corners are sharp. */
static inline float trusted_depth(const ConvexPair *pair, const CollideCache *cache) {
    if (!vec3_is_zero(cache->axis)) return SHALLOW * pair->slop;
    return pair->a.kind >= CONVEX_CONE || pair->b.kind >= CONVEX_CONE ? 0 : 3 * pair->slop;
}

static inline void separate(const ConvexPair *pair, float limit, CollideCache *cache, Separation *out) {
    if (are_boxes(pair))
        boxes_separate(pair, limit, cache->feature, FACE_BIAS * pair->slop, out);
    else if (!closed_form(pair, limit, cache->axis, trusted_depth(pair, cache), out))
        general_separate(pair, limit, cache->axis, trusted_depth(pair, cache), out);
    if (out->gap < 0 && fabsf(vec3_dot(out->normal, pair->locked_axis)) > 0.02f) planar_separate(pair, out);
    *cache = (CollideCache){out->normal, (uint8_t)out->feature, false};
}

/* Follows the sweep from a separation whose plane it crosses. */
static bool advance(ConvexPair *pair, Vec3 sweep, float margin, CollideCache cache, TimeOfImpact *impact) {
    Separation *now = &impact->separation;
    Vec3 start = pair->b.position;
    float closing = -vec3_dot(now->normal, sweep), arrived = ARRIVED * pair->slop;
    for (int round = 0; round < MAX_ADVANCES; round++) {
        impact->time += (now->gap - arrived / 2) / closing;
        pair->b.position = vec3_add_scaled(start, sweep, impact->time);
        separate(pair, INFINITY, &cache, now);
        closing = -vec3_dot(now->normal, sweep);
        float at_start = now->gap + closing * impact->time, at_end = at_start - closing;
        if (at_end >= 0) {
            impact->margin = margin + max_f(now->gap - at_end, 0);
            return at_start >= 0 && now->gap <= impact->margin;
        }
        if (now->gap <= arrived) break;
    }
    /* The rest of B goes on, and swings down about the point that is stopped. */
    impact->margin = margin + max_f(now->gap, 0) + closing * (1 - impact->time);
    return true;
}

bool convex_time_of_impact(ConvexPair *pair, Vec3 sweep, float margin, CollideCache *cache, TimeOfImpact *impact,
                           float *gap) {
    if (cache->apart && pair->b.kind != CONVEX_SPHERE) {
        *gap = convex_gap(pair, cache->axis);
        if (gap_holds(*gap, cache->axis, sweep, margin)) return false;
    }
    float length = vec3_length(sweep);
    Separation *now = &impact->separation;
    separate(pair, margin + length, cache, now);
    float closing = -vec3_dot(now->normal, sweep);
    *gap = now->gap;
    impact->time = 0;
    impact->margin = margin + clamp_f(closing, 0, length);
    cache->apart = !(now->gap <= impact->margin);
    if (cache->apart) return false;
    if (now->gap >= closing || now->gap <= pair->slop || length <= min_f(margin, SHORT_SWEEP * pair->slop)) return true;
    return advance(pair, sweep, margin, *cache, impact);
}

static void fill_patch(ContactPatch *patch, const ConvexPair *pair, Separation *separation, bool needed) {
    if (separation->feature) {
        float least = patch_fill_boxes(patch, pair, separation);
        if (!needed || least <= max_f(separation->gap, 0) + 4 * pair->slop) return;
        /* The boxes meet beside the face. */
        general_separate(pair, INFINITY, separation->normal, SHALLOW * pair->slop, separation);
        patch_begin(patch, separation->normal, patch->margin, patch->slop);
    }
    patch_add_pair(patch, pair, separation);
}

bool impact_manifold(const ConvexPair *pair, Vec3 sweep, TimeOfImpact *impact, Manifold *manifold) {
    Separation *separation = &impact->separation;
    if (pair->b.kind == CONVEX_SPHERE) {
        manifold->normal = separation->normal;
        manifold->count = 1;
        manifold->points[0] = separation->point;
        manifold->separations[0] = separation->gap;
    } else {
        ContactPatch patch;
        patch_begin(&patch, separation->normal, impact->margin, pair->slop);
        float at_end = separation->gap + (1 - impact->time) * vec3_dot(separation->normal, sweep);
        fill_patch(&patch, pair, separation, min_f(at_end, separation->gap) < -pair->slop);
        patch_reduce(&patch, manifold);
    }
    manifold->time = impact->time;
    float closed = -impact->time * vec3_dot(manifold->normal, sweep);
    for (uint32_t i = 0; i < manifold->count; i++) manifold->separations[i] += closed;
    return manifold->count > 0;
}

bool convex_collide(ConvexPair *pair, Vec3 sweep, float margin, CollideCache *cache, Manifold *manifold, float *gap) {
    TimeOfImpact impact;
    return convex_time_of_impact(pair, sweep, margin, cache, &impact, gap) &&
           impact_manifold(pair, sweep, &impact, manifold);
}

static void separate_exactly(const ConvexPair *pair, float limit, Vec3 guess, Separation *out) {
    if (!closed_form(pair, limit, guess, 0, out)) general_separate(pair, limit, guess, 0, out);
}

Separation convex_distance(const ConvexPair *pair, float limit) {
    Separation separation = {0};
    if (are_boxes(pair)) {
        boxes_separate(pair, limit, 0, 0, &separation);
        if (separation.gap <= 0 || separation.gap > limit) return separation;
    }
    separate_exactly(pair, limit, separation.normal, &separation);
    return separation;
}

CastResult convex_cast(ConvexPair *pair, Vec3 sweep, float limit, ShapeHit *hit) {
    Vec3 start = pair->b.position;
    Separation now;
    separate_exactly(pair, limit * vec3_length(sweep) + pair->slop, VEC3_ZERO, &now);
    float time = 0, arrived = 0.02f * pair->slop;
    if (now.gap < -arrived) return CAST_INSIDE;
    for (int round = 0;; round++) {
        float closing = -vec3_dot(now.normal, sweep);
        if (closing <= 0 || now.gap > closing * (limit - time)) return CAST_MISS;
        float step = max_f(now.gap, 0) / closing;
        /* Far from the start, the last step may be too small for a float to take. */
        if (now.gap <= arrived || round == MAX_ADVANCES || step < 2e-7f * time) {
            *hit =
                (ShapeHit){vec3_add_scaled(now.point, now.normal, -now.gap / 2), now.normal, min_f(time + step, limit)};
            return CAST_HIT;
        }
        time += step * (1 - arrived / (2 * now.gap));
        pair->b.position = vec3_add_scaled(start, sweep, time);
        separate_exactly(pair, INFINITY, now.normal, &now);
    }
}
