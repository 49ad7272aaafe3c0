/* The curves are those that Robert Penner made common. */
#include "script/easing.h"

#include "base/maths.h"

#include <math.h>
#include <stddef.h>

typedef enum Curve { SINE, QUAD, CUBIC, QUART, QUINT, EXPO, CIRC, BACK, ELASTIC, BOUNCE } Curve;

#define THREE_WAYS(curve) curve "In", curve "Out", curve "InOut"

const char *const easing_names[] = {
    "linear",
    THREE_WAYS("sine"),
    THREE_WAYS("quad"),
    THREE_WAYS("cubic"),
    THREE_WAYS("quart"),
    THREE_WAYS("quint"),
    THREE_WAYS("expo"),
    THREE_WAYS("circ"),
    THREE_WAYS("back"),
    THREE_WAYS("elastic"),
    THREE_WAYS("bounce"),
    NULL,
};

/* The height of a dropped ball that keeps half its speed at each of three bounces; the fall takes one unit of time. */
static double bounce_height(double share) {
    double time = share * 2.75, peak = 0, half = 1;
    while (time > peak + half) {
        peak += 1.5 * half;
        half /= 2;
    }
    return half * half - (time - peak) * (time - peak);
}

static double ease_in(Curve curve, double t) {
    switch (curve) {
    case SINE: return 1 - maths_cos(t * PI / 2);
    case QUAD: return t * t;
    case CUBIC: return t * t * t;
    case QUART: return t * t * t * t;
    case QUINT: return t * t * t * t * t;
    case EXPO: return maths_pow(2, 10 * (t - 1));
    case CIRC: return 1 - sqrt(1 - t * t);
    case BACK: return t * t * (t + 1.70158 * (t - 1)); /* dips by a tenth */
    case ELASTIC: return maths_pow(2, 10 * (t - 1)) * maths_cos((t - 1) * 2 * PI / 0.3);
    case BOUNCE: return bounce_height(1 - t);
    }
    return t;
}

double easing_apply(uint8_t easing, double time) {
    if (time <= 0 || time >= 1) return time >= 1;
    if (easing == EASING_LINEAR) return time;
    Curve curve = (Curve)((easing - 1) / 3);
    switch ((easing - 1) % 3) {
    case 0: return ease_in(curve, time);
    case 1: return 1 - ease_in(curve, 1 - time);
    default: return time < 0.5 ? ease_in(curve, 2 * time) / 2 : 1 - ease_in(curve, 2 - 2 * time) / 2;
    }
}
