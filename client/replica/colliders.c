#include "client/replica/colliders.h"

#include "world/assembly.h"
#include "world/character/crowd.h"
#include "world/classes/containers.h"
#include "world/classes/explosion.h"
#include "world/classes/mesh_part.h"
#include "world/classes/script.h"
#include "world/constraint.h"

#include <string.h>

void colliders_mark(Colliders *colliders, uint32_t index) {
    while (colliders->links.count <= index) array_push(&colliders->links, (ColliderLink){0});
    if (!colliders->links.items[index].dirty) array_push(&colliders->dirty, index);
    colliders->links.items[index].dirty = true;
}

void colliders_mark_attributes(Colliders *colliders, uint32_t index) {
    if (!colliders->scripted || index >= colliders->links.count || colliders->links.items[index].retagged) return;
    colliders->links.items[index].retagged = true;
    array_push(&colliders->retagged, index);
}

static void mark_subtree(Colliders *colliders, const Node *top) {
    for (const Node *node = top; node;) {
        if (!replica_is_provisional(node->id)) colliders_mark(colliders, node->id.index);
        if (node->first_child) {
            node = node->first_child;
            continue;
        }
        while (node != top && !node->next_sibling) node = node->parent;
        node = node == top ? NULL : node->next_sibling;
    }
}

Player *colliders_add_players(Colliders *colliders, const Replica *replica, uint64_t user_id, bool all) {
    World *world = colliders->world;
    if (!world->players) world->players = world_new(world, &players_class, NULL);
    Player *player = world->players ? (Player *)world_new(world, &player_class, NULL) : NULL;
    if (!player) return NULL;
    world_set_parent(world, &player->instance, world->players, NULL);
    player->user_id = user_id;
    colliders->has_other_players = all;
    mark_subtree(colliders, replica_node(replica, replica->roots[2]));
    return colliders->own_player = player;
}

void colliders_notice(Colliders *colliders, const Replica *replica, const TumbleEvent *event) {
    if (colliders->world && event->kind == TUMBLE_EVENT_MESH)
        array_each(Node *const, node, &replica->nodes)
            if (*node && meshes_is_used_by(replica, *node, event->name)) colliders_mark(colliders, (*node)->id.index);
    if (!colliders->world || !event->instance) return;
    InstanceId id = instance_id_unpack(event->instance);
    if (replica_is_provisional(id)) return;
    if (event->kind == TUMBLE_EVENT_ATTRIBUTE) colliders_mark_attributes(colliders, id.index);
    if (event->kind != TUMBLE_EVENT_ATTRIBUTE && event->kind != TUMBLE_EVENT_REMOTE)
        colliders_mark(colliders, id.index);
    if (event->kind == TUMBLE_EVENT_PARENT) mark_subtree(colliders, replica_node(replica, id));
}

Value colliders_local_value(const Colliders *colliders, Value value) {
    if (value.type != TYPE_REFERENCE) return value;
    const Instance *copy = colliders_local(colliders, value.reference);
    return copy ? value_reference(copy->id) : VALUE_NIL;
}

InstanceId colliders_original(const Colliders *colliders, InstanceId local) {
    if (!world_instance(colliders->world, local) || local.index >= colliders->keys.count) return NO_INSTANCE;
    uint32_t index = colliders->keys.items[local.index];
    if (index >= colliders->links.count || !instance_id_equal(colliders->links.items[index].local, local))
        return NO_INSTANCE;
    return (InstanceId){index, colliders->links.items[index].generation};
}

bool colliders_lack_mesh(const Part *part) {
    const MeshPart *mesh = (const MeshPart *)part;
    return part->instance.class == &mesh_part_class && mesh->fidelity != FIDELITY_BOX && !mesh->file;
}

/* The nearest class that this release knows. What cannot be made still has to hold its children, and only the server
 * sets off a blast. */
