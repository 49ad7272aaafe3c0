/* Lets rays meet the parts that the game has made or changed. */
#include "client/core.h"

#include "world/assembly.h"

#include <string.h>

static void destroy_collider(TumbleClient *client, Twin *twin) {
    Locals *locals = &client->locals;
    if (!twin->collider.generation) return;
    World *world = client->play.colliders.world;
    Instance *collider =
        world && locals->resets == client->play.colliders.resets ? world_instance(world, twin->collider) : NULL;
    if (collider) world_destroy(world, collider);
    map_remove(&locals->by_collider, twin->collider.index);
    twin->collider = NO_INSTANCE;
}

void twins_prune(TumbleClient *client) {
    Locals *locals = &client->locals;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < locals->twins.count; i++) {
        Twin twin = locals->twins.items[i];
        const Node *node = replica_node(&client->replica, twin.node);
        if (!node || !node->changes || node->changes->twin != i) {
            destroy_collider(client, &twin);
            continue;
        }
        if (twin.collider.generation) map_put(&locals->by_collider, twin.collider.index, kept);
        node->changes->twin = kept;
        locals->twins.items[kept++] = twin;
    }
    locals->twins.count = kept;
    locals->prune_at = 2 * kept;
}

/* Its mask keeps the predicted character from meeting it. */
static void make_collider(TumbleClient *client, Twin *twin, const Node *node) {
    Colliders *colliders = &client->play.colliders;
    World *world = colliders->world;
    const Instance *copy = colliders_local(colliders, node->id);
    Instance *made = node->id.index >= REPLICA_FIRST_LOCAL        ? world_new(world, &part_class, NULL)
                     : copy && class_is(copy->class, &part_class) ? world_clone(world, copy, NULL)
                                                                  : NULL;
    if (!made) return;
    array_each(const Named, named, &node->changes->properties) {
        const Property *row = class_find_property(made->class, named->name, NULL);
        if (row && strcmp(named->name, "anchored") != 0) world_set(world, made, row, named->value, NULL);
    }
    world_set_named(world, made, "anchored", value_bool(true), NULL);
    world_set_named(world, made, "collisionMask", value_integer(0), NULL);
    world_set_parent(world, made, world->workspace, NULL);
    twin->collider = made->id;
    map_put(&client->locals.by_collider, made->id.index, node->changes->twin);
}

void twins_sync(TumbleClient *client) {
    Locals *locals = &client->locals;
    Colliders *colliders = &client->play.colliders;
    bool reset = locals->resets != colliders->resets;
    if (!locals->stale && !reset && locals->posed_time == client->timeline.render_time) return;
    twins_prune(client);
    array_each(Twin, twin, &locals->twins)
        if (reset || replica_node(&client->replica, twin->node)->changes->reshaped) destroy_collider(client, twin);
    locals->resets = colliders->resets;
    array_each(Twin, twin, &locals->twins) {
        const Node *node = replica_node(&client->replica, twin->node);
        if (!twin->collider.generation) make_collider(client, twin, node);
        node->changes->reshaped = false;
        Part *part = world_part(colliders->world, twin->collider);
        TumblePose drawn;
        Pose pose;
        if (!part || !tumble_pose(client, instance_id_pack(node->id), &drawn)) continue;
        memcpy(&pose, &drawn, sizeof pose);
        colliders_put(colliders->world, &part->instance, pose);
    }
    world_flush(colliders->world);
    if (!colliders->scripted) world_collect(colliders->world);
    locals->stale = false;
    locals->posed_time = client->timeline.render_time;
}

InstanceId twins_original(const TumbleClient *client, InstanceId collider) {
    uint32_t twin = map_get(&client->locals.by_collider, collider.index);
    return twin == NO_INDEX ? colliders_original(&client->play.colliders, collider)
                            : client->locals.twins.items[twin].node;
}

bool twins_accept(void *context, const Instance *collider) {
    const TumbleClient *client = context;
    const Node *node = replica_node(&client->replica, twins_original(client, collider->id));
    InstanceId twin = node && node->changes ? client->locals.twins.items[node->changes->twin].collider : NO_INSTANCE;
    return !twin.generation || instance_id_equal(twin, collider->id);
}
