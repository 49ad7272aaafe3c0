#include "tests/fuzz/frame.h"

#include "base/array.h"

#include <dirent.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

/* libFuzzer's entry points carry no context. */
static const char *seed_folder;
static unsigned seed_count;
static Array(uint8_t) seed;
static char scratch[512];

void fuzz_fail(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: %s does not hold\n", file, line, condition);
    abort();
}

static const char *write_file(const char *folder, const char *name, const void *bytes, size_t count) {
    static char path[1024];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    remove(path); /* some file systems write a truncated file to disk at once */
    FILE *to = fopen(path, "wb");
    fuzz_require(to && (!count || fwrite(bytes, 1, count, to) == count) && fclose(to) == 0);
    return path;
}

void fuzz_seed(const void *bytes, size_t count) {
    char name[32];
    snprintf(name, sizeof name, "seed-%u", seed_count++);
    write_file(seed_folder, name, bytes, count);
}

void fuzz_seed_files(const char *pattern) {
    glob_t found;
    fuzz_require(glob(pattern, 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FILE *from = fopen(found.gl_pathv[i], "rb");
        fuzz_require(from);
        for (int byte; (byte = getc(from)) != EOF;) array_push(&seed, (uint8_t)byte);
        fclose(from);
        fuzz_end_seed();
    }
    globfree(&found);
}

void fuzz_seed_piece(const void *bytes, size_t count) {
    fuzz_require(count <= UINT16_MAX);
    array_push(&seed, (uint8_t)count);
    array_push(&seed, (uint8_t)(count >> 8));
    for (size_t i = 0; i < count; i++) array_push(&seed, ((const uint8_t *)bytes)[i]);
}

void fuzz_end_seed(void) {
    fuzz_seed(seed.items, seed.count);
    array_free(&seed);
}

bool fuzz_next_piece(FuzzPieces *pieces) {
    free(pieces->piece);
    pieces->piece = NULL;
    if (pieces->left < 2) return false;
    size_t stated = pieces->at[0] | (size_t)pieces->at[1] << 8;
    pieces->count = stated < pieces->left - 2 ? stated : pieces->left - 2;
    pieces->piece = memory_copy(pieces->at + 2, pieces->count);
    pieces->at += 2 + pieces->count;
    pieces->left -= 2 + pieces->count;
    return true;
}

static void remove_scratch(void) {
    DIR *folder = opendir(scratch);
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));) unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    rmdir(scratch);
}

const char *fuzz_file(const char *name, const void *bytes, size_t count) {
    if (!scratch[0]) {
        const char *parent = getenv("TMPDIR");
        snprintf(scratch, sizeof scratch, "%s/tumble-fuzz-XXXXXX", parent ? parent : "/tmp");
        fuzz_require(mkdtemp(scratch));
        atexit(remove_scratch);
    }
    return write_file(scratch, name, bytes, count);
}

/* With FUZZ_SEEDS naming a folder, the program only writes its seeds there. */
int LLVMFuzzerInitialize(int *count, char ***words) {
    (void)count, (void)words;
    seed_folder = getenv("FUZZ_SEEDS");
    if (!seed_folder) return 0;
    fuzz_make_seeds();
    exit(EXIT_SUCCESS);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    fuzz_one(bytes, count);
    return 0;
}
