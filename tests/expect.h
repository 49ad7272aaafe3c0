/* Criterion, and comparisons that print both sides. */
#pragma once

#include "base/vec.h"

#include <criterion/criterion.h>

static inline void expect_near_at(const char *file, int line, const char *what, double value, double expected,
                                  double tolerance) {
    if (!(fabs(value - expected) <= tolerance))
        cr_assert_fail("%s:%d: %s is %.9g, expected %.9g within %.3g", file, line, what, value, expected, tolerance);
}

static inline void expect_vec3_at(const char *file, int line, const char *what, Vec3 v, Vec3 expected,
                                  double tolerance) {
    if (!(vec3_distance(v, expected) <= tolerance))
        cr_assert_fail("%s:%d: %s is (%g, %g, %g), expected (%g, %g, %g) within %.3g", file, line, what, v.x, v.y, v.z,
                       expected.x, expected.y, expected.z, tolerance);
}

#define expect_near(value, ...) expect_near_at(__FILE__, __LINE__, #value, value, __VA_ARGS__)
#define expect_vec3(value, ...) expect_vec3_at(__FILE__, __LINE__, #value, value, __VA_ARGS__)
