#include "physics/dynamics/sleep.h"
#include "physics/dynamics/world.h"

#define SERVO_GAIN 30.0f /* 1/s */
#define ARRIVED 1e-3f    /* radians or studs */
/* The position error that a joint may have, in studs, and as a share of the inner radius of a thin body. */
#define MAX_ERROR 0.02f
#define MAX_ERROR_SHARE 0.04f
/* Of the torque that would hold the lighter body out level. */
#define LIMB_FRICTION_SHARE 0.05f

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

/* About one axis, friction is a motor that wants to stand still. */
static uint16_t write_settings(JointRecord *record, const PhysJointDef *def, float friction) {
    bool rubs = friction > 0 && swings_freely(layout_of(def->kind));
    PhysFreedom turning = def->turn;
    if (friction > 0 && !rubs && turning.power == PHYS_IDLE)
        turning.power = PHYS_MOTOR, turning.speed = 0, turning.max_effort = friction;
    record->max_friction_torque = rubs ? friction : 0;
    if (!rubs) record->friction_torque = VEC3_ZERO;
    PhysFreedom swing = {.limited = def->swing_limited, .lower = -FAR_APART, .upper = def->max_swing};
    const PhysFreedom *freedoms[COORDINATE_COUNT] = {&def->slide, &turning, &swing};
    unsigned features = rubs ? JOINT_RUBS : 0;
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

float twist_near(Quat turn, float expected) {
    float angle = 2 * (float)maths_atan2(turn.z, turn.w);
    return angle + 2 * PI_F * floorf((expected - angle) / (2 * PI_F) + 0.5f);
}

void joint_measure(const PhysWorld *physics, const Joint *joint, JointRecord *record) {
    Pose a = pose_mul(physics->bodies.items[body_at(physics, joint, 0)].pose, frame_in_body(physics, joint, 0));
    Pose b = pose_within(
        a, pose_mul(physics->bodies.items[body_at(physics, joint, 1)].pose, frame_in_body(physics, joint, 1)));
    record->angle = twist_near(b.orientation, record->angle);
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

static float friction_of(const PhysWorld *physics, const Joint *joint, const JointStatus *status) {
    if (joint->def.friction_torque != PHYS_LIMB_FRICTION) return joint->def.friction_torque;
    if (!joint->def.turn.limited && !joint->def.swing_limited) return 0;
    float least = INFINITY;
    for (int side = 0; side < 2; side++) {
        const Body *body = &physics->bodies.items[status->bodies[side]];
        least = min_f(least, body_is_loose(physics, status->bodies[side]) ? body->mass * body->reach : 0);
    }
    return LIMB_FRICTION_SHARE * least * vec3_length(physics->def.gravity);
}

static float effort_of(const PhysFreedom *freedom) { return freedom->power == PHYS_IDLE ? 0 : freedom->max_effort; }

static void weigh_efforts(const PhysWorld *physics, const Joint *joint, JointStatus *status) {
    const PhysJointDef *def = &joint->def;
    float force = def->kind == PHYS_LINEAR_DRIVE ? def->drive.max_effort : effort_of(&def->slide);
    float torque = def->kind == PHYS_ANGULAR_DRIVE ? def->drive.max_effort : effort_of(&def->turn);
    status->positions = def->turn.power == PHYS_SERVO || def->slide.power != PHYS_IDLE;
    status->lever = INFINITY;
    status->thrust = 0;
    for (int side = status->one_sided; side < 2; side++) {
        const Body *body = &physics->bodies.items[status->bodies[side]];
        if (!body_is_loose(physics, status->bodies[side])) continue;
        status->lever = min_f(status->lever, body->reach);
        status->thrust = max_f(status->thrust, max_f(force, torque / body->reach) * body->inverse_mass);
    }
}

void joint_refresh(PhysWorld *physics, uint32_t index) {
    const Joint *joint = &physics->joints.items[index];
    JointRecord *record = &physics->joint_records.items[index];
    JointStatus *status = &physics->joint_statuses.items[index];
    JointLayout layout = layout_of(joint->def.kind);
    status->one_sided = layout.role == JOINT_DRIVES && joint->def.drive.one_sided;
    status->breakable = joint->def.break_force > 0 || joint->def.break_torque > 0;
    status->tolerance = MAX_ERROR * physics->def.length_unit;
    status->heavier_mass = status->mobility = 0;
    bool rigid = layout.role == JOINT_LOCKS || (layout.role == JOINT_SPANS && joint->def.slide.limited);
    for (int side = 0; side < 2; side++) {
        uint32_t at = status->bodies[side] = body_at(physics, joint, side);
        body_update_mass(physics, at);
        const Body *body = &physics->bodies.items[at];
        Pose frame = pose_within((Pose){body->local_center, body->principal}, frame_in_body(physics, joint, side));
        record->ends[side] = (JointEnd){frame.position, 0, quat_unit(frame.orientation)};
        if (!rigid || !body_is_loose(physics, at)) continue;
        status->tolerance = min_f(status->tolerance, MAX_ERROR_SHARE * max_f(body->inner_radius, body->reach / 4));
        status->heavier_mass = max_f(status->heavier_mass, body->mass);
        status->mobility += body->inverse_mass;
    }
    weigh_efforts(physics, joint, status);
    status->features = write_settings(record, &joint->def, friction_of(physics, joint, status));
    joint_measure(physics, joint, record);
    if (status->broken) return;
    wake_bodies(physics, joint);
    joint_activate(physics, index);
}

void joint_edit_bodies(PhysWorld *physics, const Joint *joint) {
    for (int side = 0; side < 2; side++)
        if (body_is_loose(physics, body_at(physics, joint, side)))
            body_edit(physics, body_at(physics, joint, side), CHANGED_SHAPE);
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
    if (layout_of(status->kind).role == JOINT_DRIVES)
        return record->drive_max_effort > 0 && !vec3_is_zero(record->drive_velocity);
    if (!status->features) return false;
    return has_way_to_go(&record->coordinates[COORDINATE_SLIDE], record->length, ARRIVED * physics->def.length_unit) ||
           has_way_to_go(&record->coordinates[COORDINATE_TURN], record->angle, ARRIVED);
}

void joint_forget_forces(JointRecord *record) {
    record->held_force = record->held_torque = record->friction_torque = VEC3_ZERO;
    for (JointCoordinate *c = record->coordinates; c < record->coordinates + COORDINATE_COUNT; c++)
        c->power_force = c->limit_force = c->spring_force = 0;
}

bool joint_has_servo_on_its_way(const PhysWorld *physics, const JointRecord *record) {
    const JointCoordinate *slide = &record->coordinates[COORDINATE_SLIDE],
                          *turn = &record->coordinates[COORDINATE_TURN];
    return (slide->gain > 0 && has_way_to_go(slide, record->length, ARRIVED * physics->def.length_unit)) ||
           (turn->gain > 0 && has_way_to_go(turn, record->angle, ARRIVED));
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
        array_push(&physics->events.broken, joint->def.user);
        joint_edit_bodies(physics, joint);
    }
}
