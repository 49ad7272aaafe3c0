/* Eight floats at once, or sixteen. Only these few functions know the instruction set, and all forms round alike. */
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

#ifdef WIDE_AVX512
enum { LANES = MAX_LANES };
#else
enum { LANES = USUAL_LANES };
#endif

typedef float Wide __attribute__((vector_size(4 * LANES)));
typedef int32_t Mask __attribute__((vector_size(4 * LANES)));

typedef struct Wide4 {
    Wide x, y, z, w;
} Wide4;

typedef struct Wide8 {
    Wide4 first, second;
} Wide8;

/* Where each lane's record begins. */
typedef struct Addresses {
    char *at[LANES];
} Addresses;

/* Taking 0 away changes no float. */
WIDE_INLINE Wide wide(float x) { return x - (Wide){0}; }

#if defined(WIDE_AVX512)
#include <immintrin.h>

#define FOR_TARGET(name) name##_avx512

WIDE_INLINE Mask less(Wide a, Wide b) { return a < b; }
WIDE_INLINE Wide choose(Mask where, Wide yes, Wide no) { return (Wide)((where & (Mask)yes) | (~where & (Mask)no)); }
WIDE_INLINE Wide wide_min(Wide a, Wide b) { return _mm512_min_ps(a, b); }
WIDE_INLINE Wide wide_max(Wide a, Wide b) { return _mm512_max_ps(a, b); }
WIDE_INLINE Wide wide_sqrt(Wide a) { return _mm512_sqrt_ps(a); }

/* Transposes each quarter as 4 by 4. */
WIDE_INLINE Wide4 transposed(Wide a, Wide b, Wide c, Wide d) {
    Wide ab_low = _mm512_unpacklo_ps(a, b), ab_high = _mm512_unpackhi_ps(a, b);
    Wide cd_low = _mm512_unpacklo_ps(c, d), cd_high = _mm512_unpackhi_ps(c, d);
    return (Wide4){_mm512_shuffle_ps(ab_low, cd_low, 0x44), _mm512_shuffle_ps(ab_low, cd_low, 0xee),
                   _mm512_shuffle_ps(ab_high, cd_high, 0x44), _mm512_shuffle_ps(ab_high, cd_high, 0xee)};
}

WIDE_INLINE float *place_in(const Addresses *records, size_t offset, int lane) {
    return (float *)(records->at[lane] + offset);
}

WIDE_INLINE Wide load_quarters(const Addresses *from, size_t offset, int lane) {
    Wide all = _mm512_castps128_ps512(_mm_loadu_ps(place_in(from, offset, lane)));
    all = _mm512_insertf32x4(all, _mm_loadu_ps(place_in(from, offset, lane + 4)), 1);
    all = _mm512_insertf32x4(all, _mm_loadu_ps(place_in(from, offset, lane + 8)), 2);
    return _mm512_insertf32x4(all, _mm_loadu_ps(place_in(from, offset, lane + 12)), 3);
}

WIDE_INLINE void store_quarters(const Addresses *to, size_t offset, int lane, Wide all) {
    _mm_storeu_ps(place_in(to, offset, lane), _mm512_castps512_ps128(all));
    _mm_storeu_ps(place_in(to, offset, lane + 4), _mm512_extractf32x4_ps(all, 1));
    _mm_storeu_ps(place_in(to, offset, lane + 8), _mm512_extractf32x4_ps(all, 2));
    _mm_storeu_ps(place_in(to, offset, lane + 12), _mm512_extractf32x4_ps(all, 3));
}

WIDE_INLINE Wide4 gather(const Addresses *from, size_t offset) {
    return transposed(load_quarters(from, offset, 0), load_quarters(from, offset, 1), load_quarters(from, offset, 2),
                      load_quarters(from, offset, 3));
}

WIDE_INLINE void scatter(const Addresses *to, size_t offset, Wide4 values) {
    Wide4 groups = transposed(values.x, values.y, values.z, values.w);
    store_quarters(to, offset, 0, groups.x);
    store_quarters(to, offset, 1, groups.y);
    store_quarters(to, offset, 2, groups.z);
    store_quarters(to, offset, 3, groups.w);
}

