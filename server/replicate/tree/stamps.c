#include "server/replicate/tree/stamps.h"
#include "server/replicate/viewer.h"

#include <string.h>

/* A value that is written again within this time is likely to be written yet again, so it is worth holding back. */
enum { REPEAT_TICKS = 2 * TICKS_PER_SECOND };
enum { MAX_PATCHES = 16, MAX_ATTRIBUTE_STAMPS = 2 * WORLD_MAX_ATTRIBUTES };

/* Of an attribute, a property, or the rectangle of one that `patch` gives if it has columns. */
typedef struct Stamp {
    uint64_t tick;
    char *attribute;
    Patch patch;
} Stamp;

typedef struct Stamps {
    Array(Stamp) list;
    uint32_t attribute_count, patch_count;
    uint64_t all_attributes; /* a tick in which any may have been written or removed; 0 for none */
} Stamps;

static bool is_patch(const Stamp *stamp) { return stamp->patch.area.columns; }
static bool is_recent(const Stamp *stamp, uint64_t tick) { return tick - stamp->tick <= REPEAT_TICKS; }

static void remove_stamp(Stamps *stamps, uint32_t place) {
    Stamp *stamp = &stamps->list.items[place];
    stamps->attribute_count -= stamp->attribute != NULL;
    stamps->patch_count -= is_patch(stamp);
    free(stamp->attribute);
    array_swap_remove(&stamps->list, place);
}

/* It outdates the property's patches. */
static bool note_property(Stamps *stamps, uint32_t property, uint64_t tick) {
    bool recent = false;
    for (uint32_t i = stamps->list.count; i--;) {
        const Stamp *stamp = &stamps->list.items[i];
        if (stamp->attribute || stamp->patch.property != property) continue;
        recent |= is_recent(stamp, tick);
        remove_stamp(stamps, i);
    }
    array_push(&stamps->list, (Stamp){tick, NULL, {property}});
    return recent;
}

static ListPatch enclose(ListPatch a, ListPatch b) {
    uint32_t column = lesser(a.column, b.column), row = lesser(a.row, b.row);
    return (ListPatch){a.stride, column, row, greater(a.column + a.columns, b.column + b.columns) - column,
                       greater(a.row + a.rows, b.row + b.rows) - row};
}

/* When there are too many, the new one is merged with the one that adds least to it. */
static bool note_patch(Stamps *stamps, Patch patch, uint64_t tick) {
    bool recent = false;
    Stamp *nearest = NULL;
    uint64_t least_area = UINT64_MAX;
    array_each(Stamp, stamp, &stamps->list) {
        if (stamp->attribute || stamp->patch.property != patch.property) continue;
        recent |= is_recent(stamp, tick);
        ListPatch both = enclose(stamp->patch.area, patch.area);
        uint64_t area = (uint64_t)both.columns * both.rows;
        if (is_patch(stamp) && area < least_area) nearest = stamp, least_area = area;
    }
    if (nearest &&
        (stamps->patch_count >= MAX_PATCHES || least_area == (uint64_t)patch.area.columns * patch.area.rows)) {
        *nearest = (Stamp){tick, NULL, {patch.property, enclose(nearest->patch.area, patch.area)}};
    } else {
        array_push(&stamps->list, (Stamp){tick, NULL, patch});
        stamps->patch_count++;
    }
    return recent;
}

static bool note_all_attributes(Stamps *stamps, uint64_t tick) {
    bool recent = stamps->all_attributes && tick - stamps->all_attributes <= REPEAT_TICKS;
    for (uint32_t i = stamps->list.count; i--;)
        if (stamps->list.items[i].attribute) remove_stamp(stamps, i);
    stamps->all_attributes = tick;
    return recent;
}

static bool note_attribute(Stamps *stamps, const char *name, uint64_t tick) {
    array_each(Stamp, stamp, &stamps->list) {
        if (!stamp->attribute || strcmp(stamp->attribute, name) != 0) continue;
        bool recent = is_recent(stamp, tick);
        stamp->tick = tick;
        return recent;
    }
    if (stamps->attribute_count == MAX_ATTRIBUTE_STAMPS) return note_all_attributes(stamps, tick);
    array_push(&stamps->list, (Stamp){tick, memory_copy_text(name)});
    stamps->attribute_count++;
    return false;
}

bool stamps_note(Entry *entry, const InstanceEdit *edit, uint64_t tick) {
    if (!edit->properties && !edit->attributes.count && !edit->patches.count && !(edit->flags & EDIT_ALL_ATTRIBUTES))
        return false;
    if (!entry->stamps) entry->stamps = memory_new(1, sizeof(Stamps));
    bool repeated = true;
    for (uint64_t left = edit->properties; left; left &= left - 1)
        repeated &= note_property(entry->stamps, bits_lowest(left), tick);
    array_each(const Patch, patch, &edit->patches)
        if (!(edit->properties >> patch->property & 1)) repeated &= note_patch(entry->stamps, *patch, tick);
    if (edit->flags & EDIT_ALL_ATTRIBUTES) return note_all_attributes(entry->stamps, tick) && repeated;
    array_each(char *, name, &edit->attributes) repeated &= note_attribute(entry->stamps, *name, tick);
    return repeated;
}

InstanceEdit stamps_since(const Entry *entry, uint32_t index, uint64_t tick) {
    InstanceEdit edit = {index, entry->stamps->all_attributes >= tick ? EDIT_ALL_ATTRIBUTES : 0};
    array_each(const Stamp, stamp, &entry->stamps->list) {
        if (stamp->tick < tick) continue;
        if (stamp->attribute)
            array_push(&edit.attributes, stamp->attribute);
        else if (is_patch(stamp))
            array_push(&edit.patches, stamp->patch);
        else
            edit.properties |= UINT64_C(1) << stamp->patch.property;
    }
    return edit;
}

void stamps_free(Entry *entry) {
    if (!entry->stamps) return;
    array_each(Stamp, stamp, &entry->stamps->list) free(stamp->attribute);
    array_free(&entry->stamps->list);
    free(entry->stamps);
    entry->stamps = NULL;
}
