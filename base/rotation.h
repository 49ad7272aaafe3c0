/* Other ways to write a rotation. */
#pragma once

#include "base/vec.h"

Quat quat_from_axis_angle(Vec3 unit_axis, float radians);
/* A rotation vector is the axis times the angle in radians. */
Quat quat_from_rotation_vector(Vec3 turn);
Vec3 quat_to_rotation_vector(Quat q); /* the shorter way round */
/* Degrees about X, Y and Z; the matrix is Ry·Rx·Rz. */
Quat quat_from_degrees(Vec3 degrees);
Vec3 quat_to_degrees(Quat q);
Quat quat_from_mat3(Mat3 rotation);
/* The least rotation that takes one unit vector to another. */
Quat quat_between(Vec3 from, Vec3 to);
Quat quat_slerp(Quat from, Quat to, float t);
