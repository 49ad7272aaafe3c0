/* Every pair of convex shapes against brute force, at three scales. */
#include "tests/collide/oracle.h"

typedef struct Trial {
    Random random;
    Solid a, b;
    ShapePair pair;
    float scale;
    int number;
} Trial;

/* `value` and its bounds are lengths in units of the trial's scale. */
static void within(const Trial *trial, const char *what, double value, double low, double high) {
    value /= trial->scale;
    if (!(value >= low && value <= high))
        cr_assert_fail("kinds %d and %d, trial %d: %s is %g, not in [%g, %g]", trial->a.shape.kind, trial->b.shape.kind,
                       trial->number, what, value, low, high);
}

static void for_each_pair(int trials, void (*check)(Trial *)) {
    for (PhysShapeKind a = 0; a <= PHYS_HULLS; a++)
        for (PhysShapeKind b = 0; b <= a; b++)
            for (int number = 0; number < trials; number++) {
                Trial t = {.random = {((uint64_t)number * CONVEX_KINDS + a) * CONVEX_KINDS + b}, .number = number};
                t.scale = (float[]){1, 0.05f, 40}[number % 3];
                t.a = random_solid(&t.random, a, t.scale);
                t.b = random_solid(&t.random, b, t.scale);
                t.pair =
                    (ShapePair){&t.a.shape, &t.b.shape, {.orientation = random_orientation(&t.random)}, SLOP * t.scale};
                t.pair.pose.position = vec3_scale(random_direction(&t.random), 8 * t.scale);
                check(&t);
                solid_free(&t.a);
                solid_free(&t.b);
            }
}

/* Brings B in along a random line until it nearly touches, and then to about `gap` along the normal. */
static void place(Trial *t, float gap) {
    Pose *pose = &t->pair.pose;
    Vec3 normal, inward = vec3_neg(vec3_unit(pose->position));
    for (int i = 0; i < 2; i++) {
        float distance = (float)oracle_distance(&t->a, &t->b, *pose, &normal);
        pose->position = vec3_add_scaled(pose->position, i ? vec3_neg(normal) : inward, distance - gap * t->scale);
    }
}

static Contacts collide(const Trial *t, Vec3 sweep, CollideCache *cache) {
    Contacts c;
    c.count = collide_shapes(&t->pair, sweep, MARGIN * t->scale, cache, c.manifolds, &c.gap);
    return c;
}

static bool are_boxes(const Trial *t) { return t->a.shape.kind == PHYS_BOX && t->b.shape.kind == PHYS_BOX; }

static void check_points(const Trial *t, const Manifold *m, double tolerance) {
    within(t, "the normal's length", vec3_length(m->normal) * t->scale, 0.99999, 1.00001);
    for (uint32_t i = 0; i < m->count; i++) {
        Vec3 half = vec3_scale(m->normal, m->separations[i] / 2);
        double on_a = oracle_outside(&t->a, vec3_sub(m->points[i], half));
        double on_b = oracle_outside(&t->b, pose_unapply(t->pair.pose, vec3_add(m->points[i], half)));
        /* Points that do not touch yet stand in for curved surfaces more loosely. */
        double loose = tolerance + (m->separations[i] - manifold_deepest(m)) / t->scale;
        within(t, "a point's distance from A", on_a, -loose, loose);
        within(t, "a point's distance from B", on_b, -loose, loose);
    }
}

