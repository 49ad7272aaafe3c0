#include "client/colliders.h"

#include "base/rotation.h"
#include "world/assembly.h"
#include "world/character/crowd.h"
#include "world/classes/collision_group.h"
#include "world/classes/mesh_part.h"

#include <string.h>

enum { VELOCITY_TICKS = 6 }; /* that a mover's velocity is measured over */

static void mark(Colliders *colliders, uint32_t index) {
    while (colliders->mirrors.count <= index) array_push(&colliders->mirrors, (Mirror){0});
    if (!colliders->mirrors.items[index].dirty) array_push(&colliders->dirty, index);
    colliders->mirrors.items[index].dirty = true;
}

static void mark_subtree(Colliders *colliders, const Node *top) {
    for (const Node *node = top; node;) {
        mark(colliders, node->id.index);
        if (node->first_child) {
            node = node->first_child;
            continue;
        }
        while (node != top && !node->next_sibling) node = node->parent;
        node = node == top ? NULL : node->next_sibling;
    }
}

void colliders_notice(Colliders *colliders, const Replica *replica, const TumbleEvent *event) {
    if (colliders->world && event->kind == TUMBLE_EVENT_MESH)
        array_each(Node *const, node, &replica->nodes)
            if (*node && meshes_is_used_by(replica, *node, event->name)) mark(colliders, (*node)->id.index);
    if (!colliders->world || !event->instance) return;
    InstanceId id = instance_id_unpack(event->instance);
    if (event->kind != TUMBLE_EVENT_ATTRIBUTE && event->kind != TUMBLE_EVENT_REMOTE) mark(colliders, id.index);
    if (event->kind == TUMBLE_EVENT_PARENT) mark_subtree(colliders, replica_node(replica, id));
}

Instance *colliders_local(const Colliders *colliders, InstanceId id) {
    if (id.index >= colliders->mirrors.count || colliders->mirrors.items[id.index].generation != id.generation)
        return NULL;
    return world_instance(colliders->world, colliders->mirrors.items[id.index].local);
}

InstanceId colliders_original(const Colliders *colliders, InstanceId local) {
    if (!world_instance(colliders->world, local)) return NO_INSTANCE;
    uint32_t index = colliders->keys.items[local.index];
    return (InstanceId){index, colliders->mirrors.items[index].generation};
}

bool colliders_lack_mesh(const Part *part) {
    const MeshPart *mesh = (const MeshPart *)part;
    return part->instance.class == &mesh_part_class && mesh->fidelity != FIDELITY_BOX && !mesh->file;
}

/* The nearest class that this release knows, if that bears on collisions and the node is in the workspace. */
static const Class *class_to_mirror(const Replica *replica, const Node *node) {
    const Node *top = node;
    while (top->parent) top = top->parent;
    if (!instance_id_equal(top->id, replica->roots[0])) return NULL;
    for (uint32_t i = node->class; i != NO_INDEX; i = replica->classes.items[i].base) {
        const Class *class = class_find(replica->classes.items[i].name, NULL);
        if (!class) continue;
        bool bears = class_is(class, &part_class) || class == &character_class || class == &collision_group_class;
        return bears ? class : NULL;
    }
    return NULL;
}

/* Lists come last, since a Terrain's must fit its resolution. What the local class refuses is left out. */
static void copy_rows(World *world, const Replica *replica, const Node *node, Instance *instance) {
    for (int lists = 0; lists < 2; lists++) {
        array_each(const Setting, setting, &node->settings) {
            const char *name = replica->classes.items[node->class].properties.items[setting->property].name;
            if ((setting->value.type == TYPE_NUMBERS) != lists || setting->value.type == TYPE_REFERENCE) continue;
            const Property *row = class_find_property(instance->class, name, NULL);
            if (row && (row->flags & PROPERTY_REPLICATED) && strcmp(name, "anchored") != 0)
                world_set(world, instance, row, setting->value, NULL);
        }
    }
}

void colliders_put(World *world, Instance *instance, Pose pose) {
    if (!vec3_is_finite(pose.position) || !(fabsf(quat_dot(pose.orientation, pose.orientation) - 1) < 0.01f)) return;
    if (instance->class == &character_class)
        character_teleport(world, (Character *)instance, pose.position);
    else if (!pose_equal(pose, ((Part *)instance)->pose))
        world_part_teleport(world, (Part *)instance, pose);
}

