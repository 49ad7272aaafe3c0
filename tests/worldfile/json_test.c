#include "base/random.h"
#include "server/worldfile/json.h"
#include "server/worldfile/text.h"
#include "tests/expect.h"

#include <stdlib.h>
#include <string.h>

static const char sample[] = "// top\r\n{\"a\": [1, -2.5e3,\r\n {\"b\\n\\u00e9\\ud83d\\udce6\": null,},],\n"
                             "/* two\nlines */ \"c\":\n true, \"d\": {}, \"e\": \"]\\\"\"\n}";

static cJSON *read_bytes(const char *bytes, size_t count, Error *err) {
    size_t length;
    char *text = text_from_bytes("f", bytes, count, &length, err);
    cJSON *tree = text && json_check("f", text, err) ? json_tree(json_root(text)) : NULL;
    free(text);
    return tree;
}

Test(json, every_item_knows_its_line) {
    cJSON *tree = read_bytes(sample, strlen(sample), NULL);
    const cJSON *list = tree->child, *inner = list->child->next->next;
    uint32_t lines[] = {json_line(tree),         json_line(list),       json_line(list->child->next),
                        json_line(inner->child), json_line(list->next), json_line(list->next->next)};
    uint32_t expected[] = {2, 2, 2, 3, 5, 6};
    cr_assert_arr_eq(lines, expected, sizeof lines);
    cr_assert_str_eq(inner->child->string, "b\n\xc3\xa9\xf0\x9f\x93\xa6");
    cJSON_Delete(tree);
}

/* json_tree aborts on anything that the check lets through and cJSON does not. */
Test(json, a_mangled_text_is_read_or_refused_with_a_line) {
    static const char letters[] = "{}[]\",:\\/*u0d8-+.e \n\t\0\xff\xc3tn";
    Random random = {1};
    int read = 0;
    for (int round = 0; round < 60000; round++) {
        char bytes[sizeof sample];
        memcpy(bytes, sample, sizeof sample);
        for (int i = round % 3; i >= 0; i--) {
            size_t at = random_bits(&random) % sizeof bytes;
            bytes[at] = letters[random_bits(&random) % sizeof letters];
        }
        Error err;
        cJSON *tree = read_bytes(bytes, round % 7 ? strlen(sample) : random_bits(&random) % sizeof bytes, &err);
        if (!tree && strncmp(err.text, "f:", 2) != 0) cr_assert_fail("%s", err.text);
        read += tree != NULL;
        cJSON_Delete(tree);
    }
    cr_assert(read > 1000);
}

Test(json, a_file_past_its_limit_is_refused) {
    Error err;
    cr_assert_null(json_read_file(SOURCE_ROOT "/meson.build", 100, &err));
    cr_assert_not_null(strstr(err.text, "the limit is 100 bytes"));
}