static const Class *class_to_mirror(const Replica *replica, const Node *node) {
    for (uint32_t i = node->class; i != NO_INDEX; i = replica->classes.items[i].base) {
        const Class *class = class_find(replica->classes.items[i].name, NULL);
        if (class == &player_class) return class;
        if (class && class != &explosion_class &&
            !(class->flags & (CLASS_ABSTRACT | CLASS_BUILT_IN | CLASS_SERVER_ONLY)))
            return class;
    }
    return &folder_class;
}

static bool is_switch(const Instance *instance, const char *name) {
    return strcmp(name, class_is(instance->class, &constraint_class) ? "enabled" : "anchored") == 0;
}

/* Lists come last, since a Terrain's must fit its resolution. What the local class refuses is left out. */
static void copy_properties(World *world, const Replica *replica, const Node *node, Instance *instance) {
    for (int lists = 0; lists < 2; lists++) {
        array_each(const Setting, setting, &node->settings) {
            const char *name = replica->classes.items[node->class].properties.items[setting->property].name;
            if ((setting->value.type == TYPE_NUMBERS) != lists || setting->value.type == TYPE_REFERENCE) continue;
            const Property *property = class_find_property(instance->class, name, NULL);
            if (!property || !(property->flags & PROPERTY_REPLICATED) || is_switch(instance, name)) continue;
            bool is_mesh = property->flags & PROPERTY_PATH;
            world_set(world, instance, property, is_mesh ? value_string(meshes_name_of(replica, node)) : setting->value,
                      NULL);
        }
    }
}

static void place(Colliders *colliders, const Replica *replica, const Node *node, Instance *instance) {
    ColliderLink *link = &colliders->links.items[node->id.index];
    const Value *anchored = replica_property(replica, node, "anchored");
    link->anchored = anchored && anchored->type == TYPE_BOOL && anchored->boolean;
    if (instance->class == &mesh_part_class && !link->anchored && ((MeshPart *)instance)->fidelity == FIDELITY_MESH)
        world_set_named(colliders->world, instance, "collisionFidelity", value_string("hull"), NULL);
    if (instance->class != &character_class) colliders_set_carried(colliders->world, (Part *)instance, false);
    if (link->simulated) {
        ((Part *)instance)->mirrors_loose = true;
        return;
    }
    if (node->place.kind != PLACE_FIXED) {
        if (!link->listed) array_push(&colliders->moving, node->id.index);
        link->listed = true;
        return;
    }
    colliders_put(colliders->world, instance, node->place.pose);
    if (instance->class != &character_class) ((Part *)instance)->mirrors_loose = false;
}

static InstanceId local_reference(const Colliders *colliders, const Replica *replica, const Node *node,
                                  const char *name) {
    const Value *value = replica_property(replica, node, name);
    Value local = value ? colliders_local_value(colliders, *value) : VALUE_NIL;
    return local.type == TYPE_REFERENCE ? local.reference : NO_INSTANCE;
}

/* What a character's properties cannot be given. A gait that it has when it is first seen does not fade in. */
static void copy_looks(const Colliders *colliders, const Replica *replica, const Node *node, Character *copy) {
    const Value *mode = replica_property(replica, node, "mode"), *gait = replica_property(replica, node, "gait");
    copy->mirrored_dead = mode && value_equal(*mode, value_string("dead"));
    copy->tool = local_reference(colliders, replica, node, "tool");
    copy->ragdoll = local_reference(colliders, replica, node, "ragdollBody");
    copy->gaits.phase = gait_phase_of(node->id.index);
    colliders->world->crowd->stale = true;
    for (Gait each = 0; gait && !copy->gait_predicted && each < GAIT_COUNT; each++)
        if (value_equal(*gait, value_string(gait_names[each])))
            gait_note(&copy->gaits, each, copy->gait_seen ? replica->tick : 0);
    copy->gait_seen = true;
}