static void check_resting(Trial *t) {
    place(t, random_between(&t->random, -0.03f, 0.04f));
    CollideCache cache = {0};
    for (int step = 0; step < 2; step++) {
        Vec3 normal;
        double searched = oracle_distance(&t->a, &t->b, t->pair.pose, &normal);
        Contacts c = collide(t, VEC3_ZERO, &cache);
        float distance = collide_distance(&t->pair, INFINITY);
        within(t, "the distance less the oracle's", distance - searched, -2e-4, 0.02);
        if (c.count == 0) {
            /* Boxes that are apart only corner to corner need no contact yet. */
            within(t, "the distance without a contact", distance, are_boxes(t) ? -SLOP : MARGIN - 1e-4, INFINITY);
            within(t, "the gap less the distance", c.gap - distance, -INFINITY, 1e-4);
            return;
        }
        const Manifold *m = c.manifolds;
        double along = oracle_gap(&t->a, &t->b, t->pair.pose, m->normal);
        if (!are_boxes(t))
            within(t, "the depth less the gap along the normal", manifold_deepest(m) - along, -1e-4, 1.2e-4);
        if (!are_boxes(t) || distance < 0) {
            /* A shallow overlap may keep the way out that it had before the move. */
            double kept = step && distance < 0 ? 0.02 : are_boxes(t) ? 1e-3 : 2e-4;
            within(t, "the gap along the normal less the distance", along - distance, -kept, 2e-4);
            within(t, "the depth less the distance", manifold_deepest(m) - distance, -kept, are_boxes(t) ? 0.02 : 3e-4);
        }
        check_points(t, m, are_boxes(t) && distance > 0 ? 0.03 : 0.006);
        t->pair.pose.position = vec3_add_scaled(t->pair.pose.position, random_direction(&t->random), 0.02f * t->scale);
    }
}

Test(pairs, resting_contacts_have_the_true_depth_and_normal) { for_each_pair(30, check_resting); }

static void check_deep(Trial *t) {
    t->pair.pose.position = vec3_scale(t->pair.pose.position, t->number % 5 ? random_between(&t->random, 0, 0.2f) : 0);
    Vec3 normal;
    double searched = oracle_distance(&t->a, &t->b, t->pair.pose, &normal);
    if (searched > -0.1 * t->scale) return;
    Contacts c = collide(t, VEC3_ZERO, &(CollideCache){0});
    cr_assert_eq(c.count, 1);
    double along = oracle_gap(&t->a, &t->b, t->pair.pose, c.manifolds->normal);
    within(t, "the way out less the oracle's", along - searched, 0.01 * searched / t->scale, INFINITY);
    within(t, "the depth less the way out", manifold_deepest(c.manifolds) - along, -2e-4, 0.021);
    within(t, "the distance less the way out", collide_distance(&t->pair, 0) - along, 0.01 * along / t->scale,
           -0.01 * along / t->scale);
    for (uint32_t i = 0; i < c.manifolds->count; i++)
        within(t, "a point's reach", vec3_length(c.manifolds->points[i]), 0, 8);
}

Test(pairs, deep_overlaps_take_the_shortest_way_out) { for_each_pair(15, check_deep); }

static void check_apart(Trial *t) {
    place(t, random_between(&t->random, 0.2f, 3));
    Vec3 normal;
    double searched = oracle_distance(&t->a, &t->b, t->pair.pose, &normal);
    float distance = collide_distance(&t->pair, INFINITY);
    within(t, "the distance less the oracle's", distance - searched, -1e-4, 0.02);
    within(t, "a bound above the limit", collide_distance(&t->pair, distance / 2), distance / 2 / t->scale,
           distance / t->scale + 1e-4);
    Contacts c = collide(t, VEC3_ZERO, &(CollideCache){0});
    cr_assert_eq(c.count, 0);
    within(t, "the gap", c.gap, 0, distance / t->scale + 1e-4);
}

Test(pairs, distances_are_true) { for_each_pair(9, check_apart); }

static Pose moved(Pose pose, Vec3 sweep, float share) {
    return (Pose){vec3_add_scaled(pose.position, sweep, share), pose.orientation};
}

/* The distance is convex along a sweep. */
static float closest_approach(const Trial *t, Vec3 sweep) {
    ShapePair pair = t->pair;
    float low = 0, high = 1, distances[2];
    for (int round = 0; round < 16; round++) {
        for (int i = 0; i < 2; i++) {
            pair.pose = moved(t->pair.pose, sweep, low + (high - low) * (i ? 0.55f : 0.45f));
            distances[i] = collide_distance(&pair, INFINITY);
        }
        float cut = 0.45f * (high - low);
        low += distances[0] > distances[1] ? cut : 0;
        high -= distances[0] > distances[1] ? 0 : cut;
    }
    return distances[0];
}

