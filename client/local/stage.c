#include "client/local/stage.h"

#include "client/replica/publish.h"
#include "world/assembly.h"
#include "world/character/crowd.h"

enum { VELOCITY_TICKS = 3 };

/* NULL for what is not the server's. */
static Node *node_of(const LocalScripts *local, const Instance *instance) {
    return replica_node(&local->client->replica, colliders_original(&local->stage, instance->id));
}

static OwnInstance *own_of(const LocalScripts *local, InstanceId id) {
    uint32_t place = map_get(&local->own_places, id.index);
    return place != NO_INDEX && instance_id_equal(local->own.items[place].local, id) ? &local->own.items[place] : NULL;
}

bool stage_sync(LocalScripts *local) {
    local->mirroring = true;
    local->posed = false;
    bool ready = colliders_sync(&local->stage, &local->client->replica);
    if (ready) colliders_retag(&local->stage, &local->client->replica);
    local->mirroring = false;
    return ready;
}

static void pose_as_drawn(LocalScripts *local, const Node *node) {
    Instance *copy = node ? colliders_local(&local->stage, node->id) : NULL;
    TumblePose drawn;
    Pose pose;
    if (!copy || !(class_is(copy->class, &part_class) || copy->class == &character_class) ||
        !tumble_pose(local->client, instance_id_pack(node->id), &drawn))
        return;
    memcpy(&pose, &drawn, sizeof pose);
    colliders_put(local->stage.world, copy, pose);
}

/* It is put off until a script asks where something is, since most frames of most games do not. */
void stage_refresh(Scripts *scripts) {
    LocalScripts *local = local_of(scripts);
    const Replica *replica = &local->client->replica;
    if (local->posed) return;
    local->posed = local->mirroring = true;
    /* The size of the world is no script's doing. */
    Actor *actor = scripts->sandbox->actor;
    scripts->sandbox->actor = NULL;
    uint32_t kept = 0;
    array_each(const uint32_t, index, &local->stage.moving) {
        const Node *node = replica_at(replica, *index);
        pose_as_drawn(local, node);
        local->stage.links.items[*index].listed = node && node->place.kind != PLACE_FIXED;
        if (local->stage.links.items[*index].listed) local->stage.moving.items[kept++] = *index;
    }
    local->stage.moving.count = kept;
    array_each(const RayProxy, proxy, &local->client->overrides.proxies)
        pose_as_drawn(local, replica_node(replica, proxy->node));
    world_flush(scripts->world);
    scripts->sandbox->actor = actor;
    local->mirroring = false;
}

void stage_made(Scripts *scripts, const Instance *instance) {
    LocalScripts *local = local_of(scripts);
    map_put(&local->own_places, instance->id.index, local->own.count);
    array_push(&local->own, (OwnInstance){instance->id, NO_INSTANCE, true});
}

void stage_cloned(Scripts *scripts, const Instance *original, Instance *copy) {
    colliders_restore_switches(&local_of(scripts)->stage, &local_of(scripts)->client->replica, original, copy);
}

bool stage_may(Scripts *scripts, const Instance *instance, Deed deed, Error *err) {
    const LocalScripts *local = local_of(scripts);
    if (deed == DEED_SIMULATE) return fail(err, "only the server can do that to %s", instance->name);
    if (own_of(local, instance->id) || instance == &local->camera->instance) return true;
    const Node *node = node_of(local, instance);
    if (!overrides_may_change(local->client, node))
        return fail(err, "%s is the server's: a LocalScript changes only what it has made, and what its player owns",
                    instance->name);
    stage_refresh(scripts);
    return deed == DEED_WRITE || fail(err,
                                      "%s is the server's: its owner can change only its pose, its attributes and "
                                      "plain properties that clients are sent",
                                      instance->name);
}

static Vec3 drawn_velocity(const TumbleClient *client, const Node *node) {
    TumbleCharacter own = {sizeof own};
    if (instance_id_equal(node->id, client->play.own.character) && tumble_own_character(client, &own))
        return vec3(own.velocity[0], own.velocity[1], own.velocity[2]);
    double tick =
        fmax(VELOCITY_TICKS, client->timeline.render_time * client->ticks_per_second - (double)client->replica.epoch);
    Pose before, after;
    if (!track_pose(&client->replica, node, tick - VELOCITY_TICKS, &before) ||
        !track_pose(&client->replica, node, tick, &after))
        return VEC3_ZERO;
    return vec3_scale(vec3_sub(after.position, before.position), (float)TICKS_PER_SECOND / VELOCITY_TICKS);
}

static bool is_among(const char *name, const char *const *names) {
    while (*names && strcmp(*names, name) != 0) names++;
    return *names;
}

/* The copy is anchored throughout and has no read-only values, so what the server has sent is read where it came. What
 * it never sends would read as a default, and is an error instead. */
