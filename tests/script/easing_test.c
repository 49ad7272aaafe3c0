#include "script/easing.h"
#include "tests/expect.h"

#include <string.h>

static double ease(const char *name, double time) {
    uint8_t easing = 0;
    while (strcmp(easing_names[easing], name) != 0) easing++;
    return easing_apply(easing, time);
}

Test(easing, runs_from_0_to_1_without_a_jump) {
    for (uint8_t easing = 0; easing_names[easing]; easing++)
        for (int step = 0; step < 10000; step++)
            expect_near(easing_apply(easing, (step + 1) / 1e4), easing_apply(easing, step / 1e4), 0.015);
}

Test(easing, has_the_published_values) {
    expect_near(ease("linear", 0.3), 0.3, 0);
    expect_near(ease("sineOut", 1.0 / 3), 0.5, 1e-12);
    expect_near(ease("cubicInOut", 0.25), 0.0625, 1e-12);
    expect_near(ease("circIn", 0.6), 0.2, 1e-12);
    expect_near(ease("backIn", 0.42), -0.1, 1e-4);
    expect_near(ease("bounceOut", 1 / 2.75), 1, 1e-9);
    expect_near(ease("bounceOut", 1.5 / 2.75), 0.75, 1e-9);
    expect_near(ease("bounceOut", 2.625 / 2.75), 0.984375, 1e-9);
}
