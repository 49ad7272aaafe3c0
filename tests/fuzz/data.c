/* Stored values, as a database, an operator or a token gives them. What is read must survive being stored again. */
#include "server/data/value.h"
#include "tests/fuzz/frame.h"

void fuzz_one(const uint8_t *bytes, size_t count) {
    char *text = memory_new(count + 1, 1);
    if (count) memcpy(text, bytes, count);
    Arena memory = {0};
    DataValue value, again;
    if (data_parse(text, &memory, &value, NULL) && data_check_table(value, NULL)) {
        data_score(value);
        char *written = data_to_json(value);
        fuzz_require(data_parse(written, &memory, &again, NULL) && again.count == value.count);
        free(written);
    }
    arena_free(&memory);
    free(text);
}

void fuzz_make_seeds(void) {
    static const char seed[] = "{\"score\": 1.0, \"a\": [1, null, \"b\", {\"$vector\": [1, 2, 3]}, {\"$color\": "
                               "\"#ff8000\"}], \"m\": {\"$map\": "
                               "[[true, {\"$bytes\": \"00ff\"}], [2, {\"$cframe\": [1, 2, 3, 0, 0, 0, 1]}]]}}";
    fuzz_seed(seed, sizeof seed - 1);
}