static void place(Colliders *colliders, const Replica *replica, const Node *node, Instance *instance) {
    Mirror *mirror = &colliders->mirrors.items[node->id.index];
    const Value *anchored = replica_property(replica, node, "anchored");
    mirror->anchored = anchored && anchored->type == TYPE_BOOL && anchored->boolean;
    if (instance->class == &mesh_part_class && !mirror->anchored && ((MeshPart *)instance)->fidelity == FIDELITY_MESH)
        world_set_named(colliders->world, instance, "collisionFidelity", value_string("hull"), NULL);
    if (node->place.kind != PLACE_FIXED) {
        if (!mirror->listed) array_push(&colliders->moving, node->id.index);
        mirror->listed = true;
        return;
    }
    colliders_put(colliders->world, instance, node->place.pose);
    if (instance->class != &character_class) ((Part *)instance)->mirrors_loose = false;
}

static void update(Colliders *colliders, const Replica *replica, uint32_t index) {
    World *world = colliders->world;
    const Node *node = replica_at(replica, index);
    Mirror *mirror = &colliders->mirrors.items[index];
    mirror->dirty = false;
    if (node && instance_id_equal(node->id, replica->roots[0])) copy_rows(world, replica, node, world->workspace);
    const Class *class = node ? class_to_mirror(replica, node) : NULL;
    Instance *instance = world_instance(world, mirror->local);
    if (instance && (!class || instance->class != class || mirror->generation != node->id.generation)) {
        world_destroy(world, instance);
        instance = NULL;
    }
    if (!class || !(instance || (instance = world_new(world, class, NULL)))) return;
    mirror->local = instance->id;
    mirror->generation = node->id.generation;
    while (colliders->keys.count <= instance->id.index) array_push(&colliders->keys, 0);
    colliders->keys.items[instance->id.index] = index;
    copy_rows(world, replica, node, instance);
    /* Until a new mesh comes, it must not keep the old one. */
    if (class == &mesh_part_class && ((MeshPart *)instance)->fidelity != FIDELITY_BOX &&
        !meshes_need(&colliders->meshes, replica, node))
        world_set_named(world, instance, "collisionMesh", value_string(""), NULL);
    if (class != &collision_group_class) place(colliders, replica, node, instance);
    world_set_parent(world, instance, world->workspace, NULL);
}

static bool read_mesh(void *meshes, const char *path, MeshData *mesh, Error *err) {
    const HeldMesh *held = meshes_find(meshes, path);
    if (!held) return fail(err, "this mesh has not come");
    array_each(const Vec3, point, &held->data.points) array_push(&mesh->points, *point);
    array_each(const uint32_t, corner, &held->data.corners) array_push(&mesh->corners, *corner);
    array_each(const uint32_t, start, &held->data.object_starts) array_push(&mesh->object_starts, *start);
    mesh->fills_unit_cube = held->data.fills_unit_cube;
    return true;
}

static void begin(Colliders *colliders, const Replica *replica, const Node *workspace) {
    const Value *units = replica_property(replica, workspace, "units");
    const Value *dimensions = replica_property(replica, workspace, "dimensions");
    colliders->world = world_create(&(WorldDef){
        .metric = units && units->type == TYPE_STRING && strcmp(units->string, "meters") == 0,
        .flat = dimensions && dimensions->type == TYPE_INTEGER && dimensions->integer == 2,
        .simulated = true,
    });
    world_set_mesh_source(colliders->world, read_mesh, &colliders->meshes);
    mark_subtree(colliders, workspace);
}

bool colliders_sync(Colliders *colliders, const Replica *replica) {
    const Node *workspace = replica_node(replica, replica->roots[0]);
    if (!colliders->world && workspace) begin(colliders, replica, workspace);
    if (!colliders->world) return false;
    if (!colliders->dirty.count) return true;
    array_each(const uint32_t, index, &colliders->dirty) update(colliders, replica, *index);
    colliders->dirty.count = colliders->drifters.count = 0;
    colliders->posed_tick = NAN;
    colliders->foreseen = false;
    world_flush(colliders->world);
    world_collect(colliders->world);
    return true;
}

static const Node *root_of(const Replica *replica, const Node *node) {
    const Node *root = node->place.kind == PLACE_WELDED ? replica_node(replica, node->place.root) : NULL;
    return root ? root : node;
}

