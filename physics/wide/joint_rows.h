/* Works out a joint's constraint rows from the bodies' poses. joints/layout.h says which rows each kind has. */
#pragma once

#include "physics/joints/layout.h"
#include "physics/wide/spatial.h"

#include <assert.h>

/* For joints on whose free coordinates nothing acts. */
WIDE_INLINE JointLayout locked_only(JointLayout layout) {
    return (JointLayout){layout.kind, layout.role, layout.linear, layout.angular};
}

WIDE_INLINE int locked_rows(JointLayout layout) { return layout.linear + layout.angular; }
WIDE_INLINE bool is_drive(JointLayout layout) { return layout.role == JOINT_DRIVES; }
WIDE_INLINE bool is_linear_row(JointLayout layout, int row) {
    return row < layout.linear ||
           (row >= locked_rows(layout) && layout.coordinates[row - locked_rows(layout)] == COORDINATE_SLIDE);
}

typedef struct JointRow {
    Wide3 axis;
    Wide value; /* a locked row's error, or a free one's coordinate */
    /* The speed that the value gains within the sub-step from moving on a curve. Aiming at the chord rather than the
     * tangent is what lets a swing keep its energy. */
    Wide curve;
} JointRow;

/* Both frames at this moment, in world axes. */
typedef struct JointFrames {
    Wide4 a, b;
    Wide3 arm_a, arm_b; /* from each centre to its frame */
    Wide3 gap;          /* from A's frame to B's */
    WideMotion velocity_a, velocity_b;
} JointFrames;

/* A joint that holds a point acts on each body at its own frame. The others act on both at B's. */
WIDE_INLINE Wide3 lever_of_a(const JointFrames *f, JointLayout layout) {
    bool at_own_frame = layout.kind == PHYS_DISTANCE || (layout.linear == 3 && !is_drive(layout));
    return at_own_frame ? f->arm_a : add(f->arm_a, f->gap);
}

WIDE_INLINE Wide3 point_velocity(WideMotion body, Wide3 arm) { return add(body.linear, cross(body.angular, arm)); }
WIDE_INLINE Wide3 centripetal(WideMotion body, Wide3 arm) { return cross(body.angular, cross(body.angular, arm)); }

/* The acceleration of B's frame as A sees it, if no force acted. */
WIDE_INLINE Wide3 coasting_acceleration(const JointFrames *f, JointLayout layout) {
    Wide3 lever = lever_of_a(f, layout);
    Wide3 sum = sub(centripetal(f->velocity_b, f->arm_b), centripetal(f->velocity_a, lever));
    if (layout.linear != 2) return sum;
    Wide3 sliding = sub(point_velocity(f->velocity_b, f->arm_b), point_velocity(f->velocity_a, lever));
    return sub(sum, cross(f->velocity_a.angular, add(sliding, sliding)));
}

/* B's turn from A as a rotation vector, to first order. */
WIDE_INLINE Wide3 misalignment(const JointFrames *f) {
    Wide4 q = compose(f->b, conjugate(f->a));
    return scale(xyz(q), choose(less(q.w, wide(0)), wide(-2), wide(2)));
}

WIDE_INLINE void rows_along(JointRow *rows, int count, const Wide3 *axes, Wide3 error, Wide3 curve) {
    for (int i = 0; i < count; i++) rows[i] = (JointRow){axes[i], dot(axes[i], error), dot(axes[i], curve)};
}

WIDE_INLINE void rows_along_world(JointRow *rows, Wide3 error, Wide3 curve) {
    rows[0] = (JointRow){wide3(1, 0, 0), error.x, curve.x};
    rows[1] = (JointRow){wide3(0, 1, 0), error.y, curve.y};
    rows[2] = (JointRow){wide3(0, 0, 1), error.z, curve.z};
}

WIDE_INLINE void axle_rows(JointRow *rows, const JointFrames *f) {
    /* Across the axis of the body that spins faster, or its spin would be taken for a tilt. */
    Wide3 a = z_axis(f->a), b = z_axis(f->b);
    Mask b_faster = less(wide_abs(dot(f->velocity_a.angular, a)), wide_abs(dot(f->velocity_b.angular, b)));
    Wide3 axle = choose3(b_faster, b, a), first = perpendicular(axle), tilt = cross(a, b), second = cross(axle, first);
    rows[0] = (JointRow){first, dot(first, tilt), wide(0)};
    rows[1] = (JointRow){second, dot(second, tilt), wide(0)};
}

