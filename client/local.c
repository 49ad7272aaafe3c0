#include "client/core.h"

#include <string.h>

static Named *find_named(const NamedList *list, const char *name) {
    array_each(Named, named, list)
        if (strcmp(named->name, name) == 0) return named;
    return NULL;
}

const Value *local_value(const Node *node, bool attribute, const char *name) {
    if (!node->changes) return NULL;
    const Named *named = find_named(attribute ? &node->changes->attributes : &node->changes->properties, name);
    return named ? &named->value : NULL;
}

/* A NULL name stands for all. */
static void forget(NamedList *list, const char *name) {
    for (uint32_t i = list->count; i--;) {
        if (name && strcmp(list->items[i].name, name) != 0) continue;
        named_release(&list->items[i]);
        array_swap_remove(list, i);
    }
}

/* Both may be borrowed from what they replace. */
static void keep(NamedList *list, const char *name, Value value) {
    if (value.type == TYPE_STRING) value.string = memory_copy_text(value.string);
    Named named = {memory_copy_text(name), .value = value};
    forget(list, named.name);
    array_push(list, named);
}

static bool is_local(const Node *node) { return node->id.index >= REPLICA_FIRST_LOCAL; }

static bool may_change(const TumbleClient *client, const Node *node) {
    const Value *owner = node ? replica_property(&client->replica, node, "ownerId") : NULL;
    uint64_t own = client->play.own.user_id;
    return node && (is_local(node) || (own && owner && owner->type == TYPE_INTEGER && (uint64_t)owner->integer == own));
}

static Node *changeable(const TumbleClient *client, TumbleId instance) {
    Node *node = replica_node(&client->replica, instance_id_unpack(instance));
    return may_change(client, node) ? node : NULL;
}

static Changes *changes_of(TumbleClient *client, Node *node) {
    client->locals.stale = true;
    if (node->changes) return node->changes;
    if (client->locals.twins.count > client->locals.prune_at) twins_prune(client);
    node->changes = memory_new(1, sizeof(Changes));
    node->changes->reshaped = true;
    array_push(&client->locals.twins, (Twin){node->id});
    node->changes->twin = client->locals.twins.count - 1;
    return node->changes;
}

static void drop_moved_poses(TumbleClient *client) {
    array_each(const Twin, twin, &client->locals.twins) {
        const Node *node = replica_node(&client->replica, twin->node);
        Pose served;
        if (!node || is_local(node) || !node->changes || !node->changes->posed ||
            !track_pose(&client->replica, node, UINT32_MAX, &served) || pose_equal(served, node->changes->served))
            continue;
        node->changes->posed = false;
        client->locals.stale = true;
    }
}

void local_notice(TumbleClient *client, const TumbleEvent *event) {
    if (!client->locals.twins.count) return;
    if (event->kind == TUMBLE_EVENT_SNAPSHOT) drop_moved_poses(client);
    client->locals.stale = true;
    const Node *node = replica_node(&client->replica, instance_id_unpack(event->instance));
    Changes *changes = node && event->kind <= TUMBLE_EVENT_PLACED ? node->changes : NULL;
    if (!changes) return;
    bool lost = !may_change(client, node);
    changes->reshaped |= event->kind != TUMBLE_EVENT_ATTRIBUTE;
    if (lost || event->kind == TUMBLE_EVENT_PROPERTY) forget(&changes->properties, lost ? NULL : event->name);
    if (lost || event->kind == TUMBLE_EVENT_ATTRIBUTE) forget(&changes->attributes, lost ? NULL : event->name);
    if (lost || event->kind == TUMBLE_EVENT_PLACED) changes->posed = false;
}

bool local_set_pose(TumbleClient *client, TumbleId instance, Pose pose) {
    Node *node = changeable(client, instance);
    Pose served;
    if (!node || !track_pose(&client->replica, node, UINT32_MAX, &served)) return false;
    Changes *changes = changes_of(client, node);
    changes->posed = true;
    changes->pose = pose;
    changes->served = served;
    return true;
}

