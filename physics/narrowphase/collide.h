/* The narrow phase: what two shapes have to do with each other. Pure functions, in the frame of shape A. */
#pragma once

#include "physics/shapes/shape.h"

enum { MANIFOLD_POINTS = 4, PAIR_MANIFOLDS = 6 };

/* One patch of contact. */
typedef struct Manifold {
    Vec3 normal; /* from A to B */
    float time;  /* the share of the sweep after which B meets A here; 0 if they are already close */
    uint32_t count;
    Vec3 points[MANIFOLD_POINTS];       /* midway between the surfaces, with B moved on by `time` × sweep */
    float separations[MANIFOLD_POINTS]; /* along the normal before B has moved; negative where they overlap */
} Manifold;

/* What one call leaves for the next on the same pair. All zero is empty. */
typedef struct CollideCache {
    Vec3 axis;
    uint8_t feature;
    bool apart; /* it needed no contact */
} CollideCache;

/* A's kind is not before B's in PhysShapeKind, and B is neither a mesh nor a height field. */
typedef struct ShapePair {
    const PhysShape *a, *b;
    Pose pose;  /* B's */
    float slop; /* a length too small to matter */
    /* In a 2D world, the unit axis along which neither can move: overlaps are never left that way. Otherwise zero. */
    Vec3 locked_axis;
} ShapePair;

/* Only a pair of which this is true has more than one manifold. */
static inline bool shape_has_pieces(const PhysShape *shape) { return shape->kind >= PHYS_HULLS; }

/* The contacts that keep B out of A while B moves by `sweep`, with every point that is within `margin` at the time
 * they meet. A near miss has no manifold that the sweep would cross. Returns how many there are, the most urgent first;
 * with none, `gap` is a lower bound of the present distance. */
uint32_t collide_shapes(const ShapePair *pair, Vec3 sweep, float margin, CollideCache *cache,
                        Manifold manifolds[PAIR_MANIFOLDS], float *gap);

/* The distance, negative by the depth of an overlap, which among several pieces is that of the deepest one. Any lower
 * bound above `limit` will do in its place. */
float collide_distance(const ShapePair *pair, float limit);

/* The same for a B that has just come by `sweep`, and quick for a pair that stays apart. Sets `cache->apart` if B is
 * known to have been beyond `limit` all the way. */
float collide_distance_after(const ShapePair *pair, Vec3 sweep, float limit, CollideCache *cache);

/* Where B first meets A on its way to `limit` × `sweep`; the kinds may be in either order.
 * False if it does not, or if it starts inside any piece of A. */
bool collide_cast(const ShapePair *pair, Vec3 sweep, float limit, ShapeHit *hit);

/* How far a convex shape or set of hulls reaches along a unit direction. `flat` says whether it ends there in a
 * face at right angles to it. */
float collide_extent(const PhysShape *shape, Vec3 direction, bool *flat);

/* The normal of the flat face that is nearest to a unit direction; zero for a shape with none, or with pieces. */
Vec3 collide_face_normal(const PhysShape *shape, Vec3 direction);
