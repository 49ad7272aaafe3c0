/* Rays, casts and overlaps. They flush first, so they see every edit. All check their arguments, and are false, with
 * a reason, only for a bad one: finding nothing is no failure. In a 2D world they take no notice of z. */
#pragma once

#include "world/classes/part.h"

#define QUERY_MAX_REACH 1e6f /* a longer direction is cut to this */

typedef struct InstanceList {
    const InstanceId *items;
    uint32_t count;
} InstanceList;

typedef struct QueryOptions {
    InstanceList ignore, include; /* each with its descendants; `ignore` wins */
    bool only_included;           /* `include` was given, even if it is empty */
    bool hit_non_colliding;
    const char *collision_group; /* skips what this group ignores; NULL skips nothing */
    uint32_t collision_mask;     /* finds parts that have one of these layers */
    float margin;                /* grows the shape on every side, or shrinks it; it makes a ray a ball */
    Vec3 size_gradient;          /* casts: what the shape's size gains for each unit that it travels */
    uint32_t max_parts;          /* overlaps: keeps the nearest; 0 for all */
    /* The caller's own test, which may be NULL. It edits nothing. */
    bool (*accept)(void *context, const Instance *instance);
    void *context;
    bool skip_characters, ignore_water;
    PhysStandIns stand_ins; /* the past, with its characters; all zero for the present */
    double tick;            /* at which limbs are posed; 0 for the present */
} QueryOptions;

/* The defaults. NULL options stand for these. */
static inline QueryOptions query_cast_options(void) { return (QueryOptions){.collision_mask = UINT32_MAX}; }
static inline QueryOptions query_overlap_options(void) {
    return (QueryOptions){.hit_non_colliding = true, .collision_mask = UINT32_MAX, .skip_characters = true};
}

typedef struct QueryHit {
    Instance *instance;    /* NULL for no hit */
    Vec3 position, normal; /* on the surface that was hit */
    float distance;        /* that the ray or shape travelled */
    const char *limb;      /* of a rigged character, or NULL; borrowed */
} QueryHit;

/* Borrowed; NULL for a Character. It is not in the hit, since in a large world reading the part costs a cache miss. */
const char *query_hit_material(const World *world, const QueryHit *hit);

/* The length of `direction` is the reach. They pass out of whatever they start inside. */
bool world_raycast(World *world, Vec3 origin, Vec3 direction, const QueryOptions *options, QueryHit *hit, Error *err);
bool world_spherecast(World *world, Vec3 center, float radius, Vec3 direction, const QueryOptions *options,
                      QueryHit *hit, Error *err);
bool world_blockcast(World *world, Pose pose, Vec3 size, Vec3 direction, const QueryOptions *options, QueryHit *hit,
                     Error *err);
/* A part's shape, which never hits that part. `pose` and `size` may be NULL for its own. */
bool world_shapecast(World *world, const Part *part, const Pose *pose, const Vec3 *size, Vec3 direction,
                     const QueryOptions *options, QueryHit *hit, Error *err);

typedef Array(InstanceId) FoundParts;

/* These replace what `found` holds with Parts other than Terrain, and characters if asked: nearest centre first, and of
 * equals the oldest. A part that only rests against a box or another part is not in it. */
bool world_parts_in_radius(World *world, Vec3 center, float radius, const QueryOptions *options, FoundParts *found,
                           Error *err);
bool world_parts_in_box(World *world, Pose pose, Vec3 size, const QueryOptions *options, FoundParts *found, Error *err);
bool world_parts_in_part(World *world, const Part *part, const QueryOptions *options, FoundParts *found, Error *err);
