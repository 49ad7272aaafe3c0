/* The lists of keys in InputActions, which a client also reads from any server. */
#include "base/utf8.h"
#include "tests/fuzz/frame.h"
#include "world/classes/controls.h"

#include <string.h>

void fuzz_one(const uint8_t *bytes, size_t count) {
    char *text = memory_new(count + 1, 1);
    if (count) memcpy(text, bytes, count);
    KeyList list;
    Error err;
    fuzz_require(keys_parse(text, &list, &err) || utf8_is_valid(err.text));
    fuzz_require(list.count <= ACTION_MAX_KEYS);
    for (uint32_t i = 0; i < list.count; i++) fuzz_require(list.keys[i] < KEY_LIMIT);
    free(text);
}

void fuzz_make_seeds(void) {
    static const char keys[] = "e, MouseButton2,buttonx  f12";
    fuzz_seed(keys, sizeof keys - 1);
}
