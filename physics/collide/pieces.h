/* Shapes of many convex pieces: gathering what each piece touches into a few manifolds. */
#pragma once

#include "physics/collide/convex.h"

/* What one piece of B touches of one piece of A. */
typedef struct PieceContact {
    Manifold manifold; /* but its points are on B's surface, before B has moved */
    float lead;        /* orders those that touch by depth, then those that will by time, then the rest by distance */
    /* The piece of A, which is a triangle unless there is a hull, and the piece of B. */
    const Hull *hull;
    Vec3 corners[3];
    uint32_t piece;
    bool parts;  /* it keeps all of B's piece on one side of its plane */
    bool merged; /* it is of several pieces */
} PieceContact;

enum { GATHERED_CONTACTS = 32 };

typedef struct Gathering {
    Vec3 sweep;
    float margin, slop;
    float gap;      /* a lower bound of the distance */
    uint32_t piece; /* of B, at present */
    uint32_t count;
    PieceContact contacts[GATHERED_CONTACTS];
} Gathering;

/* `manifold` has its points on B's surface before B has moved. `lowest` is the separation from its plane of B's lowest
 * point, which it may not hold. */
void gathering_add(Gathering *gathering, const Convex *a, const Manifold *manifold, float lowest);
/* `manifold` is as convex_collide gives it. */
void gathering_add_met(Gathering *gathering, const Convex *a, Manifold *manifold);
uint32_t gathering_finish(Gathering *gathering, Manifold manifolds[PAIR_MANIFOLDS]);

/* A convex piece against a mesh or height field. Of the pair, only B and the slop are read. */
void surface_collide(const PhysShape *surface, const ConvexPair *pair, Gathering *gathering);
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
void triangle_collide(const Facing *facing, float gap, Gathering *gathering);
/* B's centre is under the triangle of a height field. */
void triangle_lift(const Facing *facing, Gathering *gathering);

/* Between the normals at an edge. */
#define SHARP_COSINE 0.5f

/* An edge of the triangle that juts out. */
typedef struct Ridge {
    Segment edge;
    Vec3 along; /* unit */
    float length;
    Vec3 normals[2]; /* the triangle's and its neighbour's, which is zero at an open edge */
} Ridge;

static inline bool ridge_is_sharp(const Ridge *ridge) {
    return vec3_dot(ridge->normals[0], ridge->normals[1]) < SHARP_COSINE;
}
void ridge_collide(const Facing *facing, const Ridge *ridge, float gap, Gathering *gathering);
