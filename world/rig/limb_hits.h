/* Puts the limbs of rigged characters in place of their capsules, for one cast. */
#pragma once

#include "world/rig/skeleton.h"

/* A limb's `user` is its character's, with its number plus 1 in bits that no index reaches. */
enum { LIMB_SHIFT = 24 };
_Static_assert(WORLD_MAX_INSTANCES <= 1 << LIMB_SHIFT && RIG_MAX_LIMBS < 256, "a limb's number fits beside an index");

static inline InstanceId limb_user_id(uint64_t user) {
    return instance_id_unpack(user & ~(UINT64_C(0xff) << LIMB_SHIFT));
}

/* All zero is empty. */
typedef struct LimbHits {
    Array(PhysPlaced) shapes;
    uint32_t first_limb;
} LimbHits;

/* The way of a cast, and how far around it the cast reaches. */
typedef struct CastPath {
    Vec3 from, motion;
    float radius;
} CastPath;

/* Only those near the path are posed, as at `tick`. Those who lie without limbs are left out. The result lasts until
 * limb_hits_free. */
PhysStandIns limb_hits_place(LimbHits *hits, const World *world, PhysStandIns given, CastPath path, double tick);
/* NULL unless a limb was hit. It is borrowed. */
const char *limb_hit_name(const World *world, uint64_t user);
void limb_hits_free(LimbHits *hits);
