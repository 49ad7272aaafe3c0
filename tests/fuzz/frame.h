/* What a fuzz target defines, and what it may use. To add one, write NAME.c here and list it in meson.build.
 * A NAME.dict is its dictionary, and the files in found/NAME/ are inputs that once broke it. See tools/fuzz. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* ---- Each target defines these two ---- */

/* Tries one input. It frees all that it allocates. */
void fuzz_one(const uint8_t *bytes, size_t count);
/* Gives good inputs to start from. Made by the present code, they never go stale. */
void fuzz_make_seeds(void);

/* ---- For fuzz_make_seeds ---- */

void fuzz_seed(const void *bytes, size_t count);
/* Each file that matches a pattern such as SOURCE_ROOT "/configs/demo.*". */
void fuzz_seed_files(const char *pattern);

/* ---- For fuzz_one ---- */

/* Writes a file in a folder of this process's own, and returns its path, which lasts until the next call. */
const char *fuzz_file(const char *name, const void *bytes, size_t count);

/* An input as a run of pieces, each behind two bytes of length. */
typedef struct FuzzPieces {
    const uint8_t *at;
    size_t left;
    uint8_t *piece; /* a block of its own, so that the sanitizer sees a read past its end */
    size_t count;
} FuzzPieces;

/* Call until it is false. */
bool fuzz_next_piece(FuzzPieces *pieces);
/* For fuzz_make_seeds: adds a piece to the next seed, and ends that. */
void fuzz_seed_piece(const void *bytes, size_t count);
void fuzz_end_seed(void);

/* Aborts, which the fuzzer takes for a finding. */
#define fuzz_require(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);
