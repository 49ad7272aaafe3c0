#include "base/json/tree.h"
#include "base/json/writer.h"
#include "base/random.h"
#include "server/worldfile/text.h"
#include "tests/expect.h"

#include <stdlib.h>
#include <string.h>

static const char sample[] = "// top\r\n{\"a\": [1, -2.5e3,\r\n {\"b\\n\\u00e9\\ud83d\\udce6\": null,},],\n"
                             "/* two\nlines */ \"c\":\n true, \"d\": {}, \"e\": \"]\\\"\"\n}";

static Json *read_bytes(const char *bytes, size_t count, Error *err) {
    char *text = text_from_bytes("f", bytes, count, TEXT_STRICT, err);
    Json *tree = text && json_check("f", text, err) ? json_tree(json_root(text)) : NULL;
    free(text);
    return tree;
}

Test(json, every_item_knows_its_line) {
    Json *tree = read_bytes(sample, strlen(sample), NULL);
    const Json *list = tree->child, *inner = list->child->next->next;
    uint32_t lines[] = {tree->line,         list->line,       list->child->next->line,
                        inner->child->line, list->next->line, list->next->next->line};
    uint32_t expected[] = {2, 2, 2, 3, 5, 6};
    cr_assert_arr_eq(lines, expected, sizeof lines);
    cr_assert_str_eq(inner->child->key, "b\n\xc3\xa9\xf0\x9f\x93\xa6");
    json_free(tree);
}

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
        Json *tree = read_bytes(bytes, round % 7 ? strlen(sample) : random_bits(&random) % sizeof bytes, &err);
        if (!tree && strncmp(err.text, "f:", 2) != 0) cr_assert_fail("%s", err.text);
        read += tree != NULL;
        json_free(tree);
    }
    cr_assert(read > 1000);
}

Test(json, a_file_past_its_limit_is_refused) {
    Error err;
    cr_assert_null(text_read_file(SOURCE_ROOT "/meson.build", 100, TEXT_STRICT, &err));
    cr_assert_not_null(strstr(err.text, "the limit is 100 bytes"));
}

Test(json, standard_text_comes_back_as_it_was) {
    const char *text =
        "{\"id\":9007199254740993,\"l\":[0.1,-1e+300,null,true,{},[]],\"s\":\"\\\"\\t\\u0001\xf0\x9f\x93\xa6\"}";
    Json *tree = json_parse(text, NULL);
    char *written = json_to_text(tree);
    cr_assert_str_eq(written, text);
    free(written);
    json_free(tree);
    for (const char *const *bad = (const char *[]){"[1,]", "01", "1.", "//\n1", "\"\t\"", "\"\xff\"", "{} 1", "", NULL};
         *bad; bad++)
        cr_assert_null(json_parse(*bad, NULL), "%s", *bad);
}
