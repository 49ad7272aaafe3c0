#include "server/worldfile/text.h"

#include "base/array.h"
#include "base/utf8.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* Always with room for a final NUL. */
typedef struct FileBytes {
    uint8_t *at;
    size_t count;
} FileBytes;

/* In place: nothing here makes the text longer. */
static bool normalize(const char *name, FileBytes *text, TextMode mode, Error *err) {
    uint8_t *at = text->at;
    at[text->count] = 0;
    size_t from = 0, to = 0, line = 1;
    while (text->count - from >= 3 && memcmp(at + from, "\xef\xbb\xbf", 3) == 0) from += 3;
    /* DOS programs end a file with Control-Z, and some writers pad with zeros. */
    while (text->count > from && (at[text->count - 1] == 0x1a || !at[text->count - 1])) at[--text->count] = 0;
    if (strlen((const char *)at) < text->count)
        return fail(err, "%s: it holds zero bytes, as UTF-16 and binary files do; save the file as UTF-8", name);
    if (mode == TEXT_LOSSY) utf8_repair((char *)at);
    while (from < text->count) {
        if (at[from] == '\r' && at[from + 1] == '\n') from++;
        if (at[from] == '\r') at[from] = '\n';
        line += at[from] == '\n';
        size_t length = utf8_character_bytes((const char *)at + from);
        if (!length)
            return fail(err, "%s:%zu: byte 0x%02X is not valid UTF-8; save the file as UTF-8", name, line, at[from]);
        while (length--) at[to++] = at[from++];
    }
    at[to] = 0;
    return true;
}

static char *finish(const char *name, FileBytes text, TextMode mode, Error *err) {
    if (normalize(name, &text, mode, err)) return (char *)text.at;
    free(text.at);
    return NULL;
}

char *text_from_bytes(const char *name, const void *bytes, size_t count, TextMode mode, Error *err) {
    FileBytes text = {memory_new(count + 1, 1), count};
    if (count) memcpy(text.at, bytes, count);
    return finish(name, text, mode, err);
}

/* A pipe has no size, so the block grows until the end or the limit. */
static bool read_all(FILE *file, size_t max_bytes, FileBytes *text, Error *err) {
    struct stat about;
    size_t room = fstat(fileno(file), &about) == 0 && about.st_size > 0 ? (size_t)about.st_size : 0;
    while (room <= max_bytes) {
        text->at = memory_resize(text->at, room + 1, 1);
        text->count += fread(text->at + text->count, 1, room + 1 - text->count, file);
        if (text->count <= room) return !ferror(file) || fail(err, "%s", strerror(errno));
        room = room < max_bytes && 2 * room + 4096 > max_bytes ? max_bytes : 2 * room + 4096;
    }
    return fail(err, "the file is too large: the limit is %zu bytes", max_bytes);
}

static bool read_file(const char *path, size_t max_bytes, FileBytes *bytes, Error *err) {
    FILE *file = fopen(path, "rb");
    bool read = file ? read_all(file, max_bytes, bytes, err) : fail(err, "%s", strerror(errno));
    if (file) fclose(file);
    return read || fail_in(err, "%s: ", path);
}

char *text_read_file(const char *path, size_t max_bytes, TextMode mode, Error *err) {
    FileBytes text = {0};
    if (read_file(path, max_bytes, &text, err)) return finish(path, text, mode, err);
    free(text.at);
    return NULL;
}

bool bytes_read_file(const char *path, uint32_t max_bytes, Bytes *bytes, Error *err) {
    FileBytes whole = {0};
    bool read = read_file(path, max_bytes, &whole, err);
    *bytes = (Bytes){(uint8_t *)whole.at, (uint32_t)whole.count, (uint32_t)whole.count};
    return read;
}