/* What a Player's properties cannot be given. */
static void copy_identity(const Colliders *colliders, const Replica *replica, const Node *node, Player *copy) {
    const Value *user_id = replica_property(replica, node, "userId");
    if (user_id && user_id->type == TYPE_INTEGER) copy->user_id = (uint64_t)user_id->integer;
    if (copy == colliders->own_player) return;
    copy->character = local_reference(colliders, replica, node, "character");
    Character *character = world_character(colliders->world, copy->character);
    if (character) character->player = copy->instance.id;
}

/* A character may stream in long after its Player. */
static void find_player_of(const Colliders *colliders, const Replica *replica, const Node *node, Character *copy) {
    const Value *user_id = replica_property(replica, node, "userId");
    if (!colliders->has_other_players || copy->player.generation || !user_id || value_equal(*user_id, value_integer(0)))
        return;
    world_each_child(colliders->world, child, colliders->world->players) {
        const Node *player = replica_node(replica, colliders_original(colliders, child->id));
        if (player && child->class == &player_class &&
            value_equal(*user_id, value_integer((int64_t)((Player *)child)->user_id)))
            copy_identity(colliders, replica, player, (Player *)child);
    }
}

/* Once all that they may name has been copied. */
static void copy_references(Colliders *colliders, const Replica *replica, const Node *node) {
    Instance *instance = node ? colliders_local(colliders, node->id) : NULL;
    if (!instance) return;
    if (instance->class == &character_class) copy_looks(colliders, replica, node, (Character *)instance);
    if (instance->class == &character_class) find_player_of(colliders, replica, node, (Character *)instance);
    if (instance->class == &player_class) copy_identity(colliders, replica, node, (Player *)instance);
    array_each(const Setting, setting, &node->settings) {
        if (setting->value.type != TYPE_REFERENCE) continue;
        const char *name = replica->classes.items[node->class].properties.items[setting->property].name;
        const Property *property = class_find_property(instance->class, name, NULL);
        if (property && (property->flags & PROPERTY_REPLICATED))
            world_set(colliders->world, instance, property, colliders_local_value(colliders, setting->value), NULL);
    }
}

static void copy_switch(World *world, const Replica *replica, const Node *node, Instance *instance, bool simulated) {
    if (class_is(instance->class, &part_class) && ((Part *)instance)->anchored == simulated)
        world_set_named(world, instance, "anchored", value_bool(!simulated), NULL);
    if (!class_is(instance->class, &constraint_class)) return;
    const Value *enabled = simulated ? replica_property(replica, node, "enabled") : NULL;
    world_set_named(world, instance, "enabled", value_bool(enabled && value_equal(*enabled, value_bool(true))), NULL);
}

static void bind(Colliders *colliders, const Node *node, const Instance *instance) {
    ColliderLink *link = &colliders->links.items[node->id.index];
    if (instance_id_equal(link->local, instance->id)) return;
    link->local = instance->id;
    link->generation = node->id.generation;
    link->simulated = false;
    while (colliders->keys.count <= instance->id.index) array_push(&colliders->keys, 0);
    colliders->keys.items[instance->id.index] = node->id.index;
    if (node->attributes.count) colliders_mark_attributes(colliders, node->id.index);
}

static void copy_instance(Colliders *colliders, const Replica *replica, const Node *node, Instance *instance) {
    World *world = colliders->world;
    bind(colliders, node, instance);
    copy_properties(world, replica, node, instance);
    copy_switch(world, replica, node, instance, colliders->links.items[node->id.index].simulated);
    /* Until a new mesh comes, it must not keep the old one. */
    if (instance->class == &mesh_part_class && ((MeshPart *)instance)->fidelity != FIDELITY_BOX &&
        !meshes_need(colliders->meshes, replica, node))
        world_set_named(world, instance, "collisionMesh", value_string(""), NULL);
    if (class_is(instance->class, &part_class) || instance->class == &character_class)
        place(colliders, replica, node, instance);
    instance->shared = true;
    colliders->has_modules |= instance->class == &module_script_class;
    world_set_parent(world, instance, node->parent ? colliders_local(colliders, node->parent->id) : NULL, NULL);
    world_set_ordinal(world, instance, node->ordinal);
}

