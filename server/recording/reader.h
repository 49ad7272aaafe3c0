/* Reads the entries of a recording's file, of any format so far. */
#pragma once

#include "server/recording/format.h"

typedef struct RecordingReader RecordingReader;

typedef enum RecordingEnd { RECORDING_GOING, RECORDING_WHOLE, RECORDING_CUT, RECORDING_DAMAGED } RecordingEnd;

/* NULL, with the path and a reason, unless it begins as a recording that this release can read. */
RecordingReader *reader_open(const char *path, Error *err);
void reader_close(RecordingReader *reader); /* accepts NULL */
/* The release that made it, as printable text. */
const char *reader_release(const RecordingReader *reader);
/* Format 1 has only inputs. */
bool reader_has_footage(const RecordingReader *reader);
/* Before the first entry of footage is read: goes on from the last key frame at or before the tick. */
void reader_seek(RecordingReader *reader, uint64_t tick);
/* The entry lasts until the next call. One reader reads one track. An entry says itself that it is the last, so the end
 * of the file is always a cut. */
RecordingEnd reader_next(RecordingReader *reader, RecordingTrack track, Fields *entry);
