/* A client's copy of the colliders: a World of its own with the replica's tree. In it every part is anchored and every
 * constraint is off, but for those that the client simulates. */
#pragma once

#include "client/replica/meshes.h"
#include "proto/owned.h"
#include "proto/play.h"
#include "world/classes/player.h"

/* Of the instance with this index on the server. */
typedef struct ColliderLink {
    InstanceId local;
    uint32_t generation; /* the server's */
    bool anchored, dirty, listed, simulated;
    bool retagged; /* its attributes have changed */
} ColliderLink;

/* A part near the character that goes on moving while it is predicted. */
typedef struct Extrapolated {
    Part *part;
    Pose offset; /* within its root */
    MovingBase base;
    double tick; /* of the base's pose */
} Extrapolated;

/* All zero is empty. Ticks are the server's. */
typedef struct Colliders {
    World *world; /* NULL until the workspace has come */
    uint32_t resets;
    Array(ColliderLink) links;
    IndexArray keys;          /* by local index: the server's */
    IndexArray dirty, moving; /* the server's indices */
    IndexArray retagged;      /* the same */
    Array(Extrapolated) extrapolated;
    OwnedRiders riders; /* as of the newest own state */
    Player *own_player; /* NULL until scripts need it; see colliders_add_players */
    bool has_other_players;
    bool has_modules;
    bool scripted;     /* it holds attributes, and its remains are the scripts' to collect */
    bool simulating;   /* it is stepped */
    bool prepared;     /* all stands as colliders_begin_prediction left it, but for the extrapolated */
    double posed_tick; /* NaN once moving things are not all at one moment */
    Meshes *meshes;    /* the client's */
} Colliders;

/* NULL if it has no copy of that. */
static inline Instance *colliders_local(const Colliders *colliders, InstanceId id) {
    if (id.index >= colliders->links.count || colliders->links.items[id.index].generation != id.generation) return NULL;
    return world_instance(colliders->world, colliders->links.items[id.index].local);
}

static inline void colliders_set_carried(World *world, Part *part, bool carried) {
    if (part->mirrors_carried != carried) world_mark(world, &part->instance, EFFECT_COLLIDER);
    part->mirrors_carried = carried;
}

/* What is not simulated here is anchored or disabled, whatever the server says. Its clone gets what the server says. */
void colliders_restore_switches(const Colliders *colliders, const Replica *replica, const Instance *original,
                                Instance *copy);
/* An empty world that has the client's meshes. */
World *colliders_create_world(Colliders *colliders, WorldDef def);
/* Gives the world its `players` with that user's Player, which stays whether or not the server shows it, and from the
 * next sync on also the others if `all`. NULL if the world is full. */
Player *colliders_add_players(Colliders *colliders, const Replica *replica, uint64_t user_id, bool all);
void colliders_notice(Colliders *colliders, const Replica *replica, const TumbleEvent *event);
/* Takes in what was noticed, or the first time all. False while there is no world. */
bool colliders_sync(Colliders *colliders, const Replica *replica);
/* Sets a part loose or turns a constraint on, or undoes that. Either way its properties are copied anew. */
void colliders_simulate(Colliders *colliders, const Replica *replica, InstanceId id, bool simulated);
/* Has the next sync copy an instance anew; and the next retagging, its attributes. Both take the server's index. */
void colliders_mark(Colliders *colliders, uint32_t index);
void colliders_mark_attributes(Colliders *colliders, uint32_t index);
/* Copies the attributes that have changed. Between rollbacks they hold what was predicted. */
void colliders_retag(Colliders *colliders, const Replica *replica);
/* Puts all that moves where it was then. */
void colliders_pose(Colliders *colliders, const Replica *replica, double tick);
/* Poses all as at `newest`, and chooses the extrapolated: the base, and anchored movers within `reach` of the
 * character; while it is simulating, loose ones too. */
void colliders_begin_prediction(Colliders *colliders, const Replica *replica, double newest, const OwnState *own,
                                float reach);
/* Teleports a part or character, unless the pose is unsound. */
void colliders_put(World *world, Instance *instance, Pose pose);
/* Moves the extrapolated on at their velocities: at once, or travelling there during the next step. Those that are
 * put there at once, and may push what is in `box`, are added to `passers`, unless that is NULL. */
void colliders_extrapolate(Colliders *colliders, double tick, bool travelling, Aabb box, PasserArray *passers);
/* A reference is to the copy, or nil without one. */
Value colliders_local_value(const Colliders *colliders, Value value);
/* The server's id of a local instance, if that is alive. */
InstanceId colliders_original(const Colliders *colliders, InstanceId local);
/* Drops the world, which the next sync builds again. */
void colliders_reset(Colliders *colliders);
/* It should collide as a mesh that has not come. */
bool colliders_lack_mesh(const Part *part);
