/* Shapes of many convex pieces: what each piece touches is collected, and merged into a few manifolds. */
#pragma once

#include "physics/narrowphase/convex.h"

/* What one piece of B touches of one piece of A. */
typedef struct PieceContact {
    Manifold manifold; /* but its points are on B's surface, before B has moved */
    float urgency;     /* orders those that touch by depth, then those that will by time, then the rest by distance */
    /* The piece of A, which is a triangle unless there is a hull, and the piece of B. */
    const Hull *hull;
    Vec3 corners[3];
    uint32_t piece;
    bool separates; /* it keeps all of B's piece on one side of its plane */
    bool merged;    /* it is of several pieces */
} PieceContact;

enum { COLLECTED_CONTACTS = 32 };

typedef struct Collector {
    Vec3 sweep;
    float margin, slop;
    float gap;      /* a lower bound of the distance */
    uint32_t piece; /* of B, at present */
    uint32_t count;
    PieceContact contacts[COLLECTED_CONTACTS];
} Collector;

/* `manifold` has its points on B's surface before B has moved. `lowest` is the separation from its plane of B's lowest
 * point, which it may not hold. */
void collector_add(Collector *collector, const Convex *a, const Manifold *manifold, float lowest);
/* `manifold` is as convex_collide gives it. */
void collector_add_swept(Collector *collector, const Convex *a, Manifold *manifold);
uint32_t collector_finish(Collector *collector, Manifold manifolds[PAIR_MANIFOLDS]);

/* A convex piece against a mesh or height field. Of the pair, only B and the slop are read. */
void surface_collide(const PhysShape *surface, const ConvexPair *pair, Collector *collector);
float surface_distance(const PhysShape *surface, const ConvexPair *pair, float limit);
CastResult surface_cast(const PhysShape *surface, const ConvexPair *pair, Vec3 sweep, float limit, ShapeHit *hit);

/* A triangle of a surface, turned to face B. */
typedef struct Facing {
    const PhysGeometry *geometry;
    ConvexPair pair; /* A is the triangle */
    Vec3 center;     /* B's */
    float size;      /* B reaches no further from its centre */
    bool solid;      /* all beneath the triangle is inside the surface */
} Facing;

/* Whether a point is straight above or below a triangle that faces up. */
bool triangle_spans(const Triangle *triangle, Vec3 point);
/* B is in front of the triangle's plane, and `gap` from it. */
void triangle_collide(const Facing *facing, float gap, Collector *collector);
/* B's centre is under the triangle of a height field. */
void triangle_lift(const Facing *facing, Collector *collector);

/* Between the normals at an edge. */
#define SHARP_COSINE 0.5f

/* A convex or open edge of the triangle: an "active edge", the only kind that a shape can really hit. */
typedef struct Ridge {
    Segment edge;
    Vec3 along; /* unit */
    float length;
    Vec3 normals[2]; /* the triangle's and its neighbour's, which is zero at an open edge */
} Ridge;

static inline bool ridge_is_sharp(const Ridge *ridge) {
    return vec3_dot(ridge->normals[0], ridge->normals[1]) < SHARP_COSINE;
}
void ridge_collide(const Facing *facing, const Ridge *ridge, float gap, Collector *collector);