/* The instances that the world has of itself. NULL if that node is none of them. */
static Instance *standing_copy(const Colliders *colliders, const Replica *replica, const Node *node) {
    const World *world = colliders->world;
    Instance *const roots[] = {world->workspace, world->storage, world->players};
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (instance_id_equal(node->id, replica->roots[i])) return roots[i];
    Player *own = colliders->own_player;
    return own && replica_is_player(replica, node, own->user_id) ? &own->instance : NULL;
}

static bool is_standing(const Colliders *colliders, const Instance *instance) {
    const World *world = colliders->world;
    return instance == world->workspace || instance == world->storage || instance == world->players ||
           instance == (const Instance *)colliders->own_player;
}

/* Only scripts have a use for Players, and shared modules know no other than their own. */
static bool is_left_out(const Colliders *colliders, const Replica *replica, const Node *node) {
    const Node *top = node, *below = NULL;
    for (uint32_t depth = 0; top->parent && depth < WORLD_MAX_DEPTH; depth++) below = top, top = top->parent;
    return instance_id_equal(top->id, replica->roots[2]) && !colliders->has_other_players &&
           !standing_copy(colliders, replica, below ? below : top);
}

/* Parents come first. */
static void update(Colliders *colliders, const Replica *replica, uint32_t index, uint32_t depth) {
    World *world = colliders->world;
    const Node *node = replica_at(replica, index);
    if (index >= colliders->links.count || !colliders->links.items[index].dirty) return;
    colliders->links.items[index].dirty = false;
    if (node && node->parent && depth < WORLD_MAX_DEPTH) update(colliders, replica, node->parent->id.index, depth + 1);
    Instance *top = node ? standing_copy(colliders, replica, node) : NULL;
    ColliderLink *link = &colliders->links.items[index];
    Instance *instance = world_instance(world, link->local);
    if (instance && (!node || link->generation != node->id.generation)) {
        if (!is_standing(colliders, instance)) world_destroy(world, instance);
        link->local = NO_INSTANCE;
        instance = NULL;
    }
    if (top) bind(colliders, node, top), copy_properties(world, replica, node, top);
    if (!node || top || is_left_out(colliders, replica, node) ||
        !(instance || (instance = world_new(world, class_to_mirror(replica, node), NULL))))
        return;
    copy_instance(colliders, replica, node, instance);
}

static void unsettle(Colliders *colliders) {
    colliders->extrapolated.count = 0;
    colliders->posed_tick = NAN;
    colliders->prepared = false;
}

void colliders_simulate(Colliders *colliders, const Replica *replica, InstanceId id, bool simulated) {
    const Node *node = replica_node(replica, id);
    Instance *instance = colliders_local(colliders, id);
    if (!instance) return;
    colliders->links.items[id.index].simulated = simulated;
    unsettle(colliders);
    if (!node) return;
    copy_instance(colliders, replica, node, instance);
    copy_references(colliders, replica, node);
}

void colliders_restore_switches(const Colliders *colliders, const Replica *replica, const Instance *original,
                                Instance *copy) {
    World *world = colliders->world;
    Instance *to = copy;
    for (const Instance *from = original; from && to; from = world_next_descendant(world, original, from)) {
        const Node *node = replica_node(replica, colliders_original(colliders, from->id));
        const char *name = class_is(to->class, &part_class)         ? "anchored"
                           : class_is(to->class, &constraint_class) ? "enabled"
                                                                    : NULL;
        const Value *served = node && name ? replica_property(replica, node, name) : NULL;
        if (served) world_set_named(world, to, name, *served, NULL);
        to = world_next_descendant(world, copy, to);
    }
}

