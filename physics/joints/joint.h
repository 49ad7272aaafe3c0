/* Joints, as the rest of the step sees them. Their rows are in wide/joint_rows.h. */
#pragma once

#include "physics/dynamics/state.h"

static inline bool joint_acts(const JointStatus *status) {
    return !status->dead && !status->broken && status->bodies[0] != status->bodies[1];
}

void joint_activate(PhysWorld *physics, uint32_t joint);
/* After an edit of it or of one of its bodies. */
void joint_refresh(PhysWorld *physics, uint32_t joint);
/* Leaves in `active_joints` just those that this step solves. */
void joints_update(PhysWorld *physics);
/* Whether a motor, servo or drive has somewhere to go, which keeps its island awake. */
bool joint_is_driving(const PhysWorld *physics, uint32_t joint);
void joints_break(PhysWorld *physics);
