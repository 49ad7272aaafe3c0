/* The motion stream's codes. Clients are sent them, so they may change. */
#include "server/replicate/state.h"

/* A row for each table of each set, and a hexadecimal digit for the length of each symbol's word.
 * tools/bench/motion_codes.sh writes them. */
static const char lengths[CODE_SETS * DELTA_TABLES][PREFIX_SYMBOLS + 1] = {
#include "server/replicate/code_lengths.inc"
};

void codes_init(DeltaCodes codes[CODE_SETS]) {
    for (int table = 0; table < CODE_SETS * DELTA_TABLES; table++) {
        uint8_t row[PREFIX_SYMBOLS];
        for (int symbol = 0; symbol < PREFIX_SYMBOLS; symbol++) {
            char digit = lengths[table][symbol];
            row[symbol] = (uint8_t)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
        }
        prefix_code_init(&codes[table / DELTA_TABLES].tables[table % DELTA_TABLES], row);
    }
}
