/* Putting a save on the disk. */
#include "server/worldfile/save.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fill(int descriptor, const char *text, size_t length) {
    while (length) {
        ssize_t count = write(descriptor, text, length);
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) return false;
        text += count;
        length -= (size_t)count;
    }
    return fsync(descriptor) == 0;
}

static bool write_new(const char *path, const char *like, const char *text, size_t length, Error *err) {
    struct stat old;
    bool has_old = stat(like, &old) == 0;
    unlink(path);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, has_old ? old.st_mode & 0777 : 0666);
    if (descriptor < 0) return errno == EEXIST ? fail(err, "%s is in the way", path) : fail(err, "%s", strerror(errno));
    if (has_old) fchmod(descriptor, old.st_mode & 0777);
    bool filled = fill(descriptor, text, length) || fail(err, "%s", strerror(errno));
    return close(descriptor) == 0 ? filled : fail(err, "%s", strerror(errno));
}

/* Without this, a loss of power could undo the renaming. Not every file system can. */
static void sync_folder_of(const char *path) {
    char *folder = project_of(path);
    int descriptor = open(folder, O_RDONLY | O_CLOEXEC);
    free(folder);
    if (descriptor < 0) return;
    fsync(descriptor);
    close(descriptor);
}

bool save_write(const World *world, const WorldSource *source, const char *path, Error *err) {
    size_t length;
    char *text = save_text(world, source, &length, err), draft[PROJECT_PATH_BYTES + 8];
    if (!text) return false;
    snprintf(draft, sizeof draft, "%s.tmp", path);
    bool saved =
        write_new(draft, path, text, length, err) && (rename(draft, path) == 0 || fail(err, "%s", strerror(errno)));
    free(text);
    if (saved)
        sync_folder_of(path);
    else
        unlink(draft);
    return saved;
}
