#include "base/rotation.h"

static Quat about(Vec3 axis, double radians) {
    /* Quarter and half turns are exact, so that turned parts lie flush. */
    double sine = maths_sin(radians / 2), cosine = maths_cos(radians / 2);
    Vec3 v = vec3_scale(axis, fabs(sine) < 1e-15 ? 0 : (float)sine);
    return (Quat){v.x, v.y, v.z, fabs(cosine) < 1e-15 ? 0 : (float)cosine};
}

Quat quat_from_axis_angle(Vec3 unit_axis, float radians) { return about(unit_axis, radians); }
Quat quat_from_rotation_vector(Vec3 turn) { return about(vec3_unit(turn), vec3_length(turn)); }

Vec3 quat_to_rotation_vector(Quat q) {
    float angle = 2 * (float)maths_atan2(vec3_length(quat_vector(q)), fabsf(q.w));
    return vec3_scale(vec3_unit(quat_vector(q)), q.w < 0 ? -angle : angle);
}

Quat quat_from_degrees(Vec3 degrees) {
    Quat x = about(vec3(1, 0, 0), degrees.x * RADIANS_PER_DEGREE);
    Quat y = about(vec3(0, 1, 0), degrees.y * RADIANS_PER_DEGREE);
    Quat z = about(vec3(0, 0, 1), degrees.z * RADIANS_PER_DEGREE);
    return quat_mul(y, quat_mul(x, z));
}

Vec3 quat_to_degrees(Quat q) {
    double x = q.x, y = q.y, z = q.z, w = q.w;
    double sin_x = 2 * (w * x - y * z), across = 2 * (x * y + w * z), up = w * w - x * x + y * y - z * z;
    double cos_x = sqrt(across * across + up * up), about_y, about_z = 0;
    if (cos_x > 1e-5) {
        about_y = maths_atan2(2 * (x * z + w * y), w * w - x * x - y * y + z * z);
        about_z = maths_atan2(across, up);
    } else { /* Y and Z turn about the same line: Y takes it all. */
        about_y = maths_atan2(2 * (w * y - x * z), w * w + x * x - y * y - z * z);
    }
    return vec3((float)(maths_atan2(sin_x, cos_x) / RADIANS_PER_DEGREE), (float)(about_y / RADIANS_PER_DEGREE),
                (float)(about_z / RADIANS_PER_DEGREE));
}

Quat quat_from_mat3(Mat3 m) {
    /* Each line is the quaternion times four of one component; the one with the largest is the most exact. */
    if (m.x.x + m.y.y + m.z.z > 0)
        return quat_unit((Quat){m.y.z - m.z.y, m.z.x - m.x.z, m.x.y - m.y.x, 1 + m.x.x + m.y.y + m.z.z});
    if (m.x.x >= m.y.y && m.x.x >= m.z.z)
        return quat_unit((Quat){1 + m.x.x - m.y.y - m.z.z, m.x.y + m.y.x, m.z.x + m.x.z, m.y.z - m.z.y});
    if (m.y.y >= m.z.z)
        return quat_unit((Quat){m.x.y + m.y.x, 1 - m.x.x + m.y.y - m.z.z, m.y.z + m.z.y, m.z.x - m.x.z});
    return quat_unit((Quat){m.z.x + m.x.z, m.y.z + m.z.y, 1 - m.x.x - m.y.y + m.z.z, m.x.y - m.y.x});
}

Quat quat_between(Vec3 from, Vec3 to) {
    Vec3 halfway = vec3_add(from, to);
    halfway = vec3_length_squared(halfway) > 1e-10f ? vec3_unit(halfway) : vec3_perpendicular(from);
    Vec3 axis = vec3_cross(from, halfway);
    return quat_unit((Quat){axis.x, axis.y, axis.z, vec3_dot(from, halfway)});
}

Quat quat_slerp(Quat from, Quat to, float t) {
    Vec3 turn = quat_to_rotation_vector(quat_mul(to, quat_inverse(from)));
    return quat_unit(quat_mul(quat_from_rotation_vector(vec3_scale(turn, t)), from));
}
