#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Of the character at `text`, which ends with a NUL; 0 if the bytes there are not UTF-8. */
static inline size_t utf8_character_bytes(const char *text) {
    const unsigned char *byte = (const unsigned char *)text;
    if (byte[0] < 0x80) return 1;
    if (byte[0] < 0xc2 || byte[0] > 0xf4) return 0;
    size_t count = byte[0] < 0xe0 ? 2 : byte[0] < 0xf0 ? 3 : 4;
    /* The second byte's range rules out overlong forms, surrogates and all above U+10FFFF. */
    int low = byte[0] == 0xe0 ? 0xa0 : byte[0] == 0xf0 ? 0x90 : 0x80;
    int high = byte[0] == 0xed ? 0x9f : byte[0] == 0xf4 ? 0x8f : 0xbf;
    for (size_t i = 1; i < count; i++, low = 0x80, high = 0xbf)
        if (byte[i] < low || byte[i] > high) return 0;
    return count;
}

static inline bool utf8_is_valid(const char *text) {
    for (size_t count; *text; text += count)
        if (!(count = utf8_character_bytes(text))) return false;
    return true;
}

/* Puts "?" in place of every byte that is not UTF-8. */
static inline void utf8_repair(char *text) {
    for (size_t count; *text; text += count ? count : 1)
        if (!(count = utf8_character_bytes(text))) *text = '?';
}