WIDE_INLINE JointRow cross_pin_row(const JointFrames *f) {
    Wide3 a = x_axis(f->a), b = y_axis(f->b), axis = cross(b, a);
    return (JointRow){unit_or(axis, length(axis), z_axis(f->a)), dot(a, b), wide(0)};
}

WIDE_INLINE void locked_rows_of(JointRow *rows, const JointFrames *f, Wide half_h, JointLayout layout) {
    const Wide3 zero = wide3(0, 0, 0), axes[3] = {x_axis(f->a), y_axis(f->a), z_axis(f->a)};
    if (layout.kind == PHYS_LINEAR_DRIVE) {
        rows_along(rows, 3, axes, f->gap, zero);
    } else if (layout.kind == PHYS_ANGULAR_DRIVE) {
        Wide3 chord = misalignment(f);
        Wide sine = length(chord) * 0.5f, cosine = wide_sqrt(wide_max(1.0f - sine * sine, wide(0)));
        rows_along(rows, 3, axes, scale(chord, wide_atan2(sine, cosine) * inverse_or_zero(sine)), zero);
    } else {
        Wide3 curve = scale(coasting_acceleration(f, layout), half_h);
        assert(layout.linear != 1); /* a kind with one linear row needs a case here */
        if (layout.linear == 3) rows_along_world(rows, f->gap, curve);
        if (layout.linear == 2) rows_along(rows, 2, axes + (layout.kind == PHYS_WHEEL), f->gap, curve);
        if (layout.angular == 3) rows_along_world(rows + layout.linear, misalignment(f), zero);
        if (layout.angular == 2) axle_rows(rows + layout.linear, f);
        if (layout.angular == 1) rows[layout.linear] = cross_pin_row(f);
    }
}

/* Of the angles that give this pose, the one nearest to `expected`. */
WIDE_INLINE Wide counted_angle(const JointFrames *f, Wide expected) {
    Wide4 q = compose(conjugate(f->a), f->b);
    Wide angle = 2.0f * wide_atan2(q.z, q.w);
    const float rounder = 0x1.8p23f; /* adding it leaves no fraction */
    Wide turns = ((expected - angle) * (1 / (2 * PI_F)) + rounder) - rounder;
    return angle + turns * (2 * PI_F);
}

WIDE_INLINE Wide3 slide_axis(const JointFrames *f, JointLayout layout) {
    return layout.kind == PHYS_WHEEL ? x_axis(f->a) : z_axis(f->a);
}

WIDE_INLINE JointRow slide_row(const JointFrames *f, Wide half_h, JointLayout layout) {
    Wide3 axis = slide_axis(f, layout), acceleration = coasting_acceleration(f, layout);
    if (layout.kind != PHYS_DISTANCE) return (JointRow){axis, dot(axis, f->gap), half_h * dot(axis, acceleration)};
    Wide distance = length(f->gap);
    axis = unit_or(f->gap, distance, axis);
    Wide3 across = cross(axis, sub(point_velocity(f->velocity_b, f->arm_b), point_velocity(f->velocity_a, f->arm_a)));
    /* On a very short arm the curve is no more than the speed across it. */
    Wide bend = wide_min(half_h * dot(across, across) * inverse_or_zero(distance), length(across));
    return (JointRow){axis, distance, half_h * dot(axis, acceleration) + bend};
}

WIDE_INLINE JointRow free_row_of(const JointFrames *f, int coordinate, Wide angle, Wide half_h, JointLayout layout) {
    if (coordinate == COORDINATE_SLIDE) return slide_row(f, half_h, layout);
    Wide3 a = z_axis(f->a), b = z_axis(f->b);
    if (coordinate == COORDINATE_TURN)
        return (JointRow){scale(add(a, b), 1.0f / wide_max(1.0f + dot(a, b), wide(0.05f))), counted_angle(f, angle),
                          wide(0)};
    Wide3 axis = cross(a, b);
    Wide sine = length(axis);
    return (JointRow){unit_or(axis, sine, x_axis(f->a)), wide_atan2(sine, dot(a, b)), wide(0)};
}
