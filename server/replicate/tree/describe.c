#include "server/replicate/viewer.h"

#include "world/character/character.h"
#include "world/classes/player.h"

uint32_t classes_find(const Replicator *replicator, const Class *class) {
    for (uint32_t i = 0; i < replicator->classes.count; i++)
        if (replicator->classes.items[i].class == class) return i;
    return NO_INDEX;
}

/* A base comes before the classes that are built on it. False if the class is never sent. */
static bool add_class(Replicator *replicator, const Class *class) {
    if (classes_find(replicator, class) != NO_INDEX) return true;
    if (class->flags & CLASS_SERVER_ONLY || (class->base && !add_class(replicator, class->base))) return false;
    WireClass added = {class, .is_part = class_is(class, &part_class) || class == &character_class};
    for (uint32_t i = 0; i < class_property_count(class); i++) {
        const Property *property = class_property(class, i);
        if (!(property->flags & PROPERTY_REPLICATED)) continue;
        array_push(&added.properties, property);
        array_push(&added.defaults, property_default(property, replicator->world->def.metric));
        added.has_references |= property->type == TYPE_REFERENCE;
    }
    array_push(&replicator->classes, added);
    return true;
}

void classes_init(Replicator *replicator) {
    for (const Class *const *class = world_classes; *class; class ++) add_class(replicator, *class);
}

void classes_free(Replicator *replicator) {
    array_each(WireClass, class, &replicator->classes) {
        array_free(&class->properties);
        array_free(&class->defaults);
    }
    array_free(&replicator->classes);
}

void classes_describe(const Replicator *replicator, Wire *w) {
    array_each(const WireClass, described, &replicator->classes) {
        uint32_t record = wire_open_block(w, RECORD_CLASS);
        wire_text(w, &(const char *){described->class->name}, 0);
        wire_put(w, (uint32_t)(classes_find(replicator, described->class->base) + 1));
        array_each(const Property *, property, &described->properties) {
            uint32_t block = wire_open_block(w, (*property)->type);
            wire_text(w, &(const char *){(*property)->name}, 0);
            value_write(w, described->defaults.items[property - described->properties.items]);
            wire_close_block(w, block);
        }
        wire_close_block(w, record);
    }
}

static void write_parent(Wire *w, const Entry *entry) {
    uint32_t field = wire_open_block(w, FIELD_PARENT);
    wire_put(w, (uint32_t)(entry->parent + 1));
    wire_put(w, entry->ordinal);
    wire_close_block(w, field);
}

static void write_place(const Replicator *replicator, Wire *w, uint32_t index) {
    Place place = replicator->entries.items[index].place;
    if (place.kind == PLACE_NONE) return;
    if (place.kind == PLACE_BODY) {
        const Motion *current = &replicator->bodies.frames.items[place.slot].current;
        place.pose = motion_to_pose(current, replicator->steps_per_unit);
        place.jumps = current->jumps;
    }
    uint32_t field = wire_open_block(w, FIELD_PLACE);
    wire_place(w, &place);
    wire_close_block(w, field);
}

/* An instance, and who its record is for. */
typedef struct Subject {
    Replicator *replicator;
    const Viewer *viewer;
    const Instance *instance;
    bool *refers; /* if given, is set on meeting a reference */
} Subject;

static Value visible_value(Subject subject, Value value) {
    if (subject.refers && value.type == TYPE_REFERENCE && value.reference.generation) *subject.refers = true;
    return references_filter(subject.replicator, subject.viewer, subject.instance, value);
}

static Value visible_property(Subject subject, const Property *property) {
    return visible_value(subject, world_get(subject.replicator->world, subject.instance, property));
}

static void write_property(Wire *w, uint32_t number, Value value) {
    uint32_t field = wire_open_block(w, FIELD_PROPERTY + number);
    value_write(w, value);
    wire_close_block(w, field);
}

static void write_attributes(Wire *w, Subject subject) {
    const AttributeList *attributes = subject.instance->attributes;
    for (uint32_t i = 0; attributes && i < attributes->count; i++) {
        if (!attribute_is_shared(subject.replicator->world, subject.instance, attributes->items[i].name)) continue;
        Value value = visible_value(subject, attributes->items[i].value);
        if (value.type != TYPE_NIL) attribute_write(w, attributes->items[i].name, value);
    }
}

