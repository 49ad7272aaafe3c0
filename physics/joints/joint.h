/* Joints, as the rest of the step sees them. Their rows are in wide/joint_rows.h. */
#pragma once

#include "physics/joints/layout.h"

typedef struct Joint {
    PhysJointDef def;
    uint32_t colliders[2]; /* the first may be NO_INDEX */
} Joint;

/* All that planning a step reads of a joint. */
typedef struct JointStatus {
    uint32_t bodies[2];
    uint16_t features;
    uint8_t kind;
    bool positions; /* it has a servo, or a motor that slides */
    bool one_sided, breakable, broken, listed, dead;
    float tolerance;              /* the position error that it may have */
    float heavier_mass, mobility; /* the latter is 0 if it holds nothing rigidly */
    float lever;                  /* the reach of its smaller loose body */
    float thrust;                 /* the greatest acceleration that its motors could give either body */
} JointStatus;

static inline bool joint_acts(const JointStatus *status) {
    return !status->dead && !status->broken && status->bodies[0] != status->bodies[1];
}

/* After an edit of it or of one of its bodies. */
void joint_refresh(PhysWorld *physics, uint32_t joint);
/* Sets its angle and length from the poses, for a joint that the solver has not seen since they were set. */
void joint_measure(const PhysWorld *physics, const Joint *joint, JointRecord *record);
/* Has its bodies count their joints again. */
void joint_edit_bodies(PhysWorld *physics, const Joint *joint);
/* Leaves in `active_joints` just those that this step solves. */
void joints_update(PhysWorld *physics);
/* Whether a motor, servo or drive has somewhere to go, which keeps its island awake. */
bool joint_is_driving(const PhysWorld *physics, uint32_t joint);
/* Drops the forces that the next step would start from. */
void joint_forget_forces(JointRecord *record);
bool joint_has_servo_on_its_way(const PhysWorld *physics, const JointRecord *record);
/* Of the angles about Z that this turn could be, the nearest to `expected`. */
float twist_near(Quat turn, float expected);
void joints_break(PhysWorld *physics);
