#include "physics/joints/joint.h"

#include <assert.h>
#include <string.h>

#define SERVO_GAIN 30.0f /* 1/s */
#define ARRIVED 1e-3f    /* radians or studs */
/* How far a joint may gape, in studs, and as a share of the inner radius of a thin body. */
#define GAPE 0.02f
#define GAPE_SHARE 0.04f

static Joint *joint_of(const PhysWorld *physics, JointId id) {
    assert(ids_valid(&physics->joint_ids, id.index, id.generation));
    return &physics->joints.items[id.index];
}

static uint32_t body_at(const PhysWorld *physics, const Joint *joint, int side) {
    return joint->colliders[side] == NO_INDEX ? GROUND : physics->colliders.items[joint->colliders[side]].body;
}

static Pose frame_in_body(const PhysWorld *physics, const Joint *joint, int side) {
    Pose frame = side ? joint->def.frame_b : joint->def.frame_a;
    return joint->colliders[side] == NO_INDEX ? frame
                                              : pose_mul(physics->colliders.items[joint->colliders[side]].local, frame);
}

/* Returns what acts on it. */
static unsigned write_coordinate(JointCoordinate *to, const PhysFreedom *from) {
    bool powered = from->power != PHYS_IDLE && from->max_effort > 0, sprung = from->stiffness > 0 || from->damping > 0;
    bool servo = from->power == PHYS_SERVO;
    *to = (JointCoordinate){
        .lower = from->limited ? min_f(from->lower, from->upper) : -FAR_APART,
        .upper = from->limited ? max_f(from->lower, from->upper) : FAR_APART,
        .max_effort = powered ? min_f(from->max_effort, 1e18f) : 0,
        .speed = servo ? fabsf(from->speed) : from->speed,
        .target = from->target,
        .gain = servo ? SERVO_GAIN : 0,
        .stiffness = from->stiffness,
        .damping = from->damping,
        .rest = from->rest,
        .power_force = powered ? to->power_force : 0,
        .limit_force = from->limited ? to->limit_force : 0,
        .spring_force = sprung ? to->spring_force : 0,
    };
    return (powered ? ACTS_POWER : 0) | (from->limited ? ACTS_LIMIT : 0) | (sprung ? ACTS_SPRING : 0);
}

static uint16_t write_settings(JointRecord *record, const PhysJointDef *def) {
    PhysFreedom swing = {.limited = def->swing_limited, .lower = -FAR_APART, .upper = def->max_swing};
    const PhysFreedom *freedoms[COORDINATE_COUNT] = {&def->slide, &def->turn, &swing};
    unsigned features = 0;
    for (int i = 0; i < COORDINATE_COUNT; i++)
        features |= write_coordinate(&record->coordinates[i], freedoms[i]) << (ACTS_BITS * i);
    JointCoordinate *turn = &record->coordinates[COORDINATE_TURN];
    turn->speed = clamp_f(turn->speed, -PHYS_MAX_SPIN, PHYS_MAX_SPIN);
    record->drive_velocity = def->drive.velocity;
    record->responsiveness = def->drive.responsiveness;
    record->drive_axes = vec3(def->drive.axes & 1, def->drive.axes >> 1 & 1, def->drive.axes >> 2 & 1);
    record->drive_max_speed = def->drive.max_speed;
    record->drive_max_effort = min_f(def->drive.max_effort, 1e18f);
    return (uint16_t)features;
}

/* From the poses, for a joint that the solver has not seen since they were set. */
static void measure(const PhysWorld *physics, const Joint *joint, JointRecord *record) {
    Pose a = pose_mul(physics->bodies.items[body_at(physics, joint, 0)].pose, frame_in_body(physics, joint, 0));
    Pose b = pose_within(
        a, pose_mul(physics->bodies.items[body_at(physics, joint, 1)].pose, frame_in_body(physics, joint, 1)));
    float angle = 2 * (float)maths_atan2(b.orientation.z, b.orientation.w);
    record->angle = angle + 2 * PI_F * floorf((record->angle - angle) / (2 * PI_F) + 0.5f);
    record->length = joint->def.kind == PHYS_DISTANCE ? vec3_length(b.position)
                     : joint->def.kind == PHYS_WHEEL  ? b.position.x
                                                      : b.position.z;
}

static void wake_bodies(PhysWorld *physics, const Joint *joint) {
    for (int side = 0; side < 2; side++) {
        uint32_t body = body_at(physics, joint, side);
        if (!body_is_loose(physics, body)) continue;
        body_wake(physics, body);
        physics->bodies.items[body].rest_steps = 0;
    }
}

void joint_activate(PhysWorld *physics, uint32_t index) {
    JointStatus *status = &physics->joint_statuses.items[index];
    if (!status->listed) array_push(&physics->active_joints, index);
    status->listed = true;
}

