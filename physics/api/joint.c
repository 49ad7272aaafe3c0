/* The public functions for joints. */
#include "physics/dynamics/world.h"

#include <assert.h>

static Joint *joint_of(const PhysWorld *physics, JointId id) {
    assert(ids_valid(&physics->joint_ids, id.index, id.generation));
    return &physics->joints.items[id.index];
}

JointId phys_joint_create(PhysWorld *physics, const PhysJointDef *def) {
    uint32_t index = ids_take(&physics->joint_ids), count = physics->joint_ids.generations.count;
    array_resize(&physics->joints, count);
    array_resize(&physics->joint_statuses, count);
    array_resize(&physics->joint_records, count);
    array_resize(&physics->joint_edges, 2 * count);
    Joint *joint = &physics->joints.items[index];
    *joint = (Joint){*def, {def->a.generation ? def->a.index : NO_INDEX, def->b.index}};
    physics->joint_statuses.items[index] = (JointStatus){.kind = (uint8_t)def->kind};
    physics->joint_records.items[index] = (JointRecord){0};
    for (uint32_t side = 0; side < 2; side++)
        if (joint->colliders[side] != NO_INDEX)
            edge_link(&physics->joint_edges, &physics->colliders.items[joint->colliders[side]].first_joint,
                      2 * index + side);
    joint_refresh(physics, index);
    joint_edit_bodies(physics, joint);
    return (JointId){index, ids_generation(&physics->joint_ids, index)};
}

void phys_joint_destroy(PhysWorld *physics, JointId id) {
    const Joint *joint = joint_of(physics, id);
    JointStatus *status = &physics->joint_statuses.items[id.index];
    joint_edit_bodies(physics, joint);
    for (uint32_t side = 0; side < 2; side++)
        if (joint->colliders[side] != NO_INDEX)
            edge_unlink(&physics->joint_edges, &physics->colliders.items[joint->colliders[side]].first_joint,
                        2 * id.index + side);
    status->dead = true;
    if (!status->listed) ids_release(&physics->joint_ids, id.index);
}

static bool freedoms_equal(const PhysFreedom *a, const PhysFreedom *b) {
    return a->limited == b->limited && a->lower == b->lower && a->upper == b->upper && a->power == b->power &&
           a->speed == b->speed && a->target == b->target && a->max_effort == b->max_effort &&
           a->stiffness == b->stiffness && a->damping == b->damping && a->rest == b->rest;
}

static bool drives_equal(const PhysDrive *a, const PhysDrive *b) {
    return vec3_equal(a->velocity, b->velocity) && a->responsiveness == b->responsiveness &&
           a->max_speed == b->max_speed && a->max_effort == b->max_effort && a->axes == b->axes &&
           a->one_sided == b->one_sided;
}

void phys_joint_configure(PhysWorld *physics, JointId id, const PhysJointDef *def) {
    PhysJointDef *own = &joint_of(physics, id)->def, old = *own;
    *own = *def;
    own->kind = old.kind;
    own->a = old.a;
    own->b = old.b;
    if (!pose_equal(old.frame_a, def->frame_a) || !pose_equal(old.frame_b, def->frame_b) ||
        !freedoms_equal(&old.slide, &def->slide) || !freedoms_equal(&old.turn, &def->turn) ||
        old.swing_limited != def->swing_limited || old.max_swing != def->max_swing ||
        !drives_equal(&old.drive, &def->drive) || old.friction_torque != def->friction_torque ||
        old.break_force != def->break_force || old.break_torque != def->break_torque)
        joint_refresh(physics, id.index);
}

void phys_joint_count_from(PhysWorld *physics, JointId id, float angle) {
    JointRecord *record = &physics->joint_records.items[id.index];
    record->angle = angle;
    joint_measure(physics, joint_of(physics, id), record);
}

PhysJointState phys_joint_state(const PhysWorld *physics, JointId id) {
    JointRecord record = physics->joint_records.items[id.index];
    joint_measure(physics, joint_of(physics, id), &record);
    bool lost = !vec3_is_finite(record.force) || !vec3_is_finite(record.torque);
    if (lost || !joint_acts(&physics->joint_statuses.items[id.index])) record.force = record.torque = VEC3_ZERO;
    const PhysFreedom *slide = &joint_of(physics, id)->def.slide;
    float excess = slide->limited ? record.length - clamp_f(record.length, slide->lower, slide->upper) : 0;
    return (PhysJointState){record.angle, record.length, record.force, record.torque, excess};
}
