#include "base/maths.h"

#include <math.h>
#include <stdbool.h>

/* Constants in two parts; the first has 33 significant bits, so its small multiples are exact. */
#define HALF_PI_HEAD 0x1.921fb544p0
#define HALF_PI_TAIL 0x1.0b4611a626331p-34
#define LN2_HEAD 0x1.62e42feep-1
#define LN2_TAIL 0x1.a39ef35793c76p-33

/* The Taylor series of cos (first = 0) or of sin(x) / x (first = 1), for |x| <= pi / 4. */
static double circular_series(double x, int first) {
    double sum = 1;
    for (int n = 16 + first; n > first; n -= 2) sum = 1 - sum * (x * x / (n * (n - 1)));
    return sum;
}

static double shifted_sin(double radians, int quarter_turns) {
    if (!isfinite(radians)) return NAN;
    if (fabs(radians) > 1e6) radians = fmod(radians, 2 * PI);
    double quarters = floor(radians / (PI / 2) + 0.5);
    double rest = radians - quarters * HALF_PI_HEAD - quarters * HALF_PI_TAIL;
    unsigned quadrant = (unsigned)((int)quarters + quarter_turns);
    double value = quadrant & 1 ? circular_series(rest, 0) : rest * circular_series(rest, 1);
    return quadrant & 2 ? -value : value;
}

double maths_sin(double radians) { return shifted_sin(radians, 0); }
double maths_cos(double radians) { return shifted_sin(radians, 1); }

/* x + sign x^3 / 3 + x^5 / 5 + ...: atan for sign -1 and atanh for +1, with |x| <= 0.27. */
static double odd_series(double x, double sign) {
    double sum = 0;
    for (int n = 27; n >= 1; n -= 2) sum = 1.0 / n + sign * x * x * sum;
    return x * sum;
}

static double atan_of_fraction(double x) {
    const double root3 = sqrt(3);
    if (x == 1) return PI / 4;
    return x <= 2 - root3 ? odd_series(x, -1) : PI / 6 + odd_series((x * root3 - 1) / (x + root3), -1);
}

double maths_atan2(double y, double x) {
    if (isnan(x) || isnan(y)) return NAN;
    double across = fabs(y), along = fabs(x), angle;
    if (across == along)
        angle = across == 0 ? 0 : PI / 4;
    else
        angle = across < along ? atan_of_fraction(across / along) : PI / 2 - atan_of_fraction(along / across);
    return copysign(signbit(x) ? PI - angle : angle, y);
}

double maths_asin(double x) { return maths_atan2(x, sqrt((1 - x) * (1 + x))); }
double maths_acos(double x) { return maths_atan2(sqrt((1 - x) * (1 + x)), x); }

double maths_exp(double x) {
    if (isnan(x)) return NAN;
    if (fabs(x) > 750) return x > 0 ? INFINITY : 0;
    double doublings = floor(x / LN2_HEAD + 0.5), rest = x - doublings * LN2_HEAD - doublings * LN2_TAIL, sum = 1;
    for (int n = 14; n >= 1; n--) sum = 1 + sum * rest / n;
    return ldexp(sum, (int)doublings);
}

double maths_log(double x) {
    if (isnan(x) || x < 0) return NAN;
    if (x == 0 || isinf(x)) return x == 0 ? -INFINITY : INFINITY;
    int doublings;
    double fraction = frexp(x, &doublings);
    if (fraction < sqrt(0.5)) {
        fraction *= 2;
        doublings--;
    }
    return doublings * LN2_HEAD + (2 * odd_series((fraction - 1) / (fraction + 1), 1) + doublings * LN2_TAIL);
}

static double whole_power(double base, unsigned exponent) {
    double product = 1;
    for (; exponent; exponent >>= 1) {
        if (exponent & 1) product *= base;
        base *= base;
    }
    return product;
}

double maths_pow(double base, double exponent) {
    bool whole = exponent == floor(exponent);
    if (whole && fabs(exponent) <= 1024) {
        double product = whole_power(base, (unsigned)fabs(exponent));
        return exponent < 0 ? 1 / product : product;
    }
    if (base < 0 && !whole) return NAN;
    if (exponent == 0.5) return sqrt(base);
    double size = fabs(base) == 1 ? 1 : maths_exp(exponent * maths_log(fabs(base)));
    return base < 0 && fabs(fmod(exponent, 2)) == 1 ? -size : size;
}
