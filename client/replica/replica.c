#include "client/replica/replica.h"

#include <string.h>

/* Within one tick's records, a tree may pass through states that go beyond the server's limits. */
enum { MAX_DEPTH = 4 * WORLD_MAX_DEPTH, MAX_ATTRIBUTES = 4 * WORLD_MAX_ATTRIBUTES };

static void report(Replica *replica, int32_t kind, const Node *node, const char *name) {
    array_push(&replica->events, (TumbleEvent){kind, instance_id_pack(node->id), replica->tick, name});
}

void named_release(Named *named) {
    memory_free(named->name);
    value_release(named->value);
}

static void read_class(Replica *replica, Wire *w) {
    const char *name = "";
    wire_text(w, &name, WORLD_MAX_NAME_BYTES);
    ReplicaClass class = {memory_copy_text(name), wire_get(w, replica->classes.count) - 1};
    Wire property;
    for (uint32_t type; wire_next_block(w, &type, &property);) {
        wire_text(&property, &name, WORLD_MAX_NAME_BYTES);
        array_push(&class.properties, (Named){memory_copy_text(name), type, value_read(&property, type)});
        w->failed |= property.failed || class.properties.count > RECORD_MAX_PROPERTIES;
    }
    array_push(&replica->classes, class);
    w->failed |= replica->classes.count > RECORD_MAX_CLASSES;
}

static void leave_parent(Node *node) {
    if (!node->parent) return;
    *(node->previous_sibling ? &node->previous_sibling->next_sibling : &node->parent->first_child) = node->next_sibling;
    if (node->next_sibling) node->next_sibling->previous_sibling = node->previous_sibling;
    node->parent = node->next_sibling = node->previous_sibling = NULL;
}

static void enter_parent(Node *node, Node *parent) {
    leave_parent(node);
    if (!parent) return;
    node->parent = parent;
    node->next_sibling = parent->first_child;
    if (parent->first_child) parent->first_child->previous_sibling = node;
    parent->first_child = node;
}

static void read_parent(Replica *replica, Node *node, Wire *w) {
    uint32_t index = wire_get(w, WORLD_MAX_INSTANCES) - 1, depth = 0;
    node->ordinal = wire_get(w, UINT32_MAX);
    Node *parent = replica_at(replica, index);
    for (const Node *above = parent; above && !w->failed; above = above->parent)
        w->failed = above == node || ++depth > MAX_DEPTH;
    w->failed |= !parent && index != NO_INDEX;
    if (!w->failed) enter_parent(node, parent);
}

static Setting *find_setting(const Node *node, uint32_t property) {
    array_each(Setting, setting, &node->settings)
        if (setting->property == property) return setting;
    return NULL;
}

const Value *replica_property(const Replica *replica, const Node *node, const char *name) {
    const ReplicaClass *class = &replica->classes.items[node->class];
    for (uint32_t i = 0; i < class->properties.count; i++) {
        if (strcmp(class->properties.items[i].name, name) != 0) continue;
        const Setting *setting = find_setting(node, i);
        return setting ? &setting->value : &class->properties.items[i].value;
    }
    return NULL;
}

bool replica_is_player(const Replica *replica, const Node *node, uint64_t user_id) {
    const Value *id = strcmp(replica->classes.items[node->class].name, "Player") == 0
                          ? replica_property(replica, node, "userId")
                          : NULL;
    return id && value_equal(*id, value_integer((int64_t)user_id));
}

/* This and the next two return the name of what changed. */
static const char *read_property(const Replica *replica, Node *node, uint32_t property, Wire *w) {
    const ReplicaClass *class = &replica->classes.items[node->class];
    w->failed |= property >= class->properties.count;
    if (w->failed) return NULL;
    Setting *setting = find_setting(node, property);
    if (setting) {
        value_release(setting->value);
    } else {
        /* Most instances have two or three, so there is no room to spare. */
        node->settings.capacity = ++node->settings.count;
        node->settings.items = memory_resize(node->settings.items, node->settings.count, sizeof(Setting));
        setting = &array_last(&node->settings);
    }
    *setting = (Setting){property, value_read(w, class->properties.items[property].type)};
    return class->properties.items[property].name;
}

