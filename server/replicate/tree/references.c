#include "server/replicate/viewer.h"

#include "base/hash.h"

enum { LEAST_PRUNED = 256 };

static uint64_t key_of(HiddenReference reference) {
    return hash_mix(instance_id_pack(reference.holder)) ^ instance_id_pack(reference.target);
}

static void list_reference(HiddenReferences *hidden, HiddenReference reference) {
    if (map_get(&hidden->listed, key_of(reference)) != NO_INDEX) return;
    map_put(&hidden->listed, key_of(reference), 0);
    map_put(&hidden->targets, reference.target.index, 0);
    array_push(&hidden->all, reference);
}

Value references_filter(Replicator *replicator, const Viewer *viewer, const Instance *holder, Value value) {
    if (value.type != TYPE_REFERENCE) return value;
    const World *world = replicator->world;
    if (!world_instance(world, value.reference)) return VALUE_NIL;
    bool shown = replicator_shows(replicator, value.reference);
    uint32_t guard = shown ? replicator->entries.items[value.reference.index].guard : 0;
    if (shown && (!guard || world_is_within(world, holder, world_at(world, guard - 1)))) return value;
    if (viewer && viewer_may_see(viewer, value.reference)) return value;
    HiddenReference reference = {holder->id, value.reference};
    if (viewer)
        array_push(&viewer->worker->hidden, reference);
    else
        list_reference(&replicator->hidden, reference);
    if (shown && !viewer) array_push(&replicator->hidden.to_reveal, reference);
    return VALUE_NIL;
}

void references_gather(Replicator *replicator) {
    array_each(Worker, worker, &replicator->workers) {
        array_each(const HiddenReference, reference, &worker->hidden) list_reference(&replicator->hidden, *reference);
        worker->hidden.count = 0;
    }
}

static bool names(Value value, InstanceId target) {
    return value.type == TYPE_REFERENCE && instance_id_equal(value.reference, target);
}

InstanceEdit references_edit(const Replicator *replicator, HiddenReference reference) {
    InstanceEdit edit = {reference.holder.index};
    const Instance *holder = world_instance(replicator->world, reference.holder);
    if (!holder || !replicator_shows(replicator, reference.holder)) return edit;
    const WireClass *class = &replicator->classes.items[replicator->entries.items[edit.index].wire_class];
    for (uint32_t i = 0; class->has_references && i < class->properties.count; i++)
        if (class->properties.items[i]->type == TYPE_REFERENCE &&
            names(world_get(replicator->world, holder, class->properties.items[i]), reference.target))
            edit.properties |= UINT64_C(1) << i;
    for (uint32_t i = 0; holder->attributes && i < holder->attributes->count; i++)
        if (names(holder->attributes->items[i].value, reference.target))
            array_push(&edit.attributes, (char *)holder->attributes->items[i].name);
    return edit;
}

/* Drops those that have been overwritten or destroyed. */
static void prune(Replicator *replicator) {
    HiddenReferences *hidden = &replicator->hidden;
    uint32_t count = hidden->all.count;
    hidden->all.count = 0;
    map_free(&hidden->listed);
    map_free(&hidden->targets);
    for (uint32_t i = 0; i < count; i++) {
        HiddenReference reference = hidden->all.items[i];
        InstanceEdit edit = references_edit(replicator, reference);
        if ((edit.properties || edit.attributes.count) && world_instance(replicator->world, reference.target))
            list_reference(hidden, reference);
        array_free(&edit.attributes);
    }
    hidden->prune_at = 2 * hidden->all.count + LEAST_PRUNED;
}

static bool may_have_come_into_view(const Replicator *replicator, uint32_t index) {
    const Entry *entry = index < replicator->entries.count ? &replicator->entries.items[index] : NULL;
    return entry && entry->generation && entry->edit &&
           replicator->edits.items[entry->edit - 1].flags & (EDIT_NEW | EDIT_REVIEW);
}

void references_review(Replicator *replicator) {
    HiddenReferences *hidden = &replicator->hidden;
    if (hidden->all.count > hidden->prune_at) prune(replicator);
    bool any = false;
    for (uint32_t i = 0; hidden->all.count && !any && i < replicator->edits.count; i++) {
        uint32_t index = replicator->edits.items[i].index;
        any = may_have_come_into_view(replicator, index) && map_get(&hidden->targets, index) != NO_INDEX;
    }
    for (uint32_t i = 0; any && i < hidden->all.count; i++)
        if (may_have_come_into_view(replicator, hidden->all.items[i].target.index))
            array_push(&hidden->to_reveal, hidden->all.items[i]);
}

void references_free(HiddenReferences *hidden) {
    array_free(&hidden->all);
    array_free(&hidden->to_reveal);
    map_free(&hidden->listed);
    map_free(&hidden->targets);
}
