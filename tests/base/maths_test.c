#include "base/random.h"
#include "base/rotation.h"
#include "tests/expect.h"

Test(maths, agrees_with_the_c_library) {
    Random random = {1};
    for (int i = 0; i < 20000; i++) {
        double x = random_between(&random, -100, 100), y = random_between(&random, -100, 100);
        expect_near(maths_sin(x), sin(x), 1e-15);
        expect_near(maths_cos(x), cos(x), 1e-15);
        expect_near(maths_atan2(y, x), atan2(y, x), 2e-15);
        expect_near(maths_acos(x / 100), acos(x / 100), 2e-15);
        expect_near(maths_exp(x) / exp(x), 1, 1e-15);
        expect_near(maths_log(fabs(x)), log(fabs(x)), 2e-15);
        expect_near(maths_pow(fabs(x), y / 10) / pow(fabs(x), y / 10), 1, 3e-16);
    }
    expect_near(maths_pow(-2, 3), -8, 0);
    expect_near(maths_pow(0, 0.3), 0, 0);
}

Test(rotation, degrees_turn_about_z_then_x_then_y) {
    /* Z takes +X to +Y, X takes that to +Z, and Y takes that to +X. */
    expect_vec3(quat_rotate(quat_from_degrees(vec3(90, 90, 90)), vec3(1, 0, 0)), vec3(1, 0, 0), 1e-6);
    expect_vec3(quat_rotate(quat_from_degrees(vec3(90, 0, 90)), vec3(1, 0, 0)), vec3(0, 0, 1), 1e-6);
}

Test(rotation, every_form_leads_back_to_the_same_rotation) {
    Random random = {2};
    for (int i = 0; i < 2000; i++) {
        float pitch = i % 10 ? random_between(&random, -180, 180) : 90;
        Quat q = quat_from_degrees(vec3(pitch, random_between(&random, -180, 180), random_between(&random, -180, 180)));
        expect_near(fabsf(quat_dot(quat_from_degrees(quat_to_degrees(q)), q)), 1, 1e-5);
        expect_near(fabsf(quat_dot(quat_from_mat3(mat3_from_quat(q)), q)), 1, 1e-5);
        expect_near(fabsf(quat_dot(quat_from_rotation_vector(quat_to_rotation_vector(q)), q)), 1, 1e-5);
    }
}
