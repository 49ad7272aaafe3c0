#include "server/replicate/tree/stamps.h"
#include "server/replicate/viewer.h"

#include "world/audience.h"
#include "world/classes/player.h"
#include "world/classes/script.h"

#include <string.h>

/* NULL unless clients know of it. */
static const Entry *shown_entry(const Replicator *replicator, InstanceId id) {
    if (id.index >= replicator->entries.count) return NULL;
    const Entry *entry = &replicator->entries.items[id.index];
    return entry->generation == id.generation ? entry : NULL;
}

static uint32_t property_number(const WireClass *class, const Property *property) {
    for (uint32_t i = 0; i < class->properties.count; i++)
        if (class->properties.items[i] == property) return i;
    return NO_INDEX;
}

static void note_property(Replicator *replicator, const WireClass *class, uint32_t index, const Property *property) {
    uint32_t number = property_number(class, property);
    if (number != NO_INDEX) entries_note_edit(replicator, index, 0)->properties |= UINT64_C(1) << number;
    if (class->is_part && property->flags & PROPERTY_LIVE) entries_note_edit(replicator, index, EDIT_MOVED);
}

static void note_attribute(InstanceEdit *edit, const char *name) {
    array_each(char *, noted, &edit->attributes)
        if (strcmp(*noted, name) == 0) return;
    if (edit->attributes.count == WORLD_MAX_ATTRIBUTES)
        edit->flags |= EDIT_ALL_ATTRIBUTES;
    else
        array_push(&edit->attributes, memory_copy_text(name));
}

/* Patches that add up to more than the list give way to the list. */
static void note_patch(Replicator *replicator, const WireClass *class, const Change *change) {
    uint32_t number = property_number(class, change->property);
    if (number == NO_INDEX) return;
    InstanceEdit *edit = entries_note_edit(replicator, change->instance->id.index, 0);
    edit->patched_numbers += (uint64_t)change->patch.columns * change->patch.rows;
    if (edit->patched_numbers > world_get(replicator->world, change->instance, change->property).numbers.count)
        edit->properties |= UINT64_C(1) << number;
    else if (change->patch.columns && change->patch.rows)
        array_push(&edit->patches, (Patch){number, change->patch});
}

/* Whether clients get it only if it is `shared`. */
static bool is_private_by_default(const World *world, const Instance *instance) {
    const Instance *parent = world_at(world, instance->parent);
    if (instance->class == &module_script_class) return true;
    return parent && instance->class != &player_class &&
           (parent == world->storage || parent == world->players || parent->class == &player_class);
}

/* Other attributes than before may now be shared. */
static void note_sharing(Replicator *replicator, const Instance *instance) {
    entries_note_edit(replicator, instance->id.index, EDIT_ALL_ATTRIBUTES);
    if (instance->class != &players_class) return;
    world_each_child(replicator->world, child, instance)
        entries_note_edit(replicator, child->id.index, EDIT_ALL_ATTRIBUTES);
}

void edits_observe(void *context, const World *world, const Change *change) {
    Replicator *replicator = context;
    const Instance *instance = change->instance;
    uint32_t index = instance->id.index;
    bool may_be_shared = change->kind == CHANGE_PROPERTY && is_private_by_default(world, instance);
    bool of_audience = change->kind == CHANGE_AUDIENCE ||
                       (change->kind == CHANGE_PROPERTY && change->property == replicator->replication);
    if (change->kind == CHANGE_PARENT || may_be_shared || of_audience)
        entries_note_edit(replicator, index, EDIT_SUBTREE);
    const Entry *entry = shown_entry(replicator, instance->id);
    if (!entry || (change->attribute && !attribute_is_shared(world, instance, change->attribute))) return;
    if (change->kind == CHANGE_PROPERTY && (instance->class == &player_class || instance->class == &players_class) &&
        strncmp(change->property->name, "shared", strlen("shared")) == 0)
        note_sharing(replicator, instance);
    const WireClass *class = &replicator->classes.items[entry->wire_class];
    switch (change->kind) {
    case CHANGE_PROPERTY:
    case CHANGE_ATTRIBUTE:
    case CHANGE_REWRITE:
        if (change->property) note_property(replicator, class, index, change->property);
        if (change->attribute) note_attribute(entries_note_edit(replicator, index, 0), change->attribute);
        break;
    case CHANGE_ASSEMBLY: entries_note_edit(replicator, index, EDIT_ASSEMBLY | EDIT_MOVED); break;
    case CHANGE_PATCH: note_patch(replicator, class, change); break;
    default: entries_note_edit(replicator, index, 0); break;
    }
}

