#include "physics/dynamics/world.h"
#include "physics/dynamics/sleep.h"

#include <string.h>

PhysWorld *phys_world_create(const PhysWorldDef *def) {
    PhysWorld *physics = memory_new(1, sizeof *physics);
    float stud = def->length_unit;
    physics->def = *def;
    physics->down = vec3_unit(def->gravity);
    physics->tolerances = (Tolerances){.slop = 0.005f * stud,
                                       .margin = 0.06f * stud,
                                       .fat = 0.2f * stud,
                                       .keep = 0.03f * stud,
                                       .seam = 0.015f * stud,
                                       .release = 0.03f * stud,
                                       .rest = 0.02f * stud,
                                       .bounce_speed = 3.5f * stud,
                                       .impact_speed = 1 * stud};
    physics->kernels = kernels_choose(def->portable);
    physics->scratches = memory_new(jobs_threads(def->jobs), sizeof(Scratch));
    phys_body_create(physics, &(PhysBodyDef){.motion = PHYS_KINEMATIC}, POSE_IDENTITY);
    return physics;
}

void phys_world_destroy(PhysWorld *physics) {
    if (!physics) return;
    for (uint32_t i = 0; i < physics->colliders.count; i++)
        if (ids_in_use(&physics->collider_ids, i))
            phys_geometry_release(physics->colliders.items[i].def.shape.geometry);
    for (uint32_t i = 0; i < jobs_threads(physics->def.jobs); i++) {
        arena_free(&physics->scratches[i].arena);
        array_free(&physics->scratches[i].found);
        for (int pieces = 0; pieces < 2; pieces++) array_free(&physics->scratches[i].spare_contacts[pieces]);
        array_free(&physics->scratches[i].new_pairs);
    }
    void *blocks[] = {physics->bodies.items,      physics->motions.items,        physics->statuses.items,
                      physics->centers.items,     physics->awake.items,          physics->wake_stack.items,
                      physics->colliders.items,   physics->pairs.items,          physics->contacts.items,
                      physics->joints.items,      physics->joint_statuses.items, physics->joint_records.items,
                      physics->joint_edges.items, physics->active_joints.items,  physics->scratches,
                      physics->links.items,       physics->sensors.items,        physics->edge_candidates.items,
                      physics->growths.items,     physics->buoyancies.items,     physics->payloads.items};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) memory_free(blocks[i]);
    IdPool *pools[] = {&physics->body_ids, &physics->collider_ids, &physics->joint_ids};
    for (size_t i = 0; i < COUNT_OF(pools); i++) ids_free(pools[i]);
    boxes_free(&physics->broadphase);
    pairs_free(&physics->pair_index);
    events_free(&physics->events);
    arena_free(&physics->arena);
    memory_free(physics);
}

void phys_world_set_gravity(PhysWorld *physics, Vec3 gravity) {
    if (vec3_equal(gravity, physics->def.gravity)) return;
    physics->def.gravity = gravity;
    physics->down = vec3_unit(gravity);
    for (uint32_t body = 0; body < physics->bodies.count; body++)
        if (body_is_loose(physics, body))
            body_edit(physics, body, physics->bodies.items[body].joint_count ? CHANGED_SHAPE : CHANGED_VELOCITY);
}

void phys_world_set_groups(PhysWorld *physics, const uint64_t ignores[PHYS_GROUP_COUNT]) {
    uint64_t changed = 0;
    for (int i = 0; i < PHYS_GROUP_COUNT; i++) {
        uint64_t mask = ignores[i];
        for (int j = 0; j < PHYS_GROUP_COUNT; j++) mask |= (ignores[j] >> i & 1) << j;
        changed |= mask ^ physics->group_ignores[i];
        physics->group_ignores[i] = mask;
    }
    /* Every pair has a collider in the moving tree. */
    for (uint32_t i = 0; changed && i < physics->colliders.count; i++) {
        const Collider *collider = &physics->colliders.items[i];
        if (ids_in_use(&physics->collider_ids, i) && collider->tree == MOVING_TREE &&
            (changed >> collider->def.filter.group & 1))
            collider_edit(physics, i);
    }
}
