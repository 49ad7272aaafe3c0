/* How a tween's progress follows time. */
#pragma once

#include <stdint.h>

enum { EASING_LINEAR = 0 };

/* An easing is an index into this, which ends with NULL. */
extern const char *const easing_names[];

/* Exactly 0 at 0 and 1 at 1; back and elastic overshoot in between. */
double easing_apply(uint8_t easing, double time);
