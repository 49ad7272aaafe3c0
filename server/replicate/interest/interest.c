#include "server/replicate/spatial.h"
#include "server/replicate/viewer.h"

#include "world/audience.h"
#include "world/classes/containers.h"

#define LEAST_RADIUS_STUDS 16

static Scope scope_of(const Instance *instance, const Entry *entry, Scope parents) {
    if (entry->always || !instance->active) return SCOPE_GLOBAL;
    if (entry->place.kind != PLACE_NONE) return entry->place.kind == PLACE_WELDED ? SCOPE_MEMBER : SCOPE_SPATIAL;
    return parents != SCOPE_GLOBAL ? SCOPE_CHILD : SCOPE_GLOBAL;
}

uint32_t interest_guard(const World *world, const Instance *instance) {
    for (; instance->parent != NO_INDEX; instance = world_at(world, instance->parent))
        if (instance->replication == REPLICATE_CHOSEN) return instance->id.index + 1;
    return 0;
}

void interest_move(Replicator *replicator, uint32_t index, Vec3 position) {
    replicator->interest.grid.spots.items[index].center = world_flatten(replicator->world, position);
    if (replicator->interest.grid.width > 0)
        grid_file(&replicator->interest.grid, index, replicator->entries.items[index].scope == SCOPE_SPATIAL);
}

/* While an assembly lasts its reach only grows, which spares a pass over its parts. */
static void measure(Replicator *replicator, const Instance *thing, const Place *place) {
    Grid *grid = &replicator->interest.grid;
    Spot *spot = &grid->spots.items[thing->id.index];
    float reach = vec3_length(spatial_size(thing)) / 2;
    spot->reach = spatial_next_member(replicator->world, thing, thing) ? max_f(reach, spot->reach) : reach;
    interest_move(replicator, thing->id.index, spatial_pose(replicator->world, thing).position);
    if (place->kind != PLACE_WELDED) return;
    Spot *root = &grid->spots.items[place->root.index];
    root->reach = max_f(root->reach, vec3_length(place->pose.position) + reach);
    grid_file(grid, place->root.index, root->cell != 0);
}

void interest_update(Replicator *replicator, const Instance *instance) {
    uint32_t index = instance->id.index;
    Entry *entry = &replicator->entries.items[index];
    bool is_top = instance->parent == NO_INDEX;
    const Entry *parent = &replicator->entries.items[is_top ? index : instance->parent];
    entry->always = !is_top && (parent->always || instance->replication == REPLICATE_ALWAYS);
    entry->scope = scope_of(instance, entry, parent->scope);
    bitset_add(&replicator->interest.shown, index);
    (entry->scope == SCOPE_GLOBAL ? bitset_add : bitset_remove)(&replicator->interest.global, index);
    (entry->place.kind == PLACE_WELDED ? bitset_add : bitset_remove)(&replicator->interest.welded, index);
    if (entry->place.kind != PLACE_NONE) measure(replicator, instance, &entry->place);
}

void interest_forget(Replicator *replicator, uint32_t index) {
    bitset_remove(&replicator->interest.shown, index);
    bitset_remove(&replicator->interest.global, index);
    grid_file(&replicator->interest.grid, index, false);
    replicator->interest.grid.spots.items[index].reach = 0;
}

void interest_follow_radius(Replicator *replicator) {
    float radius = world_workspace(replicator->world)->streaming_radius, width = 0;
    if (radius > 0) radius = max_f(radius, LEAST_RADIUS_STUDS * world_stud(replicator->world));
    replicator->interest.radius = radius;
    /* A power of two, so that a radius that changes a little at a time seldom has all filed anew. */
    for (width = radius > 0 ? 1 : 0; width < radius / 3;) width *= 2;
    if (width == replicator->interest.grid.width) return;
    grid_reset(&replicator->interest.grid, width);
    for (uint32_t i = 0; i < replicator->entries.count; i++)
        grid_file(&replicator->interest.grid, i, replicator->entries.items[i].scope == SCOPE_SPATIAL);
}

bool interest_allows(const Viewer *viewer, uint32_t index) {
    const Entry *entries = viewer->replicator->entries.items;
    for (uint32_t guard = entries[index].guard; guard; guard = entries[entries[guard - 1].parent].guard)
        if (!world_audience_has(world_at(viewer->replicator->world, guard - 1), viewer->player)) return false;
    return entries[index].generation != 0;
}

bool interest_wants(const Viewer *viewer, uint32_t index) {
    const Replicator *replicator = viewer->replicator;
    const Entry *entry = &replicator->entries.items[index];
    if (!interest_allows(viewer, index)) return false;
    switch (viewer->join.streaming ? entry->scope : SCOPE_GLOBAL) {
    case SCOPE_SPATIAL:
        return spot_distance(&replicator->interest.grid.spots.items[index], viewer->center) <=
               replicator->interest.radius;
    case SCOPE_MEMBER: return viewer_knows(viewer, entry->place.root.index);
    case SCOPE_CHILD: return viewer_knows(viewer, entry->parent);
    default: return true;
    }
}

bool viewer_holds(const Viewer *viewer, InstanceId id) {
    return replicator_shows(viewer->replicator, id) && viewer_knows(viewer, id.index);
}

bool viewer_may_see(const Viewer *viewer, InstanceId id) {
    return replicator_shows(viewer->replicator, id) && interest_allows(viewer, id.index);
}

void interest_free(Interest *interest) {
    array_free(&interest->shown);
    array_free(&interest->global);
    array_free(&interest->guarded);
    array_free(&interest->welded);
    grid_free(&interest->grid);
}
