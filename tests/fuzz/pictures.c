/* Height maps of each kind, and the JSON and links of a glTF file as the web address reads them. */
#include "server/worldfile/gltf.h"
#include "server/worldfile/image.h"
#include "tests/fuzz/frame.h"

static void sample(const char *name, Bytes file) {
    ImageGrid grid = {.most_side = 17, .blends = file.count % 2};
    Error err;
    if (!image_sample(name, file, &grid, &err)) return;
    for (uint32_t i = 0; i < grid.side * grid.side; i++) fuzz_require(grid.points[i][0] >= 0 && grid.points[i][0] <= 1);
    free(grid.points);
}

void fuzz_one(const uint8_t *bytes, size_t count) {
    Bytes file = {(uint8_t *)bytes, (uint32_t)count};
    sample("a.png", file);
    sample("a.raw", file);
    size_t end;
    Json *gltf = gltf_parse(file, &end, NULL);
    json_each(image, json_member(gltf, "images")) {
        const char *uri = json_text(json_member(image, "uri"));
        char path[PROJECT_PATH_BYTES];
        if (uri && gltf_join_uri("art/a.glb", uri, path, NULL))
            fuzz_require(path[0] != '/' && !strstr(path, "/../") && strncmp(path, "../", 3) != 0);
    }
    json_free(gltf);
}

void fuzz_make_seeds(void) {
    Json *json = json_parse("{\"images\": [{\"uri\": \"../a%20b/c.png\"}]}", NULL);
    Bytes file = glb_write(json, (Bytes){0});
    fuzz_seed(file.items, file.count);
    array_free(&file);
    json_free(json);
    fuzz_seed("0123456789abcdefgh", 18);
    fuzz_seed_files(SOURCE_ROOT "/tests/fuzz/pictures.png");
}
