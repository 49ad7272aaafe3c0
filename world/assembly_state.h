/* What the files behind assembly.h share.
 *
 * A cluster is a set of unanchored parts that welds connect without passing through an anchored one. A cluster that is
 * welded to anchored parts joins the assembly of the oldest of them; any other is an assembly with a loose body. */
#pragma once

#include "world/assembly.h"
#include "world/rig/tool.h"

/* An anchored part has none until it moves or something is welded to it. */
typedef struct Assembly {
    Part *root;  /* NULL between the root's leaving and the flush */
    Part *first; /* of a ring through `next_member` */
    BodyId body;
    Pose pose; /* if anchored: where it is, or will be after the step */
    bool anchored;
} Assembly;

typedef Array(Part *) PartArray;

/* A part as the flush found it. */
typedef struct Member {
    Part *part;
    Pose pose;
    PhysVelocity velocity;
} Member;

typedef struct Cluster {
    uint32_t first, count; /* its members; an anchored part is the only one of its own */
    Part *root;
} Cluster;

typedef struct Assemblies {
    Array(InstanceId) unsettled; /* parts whose cluster may have changed */
    bool more_than_cuts;         /* something else has happened than that welds between unanchored parts have gone */
    uint64_t settled_age;        /* parts this young have not been through a step, so a move is their placement */
    bool has_auto_owned;         /* some part's `networkOwnership` has been auto */
    Array(InstanceId) always_predicted; /* parts whose `predictionMode` is on; some may be gone */
    PartArray found, anchors;           /* see cluster_find */
    Array(Member) members;
    Array(Cluster) clusters;
} Assemblies;

/* ---- part_state.c ---- */

/* These two are in the physics' space. */
Pose assembly_frame(const World *world, const Assembly *assembly);
Pose assembly_part_pose(const World *world, const Part *part);
static inline bool part_is_loose(const Part *part) { return part->assembly && !part->assembly->anchored; }

/* It is in a Tool that a character holds, so it has no weight and collides with nothing. */
static inline bool part_is_held(const World *world, const Part *part, const Part *root) {
    return root->is_character && tool_around(world, &part->instance);
}

/* ---- links.c ---- */

void assemblies_unsettle(World *world, Part *part);
/* Fills `found` with an unanchored part's cluster, breadth first, and sets their `visited`, for the caller to clear.
 * Fills `anchors` with the anchored end of each weld that holds it. */
void cluster_find(Assemblies *assemblies, Part *start);
/* Whether a short search from this one reaches every unsettled part that is left. */
bool cuts_are_bridged(World *world, Part *start);

/* ---- regroup.c ---- */

void assemblies_flush(World *world);
void assemblies_free(World *world);
Assembly *assembly_of_anchored(const World *world, Part *root);

/* ---- part_body.c ---- */

PhysBodyDef assembly_body_def(const World *world, const Assembly *assembly);
/* Creates its collider, or brings it to where the part now belongs. */
void part_place_collider(World *world, Part *part);
void part_configure_collider(World *world, Part *part);
/* Its share of its assembly's mass, in the physics' space at that pose. */
PhysMass part_mass_at(const World *world, const Part *part, Pose pose);
PhysMass mass_sum(PhysMass a, PhysMass b);
/* The spin that an angular momentum gives. */
Vec3 mass_spin(const PhysMass *mass, Vec3 momentum);
