#include "physics/dynamics/sleep.h"
#include "physics/dynamics/world.h"

#include <assert.h>

static Collider *collider_of(const PhysWorld *physics, ColliderId id) {
    assert(ids_valid(&physics->collider_ids, id.index, id.generation));
    return &physics->colliders.items[id.index];
}

void collider_edit(PhysWorld *physics, uint32_t index) {
    Collider *collider = &physics->colliders.items[index];
    if (collider->body != GROUND) {
        physics->bodies.items[collider->body].mass_dirty = true;
        body_edit(physics, collider->body, CHANGED_SHAPE);
    } else if (!collider->edited) {
        collider->edited = true;
        array_push(&physics->broadphase.edited_colliders, index);
    }
}

static void attach(PhysWorld *physics, uint32_t index, uint32_t body, Pose pose) {
    Collider *collider = &physics->colliders.items[index];
    collider->body = body;
    collider->local = pose;
    collider->centered = pose_equal(pose, POSE_IDENTITY);
    collider->next_in_body = collider->previous_in_body = NO_INDEX;
    if (body != GROUND) {
        uint32_t *first = &physics->bodies.items[body].first_collider;
        if (*first != NO_INDEX) physics->colliders.items[*first].previous_in_body = index;
        collider->next_in_body = *first;
        *first = index;
    }
    collider_edit(physics, index);
}

static void detach(PhysWorld *physics, uint32_t index) {
    Collider *colliders = physics->colliders.items, *collider = &colliders[index];
    if (collider->body == GROUND) return;
    physics->bodies.items[collider->body].mass_dirty = true;
    body_edit(physics, collider->body, CHANGED_BY_LOSS);
    if (collider->next_in_body != NO_INDEX)
        colliders[collider->next_in_body].previous_in_body = collider->previous_in_body;
    if (collider->previous_in_body != NO_INDEX)
        colliders[collider->previous_in_body].next_in_body = collider->next_in_body;
    else
        physics->bodies.items[collider->body].first_collider = collider->next_in_body;
}

PhysColliderDef phys_collider_defaults(void) {
    return (PhysColliderDef){.surface = {.friction = 0.3f, .friction_weight = 1, .restitution_weight = 1},
                             .filter = {UINT32_MAX, UINT32_MAX, 0, PHYS_SOLID | PHYS_TOUCHES | PHYS_QUERIED}};
}

ColliderId phys_collider_create(PhysWorld *physics, const PhysColliderDef *def, BodyId body, Pose pose) {
    uint32_t index = ids_take(&physics->collider_ids);
    array_resize(&physics->colliders, physics->collider_ids.generations.count);
    array_resize(&physics->broadphase.fat_boxes, physics->colliders.count);
    physics->colliders.items[index] =
        (Collider){*def, .first_pair = NO_INDEX, .first_joint = NO_INDEX, .tree = TREE_COUNT};
    phys_geometry_retain(def->shape.geometry);
    attach(physics, index, body.index, pose);
    return (ColliderId){index, ids_generation(&physics->collider_ids, index)};
}

void phys_collider_destroy(PhysWorld *physics, ColliderId id) {
    Collider *collider = collider_of(physics, id);
    assert(collider->first_joint == NO_INDEX);
    while (collider->first_pair != NO_INDEX) pair_destroy(physics, collider->first_pair / 2);
    detach(physics, id.index);
    if (collider->tree != TREE_COUNT) tree_remove(&physics->broadphase.trees[collider->tree], id.index);
    collider->edited = collider->moved = false;
    phys_geometry_release(collider->def.shape.geometry);
    ids_release(&physics->collider_ids, id.index);
}

void phys_collider_configure(PhysWorld *physics, ColliderId id, const PhysColliderDef *def) {
    Collider *collider = collider_of(physics, id);
    Growth growth = {id.index, vec3_greatest(vec3_sub(def->shape.half, collider->def.shape.half))};
    if (growth.length > 0 && collider->first_pair != NO_INDEX) array_push(&physics->growths, growth);
    phys_geometry_retain(def->shape.geometry);
    phys_geometry_release(collider->def.shape.geometry);
    collider->def = *def;
    collider_edit(physics, id.index);
}

