/* The expanding polytope algorithm (van den Bergen, 2001), for deep overlaps. */
#include "physics/narrowphase/minkowski.h"

enum { MAX_CORNERS = 96, MAX_FACETS = 2 * MAX_CORNERS };

typedef struct Facet {
    DVec3 normal;
    double offset;
    uint8_t corners[3];
} Facet;

typedef struct Polytope {
    DVec3 corners[MAX_CORNERS];
    Facet facets[MAX_FACETS];
    int corner_count, facet_count;
} Polytope;

static bool add_facet(Polytope *polytope, int a, int b, int c) {
    const DVec3 *at = polytope->corners;
    DVec3 normal = dvec3_cross(dvec3_sub(at[b], at[a]), dvec3_sub(at[c], at[a]));
    double squared = dvec3_dot(normal, normal);
    if (!(squared > 1e-60) || polytope->facet_count == MAX_FACETS) return false;
    normal = dvec3_scale(normal, 1 / sqrt(squared));
    polytope->facets[polytope->facet_count++] =
        (Facet){normal, dvec3_dot(normal, at[a]), {(uint8_t)a, (uint8_t)b, (uint8_t)c}};
    return true;
}

/* Of the two extremes along a direction, the one further from `from`. */
static DVec3 far_extreme(const ConvexPair *pair, DVec3 from, Vec3 direction) {
    DVec3 ahead = difference_support(pair, direction).at, behind = difference_support(pair, vec3_neg(direction)).at;
    return dvec3_dot(dvec3_sub(ahead, from), dvec3(direction)) > dvec3_dot(dvec3_sub(from, behind), dvec3(direction))
               ? ahead
               : behind;
}

/* A triangle seen from both sides. It need not hold the origin: facets that face it are pushed out first. */
static bool begin(Polytope *polytope, const ConvexPair *pair, Vec3 direction) {
    DVec3 *at = polytope->corners;
    at[0] = difference_support(pair, direction).at;
    at[1] = difference_support(pair, vec3_neg(direction)).at;
    at[2] = far_extreme(pair, at[0], vec3_perpendicular(vec3_unit_or(dvec3_round(dvec3_sub(at[1], at[0])), direction)));
    polytope->corner_count = 3;
    polytope->facet_count = 0;
    return add_facet(polytope, 0, 1, 2) && add_facet(polytope, 0, 2, 1);
}

/* Replaces the facets that see the new corner by a fan from it to their border. */
static bool expand(Polytope *polytope, DVec3 corner, double tolerance) {
    uint8_t border[3 * MAX_FACETS][2];
    int count = 0, added = polytope->corner_count++;
    polytope->corners[added] = corner;
    for (int f = polytope->facet_count - 1; f >= 0; f--) {
        Facet *facet = &polytope->facets[f];
        if (dvec3_dot(facet->normal, corner) - facet->offset <= 1e-6 * tolerance) continue;
        for (int i = 0, j = 2; i < 3; j = i++) {
            int same = 0;
            while (same < count && (border[same][0] != facet->corners[i] || border[same][1] != facet->corners[j]))
                same++;
            if (same == count) {
                border[count][0] = facet->corners[j];
                border[count++][1] = facet->corners[i];
            } else {
                border[same][0] = border[--count][0];
                border[same][1] = border[count][1];
            }
        }
        *facet = polytope->facets[--polytope->facet_count];
    }
    for (int i = 0; i < count; i++)
        if (!add_facet(polytope, border[i][0], border[i][1], added)) return false;
    return count > 0;
}

Vec3 epa_normal(const ConvexPair *pair, Vec3 fallback) {
    Polytope polytope;
    if (!begin(&polytope, pair, fallback)) return fallback;
    double tolerance = 0.02f * pair->slop, least = dvec3_dot(polytope.corners[0], dvec3(fallback));
    Vec3 best = fallback;
    for (;;) {
        const Facet *nearest = polytope.facets;
        for (int f = 1; f < polytope.facet_count; f++)
            if (polytope.facets[f].offset < nearest->offset) nearest = &polytope.facets[f];
        Vec3 normal = dvec3_round(nearest->normal);
        DVec3 corner = difference_support(pair, normal).at;
        double depth = dvec3_dot(corner, nearest->normal);
        if (depth < least - 0.1 * tolerance) least = depth, best = normal;
        if (least - nearest->offset <= tolerance || polytope.corner_count == MAX_CORNERS) return best;
        if (!expand(&polytope, corner, tolerance)) return best;
    }
}
