/* Sums by name, for profiles. It has a bounded number of rows, since scripts and players choose some of the names. */
#pragma once

#include "base/array.h"
#include "base/map.h"

enum { TALLY_MAX_ROWS = 2048, TALLY_NAME_BYTES = 128, TALLY_NOTE_BYTES = 80 };

typedef struct TallyRow {
    uint64_t key, amount, count;
    uint64_t most; /* the greatest amount that one merge has added */
    char name[TALLY_NAME_BYTES], note[TALLY_NOTE_BYTES];
} TallyRow;

/* All zero is empty. */
typedef struct Tally {
    Array(TallyRow) rows;
    Map places; /* by key */
} Tally;

/* A new row has no name, and the caller gives it one. What finds no room goes to a row "(others)". The row stays where
 * it is until the next call. */
TallyRow *tally_add(Tally *tally, uint64_t key, uint64_t amount, uint64_t count);
/* The same with the name as the key. */
TallyRow *tally_add_named(Tally *tally, const char *name, uint64_t amount, uint64_t count);
/* A row takes the note that came with its greatest amount. */
void tally_merge(Tally *into, const Tally *from);
/* Lists at most that many rows, the greatest amount first, and returns how many. */
uint32_t tally_greatest(const Tally *tally, const TallyRow **rows, uint32_t most);
void tally_clear(Tally *tally);
void tally_free(Tally *tally);
