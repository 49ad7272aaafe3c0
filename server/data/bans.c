#include "server/data/bans.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

int64_t ban_span_ms(double seconds) { return seconds > 3.2e9 ? 0 : (int64_t)ceil(1000 * seconds); }

void ban_explain(const char *reason, int64_t ms_left, Error *text) {
    static const struct {
        const char *name;
        int64_t ms;
    } units[] = {{"day", 86400000}, {"hour", 3600000}, {"minute", 60000}, {"second", 1000}};
    int unit = 0;
    while (unit < 3 && ms_left < 2 * units[unit].ms) unit++;
    int64_t count = (ms_left + units[unit].ms - 1) / units[unit].ms;
    char span[64] = "";
    if (ms_left)
        snprintf(span, sizeof span, " for %" PRId64 " more %s%s", count, units[unit].name, count == 1 ? "" : "s");
    error_set(text, "you are banned%s%s%s", span, reason[0] ? ": " : "", reason);
}
