#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for flock
#include "server/sim/recording/recorder.h"

#include "base/hash.h"
#include "server/sim/recording/digest.h"
#include "server/sim/recording/format.h"
#include "server/sim/recording/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_REMEMBERED_FILES = 4096 };

struct Recorder {
    Sim *sim;
    Spool *spool;
    Journal frame; /* the one being made, behind room for its head */
    EventCoder coder;
    Map files; /* hashes of paths, to those of what was last journalled for them */
    uint64_t edits;
    Error stopped; /* why; empty until then */
};

static void stop(Recorder *recorder, const char *cause) {
    if (!recorder->stopped.text[0])
        error_set(&recorder->stopped, "the recording ends before tick %" PRIu64 ": %s",
                  recorder->sim ? sim_world(recorder->sim)->tick : 0, cause);
}

static void note_file(void *context, const char *path, const char *text, const char *fault) {
    Recorder *recorder = context;
    const char *outcome = text ? text : fault;
    size_t length = strlen(outcome);
    uint64_t key = hash_bytes(HASH_START, path, strlen(path));
    uint32_t stamp = (uint32_t)(hash_mix(hash_bytes(HASH_START + !text, outcome, length)) >> 33);
    if (recorder->frame.count + length > FRAME_MAX_BYTES / 2) stop(recorder, "more than 512 MiB of files were read");
    if (recorder->stopped.text[0] || map_get(&recorder->files, key) == stamp) return;
    if (recorder->files.count == MAX_REMEMBERED_FILES) map_free(&recorder->files);
    map_put(&recorder->files, key, stamp);
    uint32_t opened = fields_open(&recorder->frame, ITEM_FILE);
    fields_put_text(&recorder->frame, FILE_PATH, path);
    fields_put_bytes(&recorder->frame, text ? FILE_TEXT : FILE_FAULT, outcome, length);
    fields_close(&recorder->frame, opened);
}

Recorder *recorder_create(SimDef *def) {
    Recorder *recorder = memory_new(1, sizeof *recorder);
    def->tap = (ProjectTap){.note = note_file, .context = recorder};
    RecordingStart start = {RECORDING_VERSION, TUMBLE_VERSION, *def};
    const char *slash = strrchr(def->world_path, '/');
    if (slash) start.def.world_path = slash + 1;
    if (!def->script_budget) start.def.script_budget = SCRIPTS_DEFAULT_BUDGET;
    if (!def->script_memory_mib) start.def.script_memory_mib = SCRIPTS_DEFAULT_MEMORY_MIB;
    journal_append(&recorder->frame, RECORDING_MAGIC, RECORDING_MAGIC_BYTES);
    array_resize(&recorder->frame, RECORDING_MAGIC_BYTES + FRAME_HEAD_BYTES);
    uint32_t opened = fields_open(&recorder->frame, ITEM_START);
    members_put(&recorder->frame, start_members, &start, NULL);
    fields_close(&recorder->frame, opened);
    return recorder;
}

static bool move_aside(const char *path, Error *err) {
    char aside[PROJECT_PATH_BYTES + 16];
    struct stat about;
    unsigned number = 0;
    do snprintf(aside, sizeof aside, "%s.%u", path, ++number);
    while (lstat(aside, &about) == 0);
    return rename(path, aside) == 0 || fail(err, "the earlier recording cannot be renamed: %s", strerror(errno));
}

/* A restarted server must not wipe out the record of why it stopped, nor a slip of the pen a world. */
static bool clear_the_way(const char *path, Error *err) {
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) || !about.st_size) return true;
    int old = open(path, O_RDONLY | O_CLOEXEC);
    if (old < 0) return fail(err, "%s", strerror(errno));
    char start[RECORDING_MAGIC_BYTES];
    ssize_t count = read(old, start, sizeof start);
    bool busy = flock(old, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(old);
    if (count <= 0 || memcmp(start, RECORDING_MAGIC, (size_t)count) != 0)
        return fail(err, "a file that is no recording has that name, and is left as it is");
    return busy ? fail(err, "another program is recording to it") : move_aside(path, err);
}

bool recorder_start(Recorder *recorder, Sim *sim, const char *path, bool real_time, Error *err) {
    if (recorder->stopped.text[0]) return fail(err, "cannot record to %s: %s", path, recorder->stopped.text);
    if (!clear_the_way(path, err)) return fail_in(err, "cannot record to %s: ", path);
    /* Not for everyone to read: it holds the scripts and what backends answered. */
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0640);
    recorder->sim = sim;
    if (descriptor < 0 && real_time && (errno == ENOSPC || errno == EDQUOT)) {
        stop(recorder, strerror(errno));
        return true;
    }
    if (descriptor < 0) return fail(err, "cannot record to %s: %s", path, strerror(errno));
    flock(descriptor, LOCK_EX | LOCK_NB);
    Journal *first = &recorder->frame;
    frame_seal(first->items + RECORDING_MAGIC_BYTES, first->count - RECORDING_MAGIC_BYTES - FRAME_HEAD_BYTES);
    recorder->spool = spool_create(descriptor, first, !real_time);
    array_resize(&recorder->frame, FRAME_HEAD_BYTES);
    sim_observe(sim, digest_observer(&recorder->edits));
    return true;
}

static void end_frame(Recorder *recorder) {
    Journal *frame = &recorder->frame;
    frame_seal(frame->items, frame->count - FRAME_HEAD_BYTES);
    if (!recorder->stopped.text[0] && !spool_add(recorder->spool, frame->items, frame->count)) {
        int fault = spool_fault(recorder->spool);
        stop(recorder, fault ? strerror(fault) : "the disk is too slow");
    }
    frame->count = FRAME_HEAD_BYTES;
}

void recorder_tick(Recorder *recorder, Sim *sim, const SimInput *input) {
    bool recording = recorder && !recorder->stopped.text[0];
    if (recording && input) events_put(&recorder->coder, &recorder->frame, sim_world(sim), input);
    sim_tick(sim, input);
    if (!recording) return;
    Digest digest = digest_take(sim, &recorder->edits);
    uint32_t opened = fields_open(&recorder->frame, ITEM_DIGEST);
    for (uint32_t kind = 0; kind < DIGEST_KINDS; kind++) fields_put_number(&recorder->frame, kind + 1, digest.of[kind]);
    fields_close(&recorder->frame, opened);
    end_frame(recorder);
}

RecorderState recorder_state(Recorder *recorder, Error *why) {
    if (recorder->stopped.text[0]) {
        error_set(why, "%s", recorder->stopped.text);
        return RECORDER_STOPPED;
    }
    int fault = spool_fault(recorder->spool);
    if (fault) error_set(why, "%s", strerror(fault));
    return fault ? RECORDER_WAITING : RECORDER_WRITING;
}

bool recorder_finish(Recorder *recorder, Error *err) {
    if (!recorder) return true;
    if (recorder->sim) sim_untap(recorder->sim);
    int fault = 0;
    if (recorder->spool) {
        sim_unobserve(recorder->sim, &recorder->edits);
        fields_put_number(&recorder->frame, ITEM_END, sim_hash(recorder->sim));
        end_frame(recorder);
        fault = spool_close(recorder->spool);
    }
    bool whole = fault ? fail(err, "the recording is cut short: %s", strerror(fault))
                       : !recorder->stopped.text[0] || fail(err, "%s", recorder->stopped.text);
    event_coder_free(&recorder->coder);
    array_free(&recorder->frame);
    map_free(&recorder->files);
    free(recorder);
    return whole;
}
