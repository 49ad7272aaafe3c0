/* The distance algorithm of Gilbert, Johnson and Keerthi (1988). For an overlap it is run from a point just outside
 * the surface along the best normal so far, which yields a better normal, until that stays put. */
#include "physics/narrowphase/minkowski.h"

enum { MAX_STEPS = 48, MAX_CLIMBS = 12 };

/* The fewest corners that hold the nearest point to the query, which is their weighted sum. */
typedef struct Simplex {
    Difference corners[4];
    double weights[4];
    int count;
} Simplex;

/* A subset of the corners. `offset` runs from the query to its nearest point. */
typedef struct Subset {
    DVec3 offset;
    double squared, weights[3];
    int count, corners[3];
} Subset;

static inline void try_edge(const DVec3 *at, int i, int j, Subset *best) {
    DVec3 span = dvec3_sub(at[j], at[i]);
    double along = -dvec3_dot(at[i], span), length = dvec3_dot(span, span);
    double share = along <= 0 ? 0 : along >= length ? 1 : along / length;
    DVec3 offset = dvec3_add_scaled(at[i], span, share);
    double squared = dvec3_dot(offset, offset);
    if (squared >= best->squared) return;
    if (share > 0 && share < 1)
        *best = (Subset){offset, squared, {1 - share, share}, 2, {i, j}};
    else
        *best = (Subset){offset, squared, {1}, 1, {share > 0 ? j : i}};
}

static inline void try_triangle(const DVec3 *at, int i, int j, int k, Subset *best) {
    DVec3 u = dvec3_sub(at[j], at[i]), v = dvec3_sub(at[k], at[i]), normal = dvec3_cross(u, v);
    DVec3 turned = dvec3_cross(normal, at[i]);
    double area = dvec3_dot(normal, normal), wj = -dvec3_dot(turned, v), wk = dvec3_dot(turned, u), wi = area - wj - wk;
    if (wi > 0 && wj > 0 && wk > 0) {
        double inverse = 1 / area;
        DVec3 offset = dvec3_scale(normal, dvec3_dot(normal, at[i]) * inverse);
        double squared = dvec3_dot(offset, offset);
        if (squared < best->squared)
            *best = (Subset){offset, squared, {wi * inverse, wj * inverse, wk * inverse}, 3, {i, j, k}};
        return;
    }
    if (wi <= 0) try_edge(at, j, k, best);
    if (wj <= 0) try_edge(at, i, k, best);
    if (wk <= 0) try_edge(at, i, j, best);
}

/* Drops the corners that are not needed, and returns the offset from the nearest point to the query. The query is
 * outside, so the nearest point of a tetrahedron is on a face, and on one with the newest corner. */
static DVec3 simplex_settle(Simplex *simplex, DVec3 query) {
    DVec3 at[4];
    for (int i = 0; i < simplex->count; i++) at[i] = dvec3_sub(simplex->corners[i].at, query);
    int last = simplex->count - 1;
    Subset best = {at[last], dvec3_dot(at[last], at[last]), {1}, 1, {last}};
    if (last == 1) try_edge(at, 0, 1, &best);
    if (last == 2) try_triangle(at, 0, 1, 2, &best);
    if (last == 3) {
        try_triangle(at, 0, 1, 3, &best);
        try_triangle(at, 0, 2, 3, &best);
        try_triangle(at, 1, 2, 3, &best);
    }
    for (int i = 0; i < best.count; i++) {
        simplex->corners[i] = simplex->corners[best.corners[i]];
        simplex->weights[i] = best.weights[i];
    }
    simplex->count = best.count;
    return dvec3_scale(best.offset, -1);
}

typedef struct Climb {
    const ConvexPair *pair;
    Simplex simplex;
    DVec3 normal;
    double gap, limit, tolerance; /* between the cores */
} Climb;

/* Finds the normal at the nearest point to `query`. */
static void approach(Climb *climb, DVec3 query) {
    Simplex *simplex = &climb->simplex;
    double last = INFINITY, clearance = climb->gap + dvec3_dot(query, climb->normal);
    for (int step = 0;; step++) {
        DVec3 offset = simplex_settle(simplex, query);
        double distance = sqrt(dvec3_dot(offset, offset));
        if (!(distance < last && distance > 0)) return;
        last = distance;
        DVec3 normal = dvec3_scale(offset, 1 / distance);
        Difference next = difference_support(climb->pair, dvec3_round(normal));
        double gap = -dvec3_dot(next.at, normal), clear = gap + dvec3_dot(query, normal);
        if (clear > clearance) clearance = clear, climb->normal = normal, climb->gap = gap;
        if (distance - clearance <= climb->tolerance || climb->gap > climb->limit || step == MAX_STEPS) return;
        simplex->corners[simplex->count++] = next;
    }
}

bool gjk_separate(const ConvexPair *pair, Vec3 normal, float limit, Separation *out) {
    float radii = pair->a.radius + pair->b.radius;
    Climb climb;
    climb.pair = pair;
    climb.normal = dvec3(normal);
    climb.limit = limit + radii;
    climb.tolerance = 0.002f * pair->slop + 1e-7f * vec3_greatest(pair->b.half);
    climb.simplex.corners[0] = difference_support(pair, normal);
    climb.simplex.count = 1;
    climb.gap = -dvec3_dot(climb.simplex.corners[0].at, climb.normal);
    bool settled = false;
    for (int round = 0; round < MAX_CLIMBS && !settled; round++) {
        double before = climb.gap, lift = before > 0.1f * pair->slop ? 0 : 0.5f * pair->slop - before;
        approach(&climb, dvec3_scale(climb.normal, lift));
        settled = lift == 0 || climb.gap - before <= climb.tolerance || climb.gap > climb.limit;
    }
    DVec3 on_a = {0, 0, 0};
    for (int i = 0; i < climb.simplex.count; i++)
        on_a = dvec3_add_scaled(on_a, dvec3(climb.simplex.corners[i].on_a), climb.simplex.weights[i]);
    double gap = climb.gap - radii;
    DVec3 point = dvec3_add_scaled(on_a, climb.normal, pair->a.radius + gap / 2);
    *out = (Separation){dvec3_round(climb.normal), (float)gap, dvec3_round(point), 0};
    return settled;
}
