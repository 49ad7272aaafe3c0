/* One search for a route, taken a small step at a time. */
#pragma once

#include "server/game/paths/graph.h"
#include "server/game/paths/jumps.h"

/* The end of one leg. */
typedef struct Waypoint {
    Vec3 position;
    Travel travel;
    Vec3 way;     /* to steer in while climbing */
    bool checked; /* survey_joins held for the leg, and should go on holding */
} Waypoint;

/* The first waypoint is where it begins. */
typedef Array(Waypoint) Route;

typedef struct Goal {
    Vec3 point;
    float within;      /* the level distance at which it has got there; 0 for the point itself */
    InstanceId beside; /* a part that it is going to, and not onto */
} Goal;

typedef enum SearchPhase {
    SEARCH_IDLE,
    SEARCH_STARTING,
    SEARCH_SEEKING,
    SEARCH_FLOODING,
    SEARCH_STRAIGHTENING,
    SEARCH_FOUND,
    SEARCH_FAILED,
} SearchPhase;

typedef struct Candidate {
    float estimate;
    uint32_t place;
    uint32_t jump; /* a move from the place that is yet to be tried, or NO_INDEX for the place itself */
} Candidate;

/* All zero is idle. */
typedef struct Search {
    SearchPhase phase;
    Graph *graph;
    uint32_t lane, serial; /* no other search under way has that lane, and none on this graph has had that serial */
    uint64_t began_tick;
    Goal goal;
    Vec3 start, end;  /* the second is where it would stand at the goal */
    float tolerance;  /* of the end */
    Vec3 depth;       /* where it dives to from the end, or the end */
    bool partial;     /* the route only leads as near as it can get */
    uint32_t nearest; /* the place that is, so far, */
    float nearest_distance;

    Array(Candidate) heap;
    uint32_t closed;
    uint32_t extent, most_extent, island_extent; /* sums of strides, which the cost of surveying follows */
    IndexArray island;                           /* the places that are joined to the goal, */
    Map on_island;
    uint32_t flooded; /* and how many of them have been gone on from */

    Route found;                    /* by places */
    uint32_t anchor, joined, apart; /* in `found`: the last one kept, the furthest that it joins, the nearest not */
    Route route;                    /* of SEARCH_FOUND */
} Search;

void search_begin(Search *search, Graph *graph, uint32_t serial, Vec3 start, Goal goal);
/* Until it is found or has failed. Its cost adds to the work of the graph's mover. */
void search_step(Search *search);
void search_free(Search *search);
