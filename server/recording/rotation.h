/* The files of one recording's name: FILE, and the earlier ones FILE.1, FILE.2 and so on, which share a limit. */
#pragma once

#include "base/array.h"
#include "base/log.h"

typedef struct EarlierRecording {
    char *path;
    uint64_t number, bytes;
} EarlierRecording;

typedef struct Rotation {
    uint64_t limit_bytes;
    const Log *log;                  /* hears of what is deleted; may be NULL */
    Array(EarlierRecording) earlier; /* those that count and may be deleted, the oldest last */
    uint64_t earlier_bytes, own_bytes;
} Rotation;

/* Gives a recording at `path` the next number. Any other file there is refused. */
bool rotation_begin(Rotation *rotation, const char *path, Error *err);
/* Counts so many more bytes of the new recording, and deletes earlier ones to make room. False, with nothing deleted,
 * if the new one alone would pass the limit. */
bool rotation_make_room(Rotation *rotation, uint64_t bytes);
void rotation_free(Rotation *rotation);
