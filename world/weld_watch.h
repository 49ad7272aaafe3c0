/* The clusters whose welds are watched, and the loads that have been noted on them. */
#pragma once

#include "world/weld_carriers.h"
#include "world/weld_loads.h"
#include "world/weld_network.h"

/* A load on a watched part. */
typedef struct Blow {
    InstanceId part, other; /* `other` is nothing for a push from a script or a mover */
    Vec3 point;
    Wrench wrench;    /* on `part`, about the point */
    Vec3 normal;      /* of a contact, toward `part` */
    uint64_t bearing; /* these two are weld_bearing.c's own */
    uint32_t place;
} Blow;

typedef Array(Blow) BlowArray;

typedef struct WeldLoads {
    uint32_t watched;          /* parts */
    Array(InstanceId) reviews; /* parts */
    Array(InstanceId) bearing; /* constraints; may hold some that no longer act */
    BlowArray blows;           /* of the coming step, and then of the step just taken */
    BlowArray lasting;         /* the last step's on held clusters, and those of what has since fallen asleep there */
    Carriers carriers;
    WeldNetwork network;
} WeldLoads;

static inline bool bears_on_welds(const Constraint *constraint) {
    Part *const *ends = constraint->ends;
    return ends[0] && (ends[0]->reports_loads || (ends[1] && ends[1]->reports_loads));
}