bool stage_read(lua_State *lua, const Instance *instance, const Property *property, Value *value) {
    static const char *const worked_out[] = {"position", "cframe", "orientation",  "rotation",  "facing", "mass",
                                             "speed",    "weight", "timePosition", "isPlaying", "length", NULL};
    LocalScripts *local = local_of(scripts_of(lua));
    const TumbleClient *client = local->client;
    const Node *node = node_of(local, instance);
    const char *name = property->name;
    if (!node || instance == &local->player->instance) return false;
    sandbox_charge(lua, WORK_WRITE);
    const Value *sent = overrides_property(&client->replica, node, name);
    if (sent) {
        *value = colliders_local_value(&local->stage, *sent);
        return true;
    }
    if (is_among(name, worked_out) && !(strcmp(name, "length") == 0 && class_is(instance->class, &constraint_class))) {
        stage_refresh(&local->scripts);
        return false;
    }
    TumbleCharacter own = {sizeof own};
    bool is_own = instance_id_equal(node->id, client->play.own.character) && tumble_own_character(client, &own);
    if (strcmp(name, "velocity") == 0 && node->place.kind != PLACE_NONE)
        *value = value_vector(drawn_velocity(client, node));
    else if (is_own && strcmp(name, "state") == 0)
        *value = value_string(own.state);
    else if (is_own && strcmp(name, "grounded") == 0)
        *value = value_bool(own.grounded);
    else
        sandbox_raise(lua, "%s.%s: only the server knows it", instance->name, name);
    return true;
}

/* The program hears of it as of a change of the server's. */
static void override(LocalScripts *local, const Node *node, bool attribute, const char *name, Value value) {
    Replica *replica = &local->client->replica;
    TumbleId id = instance_id_pack(node->id);
    if (value.type == TYPE_REFERENCE) value.reference = colliders_original(&local->stage, value.reference);
    if (!overrides_set(local->client, id, attribute, name, value)) return;
    array_push(&replica->event_names, memory_copy_text(name));
    array_push(&replica->events, (TumbleEvent){attribute ? TUMBLE_EVENT_ATTRIBUTE : TUMBLE_EVENT_PROPERTY, id,
                                               replica->tick, array_last(&replica->event_names), id});
}

void stage_notice_change(void *context, const World *world, const Change *change) {
    LocalScripts *local = context;
    const Instance *instance = change->instance;
    bool is_sent = change->kind == CHANGE_PROPERTY && (change->property->flags & PROPERTY_REPLICATED);
    const Actor *author = local->scripts.sandbox->actor;
    if (instance == &local->camera->instance && author) local->camera_holder = author->id;
    if (change->kind == CHANGE_PARENT)
        world_each_descendant(world, below, instance)
            if (own_of(local, below->id)) own_of(local, below->id)->edited = true;
    OwnInstance *own = own_of(local, instance->id);
    if (own)
        own->edited |= is_sent || change->kind == CHANGE_PARENT || change->kind == CHANGE_ATTRIBUTE ||
                       change->kind == CHANGE_PATCH;
    const Node *node = own || local->mirroring ? NULL : node_of(local, instance);
    if (!node) return;
    if (change->kind == CHANGE_ASSEMBLY)
        overrides_set_pose(local->client, instance_id_pack(node->id), world_part_pose(world, (const Part *)instance));
    if (change->kind == CHANGE_ATTRIBUTE)
        override(local, node, true, change->attribute, world_get_attribute(instance, change->attribute));
    if (is_sent) override(local, node, false, change->property->name, world_get(world, instance, change->property));
}

static InstanceId known_id(const void *context, InstanceId id) {
    const LocalScripts *local = context;
    const OwnInstance *own = own_of(local, id);
    return own ? own->id : colliders_original(&local->stage, id);
}

/* Parents come first. */
static void publish_own(LocalScripts *local, Publisher *publisher, OwnInstance *own) {
    const Instance *instance = world_instance(publisher->world, own->local);
    if (own->edited && own->id.generation) {
        own->edited = false;
        const Instance *parent = world_at(publisher->world, instance->parent);
        if (parent && own_of(local, parent->id)) publish_own(local, publisher, own_of(local, parent->id));
        publish_instance(publisher, own->id, instance);
    }
}

/* Nobody else would clear up after a script that has ended. Forgets those that are gone, and gives ids to new ones. */
static void review_own(LocalScripts *local) {
    Replica *replica = &local->client->replica;
    array_each(const OwnInstance, own, &local->own) {
        Instance *instance = world_instance(local->stage.world, own->local);
        if (instance && !sandbox_actor(local->scripts.sandbox, record_of(&local->scripts, instance)->maker))
            world_destroy(local->stage.world, instance);
    }
    if (!sandbox_actor(local->scripts.sandbox, local->camera_holder)) local->camera->scriptable = false;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < local->own.count; i++) {
        OwnInstance own = local->own.items[i];
        if (world_instance(local->stage.world, own.local)) {
            if (!own.id.generation) own.id = replica_take_provisional_id(replica);
            map_put(&local->own_places, own.local.index, kept);
            local->own.items[kept++] = own;
            continue;
        }
        if (own.id.generation) replica_release_provisional_id(replica, own.id);
        if (map_get(&local->own_places, own.local.index) == i) map_remove(&local->own_places, own.local.index);
    }
    local->own.count = kept;
}

void stage_publish(LocalScripts *local) {
    World *world = local->stage.world;
    review_own(local);
    local->mirroring = true;
    world_flush(world);
    local->mirroring = false;
    Publisher publisher = {&local->client->replica, world, known_id, local};
    array_each(OwnInstance, own, &local->own) {
        publish_own(local, &publisher, own);
        const Part *part = world_part(world, own->local);
        Node *node = part ? replica_node(publisher.replica, own->id) : NULL;
        if (node && world_part_root(world, part) != part) stage_refresh(&local->scripts);
        if (node) node->place.pose = world_part_pose(world, part);
    }
    array_free(&publisher.scratch);
}
