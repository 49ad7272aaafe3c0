/* Elementary functions from + - * / alone, so that every machine gets the same bits; the C library's differ by CPU.
 * Simulated code uses these, and from <math.h> only what IEEE 754 defines exactly (sqrt, floor, fabs, fmod, ...). */
#pragma once

#define PI 3.14159265358979323846
#define PI_F ((float)PI)
#define RADIANS_PER_DEGREE (PI / 180)

double maths_sin(double radians);
double maths_cos(double radians);
double maths_atan2(double y, double x);
double maths_asin(double x);
double maths_acos(double x);
double maths_exp(double x);
double maths_log(double x);
/* Rounded to the nearest double in all but about one case in 100,000, so exact results come out exact. */
double maths_pow(double base, double exponent);

static inline float min_f(float a, float b) { return a < b ? a : b; }
static inline float max_f(float a, float b) { return a > b ? a : b; }
static inline float clamp_f(float x, float low, float high) { return min_f(max_f(x, low), high); }
