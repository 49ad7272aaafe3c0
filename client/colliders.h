/* A client's copy of the colliders: a World of its own that is never stepped, in which every part is anchored. */
#pragma once

#include "client/meshes.h"
#include "proto/play.h"

/* Of the instance with this index on the server. */
typedef struct Mirror {
    InstanceId local;
    uint32_t generation; /* the server's */
    bool anchored, dirty, listed;
} Mirror;

/* A part near the character that goes on moving while it is predicted. */
typedef struct Drifter {
    Part *part;
    Pose offset; /* within its root */
    MovingBase base;
    double tick; /* of the base's pose */
} Drifter;

/* All zero is empty. Ticks are the server's. */
typedef struct Colliders {
    World *world; /* NULL until the workspace has come */
    uint32_t resets;
    Array(Mirror) mirrors;
    IndexArray keys;          /* by local index: the server's */
    IndexArray dirty, moving; /* the server's indices */
    Array(Drifter) drifters;
    bool foreseen;     /* all stands as colliders_foresee left it, but for the drifters */
    double posed_tick; /* NaN once moving things are not all at one moment */
    Meshes meshes;
} Colliders;

void colliders_notice(Colliders *colliders, const Replica *replica, const TumbleEvent *event);
/* Takes in what was noticed, or the first time all. False while there is no world. */
bool colliders_sync(Colliders *colliders, const Replica *replica);
/* Puts all that moves where it was then. */
void colliders_pose(Colliders *colliders, const Replica *replica, double tick);
/* Poses all as at `newest`, and chooses the drifters: the base, and anchored movers within `reach` of the character. */
void colliders_foresee(Colliders *colliders, const Replica *replica, double newest, const OwnState *own, float reach);
/* Teleports a part or character, unless the pose is unsound. */
void colliders_put(World *world, Instance *instance, Pose pose);
/* Moves the drifters on at their velocities. */
void colliders_drift(Colliders *colliders, double tick);
/* NULL if it has no copy of that. */
Instance *colliders_local(const Colliders *colliders, InstanceId id);
/* The server's id of a local instance, if that is alive. */
InstanceId colliders_original(const Colliders *colliders, InstanceId local);
/* Drops the world, which the next sync builds again. */
void colliders_reset(Colliders *colliders);
void colliders_free(Colliders *colliders);
/* It should collide as a mesh that has not come. */
bool colliders_lack_mesh(const Part *part);