/* Moving both groups of a lane together halves the loads and stores. */
WIDE_INLINE Wide load_halves(const Addresses *from, size_t offset, int lane) {
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(place_in(from, offset, lane))),
                              _mm256_loadu_ps(place_in(from, offset, lane + 4)), 1);
}

WIDE_INLINE void store_halves(const Addresses *to, size_t offset, int lane, Wide halves) {
    _mm256_storeu_ps(place_in(to, offset, lane), _mm512_castps512_ps256(halves));
    _mm256_storeu_ps(place_in(to, offset, lane + 4), _mm512_extractf32x8_ps(halves, 1));
}

WIDE_INLINE Wide4 gather_halves(const Addresses *from, size_t offset, int lane) {
    return transposed(load_halves(from, offset, lane), load_halves(from, offset, lane + 1),
                      load_halves(from, offset, lane + 2), load_halves(from, offset, lane + 3));
}

WIDE_INLINE void scatter_halves(const Addresses *to, size_t offset, int lane, Wide4 values) {
    Wide4 groups = transposed(values.x, values.y, values.z, values.w);
    store_halves(to, offset, lane, groups.x);
    store_halves(to, offset, lane + 1, groups.y);
    store_halves(to, offset, lane + 2, groups.z);
    store_halves(to, offset, lane + 3, groups.w);
}

WIDE_INLINE Wide4 permuted(Wide4 a, Wide4 b, Mask order) {
    return (Wide4){_mm512_permutex2var_ps(a.x, (__m512i)order, b.x), _mm512_permutex2var_ps(a.y, (__m512i)order, b.y),
                   _mm512_permutex2var_ps(a.z, (__m512i)order, b.z), _mm512_permutex2var_ps(a.w, (__m512i)order, b.w)};
}

WIDE_INLINE Wide8 gather_two(const Addresses *from, size_t offset) {
    Wide4 low = gather_halves(from, offset, 0), high = gather_halves(from, offset, 8);
    Mask even_quarters = {0, 1, 2, 3, 8, 9, 10, 11, 16, 17, 18, 19, 24, 25, 26, 27};
    return (Wide8){permuted(low, high, even_quarters), permuted(low, high, even_quarters + 4)};
}

WIDE_INLINE void scatter_two(const Addresses *to, size_t offset, Wide8 values) {
    Mask low_quarters = {0, 1, 2, 3, 16, 17, 18, 19, 4, 5, 6, 7, 20, 21, 22, 23};
    scatter_halves(to, offset, 0, permuted(values.first, values.second, low_quarters));
    scatter_halves(to, offset, 8, permuted(values.first, values.second, low_quarters + 8));
}

#elif defined(WIDE_AVX2)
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

#ifndef WIDE_AVX512
WIDE_INLINE Wide8 gather_two(const Addresses *from, size_t offset) {
    return (Wide8){gather(from, offset), gather(from, offset + 4 * sizeof(float))};
}

WIDE_INLINE void scatter_two(const Addresses *to, size_t offset, Wide8 values) {
    scatter(to, offset, values.first);
    scatter(to, offset + 4 * sizeof(float), values.second);
}
#endif

WIDE_INLINE Addresses addresses_of(void *records, size_t size, const uint32_t indices[LANES]) {
    Addresses places;
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++) places.at[lane] = (char *)records + size * indices[lane];
    return places;
}

/* Whether a zero is negative does depend on a lane's neighbours, since their features add terms of 0 to its sums.
 * Nothing in the kernels can tell, and adding 0 makes it positive in what leaves them. */
WIDE_INLINE void scatter_result(const Addresses *to, size_t offset, Wide4 values) {
    scatter(to, offset, (Wide4){values.x + 0.0f, values.y + 0.0f, values.z + 0.0f, values.w + 0.0f});
}

WIDE_INLINE bool any(Mask where) {
    uint64_t words[LANES / 2], all = 0;
    memcpy(words, &where, sizeof words);
    for (int i = 0; i < LANES / 2; i++) all |= words[i];
    return all;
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
