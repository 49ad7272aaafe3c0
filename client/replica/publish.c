#include "client/replica/publish.h"

#include "world/assembly.h"

#include <string.h>

static Value known_value(const Publisher *publisher, Value value) {
    if (value.type != TYPE_REFERENCE) return value;
    InstanceId id = publisher->known_id(publisher->context, value.reference);
    return id.generation ? value_reference(id) : VALUE_NIL;
}

static Value node_attribute(const Node *node, const char *name) {
    array_each(const Named, attribute, &node->attributes)
        if (strcmp(attribute->name, name) == 0) return attribute->value;
    return VALUE_NIL;
}

/* As the server would tell of what differs. */
static void write_fields(Wire *w, const Publisher *publisher, const Node *node, const Instance *instance) {
    const World *world = publisher->world;
    const ReplicaClass *class = &publisher->replica->classes.items[node->class];
    for (uint32_t i = 0; i < class->properties.count; i++) {
        const Named *property = &class->properties.items[i];
        const Property *declared = class_find_property(instance->class, property->name, NULL);
        if (!declared || declared->type != property->type) continue;
        Value value = known_value(publisher, world_get(world, instance, declared));
        if (value_equal(value, *replica_property(publisher->replica, node, property->name))) continue;
        uint32_t field = wire_open_block(w, FIELD_PROPERTY + i);
        value_write(w, value);
        wire_close_block(w, field);
    }
    array_each(const Named, attribute, &node->attributes)
        if (world_get_attribute(instance, attribute->name).type == TYPE_NIL)
            attribute_write(w, attribute->name, VALUE_NIL);
    for (uint32_t i = 0; instance->attributes && i < instance->attributes->count; i++) {
        const Attribute *attribute = &instance->attributes->items[i];
        Value value = known_value(publisher, attribute->value);
        if (!value_equal(value, node_attribute(node, attribute->name))) attribute_write(w, attribute->name, value);
    }
}

void publish_instance(Publisher *publisher, InstanceId id, const Instance *instance) {
    Replica *replica = publisher->replica;
    const Instance *above = instance && instance->active ? world_at(publisher->world, instance->parent) : NULL;
    Node *parent = above ? replica_node(replica, publisher->known_id(publisher->context, above->id)) : NULL;
    if (!parent) {
        replica_remove_provisional(replica, id);
        return;
    }
    Node *node = replica_node(replica, id);
    bool added = !node;
    if (added) node = replica_add_provisional(replica, id, instance->class->name);
    if (!node) return;
    uint32_t event_count = replica->events.count;
    publisher->scratch.count = 0;
    Wire writer = wire_writer(&publisher->scratch);
    write_fields(&writer, publisher, node, instance);
    Wire reader = wire_reader(publisher->scratch.items, publisher->scratch.count);
    replica_write_provisional(replica, node, parent, &reader);
    node->ordinal = instance->ordinal;
    if (class_is(instance->class, &part_class))
        node->place = (Place){PLACE_FIXED, world_part_pose(publisher->world, (const Part *)instance)};
    if (added) replica->events.count = event_count;
}
