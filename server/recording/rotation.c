#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for flock
#include "server/recording/rotation.h"

#include "server/recording/reader.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_DIGITS = 7 }; /* a longer number, such as a date, is someone's name for a copy */

static bool is_being_written(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    bool busy = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(descriptor);
    return busy;
}

static char *numbered(const char *path, uint64_t number) {
    size_t size = strlen(path) + 22;
    char *name = memory_new(size, 1);
    snprintf(name, size, "%s.%" PRIu64, path, number);
    return name;
}

/* Recordings in format 1 were made under the promise that nothing deletes them. */
static void note_earlier(Rotation *rotation, const char *path, uint64_t number) {
    char *name = numbered(path, number);
    struct stat about;
    RecordingReader *reader = lstat(name, &about) == 0 && S_ISREG(about.st_mode) ? reader_open(name, NULL) : NULL;
    if (reader && reader_has_footage(reader) && !is_being_written(name)) {
        array_push(&rotation->earlier, (EarlierRecording){name, number, (uint64_t)about.st_size});
        rotation->earlier_bytes += (uint64_t)about.st_size;
    } else {
        free(name);
    }
    reader_close(reader);
}

/* Returns the highest number in use. */
static uint64_t list_earlier(Rotation *rotation, const char *path) {
    char *folder = project_of(path);
    DIR *listing = opendir(folder);
    free(folder);
    if (!listing) return 0;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    size_t length = strlen(name);
    uint64_t highest = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (strncmp(entry->d_name, name, length) != 0 || entry->d_name[length] != '.') continue;
        const char *digits = entry->d_name + length + 1;
        size_t count = strspn(digits, "0123456789");
        if (!count || count > MAX_DIGITS || digits[count] || digits[0] == '0') continue;
        uint64_t number = strtoull(digits, NULL, 10);
        if (number > highest) highest = number;
        note_earlier(rotation, path, number);
    }
    closedir(listing);
    return highest;
}

/* A restarted server must not wipe out the record of why it stopped, nor a slip of the pen a world. */
static bool move_aside(Rotation *rotation, const char *path, uint64_t number, Error *err) {
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) || !about.st_size) return true;
    FILE *old = fopen(path, "rbe");
    if (!old) return fail(err, "%s", strerror(errno));
    char start[RECORDING_MAGIC_BYTES];
    size_t count = fread(start, 1, sizeof start, old);
    fclose(old);
    if (!count || memcmp(start, RECORDING_MAGIC, count) != 0)
        return fail(err, "a file that is no recording has that name, and is left as it is");
    if (is_being_written(path)) return fail(err, "another program is recording to it");
    char *aside = numbered(path, number);
    while (lstat(aside, &about) == 0) {
        free(aside);
        aside = numbered(path, ++number);
    }
    bool moved = rename(path, aside) == 0 || fail(err, "the earlier recording cannot be renamed: %s", strerror(errno));
    free(aside);
    if (moved) note_earlier(rotation, path, number);
    return moved;
}

static int newest_first(const void *a, const void *b) {
    uint64_t first = ((const EarlierRecording *)a)->number, second = ((const EarlierRecording *)b)->number;
    return (first < second) - (first > second);
}

bool rotation_begin(Rotation *rotation, const char *path, Error *err) {
    if (!move_aside(rotation, path, list_earlier(rotation, path) + 1, err)) return false;
    if (rotation->earlier.count)
        qsort(rotation->earlier.items, rotation->earlier.count, sizeof(EarlierRecording), newest_first);
    return true;
}

bool rotation_make_room(Rotation *rotation, uint64_t bytes) {
    if (rotation->own_bytes + bytes > rotation->limit_bytes) return false;
    rotation->own_bytes += bytes;
    while (rotation->own_bytes + rotation->earlier_bytes > rotation->limit_bytes) {
        EarlierRecording oldest = array_pop(&rotation->earlier);
        rotation->earlier_bytes -= oldest.bytes;
        if (unlink(oldest.path) == 0 && rotation->log)
            log_write(rotation->log, LOG_INFO, "deleted %s, to stay within --record-limit", oldest.path);
        free(oldest.path);
    }
    return true;
}

void rotation_free(Rotation *rotation) {
    array_each(EarlierRecording, earlier, &rotation->earlier) free(earlier->path);
    array_free(&rotation->earlier);
}
