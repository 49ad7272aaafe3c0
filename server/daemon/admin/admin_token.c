#include "server/daemon/admin/admin_token.h"

#include "server/worldfile/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/random.h>
#include <unistd.h>

enum { RANDOM_BYTES = 32, MAX_FILE_BYTES = 4096 };

bool admin_token_read(const char *path, AdminToken *token, Error *err) {
    char *text = text_read_file(path, MAX_FILE_BYTES, TEXT_STRICT, err);
    if (!text) return false;
    const char *first = text + strspn(text, " \t\n"), *end = first;
    while (*end > ' ' && *end <= '~') end++;
    bool good =
        end - first >= ADMIN_TOKEN_MIN_BYTES && end - first <= ADMIN_TOKEN_MAX_BYTES && !end[strspn(end, " \t\n")];
    *token = (AdminToken){0};
    if (good) memcpy(token->text, first, (size_t)(end - first));
    free(text);
    return good || fail(err, "%s: a token is one word of %d to %d printable ASCII characters", path,
                        ADMIN_TOKEN_MIN_BYTES, ADMIN_TOKEN_MAX_BYTES);
}

bool admin_token_random(AdminToken *token, Error *err) {
    unsigned char bytes[RANDOM_BYTES];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes) return fail(err, "no random bytes: %s", strerror(errno));
    *token = (AdminToken){0};
    for (size_t i = 0; i < RANDOM_BYTES; i++) snprintf(token->text + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

bool admin_token_make(const char *path, const Log *log, Error *err) {
    if (access(path, F_OK) == 0) return true;
    AdminToken token;
    if (!admin_token_random(&token, err)) return false;
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0) return fail(err, "%s: cannot make it: %s", path, strerror(errno));
    bool written = (dprintf(file, "%s\n", token.text) == 2 * RANDOM_BYTES + 1 && fsync(file) == 0) ||
                   fail(err, "%s: cannot write it: %s", path, strerror(errno));
    close(file);
    if (written)
        log_write(log, LOG_INFO, "wrote a new admin token to %s", path);
    else
        unlink(path);
    return written;
}

bool admin_token_matches(const AdminToken *token, const char *authorization) {
    if (!token->text[0] || !authorization || strncasecmp(authorization, "Bearer ", 7) != 0) return false;
    const char *given = authorization + 6 + strspn(authorization + 6, " ");
    if (strlen(given) > ADMIN_TOKEN_MAX_BYTES) return false;
    AdminToken padded = {0};
    memcpy(padded.text, given, strlen(given));
    volatile unsigned char difference = 0;
    for (size_t i = 0; i < sizeof padded.text; i++) difference |= (unsigned char)(padded.text[i] ^ token->text[i]);
    return !difference;
}
