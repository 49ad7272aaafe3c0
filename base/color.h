/* Colours as 0xRRGGBB. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Reads "#rrggbb" or "#rgb"; the "#" may be left out. */
static inline bool color_parse(const char *text, uint32_t *rgb) {
    text += text[0] == '#';
    size_t digits = strspn(text, "0123456789abcdefABCDEF");
    if (text[digits] || (digits != 3 && digits != 6)) return false;
    *rgb = (uint32_t)strtoul(text, NULL, 16);
    if (digits == 3) *rgb = ((*rgb & 0xf00) << 8 | (*rgb & 0xf0) << 4 | (*rgb & 0xf)) * 0x11;
    return true;
}
