/* From pairs to the contacts that a step solves. */
#pragma once

#include "physics/dynamics/pairs.h"
#include "physics/wide/records.h"

/* The motion that a pair's contacts are found for. */
typedef struct Sweep {
    Vec3 shift;    /* of B against A */
    float swing;   /* how far turning moves their surfaces */
    float elapsed; /* the share of the step at which it begins */
} Sweep;

typedef struct Plane {
    Vec3 normal, point;
} Plane;

/* manifolds.c: both are safe in a job. */
/* False, with nothing changed, if it needs a run of contacts and `spares` has none. One that has a run needs no spares.
 */
bool pair_collide(PhysWorld *physics, Pair *pair, const Sweep *sweep, IndexArray *spares);
/* The contact that a pair would have if one side were a plane in world space. False if it would have none. */
bool pair_collide_plane(const PhysWorld *physics, const Pair *pair, int side, Plane plane, const Sweep *sweep,
                        Contact *contact);

/* contacts.c: brings active pairs up to date, wakes what they reach, and lists `links` and `sensors`. */
void contacts_update(PhysWorld *physics);

/* internal_edges.c */
/* Whether a pair's new contacts are worth the look. */
bool pair_may_meet_seam(const PhysWorld *physics, const Pair *pair, Vec3 shift);
/* Marks its contacts with internal edges, or turns them to the face beyond. It reads the neighbours' contacts. */
void pair_pass_seams(PhysWorld *physics, Pair *pair, const Sweep *sweep);
/* The same for all of `edge_candidates`, and their links. */
void internal_edges_mark(PhysWorld *physics);
