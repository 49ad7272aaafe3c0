/* From pairs to the contacts that a step solves. */
#pragma once

#include "physics/dynamics/pairs.h"

/* manifolds.c: both are safe in a job. */
/* False, with nothing changed, if it needs a run of contacts and `spares` has none. */
bool pair_collide(PhysWorld *physics, Pair *pair, Vec3 shift, float swing, IndexArray *spares);
/* Works out what depends on this step's velocities. True if it may bounce. */
bool pair_prepare(PhysWorld *physics, Pair *pair);

/* contacts.c: brings active pairs up to date, wakes what they reach, and lists `links` and `sensors`. */
void contacts_update(PhysWorld *physics);

/* internal_edges.c: finds the internal edges among `edge_candidates`. */
void internal_edges_mark(PhysWorld *physics);
