/* What a world keeps of its motors, animators and tools. The lists may hold some that have left or gone. */
#pragma once

#include "world/world.h"

typedef struct Rigs {
    bool has_had_motors;
    InstanceIds motors;    /* under `workspace` */
    InstanceIds changed;   /* motors that the next flush poses, */
    InstanceIds regrouped; /* and a part of each cluster that it has sorted anew */
    InstanceIds driven;    /* parts that a motor places */
    InstanceIds tracks;    /* that play */
    Map animators;         /* the index of each, by that of its parent */
    InstanceIds tools;     /* that have moved in the tree or been edited; whoever follows these clears them */
    uint32_t tool_count;   /* under `workspace` */
} Rigs;

/* A world that is never stepped reads none of the lists, so what has gone is dropped here too. */
static inline void rigs_list(const World *world, InstanceIds *list, InstanceId id) {
    if (list->count > 2 * world->instances.count) {
        uint32_t kept = 0;
        array_each(const InstanceId, each, list)
            if (world_remains(world, *each)) list->items[kept++] = *each;
        list->count = kept;
    }
    array_push(list, id);
}

static inline void rigs_free(Rigs *rigs) {
    array_free(&rigs->motors);
    array_free(&rigs->changed);
    array_free(&rigs->regrouped);
    array_free(&rigs->driven);
    array_free(&rigs->tracks);
    map_free(&rigs->animators);
    array_free(&rigs->tools);
    memory_free(rigs);
}
