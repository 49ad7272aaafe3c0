#include "world/schema.h"

#include <string.h>

const Class *class_find(const char *name, Suggestion *suggestion) {
    for (const Class *const *class = world_classes; *class; class ++)
        if (strcmp((*class)->name, name) == 0) return *class;
    if (!suggestion) return NULL;
    *suggestion = (Suggestion){.typed = name};
    for (const Class *const *class = world_classes; *class; class ++)
        if (!((*class)->flags & (CLASS_ABSTRACT | CLASS_BUILT_IN))) suggestion_offer(suggestion, (*class)->name);
    return NULL;
}

bool class_is(const Class *class, const Class *ancestor) {
    while (class && class != ancestor) class = class->base;
    return class != NULL;
}

uint32_t class_property_count(const Class *class) {
    return class ? class->property_count + class_property_count(class->base) : 0;
}

const Property *class_property(const Class *class, uint32_t index) {
    uint32_t inherited = class_property_count(class->base);
    return class->base && index < inherited ? class_property(class->base, index)
                                            : &class->properties[index - inherited];
}

uint32_t class_property_index(const Class *class, const Property *property) {
    uintptr_t own = ((uintptr_t)property - (uintptr_t) class->properties) / sizeof *property;
    if (own >= class->property_count) return class_property_index(class->base, property);
    return class_property_count(class->base) + (uint32_t)own;
}

const Property *class_find_property(const Class *class, const char *name, Suggestion *suggestion) {
    for (const Class *owner = class; owner; owner = owner->base)
        for (uint32_t i = 0; i < owner->property_count; i++)
            if (owner->properties[i].name[0] == name[0] && strcmp(owner->properties[i].name, name) == 0)
                return &owner->properties[i];
    if (!suggestion) return NULL;
    *suggestion = (Suggestion){.typed = name};
    for (const Class *owner = class; owner; owner = owner->base)
        for (uint32_t i = 0; i < owner->property_count; i++) suggestion_offer(suggestion, owner->properties[i].name);
    return NULL;
}

Value property_default(const Property *property, bool metric) {
    Value value = metric && (property->flags & PROPERTY_METRIC) ? property->metric : property->initial;
    value.type = property->type;
    if (value.type == TYPE_NUMBER) value.number = (float)value.number;
    if (value.type == TYPE_STRING && !value.string) value.string = property->choices ? property->choices[0] : "";
    if (value.type == TYPE_QUAT) value.quat = quat_unit(value.quat);
    if (value.type == TYPE_POSE) value.pose.orientation = quat_unit(value.pose.orientation);
    return value.type == TYPE_REFERENCE ? VALUE_NIL : value;
}

int property_choice_index(const Property *property, const char *name) {
    for (int i = 0; property->choices[i]; i++)
        if (strcmp(property->choices[i], name) == 0) return i;
    return -1;
}
