/* Writes JSON that reads back to the same bits. */
#pragma once

#include "base/json/tree.h"

#include <stdio.h>

enum { JSON_ESCAPE_BYTES = 8, JSON_NUMBER_BYTES = 32 };

/* The escape for a character below U+10000, whether it needs one or not. Returns `escape`. */
const char *json_escape(unsigned code, char escape[JSON_ESCAPE_BYTES]);
static inline bool json_must_escape(unsigned char byte) { return byte < ' ' || byte == '"' || byte == '\\'; }
/* A finite number, in the fewest digits from 15 on. Returns `text`. */
const char *json_format_double(double number, char text[JSON_NUMBER_BYTES]);
/* With a point or an exponent, so that 1.0 is not read back as the integer 1. */
void json_write_fraction(FILE *to, double number);
void json_write_string(FILE *to, const char *text);
/* On one line. */
void json_write(FILE *to, const Json *json);
/* The same, for free. */
char *json_to_text(const Json *json);
