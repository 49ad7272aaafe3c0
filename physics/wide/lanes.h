/* Eight floats at once. Only these few functions know the instruction set, and both forms round alike. */
#pragma once

#include "physics/wide/kernels.h"

#include <string.h>

/* Inlining is what specialises the kernels. Unoptimised or instrumented, the copies take minutes to compile. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || defined(WIDE_OUTLINED) || !defined(__OPTIMIZE__)
#define WIDE_INLINE static __attribute__((noinline, unused))
#else
#define WIDE_INLINE static inline __attribute__((always_inline))
#endif

/* Adding to -0 changes no float, so the compiler may leave that out. With +0 it may not. */
#define EMPTY_SUM (-0.0f)

typedef float Wide __attribute__((vector_size(32)));
typedef int32_t Mask __attribute__((vector_size(32)));

typedef struct Wide4 {
    Wide x, y, z, w;
} Wide4;

/* Where each lane's record begins. */
typedef struct Addresses {
    char *at[LANES];
} Addresses;

WIDE_INLINE Wide wide(float x) { return (Wide){x, x, x, x, x, x, x, x}; }

#ifdef WIDE_AVX2
#include <immintrin.h>

#define FOR_TARGET(name) name##_avx2

WIDE_INLINE Mask less(Wide a, Wide b) { return a < b; }
WIDE_INLINE Wide choose(Mask where, Wide yes, Wide no) { return _mm256_blendv_ps(no, yes, (Wide)where); }
WIDE_INLINE Wide wide_min(Wide a, Wide b) { return _mm256_min_ps(a, b); }
WIDE_INLINE Wide wide_max(Wide a, Wide b) { return _mm256_max_ps(a, b); }
WIDE_INLINE Wide wide_sqrt(Wide a) { return _mm256_sqrt_ps(a); }

/* Transposes both halves as 4 by 4. */
WIDE_INLINE Wide4 transposed(Wide a, Wide b, Wide c, Wide d) {
    Wide ab_low = _mm256_unpacklo_ps(a, b), ab_high = _mm256_unpackhi_ps(a, b);
    Wide cd_low = _mm256_unpacklo_ps(c, d), cd_high = _mm256_unpackhi_ps(c, d);
    return (Wide4){_mm256_shuffle_ps(ab_low, cd_low, 0x44), _mm256_shuffle_ps(ab_low, cd_low, 0xee),
                   _mm256_shuffle_ps(ab_high, cd_high, 0x44), _mm256_shuffle_ps(ab_high, cd_high, 0xee)};
}

WIDE_INLINE Wide load_halves(const Addresses *from, size_t offset, int lane) {
    return _mm256_loadu2_m128((const float *)(from->at[lane + 4] + offset), (const float *)(from->at[lane] + offset));
}

WIDE_INLINE void store_halves(const Addresses *to, size_t offset, int lane, Wide halves) {
    _mm256_storeu2_m128((float *)(to->at[lane + 4] + offset), (float *)(to->at[lane] + offset), halves);
}

WIDE_INLINE Wide4 gather(const Addresses *from, size_t offset) {
    return transposed(load_halves(from, offset, 0), load_halves(from, offset, 1), load_halves(from, offset, 2),
                      load_halves(from, offset, 3));
}

WIDE_INLINE void scatter(const Addresses *to, size_t offset, Wide4 values) {
    Wide4 groups = transposed(values.x, values.y, values.z, values.w);
    store_halves(to, offset, 0, groups.x);
    store_halves(to, offset, 1, groups.y);
    store_halves(to, offset, 2, groups.z);
    store_halves(to, offset, 3, groups.w);
}

#else

#define FOR_TARGET(name) name##_portable

/* Compilers compare an overlong vector one lane at a time, but its halves at once. */
typedef float Half __attribute__((vector_size(16)));
typedef int32_t HalfMask __attribute__((vector_size(16)));

WIDE_INLINE Mask less(Wide a, Wide b) {
    union {
        Wide whole;
        Half halves[2];
    } x = {a}, y = {b};
    union {
        HalfMask halves[2];
        Mask whole;
    } result = {{x.halves[0] < y.halves[0], x.halves[1] < y.halves[1]}};
    return result.whole;
}

WIDE_INLINE Wide choose(Mask where, Wide yes, Wide no) { return (Wide)((where & (Mask)yes) | (~where & (Mask)no)); }
WIDE_INLINE Wide wide_min(Wide a, Wide b) { return choose(less(a, b), a, b); }
WIDE_INLINE Wide wide_max(Wide a, Wide b) { return choose(less(b, a), a, b); }

static inline Wide wide_sqrt(Wide a) {
    for (int lane = 0; lane < LANES; lane++) a[lane] = sqrtf(a[lane]);
    return a;
}

static inline Wide4 gather(const Addresses *from, size_t offset) {
    float columns[4][LANES];
    for (int lane = 0; lane < LANES; lane++)
        for (int i = 0; i < 4; i++) columns[i][lane] = ((const float *)(from->at[lane] + offset))[i];
    Wide4 values;
    memcpy(&values, columns, sizeof values);
    return values;
}

static inline void scatter(const Addresses *to, size_t offset, Wide4 values) {
    for (int lane = 0; lane < LANES; lane++) {
        Half group = {values.x[lane], values.y[lane], values.z[lane], values.w[lane]};
        memcpy(to->at[lane] + offset, &group, sizeof group);
    }
}

#endif

WIDE_INLINE Addresses addresses_of(void *records, size_t size, const uint32_t indices[LANES]) {
    Addresses places;
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) places.at[lane] = (char *)records + size * indices[lane];
    return places;
}

WIDE_INLINE bool any(Mask where) {
    uint64_t words[4];
    memcpy(words, &where, sizeof words);
    return words[0] | words[1] | words[2] | words[3];
}

WIDE_INLINE Wide wide_abs(Wide a) { return (Wide)((Mask)a & INT32_MAX); }
WIDE_INLINE Wide wide_clamp(Wide a, Wide low, Wide high) { return wide_min(wide_max(a, low), high); }
WIDE_INLINE Wide only_if(Mask where, Wide a) { return (Wide)(where & (Mask)a); }
WIDE_INLINE Mask positive(Wide a) { return less(wide(0), a); }

/* 0 where there is nothing to invert, as for a row that cannot move. */
WIDE_INLINE Wide inverse_or_zero(Wide a) { return only_if(less(wide(1e-30f), a), 1.0f / wide_max(a, wide(1e-30f))); }

/* What to scale a vector by, given its squared length, so that it is no longer than `limit`. */
WIDE_INLINE Wide share_within(Wide squared_length, Wide limit) {
    return wide_min(limit / wide_sqrt(wide_max(squared_length, wide(1e-36f))), wide(1));
}

/* Good to 2e-7. The polynomial is 4.4.49 of Abramowitz and Stegun. */
WIDE_INLINE Wide wide_atan2(Wide y, Wide x) {
    Wide across = wide_abs(y), along = wide_abs(x);
    Wide ratio = wide_min(across, along) * inverse_or_zero(wide_max(across, along)), s = ratio * ratio;
    Wide tail = (((0.0028662257f * s - 0.0161657367f) * s + 0.0429096138f) * s - 0.0752896400f) * s + 0.1065626393f;
    Wide angle = ((((tail * s - 0.1420889944f) * s + 0.1999355085f) * s - 0.3333314528f) * s + 1.0f) * ratio;
    angle = choose(less(along, across), PI_F / 2 - angle, angle);
    angle = choose(less(x, wide(0)), PI_F - angle, angle);
    return choose(less(y, wide(0)), -angle, angle);
}