void phys_collider_place(PhysWorld *physics, ColliderId id, BodyId body, Pose pose) {
    detach(physics, id.index);
    attach(physics, id.index, body.index, pose);
}

void phys_collider_reshaped(PhysWorld *physics, ColliderId id, Aabb region) {
    Collider *collider = collider_of(physics, id);
    Aabb bounds = phys_shape_bounds(&collider->def.shape, collider_pose(physics, collider));
    if (collider->body != GROUND || collider->edited) {
        collider_edit(physics, id.index);
        return;
    }
    if (!aabb_contains(physics->broadphase.fat_boxes.items[id.index], bounds)) {
        physics->broadphase.fat_boxes.items[id.index] = bounds;
        tree_move(&physics->broadphase.trees[collider->tree], id.index, bounds);
        if (!collider->moved) array_push(&physics->broadphase.moved, id.index);
        collider->moved = true;
    }
    each_edge(&physics->pair_index.edges, edge, collider->first_pair) {
        Pair *pair = &physics->pairs.items[edge / 2];
        if (aabb_overlaps(region, physics->broadphase.fat_boxes.items[pair->colliders[!(edge & 1)]]))
            pair_refresh(physics, edge / 2);
        else if (!pair->contact_count)
            pair->slack = 0;
    }
}

Pose phys_collider_pose(const PhysWorld *physics, ColliderId id) {
    return collider_pose(physics, collider_of(physics, id));
}

/* Friction is shared among a patch's points as its load is. */
static void visit_points(const PhysWorld *physics, const Pair *pair, const Contact *contact, int side,
                         void (*visit)(void *context, const PhysContact *contact), void *context) {
    float load = 0, sign = side ? 1 : -1;
    for (uint32_t i = 0; i < contact->point_count; i++) load += contact->points[i].force;
    for (const ContactPoint *point = contact->points; point < contact->points + contact->point_count; point++) {
        if (point->force == 0 && point->separation > physics->tolerances.slop) continue;
        Vec3 force = vec3_add_scaled(vec3_scale(contact->normal, point->force), contact->friction_force,
                                     load > 0 ? point->force / load : 0);
        visit(context, &(PhysContact){pair_collider(physics, pair, !side)->def.user,
                                      vec3_add(physics->bodies.items[pair->bodies[1]].center, point->anchor),
                                      vec3_scale(contact->normal, sign), vec3_scale(force, sign)});
    }
}

void phys_collider_contacts(const PhysWorld *physics, ColliderId id,
                            void (*visit)(void *context, const PhysContact *contact), void *context) {
    const Collider *collider = collider_of(physics, id);
    each_edge(&physics->pair_index.edges, edge, collider->first_pair) {
        const Pair *pair = &physics->pairs.items[edge / 2];
        for (uint32_t i = 0; i < pair->contact_count; i++)
            if (!(pair->internal_edges >> i & 1))
                visit_points(physics, pair, &physics->contacts.items[pair->first_contact + i],
                             pair_collider(physics, pair, 1) == collider, visit, context);
    }
}

static void count_exclusion(PhysWorld *physics, ColliderId a, ColliderId b, int change) {
    uint64_t key = map_key_unordered(a.index, b.index);
    uint32_t before = map_get(&physics->pair_index.exclusions, key),
             after = (before == NO_INDEX ? 0 : before) + (uint32_t)change;
    if (after)
        map_put(&physics->pair_index.exclusions, key, after);
    else
        map_remove(&physics->pair_index.exclusions, key);
    if (before != NO_INDEX && after) return;
    /* Either finds the pair again; one that is carried has fewer neighbours to disturb. */
    collider_edit(physics,
                  collider_of(physics, a)->body != GROUND && body_is_loose(physics, collider_of(physics, a)->body)
                      ? a.index
                      : b.index);
}

void phys_colliders_exclude(PhysWorld *physics, ColliderId a, ColliderId b) { count_exclusion(physics, a, b, 1); }
void phys_colliders_include(PhysWorld *physics, ColliderId a, ColliderId b) { count_exclusion(physics, a, b, -1); }