static const char *read_patch(const Replica *replica, const Node *node, Wire *w) {
    Patch patch = {0};
    wire_patch(w, &patch);
    ListPatch area = patch.area;
    const Setting *setting = find_setting(node, patch.property);
    if (w->failed || !setting || setting->value.type != TYPE_NUMBERS || !area.columns ||
        area.column + area.columns > area.stride ||
        ((uint64_t)area.row + area.rows) * area.stride > setting->value.numbers.count) {
        w->failed = true;
        return NULL;
    }
    float *corner = (float *)setting->value.numbers.items + area.row * area.stride + area.column;
    for (uint32_t row = 0; row < area.rows && !w->failed; row++)
        for (uint32_t column = 0; column < area.columns; column++) wire_float(w, &corner[row * area.stride + column]);
    return replica->classes.items[node->class].properties.items[patch.property].name;
}

static const char *read_attribute(Node *node, Wire *w) {
    const char *name = "";
    wire_text(w, &name, WORLD_MAX_NAME_BYTES);
    Value value = value_read(w, wire_get(w, UINT32_MAX));
    for (uint32_t i = 0; i < node->attributes.count; i++) {
        if (strcmp(node->attributes.items[i].name, name) != 0) continue;
        named_release(&node->attributes.items[i]);
        array_swap_remove(&node->attributes, i);
        break;
    }
    if (value.type != TYPE_NIL) array_push(&node->attributes, (Named){memory_copy_text(name), .value = value});
    w->failed |= node->attributes.count > MAX_ATTRIBUTES;
    return name;
}

static void clear_named(NamedList *list) {
    array_each(Named, named, list) named_release(named);
    array_free(list);
}

static void read_field(Replica *replica, Node *node, uint32_t kind, Wire *w) {
    if (kind >= FIELD_PROPERTY) {
        report(replica, TUMBLE_EVENT_PROPERTY, node, read_property(replica, node, kind - FIELD_PROPERTY, w));
    } else if (kind == FIELD_PATCH) {
        report(replica, TUMBLE_EVENT_PROPERTY, node, read_patch(replica, node, w));
    } else if (kind == FIELD_PARENT) {
        read_parent(replica, node, w);
        report(replica, TUMBLE_EVENT_PARENT, node, NULL);
    } else if (kind == FIELD_PLACE) {
        Place place = {0};
        wire_place(w, &place);
        if (!w->failed) track_place(replica, node, place);
        report(replica, TUMBLE_EVENT_PLACED, node, NULL);
    } else if (kind == FIELD_ATTRIBUTE) {
        array_push(&replica->event_names, memory_copy_text(read_attribute(node, w)));
        report(replica, TUMBLE_EVENT_ATTRIBUTE, node, array_last(&replica->event_names));
    } else if (kind == FIELD_NO_ATTRIBUTES) {
        clear_named(&node->attributes);
        report(replica, TUMBLE_EVENT_ATTRIBUTE, node, NULL);
    }
}

static void read_fields(Replica *replica, Node *node, Wire *w) {
    Wire field;
    for (uint32_t kind; wire_next_block(w, &kind, &field); w->failed |= field.failed)
        read_field(replica, node, kind, &field);
}

static void create(Replica *replica, Wire *w) {
    InstanceId id = NO_INSTANCE;
    wire_id(w, &id);
    uint32_t class = wire_get(w, UINT32_MAX), event_count = replica->events.count;
    w->failed |= class >= replica->classes.count || !id.generation || replica_at(replica, id.index);
    if (w->failed) return;
    Node *node = memory_new(1, sizeof *node);
    *node = (Node){id, class};
    while (replica->nodes.count <= id.index) array_push(&replica->nodes, NULL);
    replica->nodes.items[id.index] = node;
    replica->node_count++;
    read_fields(replica, node, w);
    InstanceId *root = &replica->roots[(replica->roots[0].generation != 0) + (replica->roots[1].generation != 0)];
    if (!node->parent && !root->generation) *root = id;
    replica->events.count = event_count;
    report(replica, TUMBLE_EVENT_ADDED, node, NULL);
}

void node_free(Node *node) {
    array_each(Setting, setting, &node->settings) value_release(setting->value);
    array_free(&node->settings);
    clear_named(&node->attributes);
    if (node->changes) clear_named(&node->changes->properties), clear_named(&node->changes->attributes);
    memory_free(node->changes);
    memory_free(node->track);
    memory_free(node);
}

