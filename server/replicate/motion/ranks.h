/* Ranks the bodies that a viewer lacks, and lists those that have a chance of being sent.
 *
 * This is a priority accumulator that needs no state but the wait, in snapshots since the body was last sent:
 *     weight = min(1 + ZOOM × (size + a quarter of a second's travel) / distance, GREATEST_WEIGHT)
 *     rank = min(wait × weight, OVERDUE_RANK − 1)
 * So a body is sent about `weight` times as often as one on the horizon. After 1.5 s it is overdue, and is ranked above
 * all others by its wait alone. */
#pragma once

#include "base/four.h"
#include "server/replicate/replicator.h"

enum { RANKS = 256 };

/* This share of a budget goes to bodies of great weight even while others are overdue. */
#define PROMINENT_SHARE 0.15f

typedef struct Ranked {
    FourFlags ranks;
    uint32_t slot; /* the first of the four */
} Ranked;

typedef struct Candidate {
    uint32_t slot, coded; /* the second may be NO_INDEX until it is picked */
    uint16_t ages;
    uint8_t rank;
    bool prominent, picked;
} Candidate;

/* Scratch, for one viewer's snapshot at a time. */
typedef struct Shortlist {
    Array(Ranked) ranked;
    Array(Candidate) candidates;
    IndexArray order, queue; /* places in `candidates` */
} Shortlist;

/* Fills `candidates`, by slot, with about so many of the most pressing bodies, and the slot `own` if it is pending. */
void ranks_shortlist(Viewer *viewer, float wanted, uint32_t own);
void shortlist_free(Shortlist *shortlist);
