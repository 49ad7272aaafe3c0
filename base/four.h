/* Four floats at once, in what every processor of its kind has. All forms round alike. */
#pragma once

#include <math.h>
#include <stdint.h>

#if defined(__SSE2__)
#include <xmmintrin.h>
#endif

typedef float Four __attribute__((vector_size(16)));
typedef int32_t FourFlags __attribute__((vector_size(16)));

static inline Four four_splat(float x) { return (Four){x, x, x, x}; }
static inline Four four_pick(FourFlags flags, Four a, Four b) {
    return (Four)((flags & (FourFlags)a) | (~flags & (FourFlags)b));
}
#if defined(__SSE2__)
static inline Four four_min(Four a, Four b) { return _mm_min_ps(a, b); }
static inline Four four_max(Four a, Four b) { return _mm_max_ps(a, b); }
static inline Four four_sqrt(Four a) { return _mm_sqrt_ps(a); }
static inline uint32_t four_bits(FourFlags flags) { return (uint32_t)_mm_movemask_ps((Four)flags); }
#else
static inline Four four_min(Four a, Four b) { return four_pick(a < b, a, b); }
static inline Four four_max(Four a, Four b) { return four_pick(a > b, a, b); }
static inline Four four_sqrt(Four a) { return (Four){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])}; }
static inline uint32_t four_bits(FourFlags f) { return (f[0] & 1) | (f[1] & 2) | (f[2] & 4) | (f[3] & 8); }
#endif

/* From the lowest four bits. */
static inline FourFlags four_flags(uint32_t bits) { return ((int32_t)(bits % 16) & (FourFlags){1, 2, 4, 8}) > 0; }

static inline float four_least(Four v) {
    v = four_min(v, (Four){v[2], v[3], v[0], v[1]});
    return v[0] < v[1] ? v[0] : v[1];
}

static inline float four_greatest(Four v) {
    v = four_max(v, (Four){v[2], v[3], v[0], v[1]});
    return v[0] > v[1] ? v[0] : v[1];
}
