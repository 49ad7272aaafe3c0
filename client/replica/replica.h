/* A client's copy of the tree. It is built from the server's schema, so it holds classes and properties of any release.
 */
#pragma once

#include "client/tumble_client.h"
#include "proto/motion.h"
#include "proto/records.h"

/* Its value is owned, and so is its name. */
typedef struct Named {
    char *name;
    uint32_t type; /* of a property; may be of a later release */
    Value value;
} Named;

typedef Array(Named) NamedList;

/* What the game has done to a node; see overrides.h. */
typedef struct Changes {
    NamedList properties, attributes;
    bool posed, reshaped; /* the second since its proxy was made */
    Pose pose, served;    /* the game's, and the server's at the time */
    uint32_t proxy;
} Changes;

typedef struct ReplicaClass {
    char *name;
    uint32_t base;           /* NO_INDEX for none */
    Array(Named) properties; /* with their defaults */
} ReplicaClass;

typedef struct Setting {
    uint32_t property;
    Value value;
} Setting;

/* Ticks of the client count from the welcome, so 0 stands for never. */
typedef struct Sample {
    uint32_t tick;
    Motion motion;
} Sample;

/* The past of a part that has moved. */
typedef struct Track {
    Place former;                   /* where it was until its present place began */
    Sample samples[MOTION_HISTORY]; /* by snapshot, around a ring */
} Track;

typedef struct Node {
    InstanceId id;
    uint32_t class, ordinal;
    struct Node *parent, *first_child, *next_sibling, *previous_sibling;
    Array(Setting) settings; /* what differs from the class's defaults */
    NamedList attributes;
    Place place;
    Pose offset;      /* within its root: that of `place`, or where its motor has since put it */
    uint32_t placed;  /* the tick that `place` holds from */
    Track *track;     /* may be NULL */
    Changes *changes; /* may be NULL */
} Node;

/* What a record of the motion stream needs, close together. */
typedef struct Slot {
    Node *node; /* NULL while it is vacant */
    Track *track;
    uint32_t placed;
} Slot;

enum { REPLICA_FIRST_LOCAL = 2 * WORLD_MAX_INSTANCES }; /* the index of the first part that the game makes */

typedef struct Replica {
    Array(ReplicaClass) classes;
    Array(Node *) nodes;        /* by index; NULL for none */
    Array(Node *) locals;       /* the same, from REPLICA_FIRST_LOCAL */
    Array(Node *) provisionals; /* what shared modules have made, by index less WORLD_MAX_INSTANCES */
    IdPool provisional_ids;
    Array(Slot) slots;
    uint32_t node_count;
    InstanceId roots[3]; /* `workspace`, `storage` and `Players` */

    uint64_t epoch, tick; /* of the welcome, and of the records now being read */
    uint32_t snapshot_ticks;
    float steps_per_unit;

    Array(TumbleEvent) events;
    Array(char *) event_names; /* those that nothing else owns */
} Replica;

static inline uint32_t replica_tick(const Replica *replica, uint64_t tick) {
    return tick > replica->epoch ? (uint32_t)(tick - replica->epoch) : 0;
}

static inline Node *replica_at(const Replica *replica, uint32_t index) {
    return index < replica->nodes.count ? replica->nodes.items[index] : NULL;
}

static inline bool replica_is_provisional(InstanceId id) {
    return id.index >= WORLD_MAX_INSTANCES && id.index < REPLICA_FIRST_LOCAL;
}

/* The server's and the client's own alike. */
static inline Node *replica_node(const Replica *replica, InstanceId id) {
    uint32_t local = id.index - REPLICA_FIRST_LOCAL, provisional = id.index - WORLD_MAX_INSTANCES;
    Node *node = local < replica->locals.count               ? replica->locals.items[local]
                 : provisional < replica->provisionals.count ? replica->provisionals.items[provisional]
                                                             : replica_at(replica, id.index);
    return node && node->id.generation == id.generation ? node : NULL;
}

/* ---- replica.c ---- */

/* Takes the records about classes and instances, and ignores others. A malformed one fails `record`. */
void replica_apply(Replica *replica, uint32_t kind, Wire *record);
/* NULL if its class has none of that name. */
const Value *replica_property(const Replica *replica, const Node *node, const char *name);
/* Whether it is the Player of that user. */
bool replica_is_player(const Replica *replica, const Node *node, uint64_t user_id);
/* The one with the least index from this on, or NULL. */
Node *replica_next(const Replica *replica, uint64_t index);
/* An id for an instance that a shared module has made. It has a node from `add` until `remove`, which may be repeated.
 */
InstanceId replica_take_provisional_id(Replica *replica);
void replica_release_provisional_id(Replica *replica, InstanceId id);
/* NULL if the server has told of no such class. Removing an id without a node does nothing. */
Node *replica_add_provisional(Replica *replica, InstanceId id, const char *class_name);
void replica_remove_provisional(Replica *replica, InstanceId id);
/* Reads field blocks, as of an update, into a provisional node. `parent` may be NULL. */
void replica_write_provisional(Replica *replica, Node *node, Node *parent, Wire *fields);
void replica_clear_events(Replica *replica);
void replica_free(Replica *replica);
void named_release(Named *named);
void node_free(Node *node);

/* ---- track.c ---- */

void track_place(Replica *replica, Node *node, Place place);
void track_release(Replica *replica, Node *node);
Track *track_of(Replica *replica, Node *node);
/* `tick` counts from the welcome. False if it is no part, or its root has yet to come. */
bool track_pose(const Replica *replica, const Node *node, double tick, Pose *pose);
/* A loop over nodes prefetches this far ahead. */
enum { NODES_AHEAD = 6 };
void track_prefetch(const Replica *replica, const Node *node, double tick); /* accepts NULL */
