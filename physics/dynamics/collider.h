/* A shape with a surface, on a body or fixed. */
#pragma once

#include "physics/physics.h"

typedef struct Collider {
    PhysColliderDef def;
    Pose local;
    uint32_t body, next_in_body, previous_in_body;
    uint32_t first_pair, first_joint; /* edges */
    uint16_t peers;                   /* its pairs with what is not far smaller, */
    uint16_t intruders;               /* and those of them that began deep inside it */
    uint8_t tree;                     /* the one that holds it, or TREE_COUNT */
    bool centered;                    /* `local` is the identity */
    bool moved;                       /* its fat box is new, and waits for the search for pairs */
    bool edited;                      /* a fixed one that waits for boxes_refresh */
} Collider;

void collider_edit(PhysWorld *physics, uint32_t collider);
