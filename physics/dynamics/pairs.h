/* Pairs of colliders that may meet, and the room for their contacts. */
#pragma once

#include "base/map.h"
#include "physics/dynamics/edges.h"
#include "physics/narrowphase/collide.h"

enum {
    PAIR_SOLID = 1 << 0,
    PAIR_SENSES = 1 << 1,    /* it has touches, */
    PAIR_MAY_BEGIN = 1 << 2, /* new ones too */
    PAIR_TOUCHING = 1 << 3,
    PAIR_BOUNCES = 1 << 4,
    PAIR_SLIPS = 1 << 5, /* friction aims at a velocity: a conveyor, or a body that pushes and does not drag */
    PAIR_ROLLS = 1 << 6,
    PAIR_REPORTS = 1 << 7,
    PAIR_FLIPPED = 1 << 8, /* its contacts' A is the second collider */
    PAIR_LISTED = 1 << 9,  /* in `active`, which then also has to release it once it is dead */
    PAIR_EDITED = 1 << 10,
    PAIR_DEAD = 1 << 11,
    PAIR_COMPOUND = 1 << 12,     /* it has room for PAIR_MANIFOLDS contacts, not one */
    PAIR_BLOCK_SOLVED = 1 << 13, /* in this step */
    PAIR_FACE_NORMAL = 1 << 14,  /* its contact has the normal of a face of its A */
    PAIR_COROTATES = 1 << 15,    /* its bodies turn as one, as a crate and its turntable do */
};

/* What a pair counts toward, as its colliders were when it was made. */
enum {
    CROWDS_FIRST = 1 << 0, /* the second is not far smaller than the first */
    CROWDS_SECOND = 1 << 1,
    CROWDS_INSIDE = 1 << 2, /* one lay deep in the other */
};

/* Two colliders whose fat boxes overlap. */
typedef struct Pair {
    uint32_t bodies[2]; /* its contacts' A and B */
    /* How much more they may move against each other before the narrow phase must look again. Until then contacts
     * are kept, with the separations that the solver leaves, and a pair that is apart stays so. */
    float slack;
    uint16_t flags;
    uint8_t contact_count, point_count; /* the latter of its first contact */
    uint8_t internal_edges;             /* a bit for each contact that lies in a seam, and is left out */
    uint8_t crowding;                   /* CROWDS_ flags */
    uint32_t first_contact;             /* NO_INDEX while it has none */
    uint32_t colliders[2];
    float impact_time;
    CollideCache cache;
} Pair;

/* What finds pairs and their contacts, and the room that they leave. */
typedef struct PairIndex {
    IdPool ids;
    EdgeArray edges;
    Map by_colliders;
    Map exclusions; /* two colliders to a count */
    IndexArray active;
    IndexArray vacant_contacts[2];                    /* runs of one, and of PAIR_MANIFOLDS */
    uint32_t contacts_stocked[2], contacts_lacked[2]; /* likewise: the threads' spares in the last step, and beyond */
} PairIndex;

bool pair_is_wanted(const PhysWorld *physics, uint32_t first_collider, uint32_t second_collider);
void pair_create(PhysWorld *physics, uint32_t first_collider, uint32_t second_collider, unsigned crowding);
void pair_destroy(PhysWorld *physics, uint32_t pair);
/* A run of one contact, or of PAIR_MANIFOLDS. */
uint32_t contacts_take(PhysWorld *physics, bool pieces);
void pair_release_contacts(PhysWorld *physics, Pair *pair);
/* Drops the forces that the next step would start from. */
void pair_forget_forces(PhysWorld *physics, const Pair *pair);
/* After an edit of one of its colliders. It may be destroyed. */
void pair_refresh(PhysWorld *physics, uint32_t pair);
void pair_set_touching(PhysWorld *physics, uint32_t pair, bool touching);
bool pair_boxes_overlap(const PhysWorld *physics, const Pair *pair);

/* A pair as the narrow phase takes it. */
typedef struct PairFrame {
    ShapePair shapes;
    Pose frame;   /* of the first shape */
    bool swapped; /* which is its contacts' B */
} PairFrame;

/* `elapsed` is a share of the step. */
PairFrame pair_frame(const PhysWorld *physics, const Pair *pair, float elapsed);
void pairs_free(PairIndex *index);