static void remove_node(Replica *replica, Node *node) {
    report(replica, TUMBLE_EVENT_REMOVED, node, NULL);
    while (node->first_child) leave_parent(node->first_child);
    leave_parent(node);
    track_release(replica, node);
    if (replica_is_provisional(node->id))
        replica->provisionals.items[node->id.index - WORLD_MAX_INSTANCES] = NULL;
    else
        replica->nodes.items[node->id.index] = NULL, replica->node_count--;
    node_free(node);
}

/* The indices of `nodes` begin at `base`. */
static Node *first_from(Node *const *nodes, uint32_t count, uint32_t base, uint64_t index) {
    for (uint64_t i = index > base ? index - base : 0; i < count; i++)
        if (nodes[i]) return nodes[i];
    return NULL;
}

Node *replica_next(const Replica *replica, uint64_t index) {
    Node *node = first_from(replica->nodes.items, replica->nodes.count, 0, index);
    if (!node) node = first_from(replica->provisionals.items, replica->provisionals.count, WORLD_MAX_INSTANCES, index);
    return node ? node : first_from(replica->locals.items, replica->locals.count, REPLICA_FIRST_LOCAL, index);
}

InstanceId replica_take_provisional_id(Replica *replica) {
    uint32_t index = ids_take(&replica->provisional_ids);
    while (replica->provisionals.count <= index) array_push(&replica->provisionals, NULL);
    return (InstanceId){WORLD_MAX_INSTANCES + index, ids_generation(&replica->provisional_ids, index)};
}

void replica_release_provisional_id(Replica *replica, InstanceId id) {
    replica_remove_provisional(replica, id);
    ids_release(&replica->provisional_ids, id.index - WORLD_MAX_INSTANCES);
}

Node *replica_add_provisional(Replica *replica, InstanceId id, const char *class_name) {
    for (uint32_t class = 0; class < replica->classes.count; class ++) {
        if (strcmp(replica->classes.items[class].name, class_name) != 0) continue;
        Node *node = replica->provisionals.items[id.index - WORLD_MAX_INSTANCES] = memory_new(1, sizeof *node);
        *node = (Node){id, class, 1};
        report(replica, TUMBLE_EVENT_ADDED, node, NULL);
        return node;
    }
    return NULL;
}

void replica_remove_provisional(Replica *replica, InstanceId id) {
    Node *node = replica_node(replica, id);
    if (node) remove_node(replica, node);
}

void replica_write_provisional(Replica *replica, Node *node, Node *parent, Wire *fields) {
    for (const Node *above = parent; above; above = above->parent)
        if (above == node) parent = NULL;
    if (node->parent != parent) enter_parent(node, parent), report(replica, TUMBLE_EVENT_PARENT, node, NULL);
    read_fields(replica, node, fields);
}

void replica_apply(Replica *replica, uint32_t kind, Wire *record) {
    if (kind == RECORD_CLASS) read_class(replica, record);
    if (kind == RECORD_CREATE) create(replica, record);
    if (kind != RECORD_UPDATE && kind != RECORD_REMOVE) return;
    Node *node = replica_at(replica, wire_get(record, UINT32_MAX));
    if (!node || record->failed)
        record->failed = true;
    else if (kind == RECORD_UPDATE)
        read_fields(replica, node, record);
    else
        remove_node(replica, node);
}

void replica_clear_events(Replica *replica) {
    array_each(char *, name, &replica->event_names) memory_free(*name);
    replica->events.count = replica->event_names.count = 0;
}

void replica_free(Replica *replica) {
    replica_clear_events(replica);
    array_each(Node *, node, &replica->nodes)
        if (*node) node_free(*node);
    array_each(Node *, node, &replica->locals)
        if (*node) node_free(*node);
    array_free(&replica->locals);
    array_each(Node *, node, &replica->provisionals)
        if (*node) node_free(*node);
    array_free(&replica->provisionals);
    ids_free(&replica->provisional_ids);
    array_each(ReplicaClass, class, &replica->classes) {
        array_each(Named, property, &class->properties) named_release(property);
        array_free(&class->properties);
        memory_free(class->name);
    }
    array_free(&replica->classes);
    array_free(&replica->nodes);
    array_free(&replica->slots);
    array_free(&replica->events);
    array_free(&replica->event_names);
}
