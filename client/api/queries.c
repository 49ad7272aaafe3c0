/* The public functions that read a client. */
#include "client/api/guard.h"

#include <stdio.h>
#include <string.h>

_Static_assert((int)TUMBLE_STRINGS == (int)TYPE_STRINGS, "the header repeats the numbers of the types");

int32_t tumble_state(const TumbleClient *client) { return client->state; }
int32_t tumble_close_reason(const TumbleClient *client) { return client->close_reason; }
const char *tumble_close_text(const TumbleClient *client) { return client->close_text; }

int32_t tumble_destination(const TumbleClient *client, TumbleDestination *destination) {
    TumbleDestination full = {.address = client->next_address, client->next_web_address, client->next_token};
    if (client->next_address) sized_write(destination, &full, sizeof full);
    return client->next_address != NULL;
}

void tumble_set_focus(TumbleClient *client, float x, float y, float z) {
    GUARD_VOID(client, tumble_set_focus(client, x, y, z));
    client->focus = vec3(x, y, z);
    client->has_focus = vec3_is_finite(client->focus);
}

double tumble_stat(const TumbleClient *client, int32_t stat) {
    switch (stat) {
    case TUMBLE_STAT_BYTES_RECEIVED: return (double)client->bytes_received;
    case TUMBLE_STAT_BYTES_SENT: return (double)client->bytes_sent;
    case TUMBLE_STAT_SNAPSHOTS: return (double)client->snapshot_count;
    case TUMBLE_STAT_PACKETS_MISSED: return fmax(0, (double)client->ack.sequence - (double)client->packet_count);
    case TUMBLE_STAT_PACKETS: return (double)client->packet_count;
    case TUMBLE_STAT_ROUND_TRIP: return client->round_trip;
    case TUMBLE_STAT_SILENCE: return client->silence;
    case TUMBLE_STAT_BUFFER: return client->timeline.buffer;
    case TUMBLE_STAT_JOIN_PROGRESS: return client->join_progress;
    case TUMBLE_STAT_CHECKS: return (double)client->check_count;
    case TUMBLE_STAT_CHECKS_FAILED: return (double)client->failed_checks;
    case TUMBLE_STAT_CORRECTIONS:
        return client->play.prediction ? (double)client->play.prediction->corrections.count : 0;
    case TUMBLE_STAT_LARGEST_CORRECTION:
        return client->play.prediction ? client->play.prediction->corrections.largest : 0;
    case TUMBLE_STAT_INPUT_DELAY: return client->play.input_delay;
    case TUMBLE_STAT_INSTANCES: return client->replica.node_count;
    default: return 0;
    }
}

int32_t tumble_correction(const TumbleClient *client, uint32_t age, TumbleCorrection *correction) {
    const Corrections *all = client->play.prediction ? &client->play.prediction->corrections : NULL;
    if (!all || age >= all->count || age >= CORRECTIONS_KEPT) return 0;
    const Correction *own = &all->recent[(all->count - 1 - age) % CORRECTIONS_KEPT];
    TumbleCorrection full = {.distance = own->distance,
                             own->tick,
                             instance_id_pack(own->instance),
                             own->cause,
                             instance_id_pack(own->other),
                             {own->position.x, own->position.y, own->position.z}};
    sized_write(correction, &full, sizeof full);
    return 1;
}

uint64_t tumble_tick(const TumbleClient *client) { return client->tick; }
uint32_t tumble_ticks_per_second(const TumbleClient *client) { return client->ticks_per_second; }
double tumble_render_time(const TumbleClient *client) { return client->timeline.render_time; }

double tumble_server_time(const TumbleClient *client) {
    return client->snapshot_count ? client->timeline.now + client->timeline.lead + client->round_trip / 2 : 0;
}

static const Node *node_of(const TumbleClient *client, TumbleId id) {
    return replica_node(&client->replica, instance_id_unpack(id));
}

static TumbleId id_of(const Node *node) { return node ? instance_id_pack(node->id) : 0; }

TumbleId tumble_workspace(const TumbleClient *client) { return instance_id_pack(client->replica.roots[0]); }
TumbleId tumble_storage(const TumbleClient *client) { return instance_id_pack(client->replica.roots[1]); }

TumbleId tumble_players(const TumbleClient *client) { return instance_id_pack(client->replica.roots[2]); }

TumbleId tumble_player(const TumbleClient *client) {
    const Node *players = client->play.own.tick ? node_of(client, tumble_players(client)) : NULL;
    for (const Node *child = players ? players->first_child : NULL; child; child = child->next_sibling)
        if (replica_is_player(&client->replica, child, client->play.own.user_id)) return id_of(child);
    return 0;
}

TumbleId tumble_next(const TumbleClient *client, TumbleId previous) {
    return id_of(replica_next(&client->replica, previous ? instance_id_unpack(previous).index + UINT64_C(1) : 0));
}

TumbleId tumble_parent(const TumbleClient *client, TumbleId instance) {
    const Node *node = node_of(client, instance);
    return node ? id_of(node->parent) : 0;
}

TumbleId tumble_first_child(const TumbleClient *client, TumbleId instance) {
    const Node *node = node_of(client, instance);
    return node ? id_of(node->first_child) : 0;
}

