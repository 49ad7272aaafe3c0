#include "server/replicate/state.h"

void codes_init(DeltaCodes *codes) {
    for (int table = 0; table < DELTA_TABLES; table++) {
        uint64_t counts[PREFIX_SYMBOLS];
        uint8_t lengths[PREFIX_SYMBOLS];
        for (int symbol = 0; symbol < PREFIX_SYMBOLS; symbol++) counts[symbol] = symbol < 20 ? 1000 / (symbol + 4) : 0;
        prefix_lengths_fit(counts, lengths);
        prefix_code_init(&codes->tables[table], lengths);
    }
}
