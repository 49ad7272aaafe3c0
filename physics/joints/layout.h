/* Every joint is a few constraint rows: first those that it locks, linear before angular, then one for each coordinate
 * that it leaves free. */
#pragma once

#include "physics/physics.h"
#include "physics/wide/records.h"

enum { MAX_ROWS = 6, MAX_FREE_ROWS = 2 };

typedef enum JointRole {
    JOINT_LOCKS,  /* its locked rows are held at zero */
    JOINT_SPANS,  /* it acts only on the distance between the two origins */
    JOINT_DRIVES, /* its locked rows aim at a velocity, with a limited effort */
} JointRole;

typedef struct JointLayout {
    PhysJointKind kind;
    JointRole role;
    int linear, angular; /* locked rows */
    int free;
    int coordinates[MAX_FREE_ROWS];
} JointLayout;

/* It has no `default`, so a kind that is left out does not compile. */
static inline __attribute__((always_inline)) JointLayout layout_of(PhysJointKind kind) {
    switch (kind) {
    case PHYS_BALL: return (JointLayout){kind, JOINT_LOCKS, 3, 0, 2, {COORDINATE_TURN, COORDINATE_SWING}};
    case PHYS_HINGE: return (JointLayout){kind, JOINT_LOCKS, 3, 2, 1, {COORDINATE_TURN}};
    case PHYS_PRISMATIC: return (JointLayout){kind, JOINT_LOCKS, 2, 3, 1, {COORDINATE_SLIDE}};
    case PHYS_CYLINDRICAL:
    case PHYS_WHEEL: return (JointLayout){kind, JOINT_LOCKS, 2, 2, 2, {COORDINATE_SLIDE, COORDINATE_TURN}};
    case PHYS_UNIVERSAL: return (JointLayout){kind, JOINT_LOCKS, 3, 1, 1, {COORDINATE_SWING}};
    case PHYS_RIGID: return (JointLayout){kind, JOINT_LOCKS, 3, 3};
    case PHYS_DISTANCE: return (JointLayout){kind, JOINT_SPANS, 0, 0, 1, {COORDINATE_SLIDE}};
    case PHYS_LINEAR_DRIVE: return (JointLayout){kind, JOINT_DRIVES, 3, 0};
    case PHYS_ANGULAR_DRIVE: return (JointLayout){kind, JOINT_DRIVES, 0, 3};
    }
    __builtin_unreachable();
}

/* It turns about more than one axis. */
static inline __attribute__((always_inline)) bool swings_freely(JointLayout layout) {
    return layout.role == JOINT_LOCKS && layout.angular < 2;
}
