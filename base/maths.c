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

/* A number as the unevaluated sum of two doubles, which has about 100 bits (Dekker, 1971). */
typedef struct DoubleDouble {
    double high, low;
} DoubleDouble;

static DoubleDouble exact_sum(double a, double b) {
    double sum = a + b, of_b = sum - a;
    return (DoubleDouble){sum, (a - (sum - of_b)) + (b - of_b)};
}

/* Each factor is split into halves of 26 bits, whose products are exact. */
static DoubleDouble exact_product(double a, double b) {
    const double splitter = 0x1p27 + 1;
    double a_high = a * splitter - (a * splitter - a), a_low = a - a_high;
    double b_high = b * splitter - (b * splitter - b), b_low = b - b_high, product = a * b;
    return (DoubleDouble){product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low};
}

static DoubleDouble dd_add(DoubleDouble a, DoubleDouble b) {
    DoubleDouble sum = exact_sum(a.high, b.high);
    return exact_sum(sum.high, sum.low + a.low + b.low);
}

static DoubleDouble dd_mul(DoubleDouble a, DoubleDouble b) {
    DoubleDouble product = exact_product(a.high, b.high);
    return exact_sum(product.high, product.low + a.high * b.low + a.low * b.high);
}

static DoubleDouble dd_div(double a, DoubleDouble b) {
    double quotient = a / b.high;
    DoubleDouble back = dd_mul(b, (DoubleDouble){quotient});
    return exact_sum(quotient, (a - back.high - back.low) / b.high);
}

static const DoubleDouble dd_one = {1}, dd_third = {0x1.5555555555555p-2, 0x1.5555555555555p-56},
                          dd_fifth = {0x1.999999999999ap-3, -0x1.999999999999ap-57},
                          dd_ln2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};

/* ln(2^k m) = k ln 2 + 2 atanh((m - 1) / (m + 1)). The series' small terms need only plain doubles. */
static DoubleDouble dd_log(double x) {
    int doublings;
    double fraction = frexp(x, &doublings), tail = 0;
    if (fraction < sqrt(0.5)) fraction *= 2, doublings--;
    DoubleDouble s = dd_div(fraction - 1, exact_sum(fraction, 1)), square = dd_mul(s, s);
    for (int n = 31; n >= 7; n -= 2) tail = square.high * (1.0 / n + tail);
    DoubleDouble sum = dd_add(dd_third, dd_mul(square, dd_add(dd_fifth, (DoubleDouble){tail})));
    sum = dd_mul((DoubleDouble){2 * s.high, 2 * s.low}, dd_add(dd_one, dd_mul(square, sum)));
    return dd_add(dd_mul(dd_ln2, (DoubleDouble){doublings}), sum);
}

/* e^(k ln 2 + r) = 2^k (1 + r (1 + r/2 (1 + r/3 (...)))). */
static double dd_exp(DoubleDouble x) {
    double doublings = floor(x.high / dd_ln2.high + 0.5), tail = 0;
    DoubleDouble rest = dd_add(x, dd_mul(dd_ln2, (DoubleDouble){-doublings}));
    for (int n = 18; n >= 5; n--) tail = (1 + tail) * (rest.high / n);
    const DoubleDouble inverses[] = {{0.25}, dd_third, {0.5}, dd_one};
    DoubleDouble sum = exact_sum(1, tail);
    for (int i = 0; i < 4; i++) sum = dd_add(dd_one, dd_mul(dd_mul(rest, inverses[i]), sum));
    return ldexp(sum.high, (int)doublings);
}

/* For a base that is not negative. */
static double unsigned_pow(double base, double exponent) {
    if (base == 1) return 1;
    if (base == 0 || isinf(base) || fabs(exponent) > 0x1p64) return (base > 1) == (exponent > 0) ? INFINITY : 0;
    if (exponent == 0.5) return sqrt(base);
    DoubleDouble power = dd_mul(dd_log(base), (DoubleDouble){exponent});
    return fabs(power.high) <= 750 ? dd_exp(power) : power.high > 0 ? INFINITY : 0;
}

double maths_pow(double base, double exponent) {
    if (exponent == 0 || base == 1) return 1;
    if (isnan(base) || isnan(exponent) || (base < 0 && isfinite(base) && exponent != floor(exponent))) return NAN;
    double size = unsigned_pow(fabs(base), exponent);
    return signbit(base) && fabs(fmod(exponent, 2)) == 1 ? -size : size;
}
