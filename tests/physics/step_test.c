#include "tests/physics/busy.h"

#include <stdatomic.h>

static _Atomic unsigned allocations;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for --wrap
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *block, size_t size);

void *__wrap_calloc(size_t count, size_t size) {
    allocations++;
    return __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size) {
    allocations++;
    return __real_realloc(block, size);
}
// NOLINTEND(bugprone-reserved-identifier)

Test(step, gives_the_same_bits_on_any_threads_and_instruction_set) {
    uint64_t alone = busy_outcome(1, false);
    cr_assert_eq(busy_outcome(2, false), alone);
    cr_assert_eq(busy_outcome(5, true), alone);
}

Test(step, allocates_nothing_once_steady) {
    PhysWorld *physics = busy_world(NULL, false, 3);
    scene_run(physics, 300);
    unsigned before = allocations;
    cr_assert_gt(before, 0);
    scene_run(physics, 100);
    cr_assert_eq(allocations, before);
    phys_world_destroy(physics);
}
