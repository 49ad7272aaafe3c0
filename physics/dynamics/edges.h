/* Lists that hang the pairs or joints of a collider on it. Each has two edges, numbered index × 2 + side. */
#pragma once

#include "base/ids.h"

typedef struct Edge {
    uint32_t next, previous;
} Edge;

typedef Array(Edge) EdgeArray;

// NOLINTBEGIN(bugprone-macro-parentheses): declared names take no parentheses
#define each_edge(edges, edge, first) for (uint32_t edge = (first); edge != NO_INDEX; edge = (edges)->items[edge].next)
// NOLINTEND(bugprone-macro-parentheses)

static inline void edge_link(EdgeArray *edges, uint32_t *first, uint32_t edge) {
    edges->items[edge] = (Edge){*first, NO_INDEX};
    if (*first != NO_INDEX) edges->items[*first].previous = edge;
    *first = edge;
}

/* The edge keeps its `next`, so a loop over the list may unlink the one it is at. */
static inline void edge_unlink(EdgeArray *edges, uint32_t *first, uint32_t edge) {
    Edge links = edges->items[edge];
    if (links.next != NO_INDEX) edges->items[links.next].previous = links.previous;
    *(links.previous == NO_INDEX ? first : &edges->items[links.previous].next) = links.next;
}
