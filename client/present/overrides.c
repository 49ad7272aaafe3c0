#include "client/api/guard.h"

#include "world/classes/controls.h"

#include <string.h>

static Named *find_named(const NamedList *list, const char *name) {
    array_each(Named, named, list)
        if (strcmp(named->name, name) == 0) return named;
    return NULL;
}

const Value *overrides_value(const Node *node, bool attribute, const char *name) {
    if (!node->changes) return NULL;
    const Named *named = find_named(attribute ? &node->changes->attributes : &node->changes->properties, name);
    return named ? &named->value : NULL;
}

const Value *overrides_property(const Replica *replica, const Node *node, const char *name) {
    const Value *changed = overrides_value(node, false, name);
    return changed ? changed : replica_property(replica, node, name);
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

bool overrides_may_change(const TumbleClient *client, const Node *node) {
    if (!node) return false;
    const char *class = client->replica.classes.items[node->class].name;
    if (is_local(node) || strcmp(class, input_action_class.name) == 0 || strcmp(class, input_context_class.name) == 0)
        return true;
    for (; node; node = node->parent) {
        const Value *owner = replica_property(&client->replica, node, "ownerId");
        if (owner && owner->type == TYPE_INTEGER && owner->integer)
            return (uint64_t)owner->integer == client->play.own.user_id;
    }
    return false;
}

static Node *changeable(const TumbleClient *client, TumbleId instance) {
    Node *node = replica_node(&client->replica, instance_id_unpack(instance));
    return overrides_may_change(client, node) ? node : NULL;
}

void overrides_destroy_proxy(TumbleClient *client, RayProxy *proxy) {
    Overrides *overrides = &client->overrides;
    if (!proxy->collider.generation) return;
    world_destroy(overrides->world, world_instance(overrides->world, proxy->collider));
    map_remove(&overrides->by_collider, proxy->collider.index);
    proxy->collider = NO_INSTANCE;
}

void overrides_prune_proxies(TumbleClient *client) {
    Overrides *overrides = &client->overrides;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < overrides->proxies.count; i++) {
        RayProxy proxy = overrides->proxies.items[i];
        const Node *node = replica_node(&client->replica, proxy.node);
        if (!node || !node->changes || node->changes->proxy != i) {
            overrides_destroy_proxy(client, &proxy);
            continue;
        }
        if (proxy.collider.generation) map_put(&overrides->by_collider, proxy.collider.index, kept);
        node->changes->proxy = kept;
        overrides->proxies.items[kept++] = proxy;
    }
    overrides->proxies.count = kept;
    overrides->prune_at = 2 * kept;
}

static Changes *changes_of(TumbleClient *client, Node *node) {
    client->overrides.stale = true;
    if (node->changes) return node->changes;
    if (client->overrides.proxies.count > client->overrides.prune_at) overrides_prune_proxies(client);
    node->changes = memory_new(1, sizeof(Changes));
    node->changes->reshaped = true;
    array_push(&client->overrides.proxies, (RayProxy){node->id});
    node->changes->proxy = client->overrides.proxies.count - 1;
    return node->changes;
}

static void drop_moved_poses(TumbleClient *client) {
    array_each(const RayProxy, proxy, &client->overrides.proxies) {
        const Node *node = replica_node(&client->replica, proxy->node);
        Pose served;
        if (!node || is_local(node) || !node->changes || !node->changes->posed ||
            !track_pose(&client->replica, node, UINT32_MAX, &served) || pose_equal(served, node->changes->served))
            continue;
        node->changes->posed = false;
        client->overrides.stale = true;
    }
}

static void drop_disowned(TumbleClient *client) {
    array_each(const RayProxy, proxy, &client->overrides.proxies) {
        const Node *node = replica_node(&client->replica, proxy->node);
        if (!node || !node->changes || overrides_may_change(client, node)) continue;
        forget(&node->changes->properties, NULL);
        forget(&node->changes->attributes, NULL);
        node->changes->posed = false;
        node->changes->reshaped = true;
    }
}

void overrides_notice(TumbleClient *client, const TumbleEvent *event) {
    if (!client->overrides.proxies.count) return;
    if (event->kind == TUMBLE_EVENT_SNAPSHOT) drop_moved_poses(client);
    if (event->kind == TUMBLE_EVENT_MESH) client->overrides.resets--; /* a proxy may have been waiting for it */
    client->overrides.stale = true;
    const Node *node = replica_node(&client->replica, instance_id_unpack(event->instance));
    Changes *changes = node && event->kind <= TUMBLE_EVENT_PLACED ? node->changes : NULL;
    if (event->kind == TUMBLE_EVENT_PARENT ||
        (event->kind == TUMBLE_EVENT_PROPERTY && strcmp(event->name, "ownerId") == 0))
        drop_disowned(client);
    if (!changes) return;
    changes->reshaped |= event->kind != TUMBLE_EVENT_ATTRIBUTE;
    if (event->other) return; /* it tells of this very change */
    if (event->kind == TUMBLE_EVENT_PROPERTY) forget(&changes->properties, event->name);
    if (event->kind == TUMBLE_EVENT_ATTRIBUTE) forget(&changes->attributes, event->name);
    if (event->kind == TUMBLE_EVENT_PLACED) changes->posed = false;
}

