/* tumble_raycast. A part that the game has made or changed is met as its proxy. Those are in a world of their own, so
 * that nothing that is predicted can see or touch them. */
#include "client/client.h"

#include "world/assembly.h"
#include "world/query.h"

#include <string.h>

/* `original` is NULL for a part that the game made. */
static void make_collider(Overrides *overrides, RayProxy *proxy, const Node *node, const World *from,
                          const Instance *original) {
    World *world = overrides->world;
    Instance *made = world_new(world, original ? original->class : &part_class, NULL);
    if (!made) return;
    for (uint32_t i = 0; original && i < class_property_count(made->class); i++) {
        const Property *property = class_property(made->class, i);
        if ((property->flags & PROPERTY_REPLICATED) && property->type != TYPE_REFERENCE &&
            property_is_stored(property, original))
            world_set(world, made, property, world_get(from, original, property), NULL);
    }
    array_each(const Named, named, &node->changes->properties) {
        const Property *property = class_find_property(made->class, named->name, NULL);
        if (property && strcmp(named->name, "anchored") != 0) world_set(world, made, property, named->value, NULL);
    }
    world_set_named(world, made, "anchored", value_bool(true), NULL);
    world_set_parent(world, made, world->workspace, NULL);
    proxy->collider = made->id;
    map_put(&overrides->by_collider, made->id.index, node->changes->proxy);
}

static void sync_proxies(TumbleClient *client) {
    Overrides *overrides = &client->overrides;
    Colliders *colliders = &client->play.colliders;
    bool reset = overrides->resets != colliders->resets;
    if (!overrides->proxies.count ||
        (!overrides->stale && !reset && overrides->posed_time == client->timeline.render_time))
        return;
    overrides_prune_proxies(client);
    if (reset) {
        array_each(RayProxy, proxy, &overrides->proxies) overrides_destroy_proxy(client, proxy);
        world_free(overrides->world);
    }
    if (reset || !overrides->world) overrides->world = colliders_create_world(colliders, colliders->world->def);
    overrides->resets = colliders->resets;
    array_each(RayProxy, proxy, &overrides->proxies) {
        const Node *node = replica_node(&client->replica, proxy->node);
        const Instance *original = colliders_local(colliders, node->id);
        bool is_hit = node->id.index >= REPLICA_FIRST_LOCAL ||
                      (original && original->active && class_is(original->class, &part_class));
        if (node->changes->reshaped || !is_hit) overrides_destroy_proxy(client, proxy);
        if (is_hit && !proxy->collider.generation) make_collider(overrides, proxy, node, colliders->world, original);
        node->changes->reshaped = false;
        Part *part = world_part(overrides->world, proxy->collider);
        TumblePose drawn;
        Pose pose;
        if (!part || !tumble_pose(client, instance_id_pack(node->id), &drawn)) continue;
        memcpy(&pose, &drawn, sizeof pose);
        colliders_put(overrides->world, &part->instance, pose);
    }
    world_flush(overrides->world);
    world_collect(overrides->world);
    overrides->stale = false;
    overrides->posed_time = client->timeline.render_time;
}

static InstanceId node_of_proxy(const TumbleClient *client, InstanceId collider) {
    return client->overrides.proxies.items[map_get(&client->overrides.by_collider, collider.index)].node;
}

static bool has_no_proxy(void *context, const Instance *collider) {
    const TumbleClient *client = context;
    const Node *node = replica_node(&client->replica, colliders_original(&client->play.colliders, collider->id));
    return !node || !node->changes || !client->overrides.proxies.items[node->changes->proxy].collider.generation;
}

int32_t tumble_raycast(TumbleClient *client, const float origin[3], const float direction[3], TumbleHit *hit) {
    Colliders *colliders = &client->play.colliders;
    if (!colliders_sync(colliders, &client->replica)) return 0;
    colliders_pose(colliders, &client->replica, client->timeline.render_time * client->ticks_per_second);
    sync_proxies(client);
    QueryOptions options = query_cast_options();
    options.accept = has_no_proxy, options.context = client;
    const Character *own = prediction_own_copy(&client->play);
    if (own) options.ignore = (InstanceList){&own->settings.instance.id, 1};
    Vec3 from = vec3(origin[0], origin[1], origin[2]), way = vec3(direction[0], direction[1], direction[2]);
    QueryHit found, proxy = {0};
    if (!world_raycast(colliders->world, from, way, &options, &found, NULL)) return 0;
    if (client->overrides.by_collider.count) world_raycast(client->overrides.world, from, way, NULL, &proxy, NULL);
    if (proxy.instance && (!found.instance || proxy.distance <= found.distance)) found = proxy;
    if (!found.instance) return 0;
    InstanceId id = found.instance == proxy.instance ? node_of_proxy(client, found.instance->id)
                                                     : colliders_original(colliders, found.instance->id);
    if (!id.generation && client->play.prediction) id = modules_made_id(client, found.instance->id);
    TumbleHit full = {0,
                      found.distance,
                      instance_id_pack(id),
                      {found.position.x, found.position.y, found.position.z},
                      {found.normal.x, found.normal.y, found.normal.z}};
    sized_write(hit, &full, sizeof full);
    return 1;
}
