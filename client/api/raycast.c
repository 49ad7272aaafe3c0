/* Rays, casts and overlaps. A part that the game has made or changed is met as its proxy. Those are in a world of their
 * own, so that nothing that is predicted can see or touch them. */
#include "client/api/guard.h"

#include "world/assembly.h"
#include "world/character/crowd.h"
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

static bool has_proxy(const TumbleClient *client, const Node *node) {
    return node && node->changes && client->overrides.proxies.items[node->changes->proxy].collider.generation;
}

/* A query as it is put to one of the two worlds. */
typedef struct Asking {
    TumbleClient *client;
    TumbleQuery query;
    World *world;
    Pose pose;
    Vec3 box;
} Asking;

static InstanceId node_found(const Asking *asking, InstanceId local) {
    TumbleClient *client = asking->client;
    if (asking->world == client->overrides.world) return node_of_proxy(client, local);
    InstanceId id = colliders_original(&client->play.colliders, local);
    return id.generation || !client->play.prediction ? id : modules_made_id(client, local);
}

static bool is_under(const Node *node, const TumbleId *ids, uint32_t count) {
    for (uint32_t depth = 0; node && depth <= WORLD_MAX_DEPTH; node = node->parent, depth++)
        for (uint32_t i = 0; i < count; i++)
            if (ids[i] == instance_id_pack(node->id)) return true;
    return false;
}

static bool is_wanted(void *context, const Instance *collider) {
    const Asking *asking = context;
    const TumbleClient *client = asking->client;
    const TumbleQuery *query = &asking->query;
    const Node *node = replica_node(&client->replica, node_found(asking, collider->id));
    if (asking->world != client->overrides.world && has_proxy(client, node)) return false;
    if (query->flags & TUMBLE_QUERY_STILL && (!node || node->place.kind != PLACE_FIXED)) return false;
    TumbleId own = tumble_character(client);
    if (!(query->flags & TUMBLE_QUERY_OWN_CHARACTER) && is_under(node, &own, 1)) return false;
    return !is_under(node, query->ignore, query->ignore_count) &&
           (!query->include || is_under(node, query->include, query->include_count));
}

/* False until there is a world to ask. */
static bool begin(Asking *asking, TumbleClient *client, const TumbleQuery *given, QueryOptions *options) {
    Colliders *colliders = &client->play.colliders;
    *asking = (Asking){client};
    TumbleQuery *query = &asking->query;
    sized_read(query, sizeof *query, given);
    if (!colliders_sync(colliders, &client->replica)) return false;
    double tick = client->timeline.render_time * client->ticks_per_second;
    if (!(query->flags & TUMBLE_QUERY_STILL)) colliders_pose(colliders, &client->replica, tick);
    sync_proxies(client);
    client->motors.wanted |= colliders->world->crowd->has_other_shapes;
    memcpy(&asking->pose, &query->pose, sizeof asking->pose);
    if (quat_dot(asking->pose.orientation, asking->pose.orientation) == 0) asking->pose.orientation = QUAT_IDENTITY;
    asking->box = vec3(query->box[0], query->box[1], query->box[2]);
    *options = (QueryOptions){.hit_non_colliding = query->flags & TUMBLE_QUERY_NON_COLLIDING,
                              .collision_group = query->collision_group,
                              .collision_mask = query->collision_mask ? query->collision_mask : UINT32_MAX,
                              .margin = query->margin,
                              .accept = is_wanted,
                              .context = asking,
                              .skip_characters = !(query->flags & TUMBLE_QUERY_CHARACTERS),
                              .ignore_water = query->flags & TUMBLE_QUERY_IGNORE_WATER,
                              .tick = tick};
    return true;
}

/* Moves on to the copy, then to the proxies if there are any, and is then false. */
static bool next_world(Asking *asking) {
    const TumbleClient *client = asking->client;
    bool is_first = !asking->world, was_copy = asking->world == client->play.colliders.world;
    asking->world = is_first ? client->play.colliders.world : client->overrides.world;
    return is_first || (was_copy && client->overrides.by_collider.count);
}

int32_t tumble_cast(TumbleClient *client, const TumbleQuery *query, const float direction[3], TumbleHit *hit) {
    GUARD(client, tumble_cast(client, query, direction, hit));
    Asking asking;
    QueryOptions options;
    if (!begin(&asking, client, query, &options)) return 0;
    Vec3 way = vec3(direction[0], direction[1], direction[2]);
    TumbleHit nearest = {.distance = INFINITY};
    while (next_world(&asking)) {
        QueryHit found;
        if (vec3_is_zero(asking.box))
            world_spherecast(asking.world, asking.pose.position, asking.query.radius, way, &options, &found, NULL);
        else
            world_blockcast(asking.world, asking.pose, asking.box, way, &options, &found, NULL);
        if (found.instance && found.distance <= nearest.distance)
            nearest = (TumbleHit){0,
                                  found.distance,
                                  instance_id_pack(node_found(&asking, found.instance->id)),
                                  {found.position.x, found.position.y, found.position.z},
                                  {found.normal.x, found.normal.y, found.normal.z},
                                  found.limb,
                                  query_hit_material(asking.world, &found)};
    }
    if (isinf(nearest.distance)) return 0;
    sized_write(hit, &nearest, sizeof nearest);
    return 1;
}

int32_t tumble_raycast(TumbleClient *client, const float origin[3], const float direction[3], TumbleHit *hit) {
    GUARD(client, tumble_raycast(client, origin, direction, hit));
    TumbleQuery query = {sizeof query, TUMBLE_QUERY_CHARACTERS, {{origin[0], origin[1], origin[2]}}};
    return tumble_cast(client, &query, direction, hit);
}

typedef struct Overlapped {
    float distance;
    TumbleId id;
} Overlapped;

static int by_distance(const void *first, const void *second) {
    const Overlapped *a = first, *b = second;
    return a->distance != b->distance ? (a->distance > b->distance) - (a->distance < b->distance)
                                      : (a->id > b->id) - (a->id < b->id);
}

uint32_t tumble_overlap(TumbleClient *client, const TumbleQuery *query, TumbleId *found, uint32_t capacity) {
    GUARD(client, tumble_overlap(client, query, found, capacity));
    Asking asking;
    QueryOptions options;
    if (!begin(&asking, client, query, &options)) return 0;
    FoundParts parts = {0};
    Array(Overlapped) all = {0};
    while (next_world(&asking)) {
        if (vec3_is_zero(asking.box))
            world_parts_in_radius(asking.world, asking.pose.position, asking.query.radius, &options, &parts, NULL);
        else
            world_parts_in_box(asking.world, asking.pose, asking.box, &options, &parts, NULL);
        array_each(const InstanceId, id, &parts) {
            const Character *character = world_character(asking.world, *id);
            Vec3 center = character ? character->state.position
                                    : world_part_pose(asking.world, world_part(asking.world, *id)).position;
            array_push(&all,
                       (Overlapped){vec3_length(world_flatten(asking.world, vec3_sub(center, asking.pose.position))),
                                    instance_id_pack(node_found(&asking, *id))});
        }
    }
    uint32_t count = all.count;
    if (count) qsort(all.items, count, sizeof(Overlapped), by_distance);
    for (uint32_t i = 0; i < count && i < capacity; i++) found[i] = all.items[i].id;
    array_free(&parts);
    array_free(&all);
    return count;
}
