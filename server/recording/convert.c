#include "server/recording/convert.h"

#include "server/recording/spectator.h"
#include "server/recording/writer.h"

#include <sys/stat.h>

/* The entries of inputs are copied as they are, so the result checks against the simulation that made them. */
static bool copy_match(Playback *playback, RecordingWriter *writer, Error *err) {
    const PlaybackReport *report = playback_report(playback);
    Spectator *spectator = spectator_create(playback_sim(playback));
    bool written;
    do written = writer_add(writer, playback_entry(playback), spectator_watch(spectator), err);
    while (written && playback_tick(playback) && !report->differs);
    if (written && report->end == RECORDING_WHOLE)
        written = writer_add(writer, playback_entry(playback), spectator_end(spectator), err);
    spectator_destroy(spectator);
    return written;
}

bool recording_convert(Playback *playback, const char *path, Error *err) {
    struct stat about;
    if (lstat(path, &about) == 0) return fail(err, "%s exists, and is left as it is; give another name", path);
    RecordingWriter *writer = writer_open(&(WriterDef){path}, playback_report(playback)->release, err);
    if (!writer) return false;
    bool written = copy_match(playback, writer, err);
    written = writer_close(writer, written ? err : NULL) && written;
    if (!written || playback_report(playback)->differs) remove(path);
    return written || fail_in(err, "cannot write %s: ", path);
}
