/* Where one kind of body can go: places on a lattice, as many above each other as there are floors, and the moves
 * between them. Moves are surveyed when a search first needs them, and again once the parts around have changed.
 *
 * The lattice is one radius wide. Near walls and brinks every point of it counts. In the open only every second,
 * fourth and so on does, so that the cost of a search follows the length of the walls and not the area between. */
#pragma once

#include "server/game/paths/survey.h"

enum { GRAPH_LANES = 2 }; /* searches that may be under way at once */

typedef enum Travel { BY_WALK, BY_DROP, BY_CLIMB, BY_JUMP, BY_DIVE } Travel;

typedef struct Move {
    uint32_t to : 27, travel : 3;
    uint32_t tried : 1, fails : 1; /* a jump is simulated only once a search would take it */
    float cost;
} Move;

/* What a search knows of a place. */
typedef struct Visit {
    uint32_t search; /* the rest is of no use to another */
    uint32_t from : 27, travel : 3, closed : 1;
    uint32_t one_way : 1; /* the way here has a drop that it could not jump back up */
    float cost;
} Visit;

typedef struct Site {
    Vec3 position; /* in its cell, and off the centre if something is in the way there */
    uint32_t tile, next_in_cell;
    uint32_t placed, surveyed; /* the tile's edition when its position and its moves were found; 0 for never */
    uint32_t first_move;
    uint8_t move_count, stride; /* the second in cells: that of its shortest moves */
    Visit visits[GRAPH_LANES];
} Site;

/* A square of cells, at all heights. */
typedef struct Tile {
    int32_t x, z;
    Map cells; /* to the first place in each */
    uint64_t signature, checked_tick;
    uint32_t edition;
} Tile;

typedef struct Graph {
    Surveyor surveyor;
    Array(Site) places;
    Array(Move) moves; /* also those of earlier editions */
    Array(Tile) tiles;
    Map tile_map;
    uint64_t used_tick;
} Graph;

/* Whether a body with these would find the same ways. Unless it is to be `exact`, it may be a better jumper. */
bool graph_suits(const Graph *graph, const MoverParams *params, uint16_t disabled, bool exact);
/* Made if there is none. A tile that was last checked before the tick `since` is checked again. */
uint32_t graph_place(Graph *graph, Vec3 position, uint64_t since);
/* Makes sure of its moves. It may add places, and so move them all. */
void graph_survey(Graph *graph, uint32_t place, uint64_t since);
size_t graph_bytes(const Graph *graph);
void graph_free(Graph *graph);
