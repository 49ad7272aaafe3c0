/* Which build of the kernels this processor gets. */
#include "physics/wide/kernels.h"

#ifdef HAVE_AVX2_KERNELS
#include <cpuid.h>

/* __builtin_cpu_supports would do, but not every system's runtime has it. The system must also save the wide registers,
 * which it says in XCR0. */
static bool has_avx2(void) {
    enum { SAVES_256_BITS = 0x06 };
    unsigned a, b, c, d, saved;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE)) return false;
    __asm__("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    return (saved & SAVES_256_BITS) == SAVES_256_BITS && __get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_AVX2;
}
#endif

Kernels kernels_choose(bool portable) {
#ifdef HAVE_AVX2_KERNELS
    if (!portable && has_avx2()) return (Kernels){&body_kernels_avx2, &contact_kernels_avx2, &joint_kernels_avx2};
#endif
    (void)portable;
    return (Kernels){&body_kernels_portable, &contact_kernels_portable, &joint_kernels_portable};
}