/* 1 for the three roots, one more for each step down, and 0 for what clients may not see. */
static uint32_t visible_depth(const Replicator *replicator, const Instance *instance) {
    const World *world = replicator->world;
    if (!instance || instance->destroyed) return 0;
    if (instance == world->workspace || instance == world->storage || instance == world->players) return 1;
    if (instance->replication == REPLICATE_NEVER || (!instance->shared && is_private_by_default(world, instance)))
        return 0;
    const Entry *entry = shown_entry(replicator, instance->id);
    uint32_t class = entry ? entry->wire_class : classes_find(replicator, instance->class);
    if (class == NO_INDEX) return 0;
    uint32_t above = visible_depth(replicator, world_at(world, instance->parent));
    return above ? above + 1 : 0;
}

static void note_subtrees(Replicator *replicator) {
    const World *world = replicator->world;
    for (uint32_t i = 0; i < replicator->edits.count; i++) {
        const Instance *top = world_at(world, replicator->edits.items[i].index);
        if (!(replicator->edits.items[i].flags & EDIT_SUBTREE) || !top || top->destroyed) continue;
        replicator->edits.items[i].flags |= EDIT_REVIEW;
        world_each_descendant(world, below, top)
            entries_note_edit(replicator, below->id.index, EDIT_REVIEW)->flags &= ~EDIT_SUBTREE;
    }
}

static void end_span(Replicator *replicator, const Wire *w, RecordKind kind, uint32_t index, uint32_t begin) {
    bool guarded = replicator->entries.items[index].guard;
    if (w->out->count > begin)
        array_push(&replicator->records.spans, (RecordSpan){kind, index, begin, w->out->count, guarded});
}

static void hide(Replicator *replicator, Wire *w, uint32_t index) {
    Entry *entry = &replicator->entries.items[index];
    if (w) {
        uint32_t begin = w->out->count;
        describe_removal(w, index);
        end_span(replicator, w, RECORD_REMOVE, index, begin);
    }
    bodies_release(replicator, entry);
    interest_forget(replicator, index);
    stamps_free(entry);
    *entry = (Entry){.edit = entry->edit};
}

/* Hides what left the view, and gives an entry to what came into it. True if fewer may now see a simulated part. */
static bool update_visibility(Replicator *replicator, Wire *w, InstanceEdit *edit) {
    const Instance *instance = world_at(replicator->world, edit->index);
    Entry *entry = &replicator->entries.items[edit->index];
    edit->depth = visible_depth(replicator, instance);
    uint32_t guard = edit->depth ? interest_guard(replicator->world, instance) : 0;
    bool hid_part =
        (!edit->depth || guard != entry->guard) && entry->place.kind != PLACE_NONE && instance && instance->active;
    if (entry->generation && (!instance || !edit->depth || entry->generation != instance->id.generation))
        hide(replicator, w, edit->index);
    if (entry->generation && edit->flags & EDIT_REVIEW && (guard || entry->guard))
        array_push(&replicator->records.reviews, edit->index);
    entry->guard = guard;
    (guard ? bitset_add : bitset_remove)(&replicator->interest.guarded, edit->index);
    if (entry->generation || !instance || !edit->depth) return hid_part;
    entry->generation = instance->id.generation;
    entry->wire_class = classes_find(replicator, instance->class);
    edit->flags |= EDIT_NEW;
    return hid_part;
}

/* A root may be hidden while what is welded to it is not. The world tells nothing of those. */
static void note_rootless(Replicator *replicator) {
    for (uint32_t i = 0; i < replicator->entries.count; i++) {
        const Entry *entry = &replicator->entries.items[i];
        if (entry->place.kind == PLACE_WELDED && !bodies_may_follow(replicator, entry, entry->place.root))
            entries_note_edit(replicator, i, 0)->depth = visible_depth(replicator, world_at(replicator->world, i));
    }
}

/* It may now come and go with something that a viewer holds. */
static void review_scope(Replicator *replicator, uint32_t index, const Entry *before) {
    const Entry *entry = &replicator->entries.items[index];
    bool same_ties = entry->parent == before->parent && instance_id_equal(entry->place.root, before->place.root);
    if (replicator->interest.radius > 0 && (entry->scope != before->scope || !same_ties))
        array_push(&replicator->records.reviews, index);
}