static void write_patch(Wire *w, Patch patch, NumberList numbers) {
    uint32_t field = wire_open_block(w, FIELD_PATCH);
    wire_patch(w, &patch);
    ListPatch area = patch.area;
    for (uint32_t row = area.row; row < area.row + area.rows; row++)
        value_write(w,
                    (Value){TYPE_NUMBERS, .numbers = {numbers.items + row * area.stride + area.column, area.columns}});
    wire_close_block(w, field);
}

typedef struct Description {
    uint32_t count;
    uint8_t bytes[];
} Description;

/* Longer ones, such as a terrain's, cost little beside their bytes. */
enum { MAX_DESCRIPTION_BYTES = 1024 };

/* What a reference reads as depends on the viewer, so values that hold one are written for each. */
static void write_values(Replicator *replicator, const Viewer *viewer, Wire *w, uint32_t index) {
    Entry *entry = &replicator->entries.items[index];
    Description *kept = __atomic_load_n(&entry->description, __ATOMIC_ACQUIRE);
    if (kept) {
        bytes_append(w->out, kept->bytes, kept->count);
        return;
    }
    bool refers = false;
    Subject subject = {replicator, viewer, world_at(replicator->world, index), &refers};
    const WireClass *class = &replicator->classes.items[entry->wire_class];
    uint32_t start = w->out->count;
    for (uint32_t i = 0; i < class->properties.count; i++) {
        Value value = visible_property(subject, class->properties.items[i]);
        if (!value_equal(value, class->defaults.items[i])) write_property(w, i, value);
    }
    write_attributes(w, subject);
    uint32_t count = w->out->count - start;
    if (refers || entry->edit || count > MAX_DESCRIPTION_BYTES || replicator->joining_count < 2) return;
    Description *made = memory_resize(NULL, sizeof *made + count, 1);
    made->count = count;
    memcpy(made->bytes, w->out->items + start, count);
    if (!__atomic_compare_exchange_n(&entry->description, &kept, made, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        free(made);
}

void describe_whole(Replicator *replicator, const Viewer *viewer, Wire *w, uint32_t index) {
    const Entry *entry = &replicator->entries.items[index];
    uint32_t record = wire_open_block(w, RECORD_CREATE);
    wire_id(w, &(InstanceId){index, entry->generation});
    wire_put(w, entry->wire_class);
    write_parent(w, entry);
    write_place(replicator, w, index);
    write_values(replicator, viewer, w, index);
    wire_close_block(w, record);
}

void describe_removal(Wire *w, uint32_t index) {
    uint32_t record = wire_open_block(w, RECORD_REMOVE);
    wire_put(w, index);
    wire_close_block(w, record);
}

void describe_edit(Replicator *replicator, const Viewer *viewer, Wire *w, const InstanceEdit *edit, const Entry *before,
                   bool placed) {
    const Instance *instance = replicator->world->instances.items[edit->index];
    Subject subject = {replicator, viewer, instance};
    const Entry *entry = &replicator->entries.items[edit->index];
    const Property **properties = replicator->classes.items[entry->wire_class].properties.items;
    uint32_t start = w->out->count, record = wire_open_block(w, RECORD_UPDATE);
    wire_put(w, edit->index);
    uint32_t fields = w->out->count;
    if (entry->parent != before->parent || entry->ordinal != before->ordinal) write_parent(w, entry);
    if (placed) write_place(replicator, w, edit->index);
    for (uint64_t left = edit->properties; left; left &= left - 1)
        write_property(w, bits_lowest(left), visible_property(subject, properties[bits_lowest(left)]));
    array_each(const Patch, patch, &edit->patches)
        if (!(edit->properties >> patch->property & 1))
            write_patch(w, *patch, world_get(replicator->world, instance, properties[patch->property]).numbers);
    if (edit->flags & EDIT_ALL_ATTRIBUTES) {
        wire_close_block(w, wire_open_block(w, FIELD_NO_ATTRIBUTES));
        write_attributes(w, subject);
    } else {
        array_each(char *, name, &edit->attributes)
            if (attribute_is_shared(replicator->world, instance, *name))
                attribute_write(w, *name, visible_value(subject, world_get_attribute(instance, *name)));
    }
    if (w->out->count == fields)
        w->out->count = start;
    else
        wire_close_block(w, record);
}