bool overrides_set_pose(TumbleClient *client, TumbleId instance, Pose pose) {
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
    RemoteValue item = value_import(from);
    *to = from->type == TUMBLE_QUATERNION
              ? value_quat((Quat){from->floats[0], from->floats[1], from->floats[2], from->floats[3]})
              : item.value;
    if (from->type == TUMBLE_REFERENCE) *to = value_reference(instance_id_unpack(from->instance));
    return item.shape == REMOTE_PLAIN && (int32_t)to->type == from->type && value_is_finite(*to);
}

/* As the server would check and clamp it, if this release knows the property. */
static bool fits_property(const Replica *replica, const Node *node, const char *name, Value *value) {
    const Value *present = replica_property(replica, node, name);
    if (!present || value->type == TYPE_REFERENCE || value->type == TYPE_NIL) return false;
    const Class *class = class_find(replica->classes.items[node->class].name, NULL);
    const Property *property = class ? class_find_property(class, name, NULL) : NULL;
    if (!property) return present->type == value->type;
    const Node *workspace = replica_node(replica, replica->roots[0]);
    const Value *units = workspace ? replica_property(replica, workspace, "units") : NULL;
    World rules = {.def.metric = units && units->type == TYPE_STRING && strcmp(units->string, "meters") == 0};
    return !(property->flags & PROPERTY_READ_ONLY) && world_check_value(&rules, property, value, NULL);
}

bool overrides_set(TumbleClient *client, TumbleId instance, bool attribute, const char *name, Value value) {
    Node *node = changeable(client, instance);
    if (!node ||
        !(attribute ? world_check_attribute(name, value, NULL) : fits_property(&client->replica, node, name, &value)))
        return false;
    Changes *changes = changes_of(client, node);
    if (attribute && changes->attributes.count == WORLD_MAX_ATTRIBUTES && !find_named(&changes->attributes, name))
        return false;
    keep(attribute ? &changes->attributes : &changes->properties, name, value);
    changes->reshaped |= !attribute;
    return true;
}

int32_t tumble_set_property(TumbleClient *client, TumbleId instance, const char *name, const TumbleValue *given) {
    GUARD(client, tumble_set_property(client, instance, name, given));
    Value value;
    return name && import_value(given, &value) && overrides_set(client, instance, false, name, value);
}

int32_t tumble_set_attribute(TumbleClient *client, TumbleId instance, const char *name, const TumbleValue *given) {
    GUARD(client, tumble_set_attribute(client, instance, name, given));
    Value value;
    return name && import_value(given, &value) && overrides_set(client, instance, true, name, value);
}

TumbleId tumble_add_part(TumbleClient *client) {
    GUARD(client, tumble_add_part(client));
    Replica *replica = &client->replica;
    uint32_t class = 0;
    while (class < replica->classes.count && strcmp(replica->classes.items[class].name, part_class.name) != 0) class ++;
    if (class == replica->classes.count || client->overrides.part_count == LOCAL_MAX_PARTS) return 0;
    uint32_t index = ids_take(&client->overrides.ids);
    Node *node = memory_new(1, sizeof *node);
    *node = (Node){{REPLICA_FIRST_LOCAL + index, ids_generation(&client->overrides.ids, index)},
                   class,
                   .place = {PLACE_FIXED, POSE_IDENTITY}};
    if (index == replica->locals.count) array_push(&replica->locals, NULL);
    replica->locals.items[index] = node;
    client->overrides.part_count++;
    overrides_set_pose(client, instance_id_pack(node->id), POSE_IDENTITY);
    keep(&changes_of(client, node)->properties, "name", value_string(part_class.name));
    return instance_id_pack(node->id);
}

int32_t tumble_remove_part(TumbleClient *client, TumbleId part) {
    GUARD(client, tumble_remove_part(client, part));
    Node *node = changeable(client, part);
    if (!node || !is_local(node)) return 0;
    uint32_t index = node->id.index - REPLICA_FIRST_LOCAL;
    client->replica.locals.items[index] = NULL;
    ids_release(&client->overrides.ids, index);
    client->overrides.part_count--;
    client->overrides.stale = true;
    node_free(node);
    return 1;
}

void overrides_free(Overrides *overrides) {
    world_free(overrides->world);
    ids_free(&overrides->ids);
    array_free(&overrides->proxies);
    map_free(&overrides->by_collider);
}