static bool has_attribute(const Node *node, const char *name) {
    array_each(const Named, attribute, &node->attributes)
        if (strcmp(attribute->name, name) == 0) return true;
    return false;
}

/* One that names what has yet to come is tried again the next time. */
void colliders_retag(Colliders *colliders, const Replica *replica) {
    uint32_t kept = 0;
    array_each(const uint32_t, index, &colliders->retagged) {
        const Node *node = replica_at(replica, *index);
        Instance *instance = node ? colliders_local(colliders, node->id) : NULL;
        bool *again = &colliders->links.items[*index].retagged;
        *again = false;
        if (!instance) continue;
        for (uint32_t i = instance->attributes ? instance->attributes->count : 0; i--;)
            if (!has_attribute(node, instance->attributes->items[i].name))
                world_set_attribute(colliders->world, instance, instance->attributes->items[i].name, VALUE_NIL, NULL);
        array_each(const Named, attribute, &node->attributes) {
            Value value = colliders_local_value(colliders, attribute->value);
            *again |= value.type != attribute->value.type;
            world_set_attribute(colliders->world, instance, attribute->name, value, NULL);
        }
        if (*again) colliders->retagged.items[kept++] = *index;
    }
    colliders->retagged.count = kept;
}

static bool read_mesh(void *meshes, const char *path, MeshData *mesh, Error *err) {
    const HeldMesh *held = meshes_find(meshes, path);
    if (!held) return fail(err, "this mesh has not come");
    array_each(const Vec3, point, &held->data.points) array_push(&mesh->points, *point);
    array_each(const uint32_t, corner, &held->data.corners) array_push(&mesh->corners, *corner);
    array_each(const uint32_t, start, &held->data.object_starts) array_push(&mesh->object_starts, *start);
    mesh->fills_unit_cube = held->data.fills_unit_cube;
    mesh->solid = held->data.solid;
    return true;
}

World *colliders_create_world(Colliders *colliders, WorldDef def) {
    World *world = world_create(&def);
    world_set_mesh_source(world, read_mesh, colliders->meshes);
    return world;
}

static void begin(Colliders *colliders, const Replica *replica, const Node *workspace) {
    const Value *units = replica_property(replica, workspace, "units");
    const Value *dimensions = replica_property(replica, workspace, "dimensions");
    WorldDef def = {
        .metric = units && units->type == TYPE_STRING && strcmp(units->string, "meters") == 0,
        .flat = dimensions && dimensions->type == TYPE_INTEGER && dimensions->integer == 2,
        .simulated = true,
    };
    colliders->world = colliders_create_world(colliders, def);
    mark_subtree(colliders, workspace);
    mark_subtree(colliders, replica_node(replica, replica->roots[1]));
}

bool colliders_sync(Colliders *colliders, const Replica *replica) {
    const Node *workspace = replica_node(replica, replica->roots[0]);
    if (!colliders->world && workspace) begin(colliders, replica, workspace);
    if (!colliders->world) return false;
    if (!colliders->dirty.count) return true;
    array_each(const uint32_t, index, &colliders->dirty) update(colliders, replica, *index, 0);
    array_each(const uint32_t, index, &colliders->dirty)
        copy_references(colliders, replica, replica_at(replica, *index));
    colliders->dirty.count = 0;
    unsettle(colliders);
    world_flush(colliders->world);
    if (!colliders->scripted) world_collect(colliders->world);
    return true;
}

void colliders_reset(Colliders *colliders) {
    world_free(colliders->world);
    colliders->world = NULL;
    colliders->own_player = NULL;
    colliders->has_other_players = false;
    colliders->resets++;
    array_free(&colliders->links);
    array_free(&colliders->keys);
    array_free(&colliders->dirty);
    array_free(&colliders->moving);
    array_free(&colliders->retagged);
    array_free(&colliders->extrapolated);
    colliders->has_modules = colliders->scripted = colliders->simulating = false;
}
