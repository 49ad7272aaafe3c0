/* Interned, counted strings: equal text is one pointer. All zero is empty. */
#pragma once

#include "base/map.h"

typedef struct Strings {
    Array(struct Interned *) entries;
    IdPool ids;
    Map by_hash; /* to the first of a chain of entries */
} Strings;

/* Each call is matched by a release. */
const char *strings_intern(Strings *strings, const char *text);
void strings_release(Strings *strings, const char *interned); /* accepts NULL */
/* NULL if nothing holds this text. */
const char *strings_find(const Strings *strings, const char *text, size_t length);
/* Unique among the strings now held. */
uint32_t strings_index(const char *interned);
void strings_free(Strings *strings);
