#include "base/array.h"
#include "server/worldfile/project.h"
#include "tests/expect.h"

#include <string.h>

Test(project, paths_are_joined_and_never_leave_it) {
    static const struct {
        const char *from, *path, *joined;
    } cases[] = {
        {"world.json", "a.lua", "a.lua"},
        {"cars/car.json", "./lua//a.lua", "cars/lua/a.lua"},
        {"cars/car.json", "../a", "a"},
        {"", "lua\\a.lua", "lua/a.lua"},
        {"", "a/../..b", "..b"},
        {"cars/car.json", "../../a", NULL},
        {"", "a\\..\\..\\b", NULL},
        {"", "/a", NULL},
        {"", "C:\\a", NULL},
        {"", "a/..", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char joined[PROJECT_PATH_BYTES];
        bool inside = project_join(cases[i].from, cases[i].path, joined, NULL);
        cr_assert(cases[i].joined ? inside && strcmp(joined, cases[i].joined) == 0 : !inside, "%s", cases[i].path);
    }
}

Test(project, only_plain_files_resolve) {
    char resolved[PROJECT_PATH_BYTES];
    cr_assert(project_resolve(SOURCE_ROOT, "base/vec.h", resolved, NULL));
    cr_assert_str_eq(resolved, SOURCE_ROOT "/base/vec.h");
    cr_assert_not(project_resolve(SOURCE_ROOT, "base", resolved, NULL));
    cr_assert_not(project_resolve(NULL, "base/vec.h", resolved, NULL));
}