/* With parents first, no record names a parent that is missing, and no move passes through a cycle. */
static void order_by_depth(Replicator *replicator) {
    uint32_t starts[WORLD_MAX_DEPTH + 3] = {0};
    array_each(const InstanceEdit, edit, &replicator->edits) starts[edit->depth + 1]++;
    for (uint32_t depth = 1; depth < COUNT_OF(starts); depth++) starts[depth] += starts[depth - 1];
    array_resize(&replicator->indices, replicator->edits.count);
    for (uint32_t i = 0; i < replicator->edits.count; i++)
        replicator->indices.items[starts[replicator->edits.items[i].depth]++] = i;
}

static void update_entry(Replicator *replicator, Wire *w, const InstanceEdit *edit) {
    const Instance *instance = world_at(replicator->world, edit->index);
    Entry *entry = &replicator->entries.items[edit->index], before = *entry;
    entry->parent = instance->parent;
    entry->ordinal = instance->ordinal;
    /* The index is the same, but the client let go of it with the old parent. */
    const Entry *parent = instance->parent == NO_INDEX ? NULL : &replicator->entries.items[instance->parent];
    if (parent && parent->edit && replicator->edits.items[parent->edit - 1].flags & EDIT_NEW) before.parent = NO_INDEX;
    bool placed =
        replicator->classes.items[entry->wire_class].is_part && bodies_place(replicator, instance, edit->flags);
    /* Its owner may have moved their copy. */
    placed |= edit->flags & EDIT_MOVED && entry->place.kind == PLACE_FIXED &&
              world_governing_owner(replicator->world, instance);
    interest_update(replicator, instance);
    if (!w) return;
    if (!(edit->flags & EDIT_NEW)) review_scope(replicator, edit->index, &before);
    uint32_t begin = w->out->count;
    if (edit->flags & EDIT_NEW) {
        describe_whole(replicator, NULL, w, edit->index);
        end_span(replicator, w, RECORD_CREATE, edit->index, begin);
        return;
    }
    describe_edit(replicator, NULL, w, edit, &before, placed);
    end_span(replicator, w, RECORD_UPDATE, edit->index, begin);
    bool repeated = stamps_note(entry, edit, replicator->world->tick);
    if (w->out->count == begin || placed || entry->parent != before.parent || entry->ordinal != before.ordinal) return;
    array_last(&replicator->records.spans).deferrable = true;
    array_last(&replicator->records.spans).repeated = repeated;
    replicator->records.deferrable_bytes += w->out->count - begin;
    replicator->records.repeated_bytes += repeated ? w->out->count - begin : 0;
}

static void edits_clear(Replicator *replicator) {
    array_each(InstanceEdit, edit, &replicator->edits) {
        replicator->entries.items[edit->index].edit = 0;
        array_each(char *, name, &edit->attributes) free(*name);
        array_free(&edit->attributes);
        array_free(&edit->patches);
    }
    replicator->edits.count = 0;
}

void edits_collect(Replicator *replicator, Wire *w) {
    replicator->records.spans.count = replicator->records.reviews.count = replicator->hidden.to_reveal.count = 0;
    replicator->records.deferrable_bytes = replicator->records.repeated_bytes = 0;
    interest_follow_radius(replicator);
    if (!replicator->edits.count) return;
    note_subtrees(replicator);
    bool hid_part = false;
    array_each(InstanceEdit, edit, &replicator->edits) hid_part |= update_visibility(replicator, w, edit);
    if (hid_part) note_rootless(replicator);
    order_by_depth(replicator);
    array_each(const uint32_t, i, &replicator->indices)
        if (replicator->edits.items[*i].depth) update_entry(replicator, w, &replicator->edits.items[*i]);
    references_review(replicator);
    edits_clear(replicator);
}

void edits_free(Replicator *replicator) {
    edits_clear(replicator);
    array_each(Entry, entry, &replicator->entries) stamps_free(entry), free(entry->description);
    array_free(&replicator->entries);
    array_free(&replicator->edits);
    array_free(&replicator->records.spans);
    array_free(&replicator->records.reviews);
    array_free(&replicator->records.turnover);
}