TumbleId tumble_next_sibling(const TumbleClient *client, TumbleId instance) {
    const Node *node = node_of(client, instance);
    return node ? id_of(node->next_sibling) : 0;
}

static const Value *property_of(const TumbleClient *client, const Node *node, const char *name) {
    const Value *changed = overrides_value(node, false, name);
    return changed ? changed : replica_property(&client->replica, node, name);
}

static const char *name_of(const TumbleClient *client, const Node *node) {
    const Value *name = property_of(client, node, "name");
    return name && name->type == TYPE_STRING ? name->string : "";
}

const char *tumble_name(const TumbleClient *client, TumbleId instance) {
    const Node *node = node_of(client, instance);
    return node ? name_of(client, node) : NULL;
}

/* Without an ordinal, the first of the namesakes. */
static const Node *find_child(const TumbleClient *client, const Node *parent, const char *name, size_t length,
                              unsigned long ordinal) {
    const Node *found = NULL;
    for (const Node *child = parent->first_child; child; child = child->next_sibling) {
        const char *own = name_of(client, child);
        if (strncmp(own, name, length) != 0 || own[length]) continue;
        if (ordinal ? child->ordinal == ordinal : !found || child->ordinal < found->ordinal) found = child;
    }
    return found;
}

TumbleId tumble_find(const TumbleClient *client, TumbleId top, const char *path) {
    for (const Node *node = node_of(client, top); node && path; path++) {
        size_t length = strcspn(path, "/#");
        char *end = (char *)path + length;
        unsigned long ordinal = *end == '#' ? strtoul(end + 1, &end, 10) : 0;
        node = find_child(client, node, path, length, ordinal);
        path = end;
        if (*path != '/') return *path ? 0 : id_of(node);
    }
    return 0;
}

static uint32_t append_path(const TumbleClient *client, const Node *node, char *path, uint32_t size, uint32_t depth) {
    bool nested = node->parent && id_of(node->parent) != tumble_workspace(client) && depth < WORLD_MAX_DEPTH;
    uint32_t length = nested ? append_path(client, node->parent, path, size, depth + 1) : 0;
    char ordinal[12] = "";
    if (node->ordinal > 1) snprintf(ordinal, sizeof ordinal, "#%u", (unsigned)node->ordinal);
    return length + (uint32_t)snprintf(length < size ? path + length : NULL, length < size ? size - length : 0,
                                       "%s%s%s", nested ? "/" : "", name_of(client, node), ordinal);
}

uint32_t tumble_path(const TumbleClient *client, TumbleId instance, char *path, uint32_t size) {
    const Node *node = node_of(client, instance);
    if (size) path[0] = 0;
    return node ? append_path(client, node, path, size, 1) : 0;
}

const char *tumble_class(const TumbleClient *client, TumbleId instance) {
    const Node *node = node_of(client, instance);
    return node ? client->replica.classes.items[node->class].name : NULL;
}

int32_t tumble_is_a(const TumbleClient *client, TumbleId instance, const char *class_name) {
    const Node *node = node_of(client, instance);
    const ReplicaClass *classes = client->replica.classes.items;
    for (uint32_t class = node && class_name ? node->class : NO_INDEX; class != NO_INDEX; class = classes[class].base)
        if (strcmp(classes[class].name, class_name) == 0) return 1;
    return 0;
}

int32_t tumble_property(const TumbleClient *client, TumbleId instance, const char *name, TumbleValue *value) {
    const Node *node = node_of(client, instance);
    return value_export(&client->replica, node && name ? property_of(client, node, name) : NULL, value);
}

int32_t tumble_attribute(const TumbleClient *client, TumbleId instance, const char *name, TumbleValue *value) {
    const Node *node = node_of(client, instance);
    const Value *changed = node && name ? overrides_value(node, true, name) : NULL;
    if (changed) return value_export(&client->replica, changed, value);
    Value predicted;
    if (node && name && client->play.prediction && modules_attribute(client, node->id, name, &predicted))
        return value_export(&client->replica, &predicted, value);
    for (uint32_t i = 0; node && name && i < node->attributes.count; i++)
        if (strcmp(node->attributes.items[i].name, name) == 0)
            return value_export(&client->replica, &node->attributes.items[i].value, value);
    return value_export(&client->replica, NULL, value);
}

const char *tumble_property_name(const TumbleClient *client, TumbleId instance, uint32_t index) {
    const Node *node = node_of(client, instance);
    const ReplicaClass *class = node ? &client->replica.classes.items[node->class] : NULL;
    return class && index < class->properties.count ? class->properties.items[index].name : NULL;
}

const char *tumble_attribute_name(const TumbleClient *client, TumbleId instance, uint32_t index) {
    const Node *node = node_of(client, instance);
    if (!node) return NULL;
    array_each(const Named, named, &node->attributes)
        if (!overrides_value(node, true, named->name) && !index--) return named->name;
    if (!node->changes) return NULL;
    array_each(const Named, named, &node->changes->attributes)
        if (named->value.type != TYPE_NIL && !index--) return named->name;
    return NULL;
}

const char *tumble_script_error(const TumbleClient *client) {
    return client->play.prediction ? (const char *)client->play.prediction->scene.script_error.items : NULL;
}
