/* The distance algorithm of Gilbert, Johnson and Keerthi (1988). For an overlap it is run from a point just outside
 * the surface along the best normal so far, which yields a better normal, until that stays put. */
#include "physics/collide/simplex.h"

enum { MAX_STEPS = 48, MAX_CLIMBS = 12 };

/* The fewest corners that hold the nearest point to the query, which is their weighted sum. */
typedef struct Simplex {
    Difference corners[4];
    double weights[4];
    int count;
} Simplex;

/* A subset of the corners. `offset` runs from the query to its nearest point. */
typedef struct Subset {
    Wide offset;
    double squared, weights[3];
    int count, corners[3];
} Subset;

static inline void try_edge(const Wide *at, int i, int j, Subset *best) {
    Wide span = wide_sub(at[j], at[i]);
    double along = -wide_dot(at[i], span), length = wide_dot(span, span);
    double share = along <= 0 ? 0 : along >= length ? 1 : along / length;
    Wide offset = wide_add_scaled(at[i], span, share);
    double squared = wide_dot(offset, offset);
    if (squared >= best->squared) return;
    if (share > 0 && share < 1)
        *best = (Subset){offset, squared, {1 - share, share}, 2, {i, j}};
    else
        *best = (Subset){offset, squared, {1}, 1, {share > 0 ? j : i}};
}

static inline void try_triangle(const Wide *at, int i, int j, int k, Subset *best) {
    Wide u = wide_sub(at[j], at[i]), v = wide_sub(at[k], at[i]), normal = wide_cross(u, v);
    Wide turned = wide_cross(normal, at[i]);
    double area = wide_dot(normal, normal), wj = -wide_dot(turned, v), wk = wide_dot(turned, u), wi = area - wj - wk;
    if (wi > 0 && wj > 0 && wk > 0) {
        double inverse = 1 / area;
        Wide offset = wide_scale(normal, wide_dot(normal, at[i]) * inverse);
        double squared = wide_dot(offset, offset);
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
static Wide simplex_settle(Simplex *simplex, Wide query) {
    Wide at[4];
    for (int i = 0; i < simplex->count; i++) at[i] = wide_sub(simplex->corners[i].at, query);
    int last = simplex->count - 1;
    Subset best = {at[last], wide_dot(at[last], at[last]), {1}, 1, {last}};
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
    return wide_scale(best.offset, -1);
}

typedef struct Climb {
    const ConvexPair *pair;
    Simplex simplex;
    Wide normal;
    double gap, limit, tolerance; /* between the cores */
} Climb;

/* Finds the normal at the nearest point to `query`. */
static void approach(Climb *climb, Wide query) {
    Simplex *simplex = &climb->simplex;
    double last = INFINITY, clearance = climb->gap + wide_dot(query, climb->normal);
    for (int step = 0;; step++) {
        Wide offset = simplex_settle(simplex, query);
        double distance = sqrt(wide_dot(offset, offset));
        if (!(distance < last && distance > 0)) return;
        last = distance;
        Wide normal = wide_scale(offset, 1 / distance);
        Difference next = difference_support(climb->pair, wide_narrow(normal));
        double gap = -wide_dot(next.at, normal), clear = gap + wide_dot(query, normal);
        if (clear > clearance) clearance = clear, climb->normal = normal, climb->gap = gap;
        if (distance - clearance <= climb->tolerance || climb->gap > climb->limit || step == MAX_STEPS) return;
        simplex->corners[simplex->count++] = next;
    }
}

bool simplex_climb(const ConvexPair *pair, Vec3 normal, float limit, Separation *out) {
    float radii = pair->a.radius + pair->b.radius;
    Climb climb;
    climb.pair = pair;
    climb.normal = wide(normal);
    climb.limit = limit + radii;
    climb.tolerance = 0.002f * pair->slop + 1e-7f * vec3_greatest(pair->b.half);
    climb.simplex.corners[0] = difference_support(pair, normal);
    climb.simplex.count = 1;
    climb.gap = -wide_dot(climb.simplex.corners[0].at, climb.normal);
    bool settled = false;
    for (int round = 0; round < MAX_CLIMBS && !settled; round++) {
        double before = climb.gap, lift = before > 0.1f * pair->slop ? 0 : 0.5f * pair->slop - before;
        approach(&climb, wide_scale(climb.normal, lift));
        settled = lift == 0 || climb.gap - before <= climb.tolerance || climb.gap > climb.limit;
    }
    Wide on_a = {0, 0, 0};
    for (int i = 0; i < climb.simplex.count; i++)
        on_a = wide_add_scaled(on_a, wide(climb.simplex.corners[i].on_a), climb.simplex.weights[i]);
    double gap = climb.gap - radii;
    Wide point = wide_add_scaled(on_a, climb.normal, pair->a.radius + gap / 2);
    *out = (Separation){wide_narrow(climb.normal), (float)gap, wide_narrow(point), 0};
    return settled;
}
