/* The expanding polytope algorithm (van den Bergen, 2001), for deep overlaps. */
#include "physics/collide/simplex.h"

enum { MAX_CORNERS = 96, MAX_FACETS = 2 * MAX_CORNERS };

typedef struct Facet {
    Wide normal;
    double offset;
    uint8_t corners[3];
} Facet;

typedef struct Polytope {
    Wide corners[MAX_CORNERS];
    Facet facets[MAX_FACETS];
    int corner_count, facet_count;
} Polytope;

static bool add_facet(Polytope *polytope, int a, int b, int c) {
    const Wide *at = polytope->corners;
    Wide normal = wide_cross(wide_sub(at[b], at[a]), wide_sub(at[c], at[a]));
    double squared = wide_dot(normal, normal);
    if (!(squared > 1e-60) || polytope->facet_count == MAX_FACETS) return false;
    normal = wide_scale(normal, 1 / sqrt(squared));
    polytope->facets[polytope->facet_count++] =
        (Facet){normal, wide_dot(normal, at[a]), {(uint8_t)a, (uint8_t)b, (uint8_t)c}};
    return true;
}

/* Of the two extremes along a direction, the one further from `from`. */
static Wide far_extreme(const ConvexPair *pair, Wide from, Vec3 direction) {
    Wide ahead = difference_support(pair, direction).at, behind = difference_support(pair, vec3_neg(direction)).at;
    return wide_dot(wide_sub(ahead, from), wide(direction)) > wide_dot(wide_sub(from, behind), wide(direction))
               ? ahead
               : behind;
}

/* A triangle seen from both sides. It need not hold the origin: facets that face it are pushed out first. */
static bool begin(Polytope *polytope, const ConvexPair *pair, Vec3 direction) {
    Wide *at = polytope->corners;
    at[0] = difference_support(pair, direction).at;
    at[1] = difference_support(pair, vec3_neg(direction)).at;
    at[2] = far_extreme(pair, at[0], vec3_perpendicular(vec3_unit_or(wide_narrow(wide_sub(at[1], at[0])), direction)));
    polytope->corner_count = 3;
    polytope->facet_count = 0;
    return add_facet(polytope, 0, 1, 2) && add_facet(polytope, 0, 2, 1);
}

/* Replaces the facets that see the new corner by a fan from it to their border. */
static bool expand(Polytope *polytope, Wide corner, double tolerance) {
    uint8_t border[3 * MAX_FACETS][2];
    int count = 0, added = polytope->corner_count++;
    polytope->corners[added] = corner;
    for (int f = polytope->facet_count - 1; f >= 0; f--) {
        Facet *facet = &polytope->facets[f];
        if (wide_dot(facet->normal, corner) - facet->offset <= 1e-6 * tolerance) continue;
        for (int i = 0, j = 2; i < 3; j = i++) {
            int twin = 0;
            while (twin < count && (border[twin][0] != facet->corners[i] || border[twin][1] != facet->corners[j]))
                twin++;
            if (twin == count) {
                border[count][0] = facet->corners[j];
                border[count++][1] = facet->corners[i];
            } else {
                border[twin][0] = border[--count][0];
                border[twin][1] = border[count][1];
            }
        }
        *facet = polytope->facets[--polytope->facet_count];
    }
    for (int i = 0; i < count; i++)
        if (!add_facet(polytope, border[i][0], border[i][1], added)) return false;
    return count > 0;
}

Vec3 polytope_way_out(const ConvexPair *pair, Vec3 fallback) {
    Polytope polytope;
    if (!begin(&polytope, pair, fallback)) return fallback;
    double tolerance = 0.02f * pair->slop, least = wide_dot(polytope.corners[0], wide(fallback));
    Vec3 best = fallback;
    for (;;) {
        const Facet *nearest = polytope.facets;
        for (int f = 1; f < polytope.facet_count; f++)
            if (polytope.facets[f].offset < nearest->offset) nearest = &polytope.facets[f];
        Vec3 normal = wide_narrow(nearest->normal);
        Wide corner = difference_support(pair, normal).at;
        double depth = wide_dot(corner, nearest->normal);
        if (depth < least - 0.1 * tolerance) least = depth, best = normal;
        if (least - nearest->offset <= tolerance || polytope.corner_count == MAX_CORNERS) return best;
        if (!expand(&polytope, corner, tolerance)) return best;
    }
}