static bool is_anchored(const Colliders *colliders, const Node *node) {
    return node->id.index < colliders->mirrors.count && colliders->mirrors.items[node->id.index].anchored;
}

void colliders_pose(Colliders *colliders, const Replica *replica, double tick) {
    if (tick == colliders->posed_tick) return;
    uint32_t kept = 0;
    array_each(const uint32_t, index, &colliders->moving) {
        const Node *node = replica_at(replica, *index);
        Instance *instance = node && node->place.kind != PLACE_FIXED ? colliders_local(colliders, node->id) : NULL;
        colliders->mirrors.items[*index].listed = instance;
        if (!instance) continue;
        colliders->moving.items[kept++] = *index;
        Pose pose;
        if (track_pose(replica, node, fmax(0, tick - (double)replica->epoch), &pose))
            colliders_put(colliders->world, instance, pose);
        if (instance->class != &character_class)
            ((Part *)instance)->mirrors_loose = !is_anchored(colliders, root_of(replica, node));
    }
    colliders->moving.count = kept;
    colliders->posed_tick = tick;
    colliders->foreseen = false;
    world_flush(colliders->world);
    crowd_refresh(colliders->world);
}

/* False if it has not just moved, or has jumped. */
static bool measure(const World *world, const Replica *replica, const Node *root, double tick, MovingBase *base) {
    Pose before;
    tick -= (double)replica->epoch;
    if (tick < VELOCITY_TICKS || !track_pose(replica, root, tick, &base->pose) ||
        !track_pose(replica, root, tick - VELOCITY_TICKS, &before) || pose_equal(before, base->pose))
        return false;
    float rate = (float)TICKS_PER_SECOND / VELOCITY_TICKS;
    Vec3 way = vec3_sub(base->pose.position, before.position);
    Vec3 turn = quat_to_rotation_vector(quat_mul(base->pose.orientation, quat_inverse(before.orientation)));
    base->velocity = (PhysVelocity){vec3_scale(way, rate), vec3_scale(turn, rate)};
    return vec3_length(way) < PART_MAX_TRAVEL * world_stud(world);
}

void colliders_foresee(Colliders *colliders, const Replica *replica, double newest, const OwnState *own, float reach) {
    colliders_pose(colliders, replica, newest);
    colliders->drifters.count = 0;
    colliders->foreseen = true;
    array_each(const uint32_t, index, &colliders->moving) {
        const Node *node = replica_at(replica, *index), *root = root_of(replica, node);
        Part *part = world_part(colliders->world, colliders->mirrors.items[*index].local);
        if (!part) continue;
        Drifter drifter = {part, node == root ? POSE_IDENTITY : node->place.pose, own->base, (double)own->tick};
        if (!instance_id_equal(root->id, own->base.root)) {
            Vec3 way = world_flatten(colliders->world, vec3_sub(part->pose.position, own->state.position));
            drifter.tick = newest;
            if (root->place.kind != PLACE_BODY || part->mirrors_loose ||
                vec3_length(way) > reach + vec3_length(part->size) / 2 ||
                !measure(colliders->world, replica, root, newest, &drifter.base))
                continue;
        }
        array_push(&colliders->drifters, drifter);
    }
}

void colliders_drift(Colliders *colliders, double tick) {
    array_each(const Drifter, drifter, &colliders->drifters) {
        float seconds = (float)(tick - drifter->tick) * TICK_SECONDS;
        Pose pose = drifter->base.pose;
        pose.position = vec3_add_scaled(pose.position, drifter->base.velocity.linear, seconds);
        pose.orientation =
            quat_mul(quat_from_rotation_vector(vec3_scale(drifter->base.velocity.angular, seconds)), pose.orientation);
        colliders_put(colliders->world, &drifter->part->instance, pose_mul(pose, drifter->offset));
        colliders->posed_tick = NAN;
    }
    world_flush(colliders->world);
}

void colliders_reset(Colliders *colliders) {
    world_free(colliders->world);
    colliders->world = NULL;
    colliders->resets++;
    array_free(&colliders->mirrors);
    array_free(&colliders->keys);
    array_free(&colliders->dirty);
    array_free(&colliders->moving);
    array_free(&colliders->drifters);
}

void colliders_free(Colliders *colliders) {
    colliders_reset(colliders);
    meshes_release(&colliders->meshes);
}
