/* Seeded inputs, and a check that is cheap enough for inner loops. */
#pragma once

#include "base/random.h"
#include "tests/expect.h"

static inline void expect_at(const char *file, int line, const char *what, bool holds) {
    if (!holds) cr_assert_fail("%s:%d: %s", file, line, what);
}
#define expect(...) expect_at(__FILE__, __LINE__, #__VA_ARGS__, __VA_ARGS__)

static inline Vec3 random_vec3(Random *random, float low, float high) {
    float x = random_between(random, low, high), y = random_between(random, low, high);
    return vec3(x, y, random_between(random, low, high));
}

static inline Vec3 random_direction(Random *random) { return vec3_unit(random_vec3(random, -1, 1)); }

static inline Pose random_pose(Random *random, float reach) {
    Vec3 position = random_vec3(random, -reach, reach), v = random_vec3(random, -1, 1);
    return (Pose){position, quat_unit((Quat){v.x, v.y, v.z, random_between(random, -1, 1)})};
}
