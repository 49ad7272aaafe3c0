#include "client/predict/provisional.h"

#include "client/client.h"
#include "world/assembly_state.h"
#include "world/audience.h"

#include <string.h>

enum { MERGE_TICKS = 15 }; /* by which late or dropped inputs may shift the tick that an instance is made in */

static InstanceId known_id(const Provisional *one) { return one->successor.generation ? one->successor : one->id; }

InstanceId provisional_known_id(const TumbleClient *client, const Provisionals *all, InstanceId local) {
    array_each(const Provisional, one, all)
        if (local.generation && instance_id_equal(one->local, local)) return known_id(one);
    return colliders_original(&client->play.colliders, local);
}

bool provisional_add(TumbleClient *client, Provisionals *all, const Instance *made, uint64_t number, uint32_t ordinal) {
    Colliders *colliders = &client->play.colliders;
    Provisional *one = NULL;
    array_each(Provisional, each, all)
        if (each->number == number && each->ordinal == ordinal && each->class == made->class) one = each;
    if (!one && all->count == PROVISIONAL_MAX) return false;
    if (!one) {
        InstanceId id = replica_take_provisional_id(&client->replica);
        array_push(all, (Provisional){id, .class = made->class, number, .ordinal = ordinal});
        one = &array_last(all);
    }
    one->local = made->id;
    one->tick = colliders->world->tick;
    one->key = world_prediction_key(made);
    while (colliders->keys.count <= made->id.index) array_push(&colliders->keys, 0);
    colliders->keys.items[made->id.index] = one->id.index;
    Part *part = world_part(colliders->world, made->id);
    if (!part) return true;
    part->mirrors_loose = !part->anchored;
    colliders->simulating = true;
    smoothing_add(&client->play.prediction->scene.smoothing, known_id(one), colliders->world, part, number - 1);
    return true;
}

void provisional_roll_back(TumbleClient *client, Provisionals *all) {
    World *world = client->play.colliders.world;
    array_each(Provisional, one, all) {
        Instance *instance = world_instance(world, one->local);
        if (instance) world_destroy(world, instance);
        one->local = NO_INSTANCE;
    }
}

static Value known_value(const TumbleClient *client, const Provisionals *all, Value value) {
    if (value.type != TYPE_REFERENCE) return value;
    InstanceId id = provisional_known_id(client, all, value.reference);
    return id.generation ? value_reference(id) : VALUE_NIL;
}

static Value node_attribute(const Node *node, const char *name) {
    array_each(const Named, attribute, &node->attributes)
        if (strcmp(attribute->name, name) == 0) return attribute->value;
    return VALUE_NIL;
}

/* As the server would tell of what differs. */
static void write_fields(Wire *w, const TumbleClient *client, const Provisionals *all, const Node *node,
                         const Instance *instance) {
    const World *world = client->play.colliders.world;
    const ReplicaClass *class = &client->replica.classes.items[node->class];
    for (uint32_t i = 0; i < class->properties.count; i++) {
        const Named *property = &class->properties.items[i];
        const Property *declared = class_find_property(instance->class, property->name, NULL);
        if (!declared || declared->type != property->type) continue;
        Value value = known_value(client, all, world_get(world, instance, declared));
        if (value_equal(value, *replica_property(&client->replica, node, property->name))) continue;
        uint32_t field = wire_open_block(w, FIELD_PROPERTY + i);
        value_write(w, value);
        wire_close_block(w, field);
    }
    array_each(const Named, attribute, &node->attributes)
        if (world_get_attribute(instance, attribute->name).type == TYPE_NIL)
            attribute_write(w, attribute->name, VALUE_NIL);
    for (uint32_t i = 0; instance->attributes && i < instance->attributes->count; i++) {
        const Attribute *attribute = &instance->attributes->items[i];
        Value value = known_value(client, all, attribute->value);
        if (!value_equal(value, node_attribute(node, attribute->name))) attribute_write(w, attribute->name, value);
    }
}

static void publish_one(TumbleClient *client, const Provisionals *all, const Provisional *one, Bytes *scratch) {
    Replica *replica = &client->replica;
    const World *world = client->play.colliders.world;
    const Instance *instance = one->successor.generation ? NULL : world_instance(world, one->local);
    const Instance *above = instance && instance->active ? world_at(world, instance->parent) : NULL;
    Node *parent = above ? replica_node(replica, provisional_known_id(client, all, above->id)) : NULL;
    if (!parent) {
        replica_remove_provisional(replica, one->id);
        return;
    }
    Node *node = replica_node(replica, one->id);
    bool added = !node;
    if (added) node = replica_add_provisional(replica, one->id, instance->class->name);
    if (!node) return;
    uint32_t event_count = replica->events.count;
    scratch->count = 0;
    Wire writer = wire_writer(scratch);
    write_fields(&writer, client, all, node, instance);
    Wire reader = wire_reader(scratch->items, scratch->count);
    replica_write_provisional(replica, node, parent, &reader);
    node->ordinal = instance->ordinal;
    if (class_is(instance->class, &part_class))
        node->place = (Place){PLACE_FIXED, world_part_pose(world, (const Part *)instance)};
    if (added) replica->events.count = event_count;
}

void provisional_publish(TumbleClient *client, Provisionals *all) {
    Bytes scratch = {0};
    uint32_t kept = 0;
    array_each(const Provisional, one, all) {
        if (one->local.generation)
            all->items[kept++] = *one;
        else
            replica_release_provisional_id(&client->replica, one->id);
    }
    all->count = kept;
    array_each(const Provisional, one, all) publish_one(client, all, one, &scratch);
    array_free(&scratch);
}

/* Of those with the server's key, the one that was made nearest in time; of two such, the earlier, since inputs are
 * more often late than dropped. One that the server made before the last rollback's state is none of them. */
static Provisional *find_match(const TumbleClient *client, const Provisionals *all, uint64_t key) {
    Provisional *best = NULL;
    int least = 2 * MERGE_TICKS + 2;
    array_each(Provisional, one, all) {
        if (one->key >> PREDICTION_KEY_TICK_BITS != key >> PREDICTION_KEY_TICK_BITS) continue;
        int late = (int16_t)(key - one->key), distance = 2 * abs(late) + (late < 0);
        if (distance < least && replica_node(&client->replica, one->id) &&
            (int64_t)one->tick + late >= (int64_t)client->play.prediction->scene.loaded_tick)
            best = one, least = distance;
    }
    return best;
}

void provisional_merge(TumbleClient *client, Provisionals *all, const TumbleEvent *added) {
    Replica *replica = &client->replica;
    const Node *node = replica_node(replica, instance_id_unpack(added->instance));
    if (!all->count || !node || replica_is_provisional(node->id)) return;
    const Value *key = replica_property(replica, node, "predictionKey");
    Provisional *best =
        key && key->type == TYPE_INTEGER && key->integer ? find_match(client, all, (uint64_t)key->integer) : NULL;
    if (!best) return;
    best->successor = node->id;
    smoothing_rename(&client->play.prediction->scene.smoothing, best->id, node->id);
    array_push(&replica->events,
               (TumbleEvent){TUMBLE_EVENT_MERGED, instance_id_pack(best->id), added->tick, .other = added->instance});
    replica_remove_provisional(replica, best->id);
}