void joint_refresh(PhysWorld *physics, uint32_t index) {
    const Joint *joint = &physics->joints.items[index];
    JointRecord *record = &physics->joint_records.items[index];
    JointStatus *status = &physics->joint_statuses.items[index];
    status->features = write_settings(record, &joint->def);
    status->one_sided = joint->def.kind >= PHYS_LINEAR_DRIVE && joint->def.drive.one_sided;
    status->breakable = joint->def.break_force > 0 || joint->def.break_torque > 0;
    status->tolerance = GAPE * physics->def.length_unit;
    status->heavier_mass = status->mobility = 0;
    bool rigid = joint->def.kind < PHYS_DISTANCE || (joint->def.kind == PHYS_DISTANCE && joint->def.slide.limited);
    for (int side = 0; side < 2; side++) {
        uint32_t at = status->bodies[side] = body_at(physics, joint, side);
        body_update_mass(physics, at);
        const Body *body = &physics->bodies.items[at];
        Pose frame = pose_within((Pose){body->local_center, body->principal}, frame_in_body(physics, joint, side));
        record->ends[side] = (JointEnd){frame.position, 0, quat_unit(frame.orientation)};
        if (!rigid || !body_is_loose(physics, at)) continue;
        status->tolerance = min_f(status->tolerance, GAPE_SHARE * max_f(body->inner_radius, body->reach / 4));
        status->heavier_mass = max_f(status->heavier_mass, body->mass);
        status->mobility += body->inverse_mass;
    }
    measure(physics, joint, record);
    if (status->broken) return;
    wake_bodies(physics, joint);
    joint_activate(physics, index);
}

/* Has its bodies count their joints again. */
static void edit_bodies(PhysWorld *physics, const Joint *joint) {
    for (int side = 0; side < 2; side++)
        if (body_is_loose(physics, body_at(physics, joint, side)))
            body_edit(physics, body_at(physics, joint, side), EDIT_SHAPE);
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
    edit_bodies(physics, joint);
    return (JointId){index, ids_generation(&physics->joint_ids, index)};
}

void phys_joint_destroy(PhysWorld *physics, JointId id) {
    const Joint *joint = joint_of(physics, id);
    JointStatus *status = &physics->joint_statuses.items[id.index];
    edit_bodies(physics, joint);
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
        !drives_equal(&old.drive, &def->drive) || old.break_force != def->break_force ||
        old.break_torque != def->break_torque)
        joint_refresh(physics, id.index);
}

void phys_joint_count_from(PhysWorld *physics, JointId id, float angle) {
    JointRecord *record = &physics->joint_records.items[id.index];
    record->angle = angle;
    measure(physics, joint_of(physics, id), record);
}

PhysJointState phys_joint_state(const PhysWorld *physics, JointId id) {
    JointRecord record = physics->joint_records.items[id.index];
    measure(physics, joint_of(physics, id), &record);
    if (!joint_acts(&physics->joint_statuses.items[id.index])) record.force = record.torque = VEC3_ZERO;
    return (PhysJointState){record.angle, record.length, record.force, record.torque};
}

void joints_update(PhysWorld *physics) {
    uint32_t kept = 0;
    array_each(uint32_t, index, &physics->active_joints) {
        JointStatus *status = &physics->joint_statuses.items[*index];
        uint32_t a = status->bodies[0], b = status->bodies[1];
        bool moves = (body_is_loose(physics, b) && body_is_awake(physics, b)) ||
                     (body_is_loose(physics, a) && body_is_awake(physics, a));
        status->listed = joint_acts(status) && moves;
        if (status->listed)
            physics->active_joints.items[kept++] = *index;
        else if (status->dead)
            ids_release(&physics->joint_ids, *index);
    }
    physics->active_joints.count = kept;
}

static bool has_way_to_go(const JointCoordinate *coordinate, float value, float arrived) {
    if (coordinate->max_effort == 0 || coordinate->speed == 0) return false;
    float goal = coordinate->gain > 0 ? coordinate->target : coordinate->speed > 0 ? FAR_APART : -FAR_APART;
    float way = clamp_f(goal, coordinate->lower, coordinate->upper) - value;
    return coordinate->gain > 0 ? fabsf(way) > arrived : (coordinate->speed > 0 ? way : -way) > arrived;
}

bool joint_is_driving(const PhysWorld *physics, uint32_t index) {
    const JointRecord *record = &physics->joint_records.items[index];
    const JointStatus *status = &physics->joint_statuses.items[index];
    if (status->kind >= PHYS_LINEAR_DRIVE) return record->drive_max_effort > 0 && !vec3_is_zero(record->drive_velocity);
    if (!status->features) return false;
    return has_way_to_go(&record->coordinates[COORDINATE_SLIDE], record->length, ARRIVED * physics->def.length_unit) ||
           has_way_to_go(&record->coordinates[COORDINATE_TURN], record->angle, ARRIVED);
}

void joints_break(PhysWorld *physics) {
    for (uint32_t i = 0, count = physics->active_joints.count; i < count; i++) {
        uint32_t index = physics->active_joints.items[i];
        if (!physics->joint_statuses.items[index].breakable) continue;
        const Joint *joint = &physics->joints.items[index];
        const JointRecord *record = &physics->joint_records.items[index];
        if ((joint->def.break_force <= 0 || vec3_length(record->force) <= joint->def.break_force) &&
            (joint->def.break_torque <= 0 || vec3_length(record->torque) <= joint->def.break_torque))
            continue;
        physics->joint_statuses.items[index].broken = true;
        array_push(&physics->broken, joint->def.user);
        edit_bodies(physics, joint);
    }
}