/* B wanders about A with one cache, as a sensor's pair does. */
static void check_wandering(Trial *t) {
    CollideCache cache = {0};
    float limit = 0.02f * t->scale;
    int cleared = 0;
    for (int step = 0; step < 12; step++) {
        Vec3 from = t->pair.pose.position, to = vec3_scale(random_direction(&t->random), 4 * t->scale);
        Vec3 sweep = vec3_scale(vec3_sub(to, from), step ? random_between(&t->random, 0, 1) : 0.01f);
        t->pair.pose = (Pose){vec3_add(from, sweep), random_orientation(&t->random)};
        float found = collide_distance_after(&t->pair, sweep, limit, &cache);
        float distance = collide_distance(&t->pair, INFINITY);
        within(t, "the answer less the distance", found - distance, found > limit ? -INFINITY : -1e-3, 1e-3);
        if (!cache.apart) continue;
        within(t, "the closest that it came", closest_approach(t, vec3_neg(sweep)), 0.019, INFINITY);
        cleared++;
    }
    cr_assert(cleared || shape_has_pieces(t->pair.a));
}

Test(pairs, a_remembered_axis_hides_no_touch) { for_each_pair(3, check_wandering); }

static void check_sweep(Trial *t) {
    Vec3 goal = vec3_scale(random_direction(&t->random), 3 * t->scale), normal;
    Vec3 sweep = vec3_scale(vec3_sub(goal, t->pair.pose.position), 2);
    ShapeHit hit, back;
    bool hits = collide_cast(&t->pair, sweep, 1, &hit);
    Contacts c = collide(t, sweep, &(CollideCache){0});
    if (!hits) {
        float closest = closest_approach(t, sweep);
        within(t, "the closest approach of a miss", closest, -2e-4, INFINITY);
        if (closest > SLOP * t->scale)
            within(t, "the share allowed to a miss", contacts_allow(&c, sweep) * t->scale, 0.9999, 1);
        return;
    }
    Pose there = moved(t->pair.pose, sweep, hit.fraction);
    within(t, "the gap along the hit's normal", oracle_gap(&t->a, &t->b, there, hit.normal), -2e-4, 2e-4);
    within(t, "the distance at the hit", oracle_distance(&t->a, &t->b, there, &normal), -INFINITY, 3e-4);
    within(t, "the hit's distance from A", oracle_outside(&t->a, hit.point), -1e-3, 1e-3);
    within(t, "the hit's distance from B", oracle_outside(&t->b, pose_unapply(there, hit.point)), -1e-3, 1e-3);
    float closing = -vec3_dot(hit.normal, sweep);
    if (closing < 0.05f * vec3_length(sweep)) return;
    cr_assert_eq(c.count, 1);
    within(t, "the travel allowed beyond the hit", (contacts_allow(&c, sweep) - hit.fraction) * closing, -SLOP, SLOP);
    within(t, "the travel to the contact's time", (c.manifolds->time - hit.fraction) * closing, -SLOP, SLOP);
    ShapePair swapped = {t->pair.b, t->pair.a, pose_inverse(t->pair.pose), t->pair.slop};
    cr_assert(collide_cast(&swapped, quat_unrotate(there.orientation, vec3_neg(sweep)), 1, &back));
    within(t, "the swapped hit's travel", (back.fraction - hit.fraction) * closing, -3e-4, 3e-4);
    within(t, "the swapped hit's distance from B", oracle_outside(&t->b, back.point), -1e-3, 1e-3);
    cr_assert_not(collide_cast(&t->pair, sweep, 0.99f * hit.fraction, &back));
}

Test(pairs, sweeps_stop_where_they_first_touch_and_misses_go_on) { for_each_pair(24, check_sweep); }

static void check_extent(Trial *t) {
    Solid point = {.count = 1};
    Vec3 direction = random_direction(&t->random);
    bool flat;
    within(t, "the extent's error",
           collide_extent(&t->a.shape, direction, &flat) + oracle_gap(&t->a, &point, POSE_IDENTITY, direction), -1e-5,
           1e-5);
    PhysShapeKind kind = t->a.shape.kind;
    collide_extent(&t->a.shape, vec3(0, 1, 0), &flat);
    if (kind != PHYS_HULLS) cr_assert_eq(flat, kind == PHYS_BOX || kind == PHYS_CYLINDER);
    collide_extent(&t->a.shape, vec3(0, -1, 0), &flat);
    if (kind != PHYS_HULLS) cr_assert_eq(flat, kind >= PHYS_BOX);
}

Test(pairs, extents_are_true) { for_each_pair(3, check_extent); }
