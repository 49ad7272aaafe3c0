#include "base/log.h"

#include <criterion/criterion.h>
#include <string.h>

Test(log, keeps_a_name_on_its_line) {
    char text[200] = "";
    Log log = {fmemopen(text, sizeof text, "w"), LOG_INFO};
    log_write(&log, LOG_DEBUG, "hidden");
    log_write(&log, LOG_WARNING, "%s", "a\nb\x1b");
    fclose(log.to);
    cr_assert(strcmp(strchr(text, 'Z'), "Z warning a\\x0ab\\x1b\n") == 0, "%s", text);
}
