#include "server/worldfile/gltf.h"

#include "base/json/writer.h"

#include <ctype.h>

static uint32_t word_at(Bytes file, size_t place) {
    const uint8_t *b = file.items + place;
    return b[0] | (uint32_t)b[1] << 8 | (uint32_t)b[2] << 16 | (uint32_t)b[3] << 24;
}

Json *gltf_parse(Bytes file, size_t *end, Error *err) {
    size_t start = is_glb(file) ? GLB_HEAD_BYTES : 0, length = start ? word_at(file, 12) : file.count;
    if (length > file.count - start) {
        error_set(err, "the file is cut short");
        return NULL;
    }
    char *text = memory_new(length + 1, 1);
    if (length) memcpy(text, file.items + start, length);
    Json *json = json_check_large(text, 7 * JSON_MAX_VALUES, err) ? json_tree(json_root(text)) : NULL;
    free(text);
    *end = start + length;
    if (json_is(json, JSON_OBJECT)) return json;
    json ? error_set(err, "expected an object") : (void)0;
    error_prefix(err, "it is no glTF 2.0 file: ");
    json_free(json);
    return NULL;
}

bool gltf_join_uri(const char *from, const char *uri, char joined[PROJECT_PATH_BYTES], Error *err) {
    char path[PROJECT_PATH_BYTES];
    size_t length = 0;
    if (strstr(uri, "://")) return fail(err, "\"%.200s\" is no file in its folder", uri);
    for (const char *c = uri; *c && length + 1 < sizeof path; c++) {
        bool escaped = *c == '%' && isxdigit((unsigned char)c[1]) && isxdigit((unsigned char)c[2]);
        path[length++] = (char)(escaped ? strtol((char[]){c[1], c[2], 0}, NULL, 16) : *c);
        c += escaped ? 2 : 0;
    }
    path[length] = 0;
    return project_join(from, path, joined, err);
}

static void append_word(Bytes *bytes, size_t word) {
    for (int i = 0; i < 4; i++) array_push(bytes, (uint8_t)(word >> 8 * i));
}

void glb_append_chunk_head(Bytes *bytes, size_t length, const char *kind) {
    append_word(bytes, length);
    bytes_append(bytes, kind, 4);
}

Bytes glb_write(const Json *json, Bytes later_chunks) {
    char *text = json_to_text(json);
    size_t length = strlen(text), padding = -length % 4;
    Bytes file = {0};
    bytes_append(&file, GLB_MAGIC, 4);
    append_word(&file, 2);
    append_word(&file, GLB_HEAD_BYTES + length + padding + later_chunks.count);
    glb_append_chunk_head(&file, length + padding, "JSON");
    bytes_append(&file, text, length);
    bytes_append(&file, "   ", padding);
    bytes_append(&file, later_chunks.items, later_chunks.count);
    free(text);
    return file;
}
