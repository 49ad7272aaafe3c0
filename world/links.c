/* The lists of constraints on parts: following welds through them, and stopping what is on them. */
#include "base/prefetch.h"
#include "world/assembly_state.h"
#include "world/constraint.h"

enum { MOST_BRIDGING_PARTS = 256 };

static void note_cut(World *world, Part *part) {
    array_push(&world->assemblies->unsettled, part->instance.id);
    world->assemblies->more_than_cuts |= part->anchored;
    world->marked |= EFFECT_JOINING;
}

void assemblies_unsettle(World *world, Part *part) {
    note_cut(world, part);
    world->assemblies->more_than_cuts = true;
}

/* A part's welds are a list through their own memory, so each step along it is fetched some parts before it is read. */
static void prefetch_welds(const PartArray *parts, uint32_t at) {
    enum { DEPTH = 4, PARTS_PER_STEP = 3 };
    for (uint32_t depth = 0; depth < DEPTH; depth++) {
        uint32_t ahead = at + (DEPTH - depth) * PARTS_PER_STEP;
        const ConstraintLink *link = ahead < parts->count ? parts->items[ahead]->links : NULL;
        for (uint32_t step = 0; link && step < depth; step++) link = link->next;
        if (!link) continue;
        prefetch(link);
        prefetch((const char *)link - offsetof(Constraint, links));
    }
}

void cluster_find(Assemblies *assemblies, Part *start) {
    assemblies->found.count = assemblies->anchors.count = 0;
    array_push(&assemblies->found, start);
    start->visited = true;
    for (uint32_t i = 0; i < assemblies->found.count; i++) {
        prefetch_welds(&assemblies->found, i);
        for (const ConstraintLink *link = assemblies->found.items[i]->links; link; link = link->next) {
            Part *other = link_welded_part(link);
            if (!other || other->visited) continue;
            other->visited = !other->anchored;
            array_push(other->anchored ? &assemblies->anchors : &assemblies->found, other);
        }
    }
}

static bool all_cuts_are_visited(const World *world) {
    array_each(const InstanceId, id, &world->assemblies->unsettled) {
        const Part *part = world_part(world, *id);
        if (part && part->instance.active && !part->visited) return false;
    }
    return true;
}

bool cuts_are_bridged(World *world, Part *start) {
    PartArray *found = &world->assemblies->found;
    found->count = 0;
    array_push(found, start);
    start->visited = true;
    /* Where all parts are welded to one, the loss of any leaves only that one unsettled, with its many welds. */
    uint32_t most = all_cuts_are_visited(world) ? 1 : MOST_BRIDGING_PARTS;
    for (uint32_t i = 0; i < found->count && found->count < most; i++) {
        for (const ConstraintLink *link = found->items[i]->links; link; link = link->next) {
            Part *other = link_welded_part(link);
            if (!other || other->visited || other->anchored) continue;
            other->visited = true;
            array_push(found, other);
        }
    }
    bool bridged = all_cuts_are_visited(world);
    array_each(Part *, part, found) (*part)->visited = false;
    return bridged;
}

void link_remove(ConstraintLink *link) {
    if (!link->back) return;
    *link->back = link->next;
    if (link->next) link->next->back = link->back;
    link->back = NULL;
}

void constraint_stop(World *world, Constraint *constraint) {
    Part **ends = constraint->ends;
    if (!ends[0]) return;
    if (constraint_kind(constraint)->welds) {
        note_cut(world, ends[0]);
        note_cut(world, ends[1]);
    }
    if (constraint->excludes) phys_colliders_include(world->physics, ends[0]->collider, ends[1]->collider);
    Jointed *jointed = constraint_kind(constraint)->describe ? (Jointed *)constraint : NULL;
    if (jointed && jointed->joint.generation) phys_joint_destroy(world->physics, jointed->joint);
    if (jointed) jointed->joint = (JointId){0};
    constraint->excludes = false;
    ends[0] = ends[1] = NULL;
}

void links_restart(World *world, ConstraintLink *links) {
    for (; links; links = links->next) {
        constraint_stop(world, links->constraint);
        world_mark(world, &links->constraint->instance, EFFECT_SET_UP);
    }
}

void links_release(ConstraintLink **links) {
    while (*links) link_remove(*links);
}
