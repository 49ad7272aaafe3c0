/* Which builds of the kernels this processor gets. */
#include "physics/wide/kernels.h"

#define KERNELS(target, lanes)                                                                                         \
    (Kernels) { &body_kernels_##target, &contact_kernels_##target, &joint_kernels_##target, lanes }

#ifdef HAVE_AVX2_KERNELS
#include <cpuid.h>

/* The bits of XCR0 by which the system says that it saves the wide registers. */
enum { SAVES_256_BITS = 0x06, SAVES_512_BITS = 0xe6 };

/* __builtin_cpu_supports would do, but not every system's runtime has it. */
static bool supports(unsigned features, unsigned registers) {
    unsigned a, b, c, d, saved;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE)) return false;
    __asm__("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    return (saved & registers) == registers && __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & features) == features;
}
#endif

KernelChoice kernels_choose(bool portable) {
    KernelChoice choice = {KERNELS(portable, USUAL_LANES), KERNELS(portable, USUAL_LANES)};
    if (portable) return choice;
#ifdef HAVE_AVX2_KERNELS
    if (supports(bit_AVX2, SAVES_256_BITS)) choice.narrow = choice.wide = KERNELS(avx2, USUAL_LANES);
#endif
#ifdef HAVE_AVX512_KERNELS
    if (supports(bit_AVX512F | bit_AVX512DQ | bit_AVX512VL, SAVES_512_BITS)) choice.wide = KERNELS(avx512, MAX_LANES);
#endif
    return choice;
}
