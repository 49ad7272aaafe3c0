/* Answers by brute force, from nothing but how far each shape reaches in each direction. */
#pragma once

#include "base/random.h"
#include "physics/narrowphase/collide.h"
#include "tests/expect.h"

#define SLOP 0.005f
#define MARGIN 0.06f

enum { CLOUD_POINTS = 20, CONVEX_KINDS = PHYS_HULLS + 1 };

/* A convex shape. One with points is their hull. */
typedef struct Solid {
    PhysShape shape;
    uint32_t count;
    Vec3 points[CLOUD_POINTS];
} Solid;

typedef struct Contacts {
    uint32_t count;
    float gap;
    Manifold manifolds[PAIR_MANIFOLDS];
} Contacts;

Vec3 random_direction(Random *random);
Quat random_orientation(Random *random);
Quat turn_about(Vec3 axis, double degrees);
Solid random_solid(Random *random, PhysShapeKind kind, float scale);
void solid_free(Solid *solid);

/* The gap along a direction, which is never more than the distance. */
double oracle_gap(const Solid *a, const Solid *b, Pose pose, Vec3 direction);
/* The greatest gap that a search of all directions finds. */
double oracle_distance(const Solid *a, const Solid *b, Pose pose, Vec3 *normal);
/* Zero on the surface and negative inside; outside it is at most the distance. */
double oracle_outside(const Solid *solid, Vec3 point);

Contacts contacts_of(const PhysShape *a, const PhysShape *b, Pose pose, Vec3 sweep, float margin);
float manifold_deepest(const Manifold *manifold);
/* The share of the sweep that the contacts allow. */
float contacts_allow(const Contacts *contacts, Vec3 sweep);
