#include "server/worldfile/text.h"

#include "base/array.h"
#include "base/utf8.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* Always with room for a final NUL. */
typedef struct RawText {
    uint8_t *at;
    size_t count;
} RawText;

static size_t put_utf8(uint8_t *to, uint32_t code) {
    static const uint8_t leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code >>= 6) to[i] = 0x80 | (code & 0x3f);
    to[0] = (uint8_t)(leads[length] | code);
    return length;
}

/* Half a surrogate pair comes out as three bytes that the check of UTF-8 then refuses, with its line. */
static void convert_utf16(RawText *text, int high_byte) {
    RawText out = {memory_resize(NULL, text->count / 2 * 3 + 2, 1), 0};
    for (size_t i = 0; i + 1 < text->count; i += 2) {
        uint32_t code = (uint32_t)text->at[i + high_byte] << 8 | text->at[i + !high_byte];
        if (code >> 10 == 0x36 && i + 3 < text->count && text->at[i + 2 + high_byte] >> 2 == 0x37) {
            i += 2;
            code = 0x10000 + ((code & 0x3ff) << 10 | (text->at[i + high_byte] & 3u) << 8 | text->at[i + !high_byte]);
        }
        out.count += put_utf8(out.at + out.count, code);
    }
    if (text->count % 2) out.at[out.count++] = 0xff;
    free(text->at);
    *text = out;
}

static bool tidy(const char *name, RawText *text, Error *err) {
    uint8_t *at = text->at;
    at[text->count] = 0;
    size_t from = 0, to = 0, line = 1;
    while (text->count - from >= 3 && memcmp(at + from, "\xef\xbb\xbf", 3) == 0) from += 3;
    /* DOS programs end a file with Control-Z, and some writers pad with zeros. */
    while (text->count > from && (at[text->count - 1] == 0x1a || !at[text->count - 1])) at[--text->count] = 0;
    while (from < text->count) {
        if (!at[from]) return fail(err, "%s:%zu: this is not text: it holds a zero byte", name, line);
        if (at[from] == '\r' && at[from + 1] == '\n') from++;
        if (at[from] == '\r') at[from] = '\n';
        line += at[from] == '\n';
        size_t length = utf8_character_bytes((const char *)at + from);
        if (!length)
            return fail(err, "%s:%zu: byte 0x%02X is not valid UTF-8; save the file as UTF-8", name, line, at[from]);
        while (length--) at[to++] = at[from++];
    }
    at[text->count = to] = 0;
    return true;
}

static char *decode(const char *name, RawText text, size_t *length, Error *err) {
    const uint8_t *at = text.at;
    bool wide = text.count >= 4 && ((!at[0] && !at[1]) || (!at[2] && !at[3]));
    if (text.count >= 2 && !wide) {
        if ((at[0] == 0xfe && at[1] == 0xff) || (!at[0] && at[1]))
            convert_utf16(&text, 0);
        else if ((at[0] == 0xff && at[1] == 0xfe) || (at[0] && !at[1]))
            convert_utf16(&text, 1);
    }
    if (wide) error_set(err, "%s: this is neither UTF-8 nor UTF-16; save the file as UTF-8", name);
    if (wide || !tidy(name, &text, err)) {
        free(text.at);
        return NULL;
    }
    *length = text.count;
    return (char *)text.at;
}

char *text_from_bytes(const char *name, const void *bytes, size_t count, size_t *length, Error *err) {
    RawText text = {memory_new(count + 1, 1), count};
    if (count) memcpy(text.at, bytes, count);
    return decode(name, text, length, err);
}

/* A pipe has no size, so the block grows until the end or the limit. */
static bool read_all(FILE *file, size_t max_bytes, RawText *text, Error *err) {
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

char *text_read_file(const char *path, size_t max_bytes, size_t *length, Error *err) {
    FILE *file = fopen(path, "rb");
    RawText text = {0};
    bool read = file ? read_all(file, max_bytes, &text, err) : fail(err, "%s", strerror(errno));
    if (file) fclose(file);
    if (read) return decode(path, text, length, err);
    error_prefix(err, "%s: ", path);
    free(text.at);
    return NULL;
}
