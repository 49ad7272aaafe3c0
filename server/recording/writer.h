/* Writes entries to a recording's file: it compresses them, adds key frames, and keeps to the limit on the disk. */
#pragma once

#include "base/log.h"
#include "server/recording/format.h"

#define RECORDING_DEFAULT_LIMIT_MIB 4096

typedef struct RecordingWriter RecordingWriter;

typedef struct WriterDef {
    const char *path;   /* an earlier recording there is renamed, and any other file is refused */
    uint64_t limit_mib; /* for this file and the earlier ones together; 0 for none */
    bool real_time;     /* another thread does the work, so that no tick waits for it */
    const Log *log;     /* may be NULL */
} WriterDef;

/* `release` is the one whose simulation the match ran on. */
RecordingWriter *writer_open(const WriterDef *def, const char *release, Error *err);
/* The entries of one tick, where an empty one is none. False, with a reason, once the recording can take no more. */
bool writer_add(RecordingWriter *writer, Fields inputs, const Bytes *footage, Error *err);
/* Whether the disk fails just now, and why. It is tried again and again. */
bool writer_is_held_up(RecordingWriter *writer, Error *why);
/* False, with a reason, if the file lacks something that was added. */
bool writer_close(RecordingWriter *writer, Error *err);
