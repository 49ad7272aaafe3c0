#include "base/flags.h"
#include "base/suggest.h"
#include "tests/expect.h"

#include <criterion/redirect.h>

static const char *nearest(const char *typed) {
    Suggestion suggestion = {.typed = typed};
    suggestion_offer(&suggestion, "position");
    suggestion_offer(&suggestion, "rotation");
    suggestion_offer(&suggestion, "HingeConstraint");
    return suggestion.best ? suggestion.best : "";
}

Test(suggestion, forgives_slips_case_and_short_forms_only) {
    cr_assert_str_eq(nearest("postion"), "position");
    cr_assert_str_eq(nearest("ROTATOIN"), "rotation");
    cr_assert_str_eq(nearest("hinge"), "HingeConstraint");
    cr_assert_str_eq(nearest("colour"), "");
}

Test(flags, take_both_spellings_and_refuse_what_is_out_of_range, .init = cr_redirect_stderr) {
    int64_t ticks = 0;
    const char *world = "";
    const Flag flags[] = {{"WORLD", .type = FLAG_TEXT, .value = &world, .required = true},
                          {"--ticks", "N", FLAG_INTEGER, &ticks, 1, 10, .help = ""}};
    CommandLine line = {"test", "", flags, 2};
    int status;
    cr_assert(flags_parse(&line, 3, (char *[]){"--ticks", "3", "a.json"}, &status));
    cr_assert(ticks == 3 && world[0] == 'a');
    cr_assert(flags_parse(&line, 2, (char *[]){"b.json", "--ticks=4"}, &status));
    cr_assert_eq(ticks, 4);
    cr_assert_not(flags_parse(&line, 2, (char *[]){"b.json", "--ticks=11"}, &status));
    cr_assert_not(flags_parse(&line, 2, (char *[]){"b.json", "--ticks"}, &status));
    cr_assert_not(flags_parse(&line, 1, (char *[]){"--ticks=4"}, &status));
    cr_assert_eq(status, EXIT_REFUSED);
}
