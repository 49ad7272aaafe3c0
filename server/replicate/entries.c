#include "server/replicate/viewer.h"

InstanceEdit *entries_note_edit(Replicator *replicator, uint32_t index, uint32_t flags) {
    while (replicator->entries.count <= index) {
        array_push(&replicator->entries, (Entry){0});
        array_push(&replicator->interest.grid.spots, (Spot){0});
    }
    Entry *entry = &replicator->entries.items[index];
    if (!entry->edit) {
        free(entry->description);
        entry->description = NULL;
        array_push(&replicator->edits, (InstanceEdit){index});
        entry->edit = replicator->edits.count;
    }
    InstanceEdit *edit = &replicator->edits.items[entry->edit - 1];
    edit->flags |= flags;
    return edit;
}

bool replicator_shows(const Replicator *replicator, InstanceId id) {
    return id.generation && id.index < replicator->entries.count &&
           replicator->entries.items[id.index].generation == id.generation;
}
