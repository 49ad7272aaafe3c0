#include "client/provisional.h"

#include "client/core.h"
#include "world/assembly_state.h"

#include <string.h>

/* How far apart in time and space the two may be born. Late inputs shift the one, and corrections the other. */
enum { MERGE_TICKS = 15 };
#define MERGE_STUDS 10.0f

static InstanceId known_id(const Provisional *one) { return one->heir.generation ? one->heir : one->id; }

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
    while (colliders->keys.count <= made->id.index) array_push(&colliders->keys, 0);
    colliders->keys.items[made->id.index] = one->id.index;
    Part *part = world_part(colliders->world, made->id);
    if (!part) return true;
    one->birthplace = world_part_pose(colliders->world, part).position;
    one->speed = vec3_length(world_part_velocity(colliders->world, part).linear);
    part->mirrors_loose = !part->anchored;
    colliders->simulating = true;
    shown_add(&client->play.prediction->scene.shown, known_id(one), colliders->world, part, number - 1);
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

static Value shown_attribute(const Node *node, const char *name) {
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
        const Property *row = class_find_property(instance->class, property->name, NULL);
        if (!row || row->type != property->type) continue;
        Value value = known_value(client, all, world_get(world, instance, row));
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
        if (!value_equal(value, shown_attribute(node, attribute->name))) attribute_write(w, attribute->name, value);
    }
}

static void publish_one(TumbleClient *client, const Provisionals *all, const Provisional *one, Bytes *scratch) {
    Replica *replica = &client->replica;
    const World *world = client->play.colliders.world;
    const Instance *instance = one->heir.generation ? NULL : world_instance(world, one->local);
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

/* How unlike the two are; infinite if they cannot be one. */
static float mismatch(const TumbleClient *client, const Provisionals *all, const Provisional *one, const Node *node,
                      uint64_t tick) {
    const Replica *replica = &client->replica;
    const World *world = client->play.colliders.world;
    const Node *own = replica_node(replica, one->id);
    const Instance *instance = own ? world_instance(world, one->local) : NULL;
    const Value *name = replica_property(replica, node, "name");
    float ticks = fabsf((float)(int64_t)(tick - one->tick));
    if (!instance || own->class != node->class || ticks > MERGE_TICKS || !node->parent ||
        instance->parent == NO_INDEX || !name || !value_equal(*name, value_string(instance->name)) ||
        !instance_id_equal(provisional_known_id(client, all, world_at(world, instance->parent)->id), node->parent->id))
        return INFINITY;
    if (node->place.kind != PLACE_FIXED && node->place.kind != PLACE_BODY) return ticks;
    float studs = vec3_distance(node->place.pose.position, one->birthplace) / world_stud(world);
    return studs < MERGE_STUDS + one->speed / world_stud(world) * MERGE_TICKS * TICK_SECONDS ? ticks + studs : INFINITY;
}

void provisional_merge(TumbleClient *client, Provisionals *all, const TumbleEvent *added) {
    Replica *replica = &client->replica;
    const Node *node = replica_node(replica, instance_id_unpack(added->instance));
    if (!node || replica_is_provisional(node->id)) return;
    Provisional *best = NULL;
    float least = INFINITY;
    array_each(Provisional, one, all) {
        float unlike = mismatch(client, all, one, node, added->tick);
        if (unlike < least) best = one, least = unlike;
    }
    if (!best) return;
    best->heir = node->id;
    shown_rename(&client->play.prediction->scene.shown, best->id, node->id);
    array_push(&replica->events,
               (TumbleEvent){TUMBLE_EVENT_MERGED, instance_id_pack(best->id), added->tick, .other = added->instance});
    replica_remove_provisional(replica, best->id);
}