static bool import_value(const TumbleValue *from, Value *to) {
    RemoteValue item = core_import_value(from);
    *to = from->type == TUMBLE_QUATERNION
              ? value_quat((Quat){from->floats[0], from->floats[1], from->floats[2], from->floats[3]})
              : item.value;
    if (from->type == TUMBLE_REFERENCE) *to = value_reference(instance_id_unpack(from->instance));
    return item.shape == REMOTE_PLAIN && (int32_t)to->type == from->type && value_is_finite(*to);
}

/* As the server would check and clamp it, if this release knows the row. */
static bool fits_row(const Replica *replica, const Node *node, const char *name, Value *value) {
    const Value *present = replica_property(replica, node, name);
    if (!present || value->type == TYPE_REFERENCE || value->type == TYPE_NIL) return false;
    const Class *class = class_find(replica->classes.items[node->class].name, NULL);
    const Property *row = class ? class_find_property(class, name, NULL) : NULL;
    if (!row) return present->type == value->type;
    const Node *workspace = replica_node(replica, replica->roots[0]);
    const Value *units = workspace ? replica_property(replica, workspace, "units") : NULL;
    World rules = {.def.metric = units && units->type == TYPE_STRING && strcmp(units->string, "meters") == 0};
    return !(row->flags & PROPERTY_READ_ONLY) && world_check_value(&rules, row, value, NULL);
}

int32_t tumble_set_property(TumbleClient *client, TumbleId instance, const char *name, const TumbleValue *given) {
    Node *node = changeable(client, instance);
    Value value;
    if (!node || !name || !import_value(given, &value) || !fits_row(&client->replica, node, name, &value)) return 0;
    Changes *changes = changes_of(client, node);
    keep(&changes->properties, name, value);
    changes->reshaped = true;
    return 1;
}

int32_t tumble_set_attribute(TumbleClient *client, TumbleId instance, const char *name, const TumbleValue *given) {
    Node *node = changeable(client, instance);
    Value value;
    if (!node || !name || !import_value(given, &value) || !world_check_attribute(name, value, NULL)) return 0;
    NamedList *attributes = &changes_of(client, node)->attributes;
    if (attributes->count == WORLD_MAX_ATTRIBUTES && !find_named(attributes, name)) return 0;
    keep(attributes, name, value);
    return 1;
}

TumbleId tumble_add_part(TumbleClient *client) {
    Replica *replica = &client->replica;
    uint32_t class = 0;
    while (class < replica->classes.count && strcmp(replica->classes.items[class].name, part_class.name) != 0) class ++;
    if (class == replica->classes.count || client->locals.part_count == LOCAL_MAX_PARTS) return 0;
    uint32_t index = ids_take(&client->locals.ids);
    Node *node = memory_new(1, sizeof *node);
    *node = (Node){{REPLICA_FIRST_LOCAL + index, ids_generation(&client->locals.ids, index)},
                   class,
                   .place = {PLACE_FIXED, POSE_IDENTITY}};
    if (index == replica->locals.count) array_push(&replica->locals, NULL);
    replica->locals.items[index] = node;
    client->locals.part_count++;
    local_set_pose(client, instance_id_pack(node->id), POSE_IDENTITY);
    keep(&changes_of(client, node)->properties, "name", value_string(part_class.name));
    return instance_id_pack(node->id);
}

int32_t tumble_remove_part(TumbleClient *client, TumbleId part) {
    Node *node = changeable(client, part);
    if (!node || !is_local(node)) return 0;
    uint32_t index = node->id.index - REPLICA_FIRST_LOCAL;
    client->replica.locals.items[index] = NULL;
    ids_release(&client->locals.ids, index);
    client->locals.part_count--;
    client->locals.stale = true;
    node_free(node);
    return 1;
}

void local_free(Locals *locals) {
    ids_free(&locals->ids);
    array_free(&locals->twins);
    map_free(&locals->by_collider);
}
