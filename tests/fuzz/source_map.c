/* Source maps, and the messages whose places they replace. The input is a map, a zero byte and a message. */
#include "server/worldfile/source_map.h"
#include "server/worldfile/project.h"
#include "tests/fuzz/frame.h"

void fuzz_one(const uint8_t *bytes, size_t count) {
    char *text = memory_new(count + 2, 1);
    if (count) memcpy(text, bytes, count);
    char *folder = project_of(fuzz_file("main.lua.map", text, strlen(text)));
    SourceMaps maps = {folder};
    const char *message = text + strlen(text) + 1, *mapped = source_maps_apply(&maps, message);
    fuzz_require(strstr(message, ".lua:") || strcmp(mapped, message) == 0);
    source_maps_free(&maps);
    free(folder);
    free(text);
}

void fuzz_make_seeds(void) {
    static const char seed[] =
        "{\"version\": 3, \"sources\": [\"src/main.ts\"], \"mappings\": \"AAAA,IAAI;;AAgBA;A\"}\0"
        "main.lua:3: oh\n\tmain.lua:1: in function <main.lua:4>";
    fuzz_seed(seed, sizeof seed - 1);
}
